"""Equations whose sides meet after a few rewrites by hypotheses and retrieved lemmas."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from copilot.lean.parts import MATCHING
from copilot.propose import Candidate, Situation
from copilot.propose.notation import applied
from copilot.propose.premises import Retrieving

MOST_LEMMAS = 32
STEPS_A_SIDE = 2
MOST_EXPANDED = 80


@dataclass(frozen=True)
class Rewrite:
    name: str
    arguments: Sequence[str]
    backwards: bool
    result: str
    """The whole side after it."""
    grows: bool
    """What it puts in contains what it takes out."""

    @property
    def bare(self) -> str:
        return "← " * self.backwards + self.name

    @property
    def applied(self) -> str:
        return applied(self.bare, *self.arguments)

    @property
    def proof(self) -> str:
        """Of the equation between the sides before and after, where `rw` acts on both."""
        return f"by rw [{replace(self, backwards=self.backwards != self.grows).applied}]"


def _calculation(sign: str, ends: Sequence[str], paths: Sequence[list[Rewrite]]) -> str:
    left, right = paths
    results = [*(it.result for it in left), *[ends[1], *(it.result for it in right)][-2::-1]]
    steps = zip(results, [*left, *reversed(right)], strict=True)
    return "\n".join([f"calc {ends[0]}", *(f"  _ {sign} {to} := {it.proof}" for to, it in steps)])


class Chains(Retrieving):
    cost_ms = 100.0
    chance = 0.12
    waits_seconds = 0.4

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        goal, scope = situation.goal, situation.site.scope
        if not scope.has(MATCHING) or goal.head not in ("Eq", "Iff"):
            return []
        premises = await self._retrievers.for_goal(scope, goal)
        laws = [it.text for it in premises if it.shape != "other"][:MOST_LEMMAS]
        question = {"lemmas": laws, "steps": STEPS_A_SIDE, "most": MOST_EXPANDED}
        if not (answer := await scope.call("chain", question, goal)):
            return []
        paths = [[Rewrite(**fields) for fields in path] for _, path in answer]
        rewrites = [it for path in paths for it in path]
        sign = "=" if goal.head == "Eq" else "↔"
        return situation.offer(
            "chain",
            bare=", ".join(it.bare for it in rewrites),
            applied=", ".join(it.applied for it in rewrites),
            calculation=_calculation(sign, [end for end, _ in answer], paths),
        )
