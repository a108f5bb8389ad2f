"""Asks the search about a statement, after some steps that turn it into the question."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from copilot.check.statements import Statement
from copilot.engine import Effort, Engine
from copilot.lean.textual.goals import parse_goal
from copilot.propose import Source, guess
from copilot.propose.premises import Named
from copilot.results import Result

SIDE_SECONDS = 2.0


@dataclass(frozen=True)
class Opened:
    """A statement with all its variables and hypotheses introduced."""

    steps: tuple[str, ...]
    """They do that, and name them all."""
    context: dict[str, str]
    """The type of each, in their order."""
    hypotheses: tuple[str, ...]
    invented: tuple[str, ...]
    """The names that the statement does not have."""
    denies: bool
    """Its conclusion is `False`."""

    def shown(self, name: str) -> str:
        return self.context[name] if name in self.invented else f"{name} : {self.context[name]}"


@dataclass(frozen=True)
class Prover:
    engine: Engine
    path: Path
    seconds: float

    async def open(self, statement: Statement) -> Opened:
        text, hole = statement.posed(["intros"])
        async with self.engine.goal_at(self.path, text, [hole]) as place:
            root = place.site.visits[0].goals[0]
            goal, printed = await place.site.describe(root.state), await place.site.show(root.state)
        renaming = [f"rename_i {' '.join(root.names)}"] * bool(root.names)
        context = dict(parse_goal(printed).hypotheses)
        proofs = tuple(it.name for it in goal.hypotheses if it.is_proof and it.name in context)
        return Opened(("intros", *renaming), context, proofs, root.names, goal.head == "False")

    async def decide(self, statement: Statement, *, advises: bool = False) -> Result:
        effort = Effort(self.seconds, alternatives=False, advises=advises)
        return await self._ask(statement, (), effort)

    async def prove(
        self, statement: Statement, steps: Sequence[str], lead: str | None = None
    ) -> str | None:
        """A quick proof of what the steps leave, which rests on nothing unproved.

        `lead` is a script that is likely to be one.
        """
        effort = Effort(min(self.seconds, SIDE_SECONDS), alternatives=False)
        result = await self._ask(
            statement, steps, effort, [Named([guess(lead, 1.0)])] if lead else []
        )
        return result.proof if result.kind == "proved" else None

    async def _ask(
        self,
        statement: Statement,
        steps: Sequence[str],
        effort: Effort,
        also: Sequence[Source] = (),
    ) -> Result:
        text, hole = statement.posed(steps)
        answer = await self.engine.suggest(
            self.path, text, [hole], effort, wait_for_index=True, also=also
        )
        return answer.result
