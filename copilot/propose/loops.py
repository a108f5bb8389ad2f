"""Loops and folds. In an induction from the far end, the goal over a prefix is the invariant."""

from collections.abc import Iterable, Iterator

from copilot.lean.goals import Goal, Hypothesis
from copilot.propose import Candidate, Situation, Source
from copilot.propose.rules import Slots, listed
from copilot.propose.structure import fresh

_FOLDS = {"List.foldl", "Array.foldl"}
_RANGES = ["List.range'_concat", "List.range_succ"]
# They turn each loop into one over a list. Lean's releases differ in which of them they have.
_TO_LISTS = [
    *("← Array.forIn_toList", "← Array.foldl_toList", "Array.toList_range", "List.range_eq_range'"),
    *("String.forIn_eq_forIn_toList", "String.foldl_eq_foldl_toList"),
    *("Std.Range.forIn_eq_forIn_range'", "Std.Range.size"),
    *("Std.Legacy.Range.forIn_eq_forIn_range'", "Std.Legacy.Range.size"),
    *("Nat.sub_zero", "Nat.add_sub_cancel", "Nat.div_one"),
]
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


async def openings(situation: Situation) -> list[str]:
    """Scripts that bring a loop into the target, over a list or a range. The first may fail."""
    goal, own = situation.goal, situation.goal.own_definitions
    looping = any(it.loops for it in own) or _FOLDS & goal.heads
    if not (looping or any(it.recursive for it in own)):
        return []
    functions = [it for it in own if not it.is_predicate]
    constants = {it.constant for it in functions if it.loops or it.recursive or not it.depth}
    facts = [h.name for h in goal.facts if h.type.heads & (constants | _FOLDS)]
    reverting = f"revert {' '.join(facts)}\n" * bool(facts)
    wrappers = [it.name for it in functions if not it.recursive and (it.loops or not it.depth)]
    probes = [(f"have := @{it.removeprefix('← ')}", 1.0) for it in _TO_LISTS if looping]
    outcomes = await situation.site.screen(goal.state, probes, first=False)
    known = [it for it, outcome in zip(_TO_LISTS, outcomes, strict=False) if outcome.goals]
    unfolding = listed("simp only", [*wrappers, *known])
    # `simp` leaves a call as it is where it stands in a `Decidable` instance.
    outermost = " ".join(it.name for it in functions if it.name in wrappers and not it.depth)
    deep = [f"unfold {outermost}\n{unfolding}", f"unfold {outermost}"]
    deep *= bool(outermost) and "Decidable.decide" in goal.heads
    return [*(reverting + it for it in [*deep, unfolding]), reverting.strip() or "skip"]


def has_loop_in_a_branch(goal: Goal) -> bool:
    loops = {"ForIn.forIn", *_FOLDS, *(it.constant for it in goal.own_definitions if it.recursive)}
    choices = (term for term in goal.target.subterms() if term.head in ("ite", "dite"))
    return any(
        loops & branch.heads and not loops & choice.parts[0].heads
        for choice in choices
        for branch in choice.parts[1:]
    )


def _occasions(goal: Goal) -> Iterator[tuple[str, Slots]]:
    yield "case of a loop", {}
    for h in (h for h in goal.facts if h.head == "Eq" and len(h.type.parts) == 2):
        whole, pieces = h.type.parts
        rest = pieces.parts[-1] if pieces.head == "HAppend.hAppend" and pieces.parts else None
        if rest and rest.head == "List.cons" and rest.parts:
            is_array = whole.head == "Array.toList" and bool(whole.parts)
            names = [*["Array.mem_def"] * is_array, h.name]
            whole = whole.parts[0] if is_array else whole
            yield "case at an item", {"x": rest.parts[0].name, "xs": whole.name, "names": names}
    if any(it.recursive and it.in_target for it in goal.own_definitions):
        lowered = (t.parts for t in goal.target.subterms() if t.head == "HSub.hSub")
        for number, step in (parts for parts in lowered if len(parts) == 2):
            if number.kind == "variable" and step.number == 1:
                yield "case that counts down", {"x": number.name}
    if "List.Pairwise" in goal.heads:
        yield "case of a sorted list", {}
    yield "case over a prefix" if "List.take" in goal.heads else "case without a prefix", {}


def closers(situation: Situation) -> list[Candidate]:
    """For the cases of a proof by an invariant, in the order in which to try them."""
    own = [it for it in situation.goal.own_definitions if not it.depth or not it.recursive]
    shared = {
        "plain": [it.name for it in own if not it.recursive],
        "own": [it.name for it in own if not it.is_reducible],
    }
    return [
        closer
        for occasion, slots in _occasions(situation.goal)
        for closer in situation.offer(occasion, **shared, **slots)
    ]
