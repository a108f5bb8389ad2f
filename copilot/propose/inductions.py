"""Whole inductions in one line, which close many goals sooner than a search of their cases."""

from collections.abc import Iterable
from dataclasses import replace

from copilot.propose import Candidate, Situation, Source
from copilot.propose.retrievers import Retrievers
from copilot.propose.rules import factor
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
        self._haste = factor("time of a whole induction in a conjecture", eager)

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
        definitions = goal.own_definitions
        own = [it.name for it in definitions]
        if not own or not situation.is_at_the_start:
            return []
        steps = _most_general(sorted(inductions(situation), key=lambda step: -step.promise))
        facts = (h for h in goal.hypotheses if h.is_proof and h.recursive)
        predicates = [h.head for h in facts if h.head == h.unfolds_to]
        lemmas = await self._lemmas(situation) if steps else []
        # With `eq_def`, `grind` also unfolds a call whose arguments it has to split first.
        unfolding = [f"{it.name}.eq_def" if it.recursive else it.name for it in definitions]
        slots = {"own": own, "unfolding": unfolding, "predicates": predicates, "lemmas": lemmas}
        return [
            replace(whole, cost_ms=whole.cost_ms * self._haste)
            for step in steps
            for whole in situation.offer(
                "whole induction", step.promise, induction=step.tactic, **slots
            )
        ]
