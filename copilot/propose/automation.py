"""Lean's own closing tactics."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from copilot.lean.goals import Goal
from copilot.propose import Candidate, Situation, Source
from copilot.propose.mathlib import RELATIONS, Imported
from copilot.propose.rules import factor

_CASTS = {"Nat.cast", "Int.cast", "Rat.cast", "Fin.val", "Subtype.val", "NNReal.toReal"}
_WORDS = {"BitVec", *(f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64))}


def _occasions(goal: Goal) -> list[str]:
    spaces = {head.partition(".")[0] for head in goal.heads}
    found = {
        "any goal": True,
        "facts": goal.facts,
        "closed target": not goal.mentions,
        "equations": sum(h.head == "Eq" for h in goal.facts) > 1,
        "casts": _CASTS & goal.heads,
        "bit vectors": "BitVec" in spaces,
        "machine words": _WORDS & spaces,  # The guard decides whether `bv_decide` may run.
        "products of numbers": "Nat" in spaces and "HMul.hMul" in goal.target.heads,
    }
    return [occasion for occasion, holds in found.items() if holds]


def _enumerations(situation: Situation) -> list[Candidate]:
    """For a goal whose variables have few values."""
    goal = situation.goal
    values = [h for h in goal.hypotheses if h.name in goal.relevant and not h.is_proof]
    if not values or any(h.recursive or h.head in ("Int", "sort", "→", "") for h in values):
        return []
    # The library can enumerate the bits of a byte, but not the byte.
    opening = "".join(f"obtain ⟨{h.name}⟩ := {h.name}\n" for h in values if h.head == "UInt8")
    return situation.offer("bytes" if opening else "few values", opening=opening)


def _with_definitions(situation: Situation) -> Iterator[Candidate]:
    goal, definitions = situation.goal, situation.goal.definitions
    for names, weight in (
        (situation.own_definitions, 1.0),
        ([d.name for d in goal.own_definitions], factor("definitions behind the goal")),
        ([d.name for d in definitions if d.in_target], factor("definitions in the target")),
        ([d.name for d in definitions], factor("all definitions")),
    ):
        if names:
            yield from situation.offer("definitions", weight, names=names)
        if names and goal.facts:
            yield from situation.offer("definitions and facts", weight, names=names)
    predicates = [h.head for h in goal.facts if h.recursive and h.head not in RELATIONS]
    predicates += [goal.head] * (len(goal.constructors) > 1 and goal.head not in (*RELATIONS, "Or"))
    if predicates:
        yield from situation.offer("predicates", names=predicates)


class Automation(Source):
    name = "automation"

    def __init__(self) -> None:
        self._imported = Imported()

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        candidates = [
            *(c for occasion in _occasions(situation.goal) for c in situation.offer(occasion)),
            *_enumerations(situation),
            *_with_definitions(situation),
            *await self._imported.candidates(situation),
        ]
        repeated = {step.tactic for step in situation.previous[-2:]}
        return [
            replace(c, chance=c.chance * factor("closer repeated")) if c.tactic in repeated else c
            for c in candidates
        ]
