"""A loop in a goal, as Lean describes it. All terms are text, in which its variables may occur."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import Literal

import cattrs

from copilot.lean.goals import Goal
from copilot.lean.scope import Scope

MOST_LOOPS = 3
TEST_SECONDS = 4.0


@dataclass(frozen=True)
class Variable:
    """Something that the loop changes."""

    name: str
    type: str
    head: str
    is_proof: bool
    initial: str


@dataclass(frozen=True)
class Claim:
    """One conjunct of what the goal says of a result."""

    premises: str
    """Each with its arrow."""
    text: str
    expected: tuple[tuple[str, str], ...]
    """Its terms that a variable could end up as, each after that variable's name."""
    bound: str = ""
    body: str = ""
    """If it is `∀ bound : Nat, body`."""


@dataclass(frozen=True)
class Path:
    """One way through a turn."""

    conditions: tuple[str, ...]
    compared: tuple[tuple[str, str], ...]
    """The numbers in those."""
    next: tuple[str | None, ...] | None
    """Each variable's next value, where that has a text. None if the loop ends here."""
    claims: tuple[Claim, ...]


@dataclass(frozen=True)
class Shape:
    kind: Literal["function", "list", "range", "while"]
    """The first variable of a list is its rest. A range's are the index and the turns left."""
    is_fold: bool
    item: str
    """The name of a list's item in the paths."""
    state: str
    """The type of what a fold or a `forIn` carries along."""
    start: str
    later: str
    """The loop at its start, and at its variables. Of a `forIn`, the collection and the state."""
    variables: tuple[Variable, ...]
    paths: tuple[Path, ...]
    claims: tuple[Claim, ...]
    """For when the collection is used up."""


@dataclass(frozen=True)
class Loop:
    scope: Scope
    goal: Goal
    number: int
    shape: Shape

    @staticmethod
    async def all_of(scope: Scope, goal: Goal) -> AsyncIterator["Loop"]:
        """Those in the target that were seen to go round. Raises `TimeoutError` if one is slow."""
        for number in range(MOST_LOOPS):
            async with asyncio.timeout(TEST_SECONDS):
                answer = await scope.call("loop", {"number": number}, goal)
            if answer is None:
                return
            if answer:
                yield Loop(scope, goal, number, cattrs.structure(answer, Shape))

    @property
    def variables(self) -> tuple[Variable, ...]:
        return self.shape.variables

    async def holding(self, guesses: Sequence[str]) -> list[str]:
        """Those that were true at the start of each turn, on some inputs. Each is given once."""
        params = {"number": self.number, "guesses": list(guesses)}
        async with asyncio.timeout(TEST_SECONDS):
            answer = await self.scope.call("loop", params, self.goal)
        keyed = zip(guesses, answer, strict=True)
        return [it for number, (it, key) in enumerate(keyed) if key and answer.index(key) == number]
