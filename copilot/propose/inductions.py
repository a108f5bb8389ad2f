"""Whole inductions in one line, which close many goals sooner than a search of their cases."""

from collections.abc import Iterable, Iterator, Sequence

from copilot.propose import Candidate, Situation, Source, listed, rules
from copilot.propose.structure import inductions

MOST_INDUCTIONS = 5


def whole_inductions(
    situation: Situation, lemmas: Sequence[str], weight: float
) -> Iterator[Candidate]:
    own = [it.name for it in situation.goal.definitions if it.origin != "library"]
    rules_of = [
        h.head
        for h in situation.goal.hypotheses
        if h.is_proof and h.recursive and h.head == h.unfolds_to
    ]
    if not (own or rules_of) or situation.count(rules.INDUCTION, rules.FUN_INDUCTION):
        return
    simp, grind = (
        listed("simp_all", [*own, *lemmas]),
        listed("grind +lax", [*own, *rules_of, *lemmas]),
    )
    for step in sorted(inductions(situation), key=lambda it: -it.promise)[:MOST_INDUCTIONS]:
        chance = weight * step.promise
        yield Candidate(f"{step.tactic} <;> {simp}", rules.WHOLE_INDUCTION, chance, 0, 25, 0.4)
        yield Candidate(f"{step.tactic} <;> {grind}", rules.WHOLE_INDUCTION, chance, 0, 90, 0.6)


class Inductions(Source):
    name = "structure"

    def __init__(self, *, eager: bool = False) -> None:
        """An eager one is for goals that are known to need an induction."""
        self._weight = 1.0 if eager else 0.2

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        return list(whole_inductions(situation, (), self._weight))
