"""Why a hole has no goal to work on."""

from copilot.engine.holes import Hole
from copilot.errors import NOT_A_PROOF
from copilot.lean.site import Site
from copilot.lean.syntax import Command
from copilot.text import column, line_end

MAX_GOAL_SIZE = 50_000
NO_GOAL = "there is no open goal here"


def _precedes_failure(probe: Command, hole: Hole) -> bool:
    """Whether the failure is a later tactic's own, which a tactic in the hole leaves as it is."""
    (start, stop), text = hole.marked, probe.text
    if (
        probe.guessed
        or probe.failure is None
        or probe.failure < stop
        or probe.is_unclosed_at(start)
    ):
        return False
    following = len(text) - len(text[stop:].lstrip())
    begins_line = following > line_end(text, stop) and column(text, following) <= column(
        text, start
    )
    return hole.kind == "sorry" or begins_line


async def objection(site: Site, text: str, hole: Hole, only_open: bool) -> str | None:
    """With `only_open`, a goal that the proof already deals with is none."""
    probe, errors = site.baseline.command, site.baseline.errors
    if probe.failure is not None and not _precedes_failure(probe, hole):
        line = probe.text.count("\n", 0, probe.failure) + 1
        return f"Lean cannot parse line {line} of this proof" if hole.kind == "sorry" else NO_GOAL
    goals = [goal for visit in site.visits for goal in visit.goals]
    if not goals:
        earlier = [error for error in errors if error.start < hole.start and hole.kind == "sorry"]
        return f"Lean stops before it: {earlier[0].heading}" if earlier else NO_GOAL
    if not all(goal.provable for goal in goals):
        return NOT_A_PROOF
    if max(goal.size for goal in goals) > MAX_GOAL_SIZE:
        return f"the goal has more than {MAX_GOAL_SIZE:,} distinct subterms"
    if hole.kind == "sorry" or not only_open:
        return None
    if hole.kind == "typed":
        # A half-typed word may hide an error in the term around it, which any tactic brings out.
        if any(e.start < hole.start < e.stop and not e.is_unsolved for e in errors):
            return NO_GOAL
        (typed,) = await site.screen(goals[0].state, [(text[hole.start : hole.stop], 1.0)])
        if typed.goals is not None:
            return NO_GOAL
    following = [token.start for token in probe.tokens_in(hole.marked[1], probe.end)]
    reach = line_end(probe.text, min(following, default=probe.end))
    if not any(error.start <= reach and error.stop >= hole.start for error in errors):
        return "the proof goes on from here"
    return None
