"""What has been found at sorries, kept by what it depends on and not by where it was."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from copilot.errors import NOT_A_PROOF
from copilot.results import Result
from copilot.sorries.following import Gap, Sheet
from copilot.sorries.settings import Setting

MOST_SETTINGS = 50_000
MOST_STATEMENTS = 5_000
MOST_OF_A_STATEMENT = 200
MOST_LEADS = 3
NO_MARK = Result()


@dataclass(frozen=True)
class Marked:
    gap: Gap
    mark: Result | None = None
    """What is known to hold."""
    leads: Sequence[Result] = ()
    """What was found before an edit, and Lean has yet to check again."""
    setting: Setting | None = None


@dataclass(frozen=True)
class Listed:
    sheet: Sheet
    sorries: Sequence[Marked]


def is_finding(result: Result) -> bool:
    """Whether Lean can check it again without a search."""
    return result.kind != "open" or result.remark == NOT_A_PROOF


@dataclass
class _Found:
    setting: Setting
    result: Result
    overruled: bool = False
    """Lean has said otherwise where the text seemed to leave it standing. It is only a lead."""

    def stands(self, setting: Setting) -> bool:
        return not self.overruled and self.setting.carries(self.result, setting)


class Marks:
    def __init__(self) -> None:
        self._exact: dict[str, Result] = {}
        self._by_statement: dict[str, deque[_Found]] = {}

    def __bool__(self) -> bool:
        return bool(self._exact)

    def _earlier(self, setting: Setting) -> list[_Found]:
        """The latest first."""
        return list(self._by_statement.get(setting.statement, ()))

    def standing(self, setting: Setting) -> Result | None:
        """The mark to show. What Lean said of a text holds again when an undo leads back to it."""
        carried = (one.result for one in self._earlier(setting) if one.stands(setting))
        return self._exact.get(setting.exact) or next(carried, None)

    def leads(self, setting: Setting) -> list[Result]:
        """What Lean should check here of all that was found for the statement, likeliest first."""
        standing = self.standing(setting)
        if standing and (setting.exact in self._exact or not is_finding(standing)):
            return []

        def distance(one: _Found) -> int:
            return (one.setting.before != setting.before) + (one.setting.after != setting.after)

        leads: dict[object, Result] = {}
        for lead in standing, *(one.result for one in sorted(self._earlier(setting), key=distance)):
            if lead and is_finding(lead):
                leads.setdefault(lead.proof or lead.kind, lead)
        return [*leads.values()][:MOST_LEADS]

    def record(self, setting: Setting, result: Result) -> None:
        """`NO_MARK` says that what was found earlier does not hold here."""
        if is_finding(self._exact.get(setting.exact, NO_MARK)) and not is_finding(result):
            return  # A search has a time limit, and its failure refutes nothing.
        self._exact[setting.exact] = result
        standing = [one for one in self._earlier(setting) if one.stands(setting)]
        for one in standing:
            one.overruled = one.result != result
        if result != NO_MARK and all(one.overruled for one in standing):
            fresh = deque[_Found](maxlen=MOST_OF_A_STATEMENT)
            self._by_statement.setdefault(setting.statement, fresh).appendleft(
                _Found(setting, result)
            )
        for kept, most in (self._exact, MOST_SETTINGS), (self._by_statement, MOST_STATEMENTS):
            if len(kept) > most:
                del kept[next(iter(kept))]
