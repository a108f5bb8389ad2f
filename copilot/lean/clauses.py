"""First-order terms over the functions of a goal, and the statements that are made of them."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property


@dataclass(frozen=True, eq=False)
class Symbol:
    number: int
    constant: str
    """Empty for a function that is a variable of the goal."""
    arguments: tuple[int, ...]
    result: int
    """Types are given by their numbers."""
    own: bool
    """It is the user's definition, so the library has no lemmas about it."""
    constructs: bool
    """It is a constructor or a constant."""
    matched: tuple[int, ...] = ()
    """The arguments that it takes apart."""
    deep: bool = False
    """One of its patterns has a constructor inside a constructor."""
    varies: bool = False
    """It has a function of the goal in it, as `map f` has, which differs from test to test."""
    has_rules: bool = False
    """It is an inductive predicate."""
    written: str = ""
    """The constant, as it is written at this place."""

    def __call__(self, *arguments: "Expression") -> "Call":
        return Call(self, arguments)


@dataclass(frozen=True, order=True)
class Variable:
    type: int
    number: int
    size = 1
    arguments = ()


@dataclass(frozen=True)
class Call:
    symbol: Symbol
    arguments: tuple["Expression", ...] = ()

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.symbol.number, self.arguments))

    @property
    def type(self) -> int:
        return self.symbol.result

    @cached_property
    def size(self) -> int:
        return 1 + sum(argument.size for argument in self.arguments)

    def with_argument(self, place: int, argument: "Expression") -> "Call":
        return self.symbol(*self.arguments[:place], argument, *self.arguments[place + 1 :])


Expression = Variable | Call


def parts_of(*terms: Expression) -> Iterator[Expression]:
    """Innermost first, and each term itself last."""
    for term in terms:
        yield from parts_of(*term.arguments)
        yield term


def calls_in(*terms: Expression) -> list[Call]:
    return [part for part in parts_of(*terms) if isinstance(part, Call)]


def symbols_in(*terms: Expression) -> set[Symbol]:
    return {call.symbol for call in calls_in(*terms)}


def variables_in(*terms: Expression) -> list[Variable]:
    """From left to right."""
    return list(dict.fromkeys(part for part in parts_of(*terms) if isinstance(part, Variable)))


def rewritten(term: Expression, rule: Callable[[Expression], Expression | None]) -> Expression:
    """With the outermost parts replaced for which `rule` has something."""
    if (new := rule(term)) or isinstance(term, Variable):
        return new or term
    return term.symbol(*(rewritten(argument, rule) for argument in term.arguments))


def putting(new: Expression, old: Expression) -> Callable[[Expression], Expression | None]:
    """The rule that puts one term for another."""
    return {old: new}.get


def matching(pattern: Expression, term: Expression) -> dict[Expression, Expression] | None:
    """The values of the pattern's variables that make it the term."""
    found: dict[Expression, Expression] = {}
    pending = [(pattern, term)]
    for wanted, given in pending:
        if isinstance(wanted, Variable):
            if wanted.type != given.type or found.setdefault(wanted, given) != given:
                return None
        elif isinstance(given, Call) and given.symbol == wanted.symbol:
            pending += zip(wanted.arguments, given.arguments, strict=True)
        else:
            return None
    return found


def numbering(*terms: Expression) -> dict[Expression, Expression]:
    """Numbers the variables of each type from the left, so that like terms become equal."""
    used = Counter[int]()
    renamed: dict[Expression, Expression] = {}
    for variable in variables_in(*terms):
        renamed[variable] = Variable(variable.type, used[variable.type])
        used[variable.type] += 1
    return renamed


@dataclass(frozen=True)
class Literal:
    sides: tuple[Expression, ...]
    """Two that are equal, or one that is true."""
    holds: bool = True

    @property
    def is_equation(self) -> bool:
        return self.holds and len(self.sides) == 2

    @property
    def negated(self) -> "Literal":
        return Literal(self.sides, not self.holds)

    @property
    def turned(self) -> "Literal":
        return Literal(self.sides[::-1], self.holds)

    def rewritten(self, rule: Callable[[Expression], Expression | None]) -> "Literal":
        return Literal(tuple(rewritten(side, rule) for side in self.sides), self.holds)


@dataclass(frozen=True)
class Clause:
    claim: Literal
    conditions: tuple[Literal, ...] = ()
    bound: frozenset[Variable] = frozenset()
    """In a hypothesis, the variables that may stand for anything."""

    @staticmethod
    def equating(left: Expression, right: Expression, *conditions: Literal) -> "Clause":
        return Clause(Literal((left, right)), conditions)

    @property
    def literals(self) -> tuple[Literal, ...]:
        return self.claim, *self.conditions

    @property
    def terms(self) -> list[Expression]:
        return [side for literal in self.literals for side in literal.sides]

    @property
    def size(self) -> int:
        return sum(term.size for term in self.terms)

    @property
    def renumbered(self) -> "Clause":
        return self.rewritten(numbering(*self.terms).get)

    def rewritten(self, rule: Callable[[Expression], Expression | None]) -> "Clause":
        claim, *conditions = (literal.rewritten(rule) for literal in self.literals)
        return Clause(claim, tuple(dict.fromkeys(conditions)))

    def without(self, condition: Literal) -> "Clause":
        return replace(self, conditions=tuple(it for it in self.conditions if it != condition))


@dataclass(frozen=True)
class Reading:
    """A goal as clauses."""

    targets: tuple[Clause, ...]
    hypotheses: Mapping[str, tuple[Clause, ...]]
    names: Mapping[Variable, str]
    """Of those variables that a tactic can name."""

    @property
    def facts(self) -> list[Clause]:
        return [clause for clauses in self.hypotheses.values() for clause in clauses]

    @property
    def terms(self) -> list[Expression]:
        """Those of the target, and of the hypotheses that bind nothing."""
        plain = (fact for fact in self.facts if not fact.bound)
        return [term for clause in (*self.targets, *plain) for term in clause.terms]
