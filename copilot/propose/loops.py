"""Loops and folds. In an induction from the far end, the goal over a prefix is the invariant."""

from collections.abc import Iterable, Iterator

from copilot.lean.goals import Goal, Hypothesis
from copilot.propose import Candidate, Situation, Source
from copilot.propose.rules import listed
from copilot.propose.structure import fresh

_FOLDS = {"List.foldl", "Array.foldl"}
_RANGES = ["List.range'_concat", "List.range_succ"]
MOST_VARIABLES = 3


def _inductions(goal: Goal, over: Hypothesis) -> Iterator[tuple[str, list[str]]]:
    """Each with the lemmas that split off the last turn."""
    name, (backwards,) = over.name, fresh(goal, "r")
    if over.head in ("List", "Array"):
        opened = f"obtain ⟨{name}⟩ := {name}\n" * (over.head == "Array")
        turned = f"∃ {backwards}, {name} = List.reverse {backwards} := ⟨{name}.reverse, by simp⟩"
        yield f"{opened}obtain ⟨{backwards}, rfl⟩ : {turned}\ninduction {backwards}", []
    count = {"Nat": name, "Array": f"{name}.size", "List": f"{name}.length"}[over.head]
    yield f"induction {count}", _RANGES


class Loops(Source):
    name = "structure"

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        goal = situation.goal
        own = goal.own_definitions
        looping = any(it.loops for it in own)
        if not (looping or _FOLDS & goal.target.heads):
            return []
        if not situation.is_at_the_start:
            return []
        plain = [it.name for it in own if not it.recursive]
        recursive = [it.name for it in own if it.recursive]
        # A `for` without an early exit becomes a fold, once its `if`s are moved inwards.
        opening = f"{listed('simp', [*plain, '← apply_ite'])}\n" * looping
        kinds = ("List", "Array", "Nat")
        variables = [h for h in goal.hypotheses if h.name in goal.mentions and h.head in kinds]
        candidates = []
        for variable in sorted(variables, key=lambda h: h.head == "Nat")[:MOST_VARIABLES]:
            for induction, lemmas in _inductions(goal, variable):
                names = [*recursive, *lemmas]
                candidates += situation.offer(
                    "loop", opening=opening, induction=induction, names=names
                )
        return candidates
