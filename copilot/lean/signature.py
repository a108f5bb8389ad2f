"""The functions of a goal, and terms made of them, whose values and text Lean gives."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from copilot.lean.goals import Goal
from copilot.lean.scope import Scope

# Heartbeats do not count the digits of a number, so only the clock stops one that keeps squaring.
VALUES_SECONDS = 4.0
FALSE, TRUE = 0, 1
Values = tuple[int | None, ...]
"""For each test a hash of the value, or None where Lean could not reduce the term."""


@dataclass(frozen=True)
class Symbol:
    number: int
    constant: str
    arguments: tuple[int, ...]
    result: int
    """Types are given by their numbers."""
    own: bool
    """It is the user's definition, so the library has no lemmas about it."""
    constructs: bool
    """It is a constructor or a constant."""


@dataclass(frozen=True)
class Variable:
    type: int
    number: int
    size = 1

    @property
    def variables(self) -> frozenset["Variable"]:
        return frozenset([self])


@dataclass(frozen=True)
class Call:
    symbol: Symbol
    arguments: tuple["Expression", ...] = ()

    @property
    def type(self) -> int:
        return self.symbol.result

    @cached_property
    def size(self) -> int:
        return 1 + sum(argument.size for argument in self.arguments)

    @cached_property
    def variables(self) -> frozenset[Variable]:
        return frozenset[Variable]().union(*(argument.variables for argument in self.arguments))


Expression = Variable | Call


def parts_of(term: Expression) -> Iterator[Expression]:
    """Innermost first, and the term itself last."""
    for argument in term.arguments if isinstance(term, Call) else ():
        yield from parts_of(argument)
    yield term


def _rows(terms: Iterable[Expression]) -> tuple[dict[Expression, int], list[list[int]]]:
    numbers: dict[Expression, int] = {}
    rows: list[list[int]] = []
    for part in (part for term in terms for part in parts_of(term)):
        if part not in numbers:
            numbers[part] = len(rows)
            if isinstance(part, Variable):
                rows.append([-1, part.type, part.number])
            else:
                rows.append([part.symbol.number, *(numbers[one] for one in part.arguments)])
    return numbers, rows


@dataclass(frozen=True)
class Signature:
    scope: Scope
    goal: Goal
    types: tuple[str, ...]
    symbols: tuple[Symbol, ...]
    nested: tuple[tuple[Symbol, int, Symbol], ...]
    """Each says that in the goal, a function has another at the head of one of its arguments."""
    calls: frozenset[tuple[Symbol, Symbol]]
    """Each says that a function's definition uses another."""

    @staticmethod
    async def of(scope: Scope, goal: Goal) -> "Signature":
        answer = await scope.call("signature", None, goal)
        symbols = tuple(
            Symbol(number, **{**one, "arguments": tuple(one["arguments"])})
            for number, one in enumerate(answer["symbols"])
        )
        nested = dict.fromkeys((symbols[f], i, symbols[g]) for f, i, g in answer["nested"])
        calls = frozenset((symbols[f], symbols[g]) for f, g in answer["calls"])
        return Signature(scope, goal, tuple(answer["types"]), symbols, tuple(nested), calls)

    def is_truth(self, type_: int) -> bool:
        return self.types[type_] in ("Prop", "Bool")

    async def values(self, terms: Sequence[Expression], tests: Sequence[int]) -> list[Values]:
        """A test's number decides the values of all variables, the goal's own too.

        Raises `TimeoutError` if that takes too long.
        """
        numbers, rows = _rows(terms)
        params = {"rows": rows, "tests": list(tests)}
        async with asyncio.timeout(VALUES_SECONDS):
            answer = await self.scope.call("evaluate", params, self.goal) if rows else []
        return [tuple(test[numbers[term]] for test in answer) for term in terms]

    async def texts(
        self, claims: Sequence[Sequence[Expression]], names: dict[Variable, str]
    ) -> list[str]:
        """A claim is one term that holds, or two that are equal."""
        numbers, rows = _rows(term for claim in claims for term in claim)
        params = {
            "rows": rows,
            "names": [names[term] for term in numbers if isinstance(term, Variable)],
            "claims": [[numbers[term] for term in claim] for claim in claims],
        }
        return list(await self.scope.call("write", params, self.goal))
