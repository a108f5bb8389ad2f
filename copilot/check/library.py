"""The proved lemmas of which a statement is an instance."""

from copilot.engine import Engine
from copilot.engine.advice import real_lemmas
from copilot.engine.confirm import Place, confirm
from copilot.lean.site import Subgoal
from copilot.premises import Premise
from copilot.premises.patterns import states_goal
from copilot.premises.statement import PROOF_KINDS
from copilot.results import Lemma

CANDIDATES = 200
MOST_LEMMAS = 3
SECONDS = 0.5


def _use(lemma: Premise) -> str:
    """With more unfolding, any equation that holds by `rfl` would pass for any other."""
    forms = ("", ".mp", ".mpr") if lemma.shape == "iff" else ("",)
    ways = [f"(apply {lemma.text}{form} <;> assumption)" for form in forms]
    return f"with_reducible {ways[0] if len(ways) == 1 else ' | '.join(['first', *ways])}"


async def _stating(engine: Engine, place: Place, subgoal: Subgoal, first: str) -> dict[Lemma, str]:
    site, retriever = place.site, engine.retrievers.at(place.site.scope)
    goal = await site.describe(subgoal.state)
    near = await retriever.for_goal(site.scope, goal, CANDIDATES, wait=True)
    uses = {one.text: _use(one) for one in near if one.kind in PROOF_KINDS}
    scripts = [(script, SECONDS) for script in ["rfl", *uses.values()]]
    computed, *outcomes = await site.screen(subgoal.state, scripts, first=False)
    closing = {name for name, it in zip(uses, outcomes, strict=False) if it.goals == ()}
    if computed.goals == () and site.scope.has_queries:
        # Even then Lean computes with numerals: `0 + n = n` proves `2 + 2 = 4`.
        closing = {name for name in closing if await states_goal(site.scope, goal, name)}
    premises = [one for one in near if one.text in closing]
    found = {}
    for lemma in (await real_lemmas(place, engine.retrievers, subgoal, premises))[:MOST_LEMMAS]:
        if confirmed := await confirm(place, first + uses[lemma.name], (), ()):
            found[lemma] = confirmed.script
    return found


async def lemmas_stating(engine: Engine, place: Place) -> dict[Lemma, str]:
    """Each with the proof by it. An equation may be stated the other way round."""
    goal = place.site.visits[0].goals[0]
    if found := await _stating(engine, place, goal, ""):
        return found
    # If the conclusion is among the hypotheses, `Eq.symm` would merely turn it back.
    turning = "fail_if_success (with_reducible assumption)\nsymm"
    (turned,) = await place.site.screen(goal.state, [(turning, SECONDS)])
    return await _stating(engine, place, turned.goals[0], "symm\n") if turned.goals else {}
