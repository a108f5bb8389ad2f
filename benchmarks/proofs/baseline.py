"""Lean's own automation: each tactic alone on the goal, with the whole time limit."""

import contextlib
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from benchmarks.proofs.problems import Batch, Problem, warm_up
from benchmarks.proofs.results import LEAN, Result
from copilot.errors import TactfulError
from copilot.lean.site import Verdict
from copilot.lean.worker import WorkerLostError
from copilot.lean.workspace import Workspace

# Cheap ones first. Those of Aesop and Mathlib count where they are imported.
TACTICS = (
    *("rfl", "omega", "simp_all", "grind"),
    *("ring", "norm_num", "linarith", "positivity", "nlinarith", "aesop"),
    *("try?", "exact?"),
)
# After a proof this quick, no other tactic can change a count. `try?` has a figure of its own.
QUICK_SECONDS = 1.0
WARM_UP_SECONDS = 120.0


async def run_lean(batch: Batch, problems: Iterable[Problem], limit: float) -> list[Result]:
    workspace = Workspace()
    try:
        # The first `exact?` indexes the imports, as Tactful does before its clock starts.
        with contextlib.suppress(TactfulError):
            await _time(workspace, batch, warm_up(batch.text), ["exact?"], WARM_UP_SECONDS)
        return [await _attack(workspace, batch, problem, limit) for problem in problems]
    finally:
        await workspace.close()


async def _attack(workspace: Workspace, batch: Batch, problem: Problem, limit: float) -> Result:
    result = Result(batch.label, batch.identify(problem), LEAN, limit)
    try:
        times = await _time(workspace, batch, problem.posed(batch.text), TACTICS, limit)
    except TactfulError as error:
        return replace(result, skipped=True, error=str(error))
    closers = {tactic: seconds for tactic, seconds in times.items() if seconds is not None}
    best = min(closers, key=closers.__getitem__, default=None)
    return replace(result, seconds=closers.get(best or ""), proof=best, tactics=times)


async def _time(
    workspace: Workspace, batch: Batch, posed: str, tactics: Sequence[str], limit: float
) -> dict[str, float | None]:
    """Elaborate the whole declaration with each tactic as its proof."""
    times: dict[str, float | None] = {}
    statement = posed.removesuffix("sorry")
    while True:
        tried = len(times)
        try:
            async with workspace.open(batch.path, posed, len(statement), len(posed)) as site:
                goals = [goal for visit in site.visits for goal in visit.goals]
                if len(goals) != 1 or not goals[0].provable:
                    raise TactfulError("the statement does not elaborate to a proposition")
                available = await site.parsing(tactics)
                for tactic in (t for t in tactics if t in available and t not in times):
                    quick = any(s is not None and s <= QUICK_SECONDS for s in times.values())
                    if tactic == "try?" or not quick:
                        times[tactic] = None
                        began = time.monotonic()
                        if _proved(await site.check(statement + tactic, limit, trusted=True)):
                            times[tactic] = time.monotonic() - began
                return times
        except WorkerLostError:
            # The tactic that ended Lean has failed, and the others go on in a new worker.
            if len(times) == tried:
                raise


def _proved(verdict: Verdict | None) -> bool:
    return verdict is not None and not any(
        message.error or "declaration uses" in message.text for message in verdict.messages
    )
