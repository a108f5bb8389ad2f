"""Whole inductions in one line, which close many goals sooner than a search of their cases."""

from collections.abc import Iterable
from dataclasses import replace

from copilot.propose import Candidate, Situation, Source, listed, rules
from copilot.propose.retrievers import Retrievers
from copilot.propose.structure import inductions

MOST_INDUCTIONS = 5
MOST_LEMMAS = 4


def _most_general(steps: list[Candidate]) -> list[Candidate]:
    """In one line, to generalise the other variables costs nothing, so it is always done."""
    general = {step.tactic.partition(" generalizing")[0]: step.tactic for step in steps}
    plain = [step for step in steps if step.tactic in general][:MOST_INDUCTIONS]
    return [replace(step, tactic=general[step.tactic]) for step in plain]


class Inductions(Source):
    name = "structure"
    chance = 0.45

    def __init__(self, retrievers: Retrievers | None, *, eager: bool = False) -> None:
        """With retrievers, it also uses the file's own lemmas. It is `eager` for a conjecture."""
        self._retrievers, self.cost_ms = retrievers, 15.0 * bool(retrievers)
        self._costs_ms = (5, 25) if eager else (25, 90)

    async def _lemmas(self, situation: Situation) -> list[str]:
        scope = situation.site.scope
        premises = (
            await self._retrievers.for_goal(scope, situation.goal) if self._retrievers else []
        )
        here = scope.module
        nearby = (it.text for it in premises if it.module == here and it.kind == "theorem")
        return list(nearby)[:MOST_LEMMAS]

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        goal = situation.goal
        definitions = [it for it in goal.definitions if it.origin != "library"]
        own = [it.name for it in definitions]
        if not own or any(step.rule is not rules.INTRO for step in situation.previous):
            return []
        steps = _most_general(sorted(inductions(situation), key=lambda step: -step.promise))
        facts = (h for h in goal.hypotheses if h.is_proof and h.recursive)
        predicates = [h.head for h in facts if h.head == h.unfolds_to]
        lemmas = await self._lemmas(situation) if steps else []
        # With `eq_def`, `grind` also unfolds a call whose arguments it has to split first.
        unfolding = [f"{it.name}.eq_def" if it.recursive else it.name for it in definitions]
        quick, slow = self._costs_ms
        closers = [
            (listed("simp_all", [*own, *lemmas]), 1.0, quick),
            (listed("grind +lax", [*own, *predicates, *lemmas]), 1.0, slow),
            (listed("grind +lax", [*unfolding, *predicates, *lemmas]), 0.5, 1.5 * slow),
        ]
        rule = rules.WHOLE_INDUCTION
        return [
            Candidate(f"{step.tactic} <;> {closer}", rule, odds * step.promise, 0, ms, 0.8)
            for step in steps
            for closer, odds, ms in closers
        ]
