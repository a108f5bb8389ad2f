"""Tells the user that a goal is false, with the values that show it."""

import re

from copilot.engine.confirm import Place
from copilot.lean.parts import COUNTEREXAMPLES
from copilot.lean.site import Site, Subgoal
from copilot.lean.syntax import THEOREMS
from copilot.results import Refutation, Testing
from copilot.text import Edit

SAMPLES = 150
SECONDS = 0.4
# The hole's own goal is tested beside the search, so nothing waits for that.
HOLE_SAMPLES = 600
HOLE_SECONDS = 2.5
PLAUSIBLE_SECONDS = 2.0
# Its first goal is false for just those values for which the goal is true.
_NEGATE = "intros\nrefine (fun (p : Prop) (_ : p → False) (h : p) => h) _ ?_ ?_"


async def refute(place: Place, seconds_left: float = HOLE_SECONDS) -> Refutation | None:
    site, seconds = place.site, min(HOLE_SECONDS, max(SECONDS, seconds_left))
    for goal in (goal for visit in site.visits for goal in visit.goals if goal.count == 1):
        if (values := await site.counterexample(goal.state, HOLE_SAMPLES, seconds)) is not None:
            if place.is_whole_proof:
                return Refutation(values, True)
            whole = await _refute_statement(place, seconds)
            return Refutation(values, False) if whole is None else Refutation(whole, True)
    return None


async def _refute_statement(place: Place, seconds: float) -> dict[str, str] | None:
    """The steps before the hole may have cleared any hypothesis, so Lean starts afresh."""
    declaration, probe = place.declaration, place.site.baseline.command.text
    if not declaration or declaration.keyword.text not in THEOREMS:
        return None
    bare = Edit(declaration.value.start, declaration.value.stop, ":= sorry")
    stop = bare.start + len(bare.text)
    opening = place.workspace.open(place.site.scope.path, bare.applied_to(probe), stop - 5, stop)
    async with opening as site:
        for visit in site.visits:
            return await site.counterexample(visit.goals[0].state, HOLE_SAMPLES, seconds)
    return None


async def _refute_after(site: Site, goal: Subgoal, script: str) -> dict[str, str] | None:
    (outcome,) = await site.screen(goal.state, [(script, HOLE_SECONDS)])
    if not outcome.goals:
        return None
    return await site.counterexample(outcome.goals[0].state, SAMPLES, SECONDS)


async def instance_of(site: Site, goal: Subgoal) -> dict[str, str] | None:
    """Values for which the kernel finds that all hypotheses hold."""
    return await _refute_after(site, goal, "intros\nexfalso")


async def testing_of(site: Site, goal: Subgoal) -> Testing:
    """What it means that a test found no counterexample: could it settle the goal even once?"""
    if not site.scope.has(COUNTEREXAMPLES) or goal.count > 1:
        return "not run"
    if await _refute_after(site, goal, _NEGATE) is not None:
        return "passed"
    return "no values" if await instance_of(site, goal) is None else "cannot evaluate"


async def refute_with_plausible(place: Place) -> Refutation | None:
    """Plausible knows more types, such as Mathlib's, but has to compile its test."""
    site = place.site
    goal = site.visits[0].goals[0]
    if not site.scope.has_plugin or goal.count > 1 or not await site.parsing(["plausible"]):
        return None
    script = ("plausible", PLAUSIBLE_SECONDS)
    (outcome,) = await site.screen(goal.state, [script], inspect=True, trusted=True)
    if "Found a counter-example" not in outcome.message:
        return None
    values = dict(re.findall(r"^(\S+) := (.*)", outcome.message, re.M))
    return Refutation(values, place.is_whole_proof)
