"""The moves of a first course in mathematics that take some calculation."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import replace

from copilot.lean.goals import Goal
from copilot.propose import Candidate, Situation, Source
from copilot.propose.divisors import divisors
from copilot.propose.equations import combinations
from copilot.propose.limits import limits
from copilot.propose.notation import FIELDS, existence, is_variable
from copilot.propose.polynomials import TooLargeError
from copilot.propose.residues import residues
from copilot.propose.solutions import solutions
from copilot.propose.structure import fresh
from copilot.propose.unfolding import unfolded

# Terms are walked as trees here, and shared subterms can make a tree of any size.
LARGEST_TREE = 3000
LEADING = "leading"
"""The kind of the steps that are taken ahead of the search."""
MOST_STEPS_AHEAD = 6
STEP_SECONDS = 1.0
_CONGRUENCES = ("Int.ModEq", "Nat.ModEq")
_MULTIPLES = ("Dvd.dvd", "Even", "Odd")


def _is_large(goal: Goal) -> bool:
    terms = [goal.target, *(h.type for h in goal.facts)]
    for term in terms:
        if len(terms) > LARGEST_TREE:
            return True
        terms += term.parts
    return False


def _unpacked(goal: Goal, opened: Goal) -> Iterator[str]:
    """A line for each hypothesis that gives a number, from which a witness may be made."""
    claims, taken = {h.name: existence(h.type) for h in opened.facts}, list[str]()
    for h in goal.facts:
        if h.head in _MULTIPLES and h.type.parts and is_variable(h.type.parts[-1]):
            names = ["k"]
        elif (claim := claims.get(h.name)) and claim[1] in FIELDS:
            names = [claim[0], f"h{claim[0]}"]
        else:
            continue
        new = fresh(goal, *taken, *names)[len(taken) :]
        taken += new
        yield f"obtain ⟨{', '.join([*new, 'rfl'][:2])}⟩ := {h.name}"


def _openings(situation: Situation, opened: Goal) -> Iterator[Candidate]:
    """The steps that clear the way for a calculation."""
    goal = situation.goal
    is_tolerance = [is_proof for _, is_proof in goal.binders[:2]] == [False, True]
    if goal.binders and (goal.heads.intersection(FIELDS) or (is_tolerance and goal.head != "∀")):
        fact = "h" + goal.binders[0][0] * is_tolerance
        names = [name or (fact if is_proof else "x") for name, is_proof in goal.binders]
        yield from situation.offer("opening", names=" ".join(fresh(goal, *names)))
    elif congruences := sorted(goal.heads.intersection(_CONGRUENCES)):
        yield from situation.offer("congruences", names=" ".join(congruences))
    elif goal.constructors == ("Exists.intro",) and (lines := [*_unpacked(goal, opened)]):
        yield from situation.offer("things that exist", lines="\n".join(lines))


async def _moves(situation: Situation) -> list[Candidate]:
    goal = situation.goal
    heads = {goal.head} if goal.constructors == ("Exists.intro",) else set()
    if goal.heads.intersection(FIELDS):
        heads |= {h.head for h in goal.facts if h.unfolds_to in (None, "Exists")}
    opened = await unfolded(situation, heads)
    if _is_large(opened):
        return []
    found: list[Candidate] = []
    for candidates in (
        _openings(situation, opened),
        solutions(situation, opened),
        limits(situation, opened),
        residues(situation),
        combinations(situation),
        divisors(situation),
    ):
        with contextlib.suppress(TooLargeError, RecursionError):
            found += candidates
    return found


def _after(step: Candidate, move: Candidate) -> Candidate:
    return replace(
        move,
        tactic=f"{step.tactic}\n{move.tactic}",
        chance=step.promise * move.chance,
        promise=step.promise * move.promise,
        cost_ms=step.cost_ms + move.cost_ms,
        seconds=step.seconds + move.seconds,
    )


class Mathematics(Source):
    """These arguments are long and leave little choice, and the search would stray at each step.

    So this takes the likeliest steps itself, and offers the moves below them as one candidate.
    """

    name = "structure"
    cost_ms = 3.0

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        site = situation.site
        if not site.scope.has_plugin:
            return []
        found, taken = await _moves(situation), list[Candidate]()
        for _ in range(MOST_STEPS_AHEAD):
            waiting = (it for it in found if it.kind.name == LEADING and it not in taken)
            if not (step := max(waiting, key=lambda it: it.promise, default=None)):
                break
            taken.append(step)
            (outcome,) = await site.screen(situation.goal.state, [(step.tactic, STEP_SECONDS)])
            if outcome.goals and len(outcome.goals) == 1 and not outcome.goals[0].names:
                goal = await site.describe(outcome.goals[0].state)
                below = replace(situation, goal=goal, previous=(*situation.previous, step))
                found += [_after(step, move) for move in await _moves(below)]
        return found
