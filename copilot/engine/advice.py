"""What a search that failed can still tell: how far it got, what is near, and why it stopped."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from copilot.engine.attempt import Attempt
from copilot.engine.confirm import Place
from copilot.engine.crashers import Crashers
from copilot.engine.inductions import Inductions
from copilot.engine.partial import Outline, Outliner
from copilot.engine.refute import testing_of
from copilot.engine.script import Proof
from copilot.engine.search import Search
from copilot.engine.steps import Steps, confirm_unfinished, gaps_of
from copilot.errors import TactfulError
from copilot.lean.site import Subgoal
from copilot.premises import Premise
from copilot.premises.statement import PROOF_KINDS
from copilot.propose import Source
from copilot.propose.retrievers import Retrievers
from copilot.results import Advice, Lemma, Partial

# For the cases that the search never came to: this share of its time, within these bounds.
CASES_SHARE, CASES_SECONDS = 0.2, (1.0, 3.0)
MOST_LEMMAS = 5
LEMMAS_SECONDS = 2.0


async def _partial(
    attempt: Attempt, sources: Sequence[Source], crashers: Crashers, seconds: float
) -> tuple[Partial, list[Subgoal]] | None:
    """With the goals for which lemmas are wanted."""
    place, (root, *others) = replace(attempt.place, shared=False), attempt.search.roots
    if others and len(place.site.visits) > 1:
        return None  # Behind `<;>`, a step would have to suit every goal.
    quick = [source for source in sources if not source.in_background]
    inside = Inductions.around(place.site.baseline.command, place.hole.marked[0])
    outliner = Outliner(
        attempt.search,
        lambda goal: Search(place.site, quick, crashers, "", place.declaration, [goal]),
        min(max(CASES_SHARE * seconds, CASES_SECONDS[0]), CASES_SECONDS[1]),
    )
    outlines = (
        [Outline(Proof.solving(root), 1)] if root.solved_by else await outliner.outlines(inside)
    )
    for outline in outlines:
        left = [node.subgoal for node in others]
        if found := await confirm_unfinished(place, outline.proof, (), left):
            partial = Partial(found.script, outline.closed, found.goals, found.unproved)
            return partial, gaps_of(outline.proof) + left
    await (steps := Steps(place, attempt.search)).update(1)
    for step in steps.confirmed:
        return Partial(step.script, 0, step.goals, step.unproved), [root.subgoal]
    return None


async def real_lemmas(
    place: Place, retrievers: Retrievers, goal: Subgoal, premises: Sequence[Premise]
) -> list[Lemma]:
    """Those of some premises that Lean can use at a goal, and that rest on no `sorry`."""
    site = place.site
    scripts = [(f"have := @{premise.text}", LEMMAS_SECONDS) for premise in premises]
    outcomes = await site.screen(goal.state, scripts, first=False)
    doubtful = {constant for outcome in outcomes for constant in outcome.leans or ()}
    unproved = await site.unproved(doubtful, LEMMAS_SECONDS) if doubtful else []
    shunned = {*place.refuted, *(lemma.name for lemma in unproved)}
    real = [
        premise
        for premise, outcome in zip(premises, outcomes, strict=False)
        if outcome.goals is not None and premise.name not in shunned
    ]
    described = await retrievers.at(site.scope).describe(site.scope, real)
    return [Lemma(one.text, one.signature or one.name, one.module) for one in described]


async def _nearest(place: Place, retrievers: Retrievers, goal: Subgoal) -> list[Lemma]:
    found = await retrievers.for_goal(place.site.scope, await place.site.describe(goal.state))
    theorems = [premise for premise in found if premise.kind in PROOF_KINDS]
    return (await real_lemmas(place, retrievers, goal, theorems[: 2 * MOST_LEMMAS]))[:MOST_LEMMAS]


async def advise(
    attempt: Attempt,
    sources: Sequence[Source],
    crashers: Crashers,
    retrievers: Retrievers | None,
    seconds: float,
) -> Advice:
    place, roots = attempt.place, [root.subgoal for root in attempt.search.roots]
    goals = tuple([await place.site.show(goal.state) for goal in roots])
    advice = Advice(goals, None, (), "not run", "ideas" if attempt.out_of_ideas else "time")
    # The search has ended well. If Lean or the index fails now, that costs only some advice.
    with contextlib.suppress(TactfulError, OSError):
        if attempt.was_tested:
            advice = replace(advice, testing=await testing_of(place.site, roots[0]))
        partial, left = await _partial(attempt, sources, crashers, seconds) or (None, roots)
        advice = replace(advice, partial=partial)
        if partial and partial.closed and advice.testing == "passed":
            evaluable = await testing_of(place.site, left[0]) != "cannot evaluate"
            advice = advice if evaluable else replace(advice, testing="passed in part")
        if retrievers:
            advice = replace(advice, lemmas=tuple(await _nearest(place, retrievers, left[0])))
    return advice
