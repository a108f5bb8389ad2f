"""The only maker of suggestions: Lean checks the exact edit in the whole declaration."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from copilot.engine.edits import Span, check_edits
from copilot.engine.holes import WIDTH, Hole, placements
from copilot.engine.script import wrapped
from copilot.lean.site import Message, Site
from copilot.lean.syntax import THEOREMS, Declaration
from copilot.lean.workspace import Workspace
from copilot.results import Result
from copilot.text import Edit, column

CONFIRM_SECONDS = 60.0
_CONFIRMED = object()


@dataclass(frozen=True)
class Place:
    """A hole in a text, and Lean's view of it."""

    workspace: Workspace
    site: Site
    text: str
    hole: Hole
    refuted: Mapping[str, str] = field(default_factory=dict)
    """By full name, the lemmas that must not be used, and what is wrong with each."""
    shared: bool = False
    """Its proof waits to be confirmed together with those of other holes of the declaration."""

    @property
    def typed(self) -> str:
        return self.hole.typed(self.text)

    @property
    def declaration(self) -> Declaration | None:
        """With `sorry` or `skip` in the hole."""
        return self.site.baseline.command.declaration_at(self.hole.start)

    @property
    def is_whole_proof(self) -> bool:
        """Whether the hole stands for all of a theorem's proof."""
        declaration = self.declaration
        if not declaration or declaration.keyword.text not in THEOREMS or not declaration.term:
            return False
        before = [t.text for t in declaration.term.tokens if t.start < self.hole.start]
        return declaration.term.stop > self.hole.start and before in ([], ["by"])


@dataclass(frozen=True)
class Wording:
    """A script as it would stand in a hole."""

    script: str
    edit: Edit
    goals: tuple[str, ...]
    """Those that it leaves, if it is a step and no whole proof."""
    sources: tuple[str, ...]
    unproved: tuple[str, ...]
    """Lemmas that it uses and that themselves rest on a `sorry`, by their full names."""
    needless: tuple[str, ...] = ()
    """Hypotheses of the theorem without which this proof works too."""

    @property
    def closes(self) -> bool:
        return not self.goals

    @property
    def result(self) -> Result:
        needless = self.needless and not self.unproved
        remark = f"does not need {', '.join(self.needless)}" if needless else None
        return Result(self.script, self.unproved, remark=remark)

    @property
    def note(self) -> str | None:
        return self.result.message

    @property
    def rank(self) -> tuple[bool, bool, int]:
        """Whole proofs first, then short ones. Steps keep the order of their promise."""
        length = len(self.script) + 20 * self.script.count("\n")
        return not self.closes, bool(self.unproved), length if self.closes else 0


@dataclass(frozen=True)
class Suggestion(Wording):
    """A wording that Lean has accepted."""

    seal: object = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        assert self.seal is _CONFIRMED, "only `confirm` makes suggestions"


def _identity(message: Message, spans: list[Span]) -> tuple[int, int, str]:
    """An error's place among the edits and its first line, which both texts have in common."""
    number = bisect_right(spans, message.start, key=lambda span: span[0])
    distance = message.start - (spans[number - 1][1] if number else 0)
    return number, max(distance, -1), re.sub(r"\d+", "", message.heading)


async def confirm_together(
    site: Site, wordings: Sequence[tuple[Hole, Wording]]
) -> list[Suggestion] | None:
    """For holes of one declaration, in their order. It must have no error that it did not have."""
    baseline, changes, old, new, shift = site.baseline, [], [], [], 0
    for hole, wording in wordings:
        edit = replace(wording.edit, stop=hole.marked[1])
        changes.append((hole.marked, edit))
        old.append((edit.start, edit.stop))
        new.append((edit.start + shift, edit.start + shift + len(edit.text)))
        shift += len(edit.text) - (edit.stop - edit.start)
    if not (verdict := await check_edits(site, baseline, changes, CONFIRM_SECONDS)):
        return None
    known = Counter(_identity(error, old) for error in baseline.errors)
    for (hole, wording), (start, stop) in zip(wordings, new, strict=True):
        if wording.closes and any(start <= left.start < stop for left in verdict.command.sorries):
            return None
        around = [e for e in baseline.errors if e.is_unsolved and e.start <= hole.start <= e.stop]
        if wording.closes and hole.kind != "sorry" and around:
            # The innermost complaint about open goals is about ours, and a proof has to end it.
            known[_identity(max(around, key=lambda error: error.start), old)] -= 1
    if Counter(_identity(error, new) for error in verdict.errors) - +known:
        return None
    return [Suggestion(**vars(wording), seal=_CONFIRMED) for _, wording in wordings]


async def confirm_most(
    site: Site, wordings: Sequence[tuple[Hole, Wording]]
) -> list[tuple[Hole, Suggestion]]:
    """As many as hold together. Those that do not are found by halving."""
    accepted: list[tuple[Hole, Wording]] = []
    suggestions: list[Suggestion] = []
    pending = [list(wordings)] if wordings else []
    while pending:
        some = pending.pop()
        if confirmed := await confirm_together(site, accepted + some):
            accepted, suggestions = accepted + some, confirmed
        elif len(some) > 1:
            pending += [some[len(some) // 2 :], some[: len(some) // 2]]
    return [(hole, one) for (hole, _), one in zip(accepted, suggestions, strict=True)]


async def confirm(
    place: Place,
    script: str,
    sources: tuple[str, ...],
    unproved: tuple[str, ...],
    goals: tuple[str, ...] = (),
) -> Wording | None:
    """`goals` are those that a step leaves. A `shared` place gives no suggestion yet."""
    site, hole = place.site, place.hole
    if not script.startswith(place.typed):
        return None
    script = wrapped(script, WIDTH - min(column(place.text, hole.start) + len(hole.lead), 12))
    for edit in placements(site.baseline.command, hole, script, site.visits[0].is_term):
        wording = Wording(script, edit, goals, sources, unproved)
        if place.shared:
            return wording
        if confirmed := await confirm_together(site, [(hole, wording)]):
            return confirmed[0]
    return None
