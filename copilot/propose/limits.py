"""Arguments with ε and N, or ε and δ.

They have three steps. A hypothesis that holds for every tolerance is given one. The thresholds that
come of it are joined into the witness. What is left is linear arithmetic with absolute values.
"""

import functools
import math
import re
from collections.abc import Iterator
from fractions import Fraction

from copilot.lean.goals import Goal, Hypothesis, Term
from copilot.lean.names import identifiers
from copilot.propose import Candidate, Situation
from copilot.propose.notation import (
    FIELDS,
    applied,
    existence,
    is_strict,
    is_variable,
    operands,
    positive,
    sides,
    variables,
    written,
)
from copilot.propose.polynomials import ONE, ZERO, Polynomial, combination, polynomial
from copilot.propose.structure import atom, fresh
from copilot.propose.witnesses import forms

_SUBSCRIPTS = "₁₂₃₄"
MOST_TOLERANCES = 2


def _granted(fact: Term) -> Term | None:
    """What a hypothesis `∀ ε > 0, …` says."""
    if fact.kind != "∀" or not fact.parts or fact.parts[0].head not in FIELDS:
        return None
    rest = fact.parts[1]
    small = positive(rest.parts[0]) if rest.kind == "→" and rest.parts else None
    return rest.parts[1] if small and is_variable(small) and small.name == fact.name else None


def _binders(claim: Term) -> list[Term]:
    found = []
    while claim.kind in ("∀", "→") and claim.parts:
        found.append(claim)
        claim = claim.parts[1]
    return found


def _premises(claim: Term) -> list[Term]:
    return [it.parts[0] for it in _binders(claim) if it.kind == "→"]


def _error(bound: Term) -> Polynomial | None:
    """`e`, of `|e| < ε`."""
    pair = sides(bound)
    return (
        polynomial(pair[0].parts[0]) if pair and pair[0].head == "abs" and pair[0].parts else None
    )


def _growth(error: Polynomial, claim: Term) -> int | None:
    """A bound on the slope of a polynomial within 1 of the number that its variable is near."""
    for step in filter(None, map(_error, _premises(claim))):
        if len(step.atoms | error.atoms) == step.degree == 1 and (
            found := combination(error, [step])
        ):
            reach = abs(step.terms.get((), Fraction(0))) + 1
            return math.ceil(sum(abs(c) * reach ** len(m) for m, c in found[0].terms.items()))
    return None


def _stretch(target: Term) -> tuple[str, bool]:
    """By how much the target's error exceeds its parts', and whether that holds only nearby.

    It is 3 for `|2 * a n + b n - l|`, and `|c| + 1` for `|c * a n - l|`.
    """
    claim = operands(found[2], "And")[-1] if (found := existence(target)) else target
    if not (error := _error(claim.conclusion)):
        return "1", False
    total = ZERO
    bound = {it.name for it in _binders(claim) if it.kind == "∀"}
    for monomial, coefficient in error.terms.items():
        fixed = [it for it in monomial if not identifiers(it) & bound]
        if len(monomial) - len(fixed) > 1 and (slope := _growth(error, claim)):
            return str(slope), True
        if len(fixed) < len(monomial):
            total += Polynomial.single(*(f"|{it}|" for it in fixed), times=abs(coefficient))
    return str(total + ONE) if total.value is None else str(max(1, math.ceil(total.value))), False


def _small(goal: Goal) -> list[tuple[str, str]]:
    """The positive variables of a field, the latest first, each with its hypothesis."""
    numbers = {h.name for h in goal.hypotheses if h.head in FIELDS}
    found = ((positive(h.type), h.name) for h in reversed(goal.facts))
    return [(x.name, h) for x, h in found if x and is_variable(x) and x.name in numbers]


def _tolerances(goal: Goal) -> dict[str, float]:
    """Each is a positive term followed by its proof."""
    found: list[tuple[str, float]] = []
    stretch, _ = _stretch(goal.target)
    for rank, (x, proof) in enumerate(_small(goal)[:MOST_TOLERANCES]):
        stretched = forms("stretched tolerance", x=x, k=atom(stretch)) if stretch != "1" else []
        options = stretched or forms("tolerance", x=x, h=proof)
        found += [(text, chance / (1 + rank)) for text, chance in options]
    for h in [h for h in goal.facts if h.head == "Ne" or is_strict(h.type)][-MOST_TOLERANCES:]:
        if len(h.type.parts) == 2 and not positive(h.type):
            low, high = sides(h.type) or h.type.parts[::-1]
            gap = str(polynomial(high) - polynomial(low))
            found += forms("gap" if is_strict(h.type) else "distance", gap=gap, factor=atom(gap))
    return dict(reversed(found or forms("any tolerance")))


def _specialised(goal: Goal, facts: list[tuple[Hypothesis, Term]], tolerance: str) -> str:
    lines, taken = [], list[str]()
    for (h, granted), mark in zip(facts, _SUBSCRIPTS if facts[1:] else [""], strict=False):
        if found := existence(granted):
            x, parts = found[0] + mark, len(operands(found[2], "And"))
            names = [x, f"h{x}", *[f"h{mark}"] * (parts - 1)]
        else:
            names = [f"h{mark}"]
        names = fresh(goal, *taken, *names)[len(taken) :]
        taken += names
        head = f"obtain ⟨{', '.join(names)}⟩" if found else f"have {names[0]}"
        lines.append(f"{head} := {h.name} {tolerance}")
    return "\n".join(lines)


def _done(situation: Situation) -> str:
    return "\n".join(step.tactic for step in situation.previous)


def _specialisations(situation: Situation, goal: Goal) -> Iterator[Candidate]:
    done = _done(situation)
    granted = ((h, _granted(h.type)) for h in goal.facts if f":= {h.name} " not in done)
    if not (facts := [(h, claim) for h, claim in granted if claim]):
        return
    if sides(goal.target) or goal.head == "Eq":
        yield from situation.offer("claim about limits", fact=fresh(goal, "h")[0])
    for tolerance, weight in _tolerances(goal).items():
        lines = _specialised(goal, facts, tolerance)
        yield from situation.offer("all tolerances", weight, lines=lines)
        for fact in facts if facts[1:] else ():
            lines = _specialised(goal, [fact], tolerance)
            yield from situation.offer("one tolerance", weight, lines=lines)


def _thresholds(goal: Goal, side: int) -> dict[str, Hypothesis]:
    """The variables from which (side 0), or up to which (side 1), some hypothesis holds."""
    found = {}
    for h in goal.facts:
        bound = {it.name for it in _binders(h.type) if it.kind == "∀"}
        for pair in filter(None, map(sides, _premises(h.type))):
            end, other = pair[side], pair[1 - side]
            if is_variable(end) and end.name not in bound and bound & variables(other):
                found[end.name] = h
    return found


def _joined(function: str, terms: list[str]) -> str:
    return functools.reduce(lambda rest, term: applied(function, term, rest), reversed(terms))


def _opened(goal: Goal, claim: Term) -> dict[str, str]:
    """The `rest` of `⟨witness, …⟩`, and the `names` that it introduces."""
    *conditions, last = operands(claim, "And")
    names, unnamed = list[str](), list[str]()
    for binder in _binders(last):
        if binder.kind == "∀":
            unnamed.append(binder.name)
        names.append(binder.name if binder.kind == "∀" else "h" + (unnamed or [""]).pop(0))
    proofs = ["by positivity" if positive(it) else "?_" for it in conditions]
    bound = " ".join(fresh(goal, *names))
    return {"rest": ", ".join([*proofs, f"fun {bound} => ?_" if bound else "?_"]), "names": bound}


def _witnesses(situation: Situation, goal: Goal) -> Iterator[Candidate]:
    if not (found := existence(goal.target)):
        return
    name, type_, claim = found
    conditions = filter(None, map(sides, _premises(operands(claim, "And")[-1])))
    side = next((i for pair in conditions for i in (0, 1) if written(pair[i]) == name), None)
    if side is None:
        return
    offer = functools.partial(situation.offer, **_opened(goal, claim))
    alike = {h.name for h in goal.hypotheses if h.head == type_}
    small, (stretch, nearby) = _small(goal), _stretch(goal.target)
    # A δ that has served as another hypothesis's ε bounds other terms.
    spent = identifiers(" ".join(re.findall(":= .*", _done(situation))))
    if ends := {x: h for x, h in _thresholds(goal, side).items() if x in alike - spent}:
        yield from offer("threshold", term=_joined(("max", "min")[side], [*ends]))
        for x, h in ends.items() if "|" in stretch and len(ends) == 1 else ():
            yield from offer("threshold for a multiple", term=x, h=h.name)
    elif any(_granted(h.type) for h in goal.facts):
        return
    elif side and small:
        term = small[0][0] + f" / {atom(stretch)}" * (stretch != "1")
        yield from offer("threshold", term=applied("min", "1", term) if nearby else term)
        if nearby:
            yield from offer("threshold for a curve", term=applied("min", "1", term))
    else:
        yield from offer("any threshold", term=str(side))
        if small and type_ == "Nat" and {"HDiv.hDiv", "Inv.inv"} & claim.heads:
            k = math.prod({it.number or 1 for it in claim.subterms()})
            end, far, n, hn, fact = fresh(goal, name, f"h{name}", "n", "hn", "h")
            slots = {"k": str(k), "x": small[0][0], "hx": small[0][1], "N": end, "hN": far}
            yield from offer("large number", **slots, n=n, hn=hn, h=fact)


def _beyond_all(situation: Situation, goal: Goal) -> Iterator[Candidate]:
    """Where the goal has no point of its own, the hypotheses meet at the largest threshold."""
    ends = _thresholds(goal, 0)
    points = {h.name for h in goal.hypotheses if h.head == "Nat"}
    if ends and points == set(ends) and goal.head != "Exists":
        point = _joined("max", [*ends])
        lines = (f"have := {applied(h.name, point, 'by omega')}" for h in ends.values())
        yield from situation.offer("common point", lines="\n".join(lines))


def limits(situation: Situation, goal: Goal) -> Iterator[Candidate]:
    """`goal` is the situation's, unfolded."""
    if goal.head not in ("∀", "→"):
        yield from _specialisations(situation, goal)
        yield from _witnesses(situation, goal)
        yield from _beyond_all(situation, goal)
