"""Finds by numeric testing where an inequality holds with equality.

A square can only help to prove the inequality if it vanishes at all of those points.
"""

import operator
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from copilot.lean.goals import Term

Values = NDArray[np.float64]
Points = dict[str, Values]

_OPERATORS: dict[str, Callable[..., Values]] = {
    "HAdd.hAdd": operator.add,
    "HSub.hSub": operator.sub,
    "HMul.hMul": operator.mul,
    "HDiv.hDiv": operator.truediv,
    "HPow.hPow": operator.pow,
    "Neg.neg": operator.neg,
}
_SIGNS = {"Eq": 1, "LE.le": 1, "LT.lt": 1, "GE.ge": -1, "GT.gt": -1}
# The largest value and the step for one, two, three and four variables.
_GRIDS = {1: (30, 1 / 12), 2: (12, 1 / 4), 3: (5, 1 / 2), 4: (3, 1)}
_EPSILON = 1e-9


def _value(term: Term, points: Points) -> Values:
    """Raises `KeyError` for anything but arithmetic over the variables."""
    if term.number is not None:
        return np.array(float(term.number))
    if term.kind == "variable" and not term.parts:
        return points[term.name]
    return _OPERATORS[term.head](*(_value(part, points) for part in term.parts))


def _slack(relation: Term, points: Points) -> Values | None:
    """By how much a relation holds."""
    try:
        with np.errstate(all="ignore"):
            left, right = (_value(side, points) for side in relation.parts)
            return _SIGNS[relation.head] * (right - left)
    except (KeyError, ValueError, TypeError, OverflowError):
        return None


def tight_points(variables: Sequence[str], facts: Sequence[Term], target: Term) -> Points | None:
    """The points of a grid that satisfy the facts and make the target's sides equal."""
    largest, step = _GRIDS[len(variables)]
    axes = np.meshgrid(*[np.arange(-largest, largest + step, step)] * len(variables))
    points = {name: axis.ravel() for name, axis in zip(variables, axes, strict=True)}
    if (goal := _slack(target, points)) is None:
        return None
    keep = np.broadcast_to(abs(goal) < _EPSILON, axes[0].size)
    for fact in facts:
        if (slack := _slack(fact, points)) is not None:
            keep = keep & (abs(slack) < _EPSILON if fact.head == "Eq" else slack > -_EPSILON)
    return {name: values[keep] for name, values in points.items()} if keep.any() else None


def vanishes(values: Values) -> bool:
    return bool((abs(values) < _EPSILON).all())
