"""Terms to try for an existential goal."""

import itertools
from collections.abc import Iterator

from copilot.lean.goals import Goal
from copilot.propose import Candidate, Situation
from copilot.propose.rules import factor, table


def forms(occasion: str, **slots: str) -> list[tuple[str, float]]:
    """The rows of an occasion that are pieces of tactics, each with its chance."""
    return [(rule.written(slots), rule.chance) for rule in table()[occasion]]


def _guesses(goal: Goal) -> Iterator[tuple[str, float]]:
    terms = sorted(dict.fromkeys(goal.witnesses), key=len)
    for term in terms:
        yield from forms("witness from the goal", term=term)
    yield from forms("constant witness")
    numbers = [
        h.name for h in goal.hypotheses if h.name in terms and h.head in ("Nat", "Int", "Real")
    ]
    for a in numbers[-4:]:
        yield from forms("witness from a number", a=a)
    constants = dict.fromkeys(t.name for t in goal.target.subterms() if 1 < (t.number or 0) < 10)
    for a, c in itertools.product(numbers[-2:], list(constants)[:3]):
        yield from forms("witness from a constant", a=a, c=c)
    for a, b in itertools.combinations(numbers[-4:], 2):
        yield from forms("witness from two numbers", a=a, b=b)


def witnesses(situation: Situation) -> Iterator[Candidate]:
    goal = situation.goal
    yield from situation.offer("existence")
    for rule in goal.witnessing:
        yield from situation.offer("rule with a witness", rule=rule)
    weight = factor("witness beside a rule", bool(goal.witnessing))
    weight *= factor("witness for a limit", {"∀", "abs"} <= goal.target.heads)
    for term, chance in _guesses(goal):
        yield from situation.offer("witness", weight * chance, term=term)
