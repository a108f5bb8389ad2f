"""Inductions for sums, products, powers and factorials, and the laws that their steps need."""

from collections.abc import Iterator

from copilot.lean.goals import Term
from copilot.propose import Candidate, Situation
from copilot.propose.notation import FIELDS, argument, is_variable, sides, variables
from copilot.propose.rules import table
from copilot.propose.witnesses import forms

_BIG_OPERATORS = ("Finset.sum", "Finset.prod")


def _indices(target: Term) -> Iterator[tuple[str, Term]]:
    """The occasion of each term that is defined by recursion, and the number that it recurs on."""
    for term in (it for it in target.subterms() if it.parts):
        over = term.parts[0] if term.head in _BIG_OPERATORS and term.parts[0].parts else None
        occasion = f"step of {term.head}" + (f" over {over.head}" if over else "")
        if occasion in table() and variables(index := (over or term).parts[-1]):
            yield occasion, index


def _inductions(situation: Situation, recurring: set[str]) -> Iterator[Candidate]:
    goal = situation.goal
    summed = {
        it.parts[0].name for it in goal.target.subterms() if it.head in _BIG_OPERATORS and it.parts
    }
    for x in goal.hypotheses:
        if x.head == "Finset" and x.name in summed:
            yield from situation.offer("set of a sum", x=x.name)
        if x.head == "Nat" and x.name in recurring:
            ends = ((h.name, pair) for h in goal.facts if (pair := sides(h.type)))
            bounds = [h for h, (_, high) in ends if is_variable(high) and high.name == x.name]
            for h in bounds:
                yield from situation.offer("index from a bound", x=x.name, h=h)
            yield from situation.offer("index", x=x.name) if not bounds else ()


def recurrences(situation: Situation) -> Iterator[Candidate]:
    target = situation.goal.target
    indices = list(_indices(target))
    yield from _inductions(situation, {name for _, index in indices for name in variables(index)})
    laws = [
        law
        for occasion, index in indices
        if index.head == "HAdd.hAdd" and len(index.parts) == 2 and index.parts[1].number == 1
        for law, _ in forms(occasion, n=argument(index.parts[0]))
    ]
    if "Finset.cons" in target.heads:
        for operator in sorted(target.heads.intersection(_BIG_OPERATORS)):
            laws += [law for law, _ in forms(f"step of {operator} over a set")]
    if laws:
        yield from situation.offer("step of a recursion", laws=laws)
        if sides(target):
            yield from situation.offer("step of an inequality", laws=laws)
        if sides(target) and "Nat.cast" in target.heads:
            reals = [h for h in situation.goal.hypotheses if h.head in FIELDS]
            number = reals[0].head if reals else "Real"
            counts = sorted({name for _, index in indices for name in variables(index)})
            signs = [it for n in counts for it, _ in forms(f"count in {number}", n=n)]
            signs += [f"sq_nonneg {h.name}" for h in reals[-2:]]
            yield from situation.offer("step with casts", laws=laws, signs=signs)
        for h in situation.goal.facts:
            if h.head == target.head and h.name.startswith("ih"):
                use = "estimate" if sides(target) else "replace"
                yield from situation.offer(f"hypothesis to {use}", laws=laws, ih=h.name)
