"""Evaluates arithmetic on a grid of small numbers, to find tight points and witnesses."""

import operator
from collections.abc import Callable, Mapping, Sequence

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
    "HMod.hMod": operator.mod,
    "HPow.hPow": operator.pow,
    "Neg.neg": operator.neg,
    "abs": operator.abs,
}
_PREDICATES: dict[str, Callable[..., NDArray[np.bool_]]] = {
    "Eq": operator.eq,
    "Ne": operator.ne,
    "LE.le": operator.le,
    "LT.lt": operator.lt,
    "GE.ge": operator.ge,
    "GT.gt": operator.gt,
    "Dvd.dvd": lambda divisor, multiple: multiple % divisor == 0,
    "Even": lambda number: number % 2 == 0,
    "Odd": lambda number: number % 2 == 1,
}
_CONNECTIVES: dict[str, Callable[..., NDArray[np.bool_]]] = {
    "And": operator.and_,
    "Or": operator.or_,
    "Not": operator.invert,
}
_NOT_ARITHMETIC = (KeyError, ValueError, TypeError, OverflowError)
_SIGNS = {"Eq": 1, "LE.le": 1, "LT.lt": 1, "GE.ge": -1, "GT.gt": -1}
# The largest value and the step for one, two, three and four variables.
_GRIDS = {1: (30, 1 / 12), 2: (12, 1 / 4), 3: (5, 1 / 2), 4: (3, 1)}
# The largest size of a witness, for one, two, three and four of them.
_LARGEST = {1: 1000, 2: 50, 3: 14, 4: 6}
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
    except _NOT_ARITHMETIC:
        return None


def _holds(claim: Term, points: Points) -> NDArray[np.bool_]:
    if claim.head in _CONNECTIVES:
        return _CONNECTIVES[claim.head](*(_holds(part, points) for part in claim.parts))
    return _PREDICATES[claim.head](*(_value(part, points) for part in claim.parts))


def _grid(variables: Sequence[str], largest: float, step: float) -> Points:
    axes = np.meshgrid(*[np.arange(-largest, largest + step, step)] * len(variables))
    return {name: axis.ravel() for name, axis in zip(variables, axes, strict=True)}


def small_solution(types: Mapping[str, str], claim: Term) -> list[int] | None:
    """The smallest whole values of some variables for which a claim about them alone holds."""
    try:
        points = _grid([*types], _LARGEST[len(types)], 1.0)
        with np.errstate(all="ignore"):
            keep = _holds(claim, points)
    except _NOT_ARITHMETIC:
        return None
    size = sum(abs(values - 0.25) for values in points.values())
    for name, values in points.items():
        keep = keep & ((values >= 0) | (types[name] != "Nat"))
    best = np.argmin(np.where(keep, size, np.inf))
    return [int(values[best]) for values in points.values()] if keep[best] else None


def tight_points(variables: Sequence[str], facts: Sequence[Term], target: Term) -> Points | None:
    """The points of a grid that satisfy the facts and make the target's sides equal.

    A square can only help to prove an inequality if it vanishes at all of them.
    """
    points = _grid(variables, *_GRIDS[len(variables)])
    if (goal := _slack(target, points)) is None:
        return None
    keep = np.broadcast_to(abs(goal) < _EPSILON, points[variables[0]].size)
    for fact in facts:
        if (slack := _slack(fact, points)) is not None:
            keep = keep & (abs(slack) < _EPSILON if fact.head == "Eq" else slack > -_EPSILON)
    return {name: values[keep] for name, values in points.items()} if keep.any() else None


def vanishes(values: Values) -> bool:
    return bool((abs(values) < _EPSILON).all())
