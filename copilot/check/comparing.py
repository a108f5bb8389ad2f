"""Whether two wordings say the same.

Any two true statements are equivalent, and so are any two false ones. So they are compared for each
value of their variables, where they have the same ones.
"""

import re
from itertools import takewhile

from copilot.check.prover import Opened, Prover
from copilot.check.review import Comparison
from copilot.check.statements import Statement
from copilot.lean.names import substituted
from copilot.results import Result

_UNIVERSE = re.compile(r"(?<=Type |Sort )[^\W\d]\w*")


def _variables(opened: Opened) -> dict[str, str]:
    """Those before the first hypothesis, with their types. An instance is given a name."""
    names = takewhile(lambda name: name not in opened.hypotheses, opened.context)
    return {
        f"inst{number}" if "✝" in name else name: opened.context[name]
        for number, name in enumerate(names)
    }


def _shape(variables: dict[str, str], order: list[str]) -> str:
    """Their types in some order, whatever they and their universes are called."""
    types = " ".join(", ".join(variables[name] for name in order).split())
    types = substituted(types, {name: f"#{at}" for at, name in enumerate(order)})
    levels = _UNIVERSE.findall(types)
    return _UNIVERSE.sub(lambda level: f"#{levels.index(level[0])}", types)


async def _for_each_value(prover: Prover, first: Statement, second: Statement) -> str | None:
    """The types must agree. Lean would cast a `Nat` to an `Int`, and forget the negative ones."""
    ours, theirs = [_variables(await prover.open(one)) for one in (first, second)]
    by_name = sorted(ours) == sorted(theirs)
    if not ours or _shape(ours, [*ours]) != _shape(theirs, [*(ours if by_name else theirs)]):
        return None
    left, right = " ".join(ours), " ".join(theirs if by_name else ours)
    return f"∀ {left}, (type_of% (@{first.name} {left})) ↔ (type_of% (@{second.name} {right}))"


async def compare(prover: Prover, first: Statement, known: Result, second: Statement) -> Comparison:
    """`known` is what came of the first. The second stands below it in the same text."""
    other = await prover.decide(second) if known.kind == "proved" else Result()
    if other.refutation:
        return Comparison("different", values=other.refutation.values)
    if other.kind == "proved":
        return Comparison("both true", other.proof)
    pointwise = await _for_each_value(prover, first, second)
    whole = None if known.refutation else f"(type_of% @{first.name}) ↔ (type_of% @{second.name})"
    for question in filter(None, [pointwise, whole]):
        result = await prover.decide(second.followed_by("same", f" : {question}"))
        if result.refutation:
            return Comparison("different", values=result.refutation.values)
        if result.kind == "proved":
            return Comparison("equivalent", result.proof)
    if known.refutation:
        other = await prover.decide(second)
        if other.kind == "proved":
            return Comparison("different", values=known.refutation.values)
        if other.refutation:
            return Comparison("both false", values=other.refutation.values)
    return Comparison("unknown")
