"""The tactics of Mathlib and Aesop, where they are imported."""

from copilot.lean.goals import Goal
from copilot.propose import Candidate, Situation
from copilot.propose.inequalities import positive
from copilot.propose.rules import table

RELATIONS = ("LE.le", "LT.lt", "GE.ge", "GT.gt", "Ne")
_DIVISIONS = {"HDiv.hDiv", "Inv.inv"}
_OPERATIONS = {"HAdd.hAdd", "HSub.hSub", "HMul.hMul", "HPow.hPow", "Neg.neg", *_DIVISIONS}
_ARITHMETIC = {*_OPERATIONS, *RELATIONS[:4], "HMod.hMod", "Dvd.dvd"}


def _occasions(goal: Goal) -> dict[str, object]:
    operates = {*_OPERATIONS, "HSMul.hSMul"} & goal.target.heads
    return {
        "imported, any": True,
        "imported, arithmetic": _ARITHMETIC & goal.heads or "Eq" in goal.target.heads,
        "imported, equation": goal.head in ("Eq", "") and operates,
        "imported, inequality": goal.head in (*RELATIONS, ""),
        "imported, division": _DIVISIONS & goal.heads,
    }


class Imported:
    def __init__(self) -> None:
        self._available: dict[object, set[str]] = {}

    async def candidates(self, situation: Situation) -> list[Candidate]:
        goal, scope, occasions = situation.goal, situation.site.scope, _occasions(situation.goal)
        key = (scope.project, scope.imports)
        if key not in self._available:
            tactics = [rule.tactic for occasion in occasions for rule in table()[occasion]]
            self._available[key] = await situation.site.parsing(tactics)
        available = self._available[key]
        offered = (c for name, holds in occasions.items() if holds for c in situation.offer(name))
        found = [candidate for candidate in offered if candidate.tactic in available]
        if situation.own_definitions and "aesop" in available:
            found += situation.offer("definitions with Aesop")
        if "linarith" not in available:
            return found
        for h in goal.hypotheses if occasions["imported, equation"] else ():
            found += situation.offer("linear equation", h=h.name) if h.head == "Eq" else []
        orders = [h for h in goal.hypotheses if h.head in RELATIONS[:4]]
        for name in sorted(
            {h.mentions[0] for h in orders if len(h.mentions) == 1 and not positive(h)}
        ):
            found += situation.offer("bounded variable", x=name)
        return found
