"""Guesses what holds of a term, from its values, as QuickSpec does.

The other side of an equation is the smallest other term that has the same values. Where there is
none, the term may have a bound, follow from another, or equal one under a condition.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from copilot.lean.clauses import (
    Call,
    Clause,
    Expression,
    Literal,
    Symbol,
    Variable,
    calls_in,
    matching,
    parts_of,
    putting,
    rewritten,
    symbols_in,
    variables_in,
)
from copilot.lean.signature import TRUE, Signature, Values
from copilot.propose.evidence import FURTHER_TESTS, TESTS, first_true, truths

MOST_RIGHT_SIDES = 4000
# Of one function. Their number is exponential in its arity.
MOST_SMALL_CALLS = 300
MOST_CANDIDATES = 12
MOST_GROWTH = 4
LOGIC = ("And", "Or", "Not", "Iff", "Eq", "Ne", "ite", "cond", "Decidable.decide")
_NEVER_GUESSED = ("Iff", "Ne", "ite", "cond", "Decidable.decide", "Nat.succ", "Nat.zero")
_ORDERS = ("LE.le", "LT.lt", "GE.ge", "GT.gt")


def fresh(type_: int, *terms: Expression) -> Variable:
    return Variable(type_, 1 + max((it.number for it in variables_in(*terms)), default=-1))


def is_built(term: Expression) -> bool:
    """A constructor, or a number that is a successor."""
    if isinstance(term, Call) and term.symbol.constant == "HAdd.hAdd":
        return not variables_in(*term.arguments[1:])
    return isinstance(term, Call) and term.symbol.constructs


def _meetings(term: Expression) -> set[tuple[Symbol, int, Symbol]]:
    places = ((f, *one) for f in calls_in(term) for one in enumerate(f.arguments))
    return {(f.symbol, i, g.symbol) for f, i, g in places if isinstance(g, Call)}


def _defines(signature: Signature, upper: Symbol, lower: Symbol) -> bool:
    return lower in signature.uses(upper) and upper not in signature.uses(lower)


def _may_explain(signature: Signature, symbol: Symbol, left: Call) -> bool:
    """A function is not explained by one that is made of it, or has an accumulator more."""
    if not symbol.own or symbol in signature.behind(symbols_in(left)):
        return True
    most = 2 if _meetings(left) else len(left.arguments)
    return len(symbol.arguments) <= most and left.symbol not in signature.behind([symbol])


def is_simpler(signature: Signature, right: Expression, left: Call) -> bool:
    """Whether to rewrite the left side into the right one gets a proof further."""
    meetings = _meetings(left)
    if not all(_may_explain(signature, symbol, left) for symbol in symbols_in(right)):
        return False
    if (
        isinstance(right, Call)
        and right.symbol != left.symbol
        and _defines(signature, right.symbol, left.symbol)
    ):
        return False
    if any(matching(left, part) is not None for part in parts_of(right)):
        return False
    if any(f == g and place == 0 and len(f.arguments) == 2 for f, place, g in _meetings(right)):
        return False  # Brackets go to the right.
    if not meetings:
        return left.symbol not in symbols_in(right)
    return not meetings <= _meetings(right)


def _choices(
    symbol: Symbol, terms: Sequence[Expression], most: int
) -> Iterator[tuple[Expression, ...]]:
    """Of arguments, from the first terms of each type, as many as `most` choices allow."""
    pools = [[term for term in terms if term.type == type_] for type_ in symbol.arguments]
    while math.prod(map(len, pools)) > most:
        max(pools, key=len).pop()
    return itertools.product(*pools)


def _calls(symbol: Symbol, terms: Sequence[Expression]) -> Iterator[Call]:
    return itertools.starmap(symbol, _choices(symbol, terms, MOST_SMALL_CALLS))


def _embedded(term: Expression) -> Iterator[Expression]:
    """With one inner call left out, as `len (xs ++ ys)` is in `len (xs ++ y :: ys)`."""
    if isinstance(term, Call):
        for place, inner in enumerate(term.arguments):
            kept = (it for it in inner.arguments if it.type == inner.type)
            yield from (term.with_argument(place, it) for it in (*kept, *_embedded(inner)))


def _agree(one: Values, other: Values) -> bool:
    pairs = [pair for pair in zip(one, other, strict=True) if None not in pair]
    return 2 * len(pairs) > len(one) and all(a == b for a, b in pairs)


def _disorder(left: Call, right: Expression) -> int:
    order = variables_in(left)
    return sum(a > b for a, b in itertools.combinations(map(order.index, variables_in(right)), 2))


def _swaps(left: Call) -> Iterator[Clause]:
    """Two arguments of an inner function are left to that function's own law."""
    inner = [{*it.arguments} for it in calls_in(*left.arguments) if it.type == left.type]
    for a, b in itertools.combinations(variables_in(left), 2):
        swap: dict[Expression, Expression] = {a: b, b: a}
        if a.type == b.type and not any({a, b} <= some for some in inner):
            yield Clause.equating(left, rewritten(left, swap.get))


class Explorer:
    def __init__(self, signature: Signature, shapes: Iterable[Expression]) -> None:
        """`shapes` are the goal's terms, whose parts are likely to turn up in a lemma."""
        self._signature = signature
        self._known = [*signature.symbols]
        self._shapes = [it for it in dict.fromkeys(calls_in(*shapes)) if 2 < it.size < 9]
        self._small: dict[tuple[int, frozenset[Variable]], list[Expression]] = {}

    def admit(self, *terms: Expression) -> None:
        """Their functions may turn up in a guess, though the goal does not have them."""
        self._known = [*dict.fromkeys([*self._known, *(it.symbol for it in calls_in(*terms))])]

    def retire(self, symbol: Symbol) -> None:
        """A lemma rewrites it away."""
        self._known = [it for it in self._known if it != symbol]
        self._shapes = [it for it in self._shapes if symbol not in symbols_in(it)]
        self._small.clear()

    @property
    def _symbols(self) -> list[Symbol]:
        """The simplest first. A definition that does not recur is unfolded, so no lemma has it."""
        signature = self._signature
        found = (it for it in self._known if it.constant not in _NEVER_GUESSED)
        lasting = (it for it in found if not it.own or it.matched or signature.recurs(it))
        kept = (
            it
            for it in lasting
            if signature.recurs(it) or not any(map(signature.recurs, signature.uses(it)))
        )
        return sorted(kept, key=lambda it: (it.own, len(it.arguments)))

    def _over(self, variables: list[Variable]) -> list[Expression]:
        """Variables, constants, single calls on them, and a few larger terms."""
        atoms: list[Expression] = [*variables, *(it() for it in self._symbols if not it.arguments)]
        calls = [it for f in self._symbols for it in _calls(f, atoms)]
        calls = [it for it in calls if variables_in(it)]
        larger: list[Expression] = []
        for shape in self._shapes:
            places: list[Expression] = [*variables_in(shape)]
            pools = ([it for it in variables if it.type == place.type] for place in places)
            for chosen in itertools.islice(itertools.product(*pools), 4):
                larger.append(rewritten(shape, dict(zip(places, chosen, strict=True)).get))
        for f in self._symbols:
            if len(f.arguments) == 1 and (f.constant == "Not" or (f.own and len(variables) == 1)):
                larger += _calls(f, calls)
        return [*atoms, *sorted(calls, key=lambda it: (it.size, -len(variables_in(it)))), *larger]

    async def _distinct(self, terms: Sequence[Expression]) -> dict[Expression, Values]:
        """Of those that are equal, the first."""
        found: dict[object, tuple[Expression, Values]] = {}
        for term, values in zip(terms, await self._signature.values(terms, TESTS), strict=True):
            if values.count(None) < len(TESTS) / 4 and (len({*values}) > 1 or term.size == 1):
                found.setdefault((term.type, values), (term, values))
        return dict(found.values())

    async def _essential(self, left: Call) -> list[Variable]:
        """The variables on which its values depend."""
        variables = sorted(variables_in(left))
        changed = [rewritten(left, putting(fresh(it.type, left), it)) for it in variables]
        values, *others = await self._signature.values([left, *changed], [*TESTS, *FURTHER_TESTS])
        return [
            it for it, other in zip(variables, others, strict=True) if not _agree(values, other)
        ]

    async def _small_terms(self, left: Call, variables: list[Variable]) -> dict[Expression, Values]:
        if (key := (len(self._known), frozenset(variables))) not in self._small:
            self._small[key] = [*await self._distinct(self._over(variables))]
        near = [
            it
            for it in (*parts_of(*left.arguments), *_embedded(left))
            if key[1] >= {*variables_in(it)}
        ]
        least = [it for it in self._small[key] if it.size <= 2]
        terms = dict.fromkeys([*least, *near, *self._small[key]])
        allowed = {f for f in self._signature.symbols if _may_explain(self._signature, f, left)}
        useful = (it for it in terms if symbols_in(it) <= allowed)
        return await self._distinct([it for it in useful if it != left])

    async def _equal_to(
        self, left: Call, values: Values, terms: list[Expression], variables: list[Variable]
    ) -> list[Call]:
        """Calls on `terms` that have all the variables. Most fail the first test."""
        fitting = [it for it in self._symbols if it.result == left.type and it.arguments]
        fitting = [it for it in fitting if _may_explain(self._signature, it, left)]
        share = MOST_RIGHT_SIDES // max(1, sum(len(it.arguments) > 1 for it in fitting))
        inside = {id(term): (term.size, frozenset(variables_in(term))) for term in terms}
        needed, rights = {*variables}, []
        for symbol in fitting:
            for arguments in _choices(symbol, terms, share):
                sizes, used = zip(*(inside[id(it)] for it in arguments), strict=True)
                if sum(sizes) < left.size + MOST_GROWTH and needed == set().union(*used):
                    rights.append(Call(symbol, arguments))
        commonness = Counter(values)
        tests = sorted(
            (t for t in TESTS if values[t] is not None), key=lambda t: commonness[values[t]]
        )
        for some in (tests[:1], tests[1:2], tests[2:4], tests[4:8], tests[8:]):
            if rights and some:
                wanted = tuple(values[test] for test in some)
                found = zip(rights, await self._signature.values(rights, some), strict=True)
                rights = [right for right, it in found if it == wanted]
        return rights

    async def _equation(
        self, left: Call, values: Values, small: dict[Expression, Values], variables: list[Variable]
    ) -> Clause | None:
        def cost(right: Expression) -> tuple[int, int]:
            own = [it for it in calls_in(right) if it.symbol.own]
            unfolds = sum(is_built(it.arguments[i]) for it in own for i in it.symbol.matched)
            return right.size + len(own) + MOST_GROWTH * unfolds, _disorder(left, right)

        async def best(rights: Iterable[Expression]) -> Clause | None:
            ordered = sorted(rights, key=cost)[:MOST_CANDIDATES]
            return await first_true(self._signature, [Clause.equating(left, it) for it in ordered])

        def simpler(rights: Iterable[Expression]) -> Iterator[Expression]:
            return (it for it in rights if is_simpler(self._signature, it, left))

        same = (it for it in small if it.type == left.type and _agree(small[it], values))
        if found := await best(simpler(same)):
            return found
        rights = await self._equal_to(left, values, [*small], variables)
        if (found := await best(simpler(rights))) or _meetings(left):
            return found
        # With no other function to say what it does, an accumulator can at least be taken out.
        restarts = {it for it in small if matching(left, it) is not None and len(calls_in(it)) > 1}
        return await best(
            it for it in rights if it.symbol != left.symbol and restarts & {*it.arguments}
        )

    def _bounds(self, left: Call, small: Sequence[Expression]) -> Iterator[Clause]:
        """In the orders that the goal speaks of."""
        orders = (self._signature.named(name, left.type, left.type) for name in _ORDERS)
        terms = [
            it for it in small if it.type == left.type and is_simpler(self._signature, it, left)
        ]
        measures = [it for it in terms if isinstance(it, Call) and it.symbol.matched]
        plus = self._signature.named("HAdd.hAdd", left.type, left.type)
        sums = [plus(a, b) for a, b in itertools.combinations(measures[:4], 2)] if plus else []
        constants = [it for it in terms if not variables_in(it)]
        for order in filter(None, orders):
            for term in (*measures, *sums, *(it for it in terms if isinstance(it, Variable))):
                yield from (Clause(Literal((order(*it),))) for it in ((left, term), (term, left)))
            if len(calls_in(left)) == 1:
                yield from (Clause(Literal((order(it, left),))) for it in constants)

    async def _conditional(
        self, left: Call, values: Values, small: dict[Expression, Values]
    ) -> Iterator[Clause]:
        """That the term is one of its own parts where a condition holds, and another where not."""
        signature = self._signature
        atoms = [it for it in small if it.size == 1 and not signature.is_truth(it.type)]
        pairs = (it for it in itertools.combinations(atoms, 2) if it[0].type == it[1].type)
        conditions = [
            Literal((it,))
            for it in small
            if isinstance(it, Call)
            and signature.is_truth(it.type)
            and 1 < it.size < 4
            and it.symbol.constant not in LOGIC
        ]
        conditions += [Literal(it) for it in pairs if variables_in(*it)]
        rights = [it for it in small if it.type == left.type and is_simpler(signature, it, left)]
        halves, whole = list[Clause](), list[Clause]()
        for condition, met in (await truths(signature, conditions, TESTS)).items():
            arms = defaultdict[bool, list[Expression]](list)
            for side, right in itertools.product((True, False), rights):
                tests = [test for test in TESTS if met[test] is side]
                if len(tests) > 1 and all(small[right][t] == values[t] for t in tests):
                    arms[side].append(right)
            test = self._as_proposition(condition)
            choice = test and signature.named("ite", test.type, left.type, left.type)
            if test and choice:
                both = itertools.product(arms[True][:3], arms[False][:3])
                whole += [Clause.equating(left, choice(test, *it)) for it in both]
            for side, given in ((True, condition), (False, condition.negated)):
                near = (it for it in arms[side] if it in _embedded(left) and not given.is_equation)
                halves += [Clause.equating(left, it, given) for it in near]
        return iter([*whole, *halves])

    def _as_proposition(self, condition: Literal) -> Expression | None:
        sides, types = condition.sides, self._signature.types
        if len(sides) == 1 and types[sides[0].type] == "Prop":
            return sides[0]
        true = self._signature.named("Bool.true")
        sides = (*sides, true()) if true and len(sides) == 1 else sides
        equal = self._signature.named("Eq", *(side.type for side in sides))
        return equal(*sides) if equal else None

    async def about(self, left: Call) -> list[tuple[str, Clause]]:
        """What may hold of a term, each with its occasion in the table of rules."""
        signature = self._signature
        self.admit(left)
        (values,) = await signature.values([left], TESTS)
        if 2 * values.count(None) > len(values):
            return []
        is_truth = signature.is_truth(left.type)
        is_constant = is_truth and len({*values} - {None}) == 1
        always = [Clause(Literal((left,), TRUE in values))] * is_constant
        if found := await first_true(signature, always):
            return [("conjectured equation", found)]
        variables = await self._essential(left)
        small = await self._small_terms(left, variables)
        equation = await self._equation(left, values, small, variables)
        options = {
            "conjectured swap": [*_swaps(left)] if len(calls_in(left)) < 3 and not equation else []
        }
        if is_truth and not equation and _meetings(left):
            claim = Literal((left,))
            others = [Literal((it,)) for it in _embedded(left)]
            options["conjectured consequence"] = [Clause(claim, (it,)) for it in others]
            options["conjectured inversion"] = [Clause(it, (claim,)) for it in others]
        if not equation:
            options["conjectured bound"] = [*self._bounds(left, [*small])]
        if not equation and len(calls_in(left)) == 2:
            options["conjecture by cases"] = [*await self._conditional(left, values, small)]
        guesses = {"conjectured equation": equation}
        for occasion, clauses in options.items():
            guesses[occasion] = await first_true(signature, clauses)
        return [(occasion, clause) for occasion, clause in guesses.items() if clause]
