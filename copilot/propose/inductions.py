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
    cost_ms = 15.0
    chance = 0.45

    def __init__(self, retrievers: Retrievers | None) -> None:
        """With retrievers, it also uses the file's own lemmas."""
        self._retrievers = retrievers

    async def _lemmas(self, situation: Situation) -> list[str]:
        scope = situation.site.scope
        premises = (
            await self._retrievers.for_goal(scope, situation.goal) if self._retrievers else []
        )
        here = scope.project.module_name(scope.path) or scope.path.stem
        nearby = (it.text for it in premises if it.module == here and it.kind == "theorem")
        return list(nearby)[:MOST_LEMMAS]

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        goal = situation.goal
        own = [it.name for it in goal.definitions if it.origin != "library"]
        if not own or any(step.rule is not rules.INTRO for step in situation.previous):
            return []
        steps = _most_general(sorted(inductions(situation), key=lambda step: -step.promise))
        facts = (h for h in goal.hypotheses if h.is_proof and h.recursive)
        predicates = [h.head for h in facts if h.head == h.unfolds_to]
        lemmas = await self._lemmas(situation) if steps else []
        simp = listed("simp_all", [*own, *lemmas])
        grind = listed("grind +lax", [*own, *predicates, *lemmas])
        return [
            Candidate(
                f"{step.tactic} <;> {closer}", rules.WHOLE_INDUCTION, step.promise, 0, ms, 0.8
            )
            for step in steps
            for closer, ms in ((simp, 25), (grind, 90))
        ]
