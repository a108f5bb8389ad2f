"""Equations that follow from others by algebra, with the coefficients for `linear_combination`."""

import functools
from collections.abc import Iterator

from copilot.lean.goals import Goal, Term
from copilot.propose import Candidate, Situation
from copilot.propose.notation import operands
from copilot.propose.polynomials import ONE, Polynomial, combination, difference, signed_sum
from copilot.propose.structure import fresh

MOST_EQUATIONS = 5


def is_equation(term: Term) -> bool:
    return term.head == "Eq" and len(term.parts) == 2


def equations_of(goal: Goal) -> dict[str, Polynomial]:
    """By hypothesis, what it says is zero."""
    facts = [h for h in goal.facts if is_equation(h.type)][-MOST_EQUATIONS:]
    return {h.name: difference(h.type) for h in facts}


def _combined(target: Polynomial, known: dict[str, Polynomial]) -> str:
    """Such as `(x + 1) * h₁ - h₂`. Empty if there is no such sum, or no need for one."""
    terms = []
    for name, factor in zip(known, combination(target, [*known.values()]) or (), strict=False):
        if factor.terms:
            added = any(coefficient > 0 for coefficient in factor.terms.values())
            size = factor if added else -factor
            terms.append((added, name if size == ONE else f"{size.as_factor()} * {name}"))
    return signed_sum(terms)


def combinations(situation: Situation) -> Iterator[Candidate]:
    goal = situation.goal
    cases = operands(goal.target, "Or")
    if not all(map(is_equation, cases)) or not (known := equations_of(goal)):
        return
    factors = [difference(case) for case in cases]
    product = functools.reduce(Polynomial.__mul__, factors)
    if not (total := _combined(product, known)):
        return
    if len(cases) == 1:
        yield from situation.offer("combination of equations", total=total)
    else:
        text = " * ".join(factor.as_factor() for factor in factors)
        (fact,) = fresh(goal, "h")
        yield from situation.offer("product that is zero", total=total, product=text, fact=fact)
