"""Guesses the lemmas that an induction will need, and tests them on values.

An induction gets stuck where one function meets the result of another, as in `rev (xs ++ ys)`, or
where an accumulator has grown. Each such term is a left side, and its right side is the smallest
other term that has the same values.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from copilot.lean.signature import (
    FALSE,
    TRUE,
    Call,
    Expression,
    Signature,
    Symbol,
    Values,
    Variable,
    parts_of,
)

TESTS = range(12)
FURTHER_TESTS = range(12, 36)
MOST_LEFT_SIDES = 24
MOST_RIGHT_SIDES = 6000
# Of one function. Their number is exponential in its arity.
MOST_SMALL_CALLS = 1000
MOST_DISTANCE = 2
_CONNECTIVES = ("And", "Or", "Not", "Iff")


@dataclass(frozen=True)
class Conjecture:
    sides: tuple[Expression, ...]
    """Two that are equal, or one that holds."""
    conditions: tuple[Expression, ...] = ()

    @property
    def variables(self) -> list[Variable]:
        parts = (part for term in (*self.sides, *self.conditions) for part in parts_of(term))
        return list(dict.fromkeys(part for part in parts if isinstance(part, Variable)))


def _call(outer: Symbol, place: int = -1, inner: Symbol | None = None) -> Call:
    """With a variable of its own in every other place."""
    used = Counter[int]()

    def fresh(type_: int) -> Variable:
        used[type_] += 1
        return Variable(type_, used[type_] - 1)

    arguments = (
        Call(inner, tuple(map(fresh, inner.arguments))) if inner and i == place else fresh(type_)
        for i, type_ in enumerate(outer.arguments)
    )
    return Call(outer, tuple(arguments))


def _left_sides(signature: Signature, instead: Mapping[Symbol, list[Symbol]]) -> Iterator[Call]:
    """The nearer to the goal, the earlier. A step further on is what an induction uncovers.

    `instead` has the functions that others define. It is filled from the first few left sides.
    """
    own = [symbol for symbol in signature.symbols if symbol.own and symbol.arguments]
    yield from (_call(symbol) for symbol in own if len(symbol.arguments) > 1)

    def uses(caller: Symbol) -> list[Symbol]:
        called = (g for g in signature.symbols if (caller, g) in signature.calls)
        return [*instead.get(caller, []), *(h for g in called for h in instead.get(g, [g]))]

    meetings = [one for one in signature.nested if one[0].constant not in (*_CONNECTIVES, "Eq")]
    meetings += [(h, 0, g) for f, _, g in meetings for h in instead.get(f, []) if h.own]
    for _ in range(MOST_DISTANCE):
        meetings += [(f, i, h) for f, i, g in meetings if g.own for h in uses(g)]
    # Laws such as associativity, and what a function does in the place where it does not recurse.
    laws = [
        (f, i, g)
        for f in own
        for g in signature.symbols
        for i in range(len(f.arguments))
        if g.constructs or g in uses(f)
    ]
    # The laws of a function rest on those of the functions that it calls.
    heights = {f: sum(g.own and g != f for g in uses(f)) for f in own}
    laws.sort(key=lambda law: (heights[law[0]], not law[2].constructs))
    algebraic = [law for law in laws if law[0].arguments.count(law[0].result) > 1]
    meetings = [*(law for law in algebraic if not heights[law[0]]), *meetings, *laws]
    fitting = (one for one in dict.fromkeys(meetings) if _needs_induction(*one))
    yield from (_call(f, i, g) for f, i, g in fitting if not (f in instead or g in instead))


def _needs_induction(outer: Symbol, place: int, inner: Symbol) -> bool:
    if outer.constructs or outer.arguments[place] != inner.result:
        return False
    alike = outer.arguments.count(inner.result)
    if inner.constructs:  # The definition says what happens, unless it recurses on another place.
        return outer.own and alike > 1
    if outer == inner:
        return outer.own and place == 0 and alike == len(outer.arguments)
    return outer.own or inner.own


def _symbols_in(term: Expression) -> list[Symbol]:
    return [part.symbol for part in parts_of(term) if isinstance(part, Call)]


def _meetings(term: Expression) -> set[tuple[Symbol, Symbol]]:
    calls = (part for part in parts_of(term) if isinstance(part, Call))
    return {(f.symbol, g.symbol) for f in calls for g in f.arguments if isinstance(g, Call)}


def _calls(symbols: Iterable[Symbol], terms: Sequence[Expression]) -> Iterator[Call]:
    by_type = defaultdict(list)
    for term in terms:
        by_type[term.type].append(term)
    for symbol in symbols:
        for arguments in itertools.product(*(by_type[type_] for type_ in symbol.arguments)):
            yield Call(symbol, arguments)


def _agree(one: Values, other: Values) -> bool:
    pairs = [pair for pair in zip(one, other, strict=True) if None not in pair]
    return 2 * len(pairs) > len(one) and all(a == b for a, b in pairs)


def _implies(condition: Values, claim: Values) -> bool:
    outcomes = [it for given, it in zip(condition, claim, strict=True) if given == TRUE]
    return outcomes.count(TRUE) > 2 and FALSE not in outcomes


class Explorer:
    def __init__(self, signature: Signature) -> None:
        self._signature = signature
        self._values: dict[tuple[Expression, int], int | None] = {}
        self._instead: dict[Symbol, list[Symbol]] = {}
        """For a function that others define, such as one with an accumulator, those others."""

    async def _of(self, terms: Sequence[Expression], tests: Sequence[int]) -> list[Values]:
        new = [t for t in terms if any((t, test) not in self._values for test in tests)]
        for term, values in zip(new, await self._signature.values(new, tests), strict=True):
            self._values |= {(term, test): it for test, it in zip(tests, values, strict=True)}
        return [tuple(self._values[term, test] for test in tests) for term in terms]

    @property
    def _symbols(self) -> list[Symbol]:
        return [it for it in self._signature.symbols if it not in self._instead]

    async def _small_terms(self, left: Call) -> list[Expression]:
        """Variables, constants and single calls on them. Of those that are equal, the first."""
        variables = sorted(left.variables, key=lambda it: (it.type, it.number))
        atoms: list[Expression] = [*variables]
        atoms += [Call(symbol) for symbol in self._symbols if not symbol.arguments]
        each = (itertools.islice(_calls([it], atoms), MOST_SMALL_CALLS) for it in self._symbols)
        calls = [call for some in each for call in some if call.variables]
        terms = [*atoms, *sorted(calls, key=lambda call: (call.size, -len(call.variables)))]
        distinct: dict[object, Expression] = {}
        for term, values in zip(terms, await self._of(terms, TESTS), strict=True):
            varies = len(set(values)) > 1 or term in atoms
            if None not in values and varies and term != left:
                distinct.setdefault((term.type, values), term)
        return list(distinct.values())

    def _is_simpler(self, right: Expression, left: Call) -> bool:
        """Whether to rewrite the left side into the right one gets a proof further."""
        used, meetings = _symbols_in(right), _meetings(left)
        if any(
            f != left.symbol and (f, left.symbol) in self._signature.calls for f in used if f.own
        ):
            return False
        if not meetings:
            return left.symbol not in used or (right.size == left.size and right != left)
        return left not in parts_of(right) and all(f == g for f, g in meetings & _meetings(right))

    async def _holds(self, conjecture: Conjecture) -> bool:
        terms = [*conjecture.sides, *conjecture.conditions]
        first, *others = await self._signature.values(terms, FURTHER_TESTS)
        if len(conjecture.sides) == 2:
            return _agree(first, others[0])
        return _implies(others[0] if others else (TRUE,) * len(first), first)

    async def _equal_to(self, left: Call, values: Values, terms: list[Expression]) -> list[Call]:
        """Calls on `terms`. Most fail the first test, in which many have the same arguments."""
        fitting = [symbol for symbol in self._symbols if symbol.result == left.type]
        calls = itertools.islice(_calls(fitting, terms), MOST_RIGHT_SIDES)
        rights = [it for it in calls if it.variables == left.variables and it.size <= left.size + 3]
        rights = [it for it in rights if self._is_simpler(it, left)]
        commonness = Counter(values)
        for test in sorted(TESTS, key=lambda test: commonness[values[test]]):
            if rights and values[test] is not None:
                found = await self._of(rights, [test])
                rights = [r for r, it in zip(rights, found, strict=True) if it == (values[test],)]
        return sorted(rights, key=lambda it: it.size + sum(f.own for f in _symbols_in(it)))

    async def _about(self, left: Call) -> AsyncIterator[Conjecture]:
        """What may hold of a left side, the best first."""
        (values,) = await self._of([left], TESTS)
        if 2 * values.count(None) > len(values):
            return
        is_truth = self._signature.is_truth(left.type)
        if is_truth and FALSE not in values:
            yield Conjecture((left,))
        terms = await self._small_terms(left)
        for term in terms if is_truth and _meetings(left) else ():
            if isinstance(term, Call) and term.symbol == left.symbol and len(term.arguments) == 1:
                yield Conjecture((left,), (term,))
        known = dict(zip(terms, await self._of(terms, TESTS), strict=True))
        for term in terms:
            if (
                term.type == left.type
                and _agree(known[term], values)
                and self._is_simpler(term, left)
            ):
                yield Conjecture((left, term))
        for right in (await self._equal_to(left, values, terms))[:3]:
            yield Conjecture((left, right))

    def _preserved(self, left: Call) -> Conjecture | None:
        """For a predicate that cannot be computed: that a function keeps it true."""
        *fixed, inner = left.arguments
        if not (self._signature.is_truth(left.type) and isinstance(inner, Call)):
            return None
        if (
            not inner.symbol.own
            or (left.symbol, len(fixed), inner.symbol) in self._signature.nested
        ):
            return None
        given = (one for one in inner.arguments if one.type == inner.type)
        conditions = tuple(Call(left.symbol, (*fixed, one)) for one in given)
        return Conjecture((left,), conditions) if conditions else None

    async def conjectures(self) -> AsyncIterator[Conjecture]:
        """That a function is commutative comes after its other laws, on which it rests."""
        waiting: dict[Symbol, Conjecture] = {}
        last = None
        async for conjecture in self._conjectures():
            first, *others = _symbols_in(conjecture.sides[0])[::-1]
            if not others and _symbols_in(conjecture.sides[-1]) == [first]:
                waiting[first] = conjecture
                continue
            if last and last in waiting and first != last:
                yield waiting.pop(last)
            last = first
            yield conjecture
        for conjecture in waiting.values():
            yield conjecture

    async def _conjectures(self) -> AsyncIterator[Conjecture]:
        # Lean limits the exponent of a power, but a shift by a large number ends its process.
        if any(it.constant.lower().endswith("shiftleft") for it in self._signature.symbols):
            return
        for left in itertools.islice(_left_sides(self._signature, self._instead), MOST_LEFT_SIDES):
            if set((await self._of([left], TESTS))[0]) == {None}:
                if untested := self._preserved(left):
                    yield untested
                continue
            async for conjecture in self._about(left):
                if await self._holds(conjecture):
                    others = _symbols_in(conjecture.sides[-1])
                    if not _meetings(left) and left.symbol not in others:
                        self._instead[left.symbol] = others
                    yield conjecture
                    break
