"""The tactics of Mathlib and Aesop, where they are imported."""

from collections.abc import Iterator

from copilot.lean.goals import Goal
from copilot.propose import Candidate, Situation
from copilot.propose.notation import (
    CASTS,
    ORDERS,
    is_nonlinear,
    is_variable,
    positive,
    sides,
    variables,
)
from copilot.propose.recurrences import recurrences
from copilot.propose.rules import table
from copilot.propose.witnesses import forms

RELATIONS = (*ORDERS, "Ne")
_DIVISIONS = {"HDiv.hDiv", "Inv.inv"}
_OPERATIONS = {"HAdd.hAdd", "HSub.hSub", "HMul.hMul", "HPow.hPow", "Neg.neg", *_DIVISIONS}
_REMAINDERS = {"HMod.hMod", "Dvd.dvd", "Even", "Odd"}
_ARITHMETIC = {*_OPERATIONS, *ORDERS, *_REMAINDERS}
_SETS = {"Union.union", "Inter.inter", "SDiff.sdiff", "Set", "Set.image", "Set.preimage", "setOf"}


def _occasions(goal: Goal) -> dict[str, object]:
    operates = {*_OPERATIONS, "HSMul.hSMul"} & goal.target.heads
    return {
        "imported, any": True,
        "imported, arithmetic": _ARITHMETIC & goal.heads or "Eq" in goal.target.heads,
        "imported, equation": goal.head in ("Eq", "") and operates,
        "imported, inequality": goal.head in (*RELATIONS, ""),
        "imported, division": _DIVISIONS & goal.heads,
    }


def _kinds(goal: Goal) -> dict[str, object]:
    """Their tactics may parse without Mathlib, but name its lemmas."""
    return {
        "Mathlib, equation with division": goal.head == "Eq" and _DIVISIONS & goal.target.heads,
        "Mathlib, order with division": goal.head in ORDERS and _DIVISIONS & goal.target.heads,
        "Mathlib, order with products": goal.head in ORDERS and is_nonlinear(goal.target),
        "Mathlib, facts with products": goal.head in (*ORDERS, "Eq", "False")
        and any(is_nonlinear(h.type) for h in goal.facts if h.head in (*ORDERS, "Eq")),
        "Mathlib, casts": goal.heads.intersection(CASTS),
        "Mathlib, remainders": _REMAINDERS & goal.heads and "HPow.hPow" in goal.heads,
        "Mathlib, abs": "abs" in goal.heads and goal.head in (*ORDERS, "False"),
        "Mathlib, sets": _SETS & goal.heads,
        "Mathlib, equal sets": _SETS & goal.heads and goal.head == "Eq",
    }


def _in_a_group(situation: Situation) -> Iterator[Candidate]:
    """`grind` reasons modulo associativity, but has to be told of inverses and of squares."""
    goal = situation.goal
    elements = [h.name for h in goal.hypotheses if is_variable(h.type) and not h.is_proof]
    if goal.head == "Eq" and elements and {"HMul.hMul", "Inv.inv"} & goal.heads:
        facts = [it for x in elements[-4:] for it in forms("element of a group", x=x)]
        haves = "".join(f"have := {fact}\n" for fact, _ in facts)
        yield from situation.offer("equation in a group", haves=haves)
        if "HPow.hPow" in goal.heads:
            yield from situation.offer("powers in a group", haves=haves)


def _with_mathlib(situation: Situation) -> Iterator[Candidate]:
    goal, offer = situation.goal, situation.offer
    for occasion, holds in _kinds(goal).items():
        yield from offer(occasion) if holds else ()
    orders = [h for h in goal.facts if sides(h.type)]
    for name in sorted(
        {h.mentions[0] for h in orders if len(h.mentions) == 1 and not positive(h.type)}
    ):
        yield from offer("bounded variable", x=name)
    for h in goal.facts if goal.heads.intersection(CASTS) else ():
        yield from offer("fact with casts", h=h.name)
    naturals = {h.name for h in goal.hypotheses if h.head == "Nat"}
    if "HSub.hSub" in goal.heads and naturals & variables(goal.target):
        yield from offer("subtraction of naturals", names=[h.name for h in orders])
    if goal.head == "Not" and goal.target.parts:
        for definition in goal.definitions:
            if definition.constant == goal.target.parts[0].head:
                yield from offer("negated definition", name=definition.name)
    yield from _in_a_group(situation)
    yield from recurrences(situation)


class Imported:
    def __init__(self) -> None:
        self._available: dict[object, set[str]] = {}

    async def candidates(self, situation: Situation) -> list[Candidate]:
        scope, occasions = situation.site.scope, _occasions(situation.goal)
        key = (scope.project, scope.imports)
        if key not in self._available:
            tactics = [rule.tactic for occasion in occasions for rule in table()[occasion]]
            self._available[key] = await situation.site.parsing(tactics)
        available = self._available[key]
        offered = (c for name, holds in occasions.items() if holds for c in situation.offer(name))
        found = [candidate for candidate in offered if candidate.tactic in available]
        if situation.own_definitions and "aesop" in available:
            found += situation.offer("definitions with Aesop")
        return [*found, *_with_mathlib(situation)] if "linarith" in available else found
