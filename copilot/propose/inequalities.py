"""Squares and products that `nlinarith` cannot think of by itself."""

import itertools
from collections.abc import Iterable, Iterator
from fractions import Fraction

from copilot.propose import Candidate, Situation, Source
from copilot.propose.grids import Points, Values, tight_points, vanishes
from copilot.propose.notation import operands, positive
from copilot.propose.rules import factor

_NUMBERS = ("Real", "Rat", "Int")
_GOALS = ("LE.le", "LT.lt", "GE.ge", "GT.gt", "Eq", "False")
_NONLINEAR = {"HMul.hMul", "HPow.hPow", "HDiv.hDiv"}
MOST_SQUARES = 6


def _bases(numbers: list[str], points: Points) -> Iterator[tuple[str, Values]]:
    """Terms whose squares are worth testing, with their values."""
    for a, b in itertools.combinations(numbers, 2):
        x, y = points[a], points[b]
        yield from ((f"{a} - {b}", x - y), (f"{a} + {b}", x + y))
        yield from ((f"{a} * {b} - 1", x * y - 1), (f"{a} + {b} - 1", x + y - 1))
        for k in (2, 3):
            yield from ((f"{a} - {k} * {b}", x - k * y), (f"{k} * {a} - {b}", k * x - y))
    for a in numbers:
        top, bottom = Fraction(points[a][0]).limit_denominator(12).as_integer_ratio()
        scaled = a if bottom == 1 else f"{bottom} * {a}"
        base = f"{scaled} {'-' if top > 0 else '+'} {abs(top)}" if top else a
        yield base, bottom * points[a] - top
    for a, b, c, d in itertools.permutations(numbers, 4):
        if a == numbers[0] and c < d:
            yield f"{a} * {b} - {c} * {d}", points[a] * points[b] - points[c] * points[d]


def _squares(bases: Iterable[str]) -> list[str]:
    return [f"sq_nonneg ({base})" if " " in base else f"sq_nonneg {base}" for base in bases]


class Inequalities(Source):
    name = "inequalities"

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        goal = situation.goal
        numbers = [h.name for h in goal.hypotheses if h.head in _NUMBERS][-4:]
        if not numbers or goal.head not in _GOALS or not _NONLINEAR & goal.heads:
            return []
        if not await situation.site.parsing(["nlinarith"]):
            return []
        facts = [part for h in goal.facts for part in operands(h.type, "And")]
        signs = [h.name for h in goal.facts if (term := positive(h.type)) and not term.parts]
        products = [f"mul_pos {a} {b}" for a, b in itertools.combinations(signs[-4:], 2)]
        pairs = list(itertools.combinations(numbers, 2))
        differences = _squares(f"{a} - {b}" for a, b in pairs)
        sums = _squares(f"{a} + {b}" for a, b in pairs)
        shifted = _squares(f"{a} - 1" for a in numbers)
        weight = factor("squares for no inequality", goal.head in ("Eq", "False"))
        offer, found = situation.offer, []
        if goal.head != "Eq" and (points := tight_points(numbers, facts, goal.target)):
            tested = [base for base, values in _bases(numbers, points) if vanishes(values)]
            if squares := _squares(tested[:MOST_SQUARES]):
                found += offer("squares that vanish", weight, squares=squares, products=products)
                if "HDiv.hDiv" in goal.target.heads:
                    found += offer("squares under fractions", weight, squares=squares)
        found += offer("squares near one", weight, hints=shifted + differences)
        if hints := differences + sums + products:
            found += offer("squares of sums and differences", weight, hints=hints)
        return found
