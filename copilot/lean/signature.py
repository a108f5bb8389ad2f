"""The functions of a goal, which Lean keeps. It reads goals over them, and works terms out."""

import asyncio
import itertools
import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache

from copilot.lean.clauses import Call, Clause, Expression, Literal, Reading, Symbol, Variable
from copilot.lean.scope import Json, Scope

# Heartbeats do not count the digits of a number, so only the clock stops one that keeps squaring.
VALUES_SECONDS = 4.0
FALSE, TRUE = 0, 1
NUMBERS = ("Nat", "ℕ", "Int", "ℤ")
Values = tuple[int | None, ...]
"""For each test the number of the value, or None where Lean could not reduce the term."""
WORLDS = 11
"""The sets of values for the goal's own functions. The tests take turns with them."""
_Question = tuple[int | None, ...]


@cache
def _sample(test: int, type_: int, number: int) -> _Question:
    """Each variable has a size of its own, or a list would seldom be longer than two numbers."""
    draws = random.Random(f"{test} {type_} {number}")
    size = draws.choice((2, 3, 4, 5) if test < 16 else (1, 1, 2, 3, 4, 6))
    # Chance alone may leave a variable without its base case in the first tests.
    size *= (test + type_ + 3 * number) % 8 > 0
    return -1, test % WORLDS, type_, size, draws.getrandbits(30)


def _rows(terms: Iterable[Expression]) -> tuple[dict[Expression, int], list[list[int]]]:
    numbers: dict[Expression, int] = {}
    rows: list[list[int]] = []

    def enter(term: Expression) -> int:
        if term not in numbers:
            if isinstance(term, Variable):
                row = [-1, term.type, term.number]
            else:
                row = [term.symbol.number, *map(enter, term.arguments)]
            numbers[term] = len(rows)
            rows.append(row)
        return numbers[term]

    for term in terms:
        enter(term)
    return numbers, rows


class Signature:
    def __init__(self, scope: Scope, state: int, answer: Json) -> None:
        self._scope, self._state, self._number = scope, state, answer["number"]
        self.types: list[str] = []
        self.recursive: set[int] = set()
        """The types that have an induction."""
        self.symbols: list[Symbol] = []
        """Those that later goals bring come after the first goal's."""
        self._uses: dict[Symbol, list[Symbol]] = {}
        self._answers: dict[_Question, int | None] = {}
        self._learn(answer)

    @staticmethod
    async def of(scope: Scope, state: int) -> "Signature":
        assert scope.query
        return Signature(scope, state, await scope.query("signature", None, state))

    async def _ask(self, query: str, state: int, **params: Json) -> Json:
        assert self._scope.query
        return await self._scope.query(query, {"signature": self._number, **params}, state)

    def _learn(self, answer: Json) -> None:
        for name, is_recursive in answer["types"]:
            if is_recursive:
                self.recursive.add(len(self.types))
            self.types.append(name)
        for one in answer["symbols"]:
            # The library takes apart the first list of an append, and no operand of arithmetic.
            data = [i for i, type_ in enumerate(one["arguments"]) if self.is_structure(type_)]
            guessed = data[:1] if one["constant"] == "HAppend.hAppend" else data
            matched = one["matched"] or ([] if one["constructs"] else guessed)
            lists = {"arguments": tuple(one["arguments"]), "matched": tuple(matched)}
            self.symbols.append(Symbol(len(self.symbols), **one | lists))
        for caller, called in answer["calls"]:
            uses = self._uses.setdefault(self.symbols[caller], [])
            if self.symbols[called] not in uses:
                uses.append(self.symbols[called])

    def is_truth(self, type_: int) -> bool:
        return self.types[type_] in ("Prop", "Bool")

    def is_structure(self, type_: int) -> bool:
        """A recursive type other than the library's numbers."""
        return type_ in self.recursive and self.types[type_] not in NUMBERS

    def named(self, constant: str, *arguments: int) -> Symbol | None:
        found = (it for it in self.symbols if (it.constant, it.arguments) == (constant, arguments))
        return next(found, None)

    def uses(self, caller: Symbol) -> list[Symbol]:
        """The symbols in a definition of the user's."""
        return self._uses.get(caller, [])

    def behind(self, symbols: Iterable[Symbol]) -> set[Symbol]:
        """All that their definitions rest on, and themselves."""
        found = list(symbols)
        for symbol in found:
            found += [used for used in self.uses(symbol) if used not in found]
        return set(found)

    def recurs(self, symbol: Symbol) -> bool:
        return symbol in self.behind(self.uses(symbol))

    async def read(self, state: int, ignore: Collection[str] = ()) -> Reading:
        """The first goal, or one that tactics made of it. `ignore` has names of hypotheses."""
        known = {"types": len(self.types), "symbols": len(self.symbols)}
        answer = await self._ask("clauses", state, ignore=list(ignore), **known)
        self._learn(answer)
        terms: list[Expression] = []
        for head, *rest in answer["rows"]:
            arguments = tuple(terms[row] for row in rest) if head >= 0 else ()
            terms.append(Call(self.symbols[head], arguments) if head >= 0 else Variable(*rest))
        names = {Variable(*answer["rows"][row][1:]): name for row, name in answer["names"]}

        def literal(sides: list[int], holds: bool) -> Literal:
            return Literal(tuple(terms[side] for side in sides), holds)

        def clauses(found: Json) -> tuple[Clause, ...]:
            return tuple(
                Clause(
                    literal(*claim),
                    tuple(literal(*condition) for condition in given),
                    frozenset(it for row in bound if isinstance(it := terms[row], Variable)),
                )
                for bound, given, claim in found
            )

        targets = clauses(answer["target"])
        hypotheses = {name: clauses(found) for name, found in answer["hypotheses"]}
        bound = {v for some in (targets, *hypotheses.values()) for it in some for v in it.bound}
        free = {variable: name for variable, name in names.items() if variable not in bound}
        return Reading(targets, hypotheses, {v: name for v, name in free.items() if name})

    async def _work_out(self, questions: Collection[_Question]) -> None:
        async with asyncio.timeout(VALUES_SECONDS):
            answers = await self._ask("evaluate", self._state, rows=[*questions], worlds=WORLDS)
        self._answers.update(zip(questions, answers, strict=True))

    async def values(self, terms: Sequence[Expression], tests: Sequence[int]) -> list[Values]:
        """A test's number decides the values of all variables, the goal's own too.

        Lean is asked for each call on each set of values once. Raises `TimeoutError` if that takes
        too long.
        """
        numbers, rows = _rows(terms)
        heights, levels = list[int](), defaultdict[int, list[int]](list)
        for number, (head, *rest) in enumerate(rows):
            heights.append(0 if head < 0 else 1 + max((heights[it] for it in rest), default=-1))
            levels[heights[-1]].append(number)
        worlds, values = [test % WORLDS for test in tests], dict[int, Values]()

        def questions(head: int, *rest: int) -> list[_Question]:
            if head < 0:
                return [_sample(test, *rest) for test in tests]
            where = worlds if self.symbols[head].varies else [0] * len(tests)
            return list(zip(itertools.repeat(head), where, *(values[it] for it in rest)))

        for _, level in sorted(levels.items()):
            asked = [questions(*rows[number]) for number in level]
            new = dict.fromkeys(it for some in asked for it in some if it not in self._answers)
            if defined := [it for it in new if None not in it]:
                await self._work_out(defined)
            for number, some in zip(level, asked, strict=True):
                values[number] = tuple(map(self._answers.get, some))
        return [values[numbers[term]] for term in terms]

    async def texts(self, literals: Sequence[Literal], names: Mapping[Variable, str]) -> list[str]:
        numbers, rows = _rows(side for literal in literals for side in literal.sides)
        written = await self._ask(
            "write",
            self._state,
            rows=rows,
            names=[names[term] for term in numbers if isinstance(term, Variable)],
            literals=[([numbers[side] for side in it.sides], it.holds) for it in literals],
        )
        return list(written)
