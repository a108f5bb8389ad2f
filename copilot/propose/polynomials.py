"""Polynomials with rational coefficients, whose variables are the terms that are no arithmetic.

They only suggest tactics, so they may be wrong about division and subtraction of whole numbers.
SymPy would do all this, but to import it takes longer than most proofs do.
"""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from copilot.lean.goals import Term
from copilot.propose.notation import CASTS, argument, written

Monomial = tuple[str, ...]
"""The texts of its factors, sorted."""

HIGHEST_POWER = 12
MOST_PRODUCTS = 2000
MOST_MULTIPLES = 200
_FACTOR = 71


class TooLargeError(ArithmeticError):
    """To multiply out would hold up the search."""


@dataclass(frozen=True)
class Polynomial:
    terms: Mapping[Monomial, Fraction]

    @staticmethod
    def summing(terms: Iterable[tuple[Monomial, Fraction]]) -> "Polynomial":
        total = defaultdict[Monomial, Fraction](Fraction)
        for monomial, coefficient in terms:
            total[monomial] += coefficient
        return Polynomial({monomial: c for monomial, c in total.items() if c})

    @staticmethod
    def single(*factors: str, times: Fraction | int = 1) -> "Polynomial":
        return Polynomial.summing([(tuple(sorted(factors)), Fraction(times))])

    def __add__(self, other: "Polynomial") -> "Polynomial":
        return Polynomial.summing([*self.terms.items(), *other.terms.items()])

    def __neg__(self) -> "Polynomial":
        return self.scaled(-1)

    def __sub__(self, other: "Polynomial") -> "Polynomial":
        return self + -other

    def __mul__(self, other: "Polynomial") -> "Polynomial":
        if len(self.terms) * len(other.terms) > MOST_PRODUCTS:
            raise TooLargeError
        pairs = itertools.product(self.terms.items(), other.terms.items())
        return Polynomial.summing((tuple(sorted(m + n)), c * d) for (m, c), (n, d) in pairs)

    def __pow__(self, exponent: int) -> "Polynomial":
        bits = ((c.numerator * c.denominator).bit_length() for c in self.terms.values())
        if exponent > HIGHEST_POWER or exponent * max([self.degree, *bits]) > HIGHEST_POWER**2:
            raise TooLargeError
        return functools.reduce(Polynomial.__mul__, [self] * exponent, ONE)

    def scaled(self, factor: Fraction | int) -> "Polynomial":
        return Polynomial.summing((monomial, c * factor) for monomial, c in self.terms.items())

    @property
    def atoms(self) -> set[str]:
        return {factor for monomial in self.terms for factor in monomial}

    @property
    def degree(self) -> int:
        return max(map(len, self.terms), default=0)

    @property
    def value(self) -> Fraction | None:
        """If it is a number."""
        return None if self.degree else self.terms.get((), Fraction(0))

    @property
    def denominator(self) -> int:
        return math.lcm(*(c.denominator for c in self.terms.values()))

    def linear_in(self, atom: str) -> tuple["Polynomial", "Polynomial"] | None:
        """`a` and `b` such that it is `a * atom + b`, where `a` is not zero."""
        if max((monomial.count(atom) for monomial in self.terms), default=0) != 1:
            return None
        terms = self.terms.items()
        slope = {tuple(it for it in m if it != atom): c for m, c in terms if atom in m}
        return Polynomial(slope), Polynomial({m: c for m, c in terms if atom not in m})

    def substituted(self, values: Mapping[str, "Polynomial"]) -> "Polynomial":
        total = ZERO
        for monomial, coefficient in self.terms.items():
            factors = (values.get(it) or Polynomial.single(it) for it in monomial)
            total += functools.reduce(Polynomial.__mul__, factors, ONE).scaled(coefficient)
        return total

    def __str__(self) -> str:
        if (denominator := self.denominator) > 1:
            return f"{self.scaled(denominator).as_factor()} / {denominator}"
        ordered = sorted(self.terms.items(), key=lambda it: (it[1] < 0, -len(it[0]), it[0]))
        return signed_sum((c > 0, _product(abs(c), monomial)) for monomial, c in ordered) or "0"

    def as_factor(self) -> str:
        """For the left of `*` or `/`."""
        return f"({self})" if len(self.terms) > 1 else str(self)


ZERO, ONE = Polynomial({}), Polynomial.single()


def signed_sum(terms: Iterable[tuple[bool, str]]) -> str:
    """Of texts, each with whether it is added."""
    text = "".join(f" {'+' if added else '-'} {term}" for added, term in terms)
    return "-" * text.startswith(" -") + text[3:]


def _product(coefficient: Fraction, monomial: Monomial) -> str:
    factors = [str(coefficient)] * (coefficient != 1 or not monomial)
    for factor, same in itertools.groupby(monomial):
        power, base = len(list(same)), f"({factor})" if "^" in factor else factor
        factors.append(f"{base} ^ {power}" if power > 1 else factor)
    return " * ".join(factors)


def _power(base: Term, exponent: Polynomial) -> Polynomial | None:
    """`a ^ (2 * n + 1)` is `(a ^ n) ^ 2 * a`."""
    if exponent.denominator > 1 or any(c < 0 for c in exponent.terms.values()):
        return None
    product = ONE
    for monomial, count in exponent.terms.items():
        text = " * ".join(monomial)
        text = f"{argument(base)} ^ {f'({text})' if ' ' in text else text}"
        product *= (Polynomial.single(text) if monomial else polynomial(base)) ** int(count)
    return product


def _inverse(term: Term) -> Polynomial:
    value = polynomial(term).value
    return ONE.scaled(1 / value) if value else Polynomial.single(f"{argument(term)}⁻¹")


def polynomial(term: Term) -> Polynomial:
    match term.head, term.parts:
        case "number", _:
            return ONE.scaled(int(term.name))
        case "HAdd.hAdd", (a, b):
            return polynomial(a) + polynomial(b)
        case "HSub.hSub", (a, b):
            return polynomial(a) - polynomial(b)
        case "HMul.hMul", (a, b):
            return polynomial(a) * polynomial(b)
        case "HDiv.hDiv", (a, b):
            return polynomial(a) * _inverse(b)
        case "Inv.inv", (a,):
            return _inverse(a)
        case "Neg.neg", (a,):
            return -polynomial(a)
        case "HPow.hPow", (a, b) if power := _power(a, polynomial(b)):
            return power
        case head, (a,) if head in CASTS:
            return polynomial(a)
    return Polynomial.single(written(term, _FACTOR))


def difference(relation: Term) -> Polynomial:
    """The left side less the right."""
    left, right = relation.parts
    return polynomial(left) - polynomial(right)


class _Span:
    """Gaussian elimination that remembers how each row was made from the generators."""

    def __init__(self) -> None:
        self._rows: dict[Monomial, tuple[Polynomial, list[Polynomial]]] = {}

    def reduced(
        self, row: Polynomial, made: list[Polynomial]
    ) -> tuple[Monomial | None, Polynomial, list[Polynomial]]:
        """With its leading monomial, which no other row leads with, unless nothing is left."""
        while (lead := max(row.terms, key=lambda it: (len(it), it), default=None)) is not None:
            if lead not in self._rows:
                break
            other, others = self._rows[lead]
            ratio = -row.terms[lead] / other.terms[lead]
            row += other.scaled(ratio)
            made = [a + b.scaled(ratio) for a, b in zip(made, others, strict=True)]
        return lead, row, made

    def add(self, row: Polynomial, made: list[Polynomial]) -> None:
        lead, row, made = self.reduced(row, made)
        if lead is not None:
            self._rows[lead] = row, made


def combination(target: Polynomial, generators: Sequence[Polynomial]) -> list[Polynomial] | None:
    """A factor for each generator, of low degree, such that the products add up to the target."""
    atoms = sorted(target.atoms.union(*(it.atoms for it in generators)))
    highest = max(it.degree for it in [target, *generators]) + (len(generators) > 1)
    span, nothing, count = _Span(), [ZERO] * len(generators), 0
    for degree in range(highest + 1):
        for monomial in itertools.combinations_with_replacement(atoms, degree):
            factor = Polynomial.single(*monomial)
            for i, generator in enumerate(generators):
                if degree + generator.degree <= highest:
                    span.add(factor * generator, [*nothing[:i], factor, *nothing[i + 1 :]])
            if (count := count + len(generators)) > MOST_MULTIPLES:
                break
        lead, _, made = span.reduced(target, nothing)
        if lead is None:
            return [-factor for factor in made]
        if count > MOST_MULTIPLES:
            break
    return None
