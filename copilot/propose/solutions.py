"""Witnesses that are worked out from what is claimed of them."""

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction

from copilot.lean.goals import Goal, Term
from copilot.propose import Candidate, Situation
from copilot.propose.equations import equations_of, is_equation
from copilot.propose.grids import small_solution
from copilot.propose.notation import (
    FIELDS,
    INTEGERS,
    argument,
    existence,
    is_strict,
    is_variable,
    operands,
    sides,
    variables,
    written,
)
from copilot.propose.polynomials import ONE, ZERO, Polynomial, combination, difference, polynomial
from copilot.propose.structure import atom


def _quotient(goal: Goal, multiple: Polynomial, divisor: Polynomial) -> Polynomial | None:
    """Without fractions, if need be by the equations among the hypotheses."""
    known = [*equations_of(goal).values()]
    for generators in [[divisor], [divisor, *known]][: 1 + bool(known)]:
        if (found := combination(multiple, generators)) and found[0].denominator == 1:
            return found[0]
    return None


def _roots(goal: Goal, unknowns: list[str], zeros: list[Polynomial], whole: bool) -> list[str]:
    """The solution of a linear system, or nothing. Only a lone equation may divide by a term."""
    if len(unknowns) == 1 and zeros and (line := zeros[0].linear_in(unknowns[0])):
        slope, rest = line
        if (whole or slope.value is None) and (exact := _quotient(goal, -rest, slope)):
            return [str(exact)]
        if slope.value is None:
            sign = -1 if all(c < 0 for c in slope.terms.values()) else 1
            return [f"{rest.scaled(-sign).as_factor()} / {atom(str(slope.scaled(sign)))}"]
    if whole and (len(unknowns), len(zeros)) == (2, 1):
        return _bezout(unknowns, zeros[0])
    values: dict[str, Polynomial] = {}
    for zero, unknown in itertools.product(zeros, unknowns):
        if (line := zero.substituted(values).linear_in(unknown)) and line[0].value:
            root = {unknown: line[1].scaled(-1 / line[0].value)}
            values = {name: value.substituted(root) for name, value in values.items()} | root
    return [str(values[it]) for it in unknowns] if len(values) == len(unknowns) else []


def _bezout(unknowns: list[str], zero: Polynomial) -> list[str]:
    """Whole numbers for which `a * x + b * y + rest` is zero, or nothing."""
    a, b = (int(zero.terms.get((it,), 0)) for it in unknowns)
    if not (a and b) or math.gcd(a, b) != 1:
        return []
    u, rest = pow(a, -1, b), zero.substituted(dict.fromkeys(unknowns, ZERO))
    return [str(rest.scaled(-k)) for k in (u, (1 - a * u) // b)]


def _undone(unknown: str, side: Term, value: str) -> str | None:
    """Solves `side = value` in a group, where factors cannot change places."""
    if is_variable(side):
        return value if side.name == unknown else None
    match side.head, side.parts:
        case "Inv.inv", (inner,):
            return _undone(unknown, inner, f"{atom(value)}⁻¹")
        case "HMul.hMul", (left, right) if unknown not in variables(right):
            return _undone(unknown, left, f"{value} * {argument(right)}⁻¹")
        case "HMul.hMul", (left, right) if unknown not in variables(left):
            return _undone(unknown, right, f"{argument(left)}⁻¹ * {atom(value)}")
    return None


def _in_a_group(unknown: str, claims: list[Term]) -> Iterator[str]:
    for claim in filter(is_equation, claims):
        for side, other in itertools.permutations(claim.parts):
            if unknown in variables(other) or is_variable(side):
                continue
            if found := _undone(unknown, side, written(other, 70)):
                yield found


def _bounds_of_functions(goal: Goal, body: Term) -> dict[str, Polynomial]:
    """`M` for each `f y` in a term, where a hypothesis says `∀ x, f x ≤ M` or the like."""
    bounds: dict[str, Polynomial] = {}
    for h in goal.facts:
        for call, bound in itertools.permutations(sides(h.type.conclusion) or (), 2):
            if h.head == "∀" and h.type.name in variables(call) - variables(bound):
                calls = (it for it in body.subterms() if it.parts and it.name == call.name)
                bounds |= {written(it, 71): polynomial(bound) for it in calls}
    return bounds


def _between(goal: Goal, unknown: str, claims: list[Term]) -> Iterator[Polynomial]:
    """The middle of the bounds that the claims set, and a value just within each."""
    ends: dict[bool, Polynomial] = {}
    for claim in claims:
        if pair := sides(claim.conclusion):
            slack = polynomial(pair[1]) - polynomial(pair[0])
            if claim.kind == "∀":
                slack = slack.substituted(_bounds_of_functions(goal, claim))
            if (line := slack.linear_in(unknown)) and (slope := line[0].value):
                ends[slope > 0] = end = line[1].scaled(-1 / slope)
                yield end + ONE.scaled(is_strict(claim.conclusion) * (1 if slope > 0 else -1))
    if len(ends) == 2:
        yield (ends[True] + ends[False]).scaled(Fraction(1, 2))


def _witnesses(goal: Goal) -> Iterator[tuple[str, list[str]]]:
    """Each with its occasion."""
    claim, types = goal.target, {}
    if claim.head == "Dvd.dvd" and len(claim.parts) == 2:
        divisor, multiple = map(polynomial, claim.parts)
        if quotient := _quotient(goal, multiple, divisor):
            yield "solved witness", [str(quotient)]
    while found := existence(claim):
        name, types[name], claim = found
    if not types:
        return
    unknowns, claims = [*types], operands(claim, "And")
    zeros = [difference(it) for it in claims if is_equation(it)]
    whole = any(it in INTEGERS for it in types.values())
    if roots := _roots(goal, unknowns, zeros, whole):
        yield "solved witness", roots
    if not set(types.values()) <= {*FIELDS, *INTEGERS}:
        if len(unknowns) == 1:
            yield from (("witness in a group", [it]) for it in _in_a_group(unknowns[0], claims))
    elif numbers := small_solution(types, claim):
        yield "solved witness", [str(number) for number in numbers]
    elif len(unknowns) == 1:
        yield from (("bounded witness", [str(it)]) for it in _between(goal, unknowns[0], claims))


def solutions(situation: Situation, goal: Goal) -> Iterator[Candidate]:
    """`goal` is the situation's, unfolded."""
    holes = "?_, ?_" if situation.goal.head == "ExistsUnique" else "?_"
    for occasion, terms in _witnesses(goal):
        yield from situation.offer(occasion, terms=", ".join(terms), holes=holes)
