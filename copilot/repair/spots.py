"""The goals before a step, and the lemmas for them."""

from dataclasses import dataclass
from functools import cached_property

from copilot.engine import Engine
from copilot.lean.goals import Goal
from copilot.lean.site import Site, Subgoal
from copilot.premises import Premise


def uses_index(engine: Engine) -> bool:
    return any(source.needs_index for source in engine.sources)


@dataclass(frozen=True)
class Spot:
    engine: Engine
    site: Site
    subgoal: Subgoal
    goal: Goal
    """The first of them."""

    @property
    def goal_count(self) -> int:
        return sum(goal.count for goal in self.site.visits[0].goals)

    @cached_property
    def hypotheses(self) -> list[str]:
        """Those that a tactic can name, proofs and later ones first."""
        named = [h for h in reversed(self.goal.hypotheses) if h.name not in self.subgoal.names]
        return [h.name for h in sorted(named, key=lambda h: not h.is_proof)]

    @property
    def facts(self) -> list[str]:
        """The hypotheses that are proofs, the latest first."""
        proofs = {h.name for h in self.goal.hypotheses if h.is_proof}
        return [name for name in self.hypotheses if name in proofs]

    async def premises(self) -> list[Premise]:
        if not uses_index(self.engine):
            return []
        return await self.engine.retrievers.for_goal(self.site.scope, self.goal)
