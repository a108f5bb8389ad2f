"""Runs many tactics in one edit: each on its own copy of the goal, and each ending in an error.

Lean reports the errors one by one as it gets to them, which also tells how long each tactic takes.
"""

import asyncio
import contextlib
import re
import time
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from textwrap import indent

from copilot.lean.scope import Json
from copilot.lean.worker import Worker

PARSE_ERROR = re.compile(r"unexpected (token|ident|end)|expected |unterminated |unknown tactic")
# Lean stops a file at 100 errors.
MOST_TACTICS = 40
# For the declaration's statement and the steps that lead to the goal.
START_SECONDS = 2.0
REPORT_SECONDS = 0.05
_LEFT = "tactful: goals left"
PRINT_GOALS = f'fail "{_LEFT}"'


@dataclass(frozen=True)
class Ending:
    goals: list[str] | None
    """As Lean prints them. None if the tactic failed."""
    seconds: float = 0.0
    timed_out: bool = False


class UnparsedError(Exception):
    def __init__(self, number: int) -> None:
        self.number = number


class UnclearError(Exception):
    """What went wrong cannot be laid to one of the tactics."""


def _bullet(tactic: str) -> str:
    # An unknown name is the cheapest way to fail: Lean prints no goal, and no report of `grind`'s.
    tried = f"· first\n  | (\n{indent(tactic, '    ')}\n    )\n  | exact tactful_failed"
    return f"{tried}\n  {PRINT_GOALS}"


def goals_in(message: str) -> list[str] | None:
    """None unless `PRINT_GOALS` made the message. The names of the copies are taken out."""
    if not message.startswith(_LEFT):
        return None
    printed = re.sub(r"\brefine_\d+\.|^case refine_\d+\n", "", message[len(_LEFT) :], flags=re.M)
    printed = printed.strip()
    return re.split(r"\n\n(?=\S)", printed) if printed else []


class Batch:
    def __init__(self, scripts: Sequence[tuple[str, float]]) -> None:
        """Each script has its number of seconds."""
        self._limits = [seconds for _, seconds in scripts]
        count = len(scripts)
        copying = f"refine (fun {{p : Prop}} (h{' _' * count} : p) => h){' ?_' * (count + 1)}"
        # The first error only says that the steps before the batch are done.
        parts = [f"{copying}\n· exact tactful_began", *(_bullet(tactic) for tactic, _ in scripts)]
        self.script = "\n".join(parts)
        self._ends = list(accumulate(part.count("\n") + 1 for part in parts))

    def _read(self, diagnostics: list[Json], first_line: int) -> list[list[str] | None]:
        """The goals that each part has left, as far as Lean has come."""
        left: dict[int, list[str] | None] = {}
        for found in diagnostics:
            line, message = found["range"]["start"]["line"] - first_line, found["message"]
            if line < 0 or found.get("severity", 1) != 1:
                continue
            part = bisect_right(self._ends, line)
            if PARSE_ERROR.match(message):
                raise UnparsedError(part - 1) if 0 < part < len(self._ends) else UnclearError
            if (goals := goals_in(message)) is None or part not in left:
                left[part] = goals
        missing = (part for part in range(len(self._ends) + 1) if part not in left)
        return [left[part] for part in range(min(next(missing, len(self._ends)), len(self._ends)))]

    async def run(
        self, worker: Worker, text: str, first_line: int, budget: float, first: bool
    ) -> list[Ending]:
        """`text` has the script from `first_line` on. The next edit ends what is still running."""
        endings: list[Ending] = []
        since = began = time.monotonic()
        worker.change(text)
        with contextlib.suppress(TimeoutError):
            async with (
                asyncio.timeout(START_SECONDS + max(self._limits)) as limit,
                contextlib.aclosing(worker.reports()) as reports,
            ):
                async for diagnostics in reports:
                    if not (new := self._read(diagnostics, first_line)[len(endings) :]):
                        continue
                    now = time.monotonic()
                    began = began if endings else now
                    endings += [Ending(goals, (now - since) / len(new)) for goals in new]
                    closed = first and [] in new
                    late = len(endings) > 1 and now > began + budget
                    if closed or late or len(endings) == len(self._ends):
                        return endings[1:]
                    since = now
                    allowed = self._limits[len(endings) - 1] + REPORT_SECONDS
                    limit.reschedule(asyncio.get_running_loop().time() + allowed)
        if not endings:
            raise UnclearError
        return [*endings[1:], Ending(None, time.monotonic() - since, limit.expired())]
