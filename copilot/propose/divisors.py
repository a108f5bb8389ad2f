"""What `omega` cannot see of divisors: those of a prime, and those that two numbers share."""

import itertools
from collections.abc import Iterator

from copilot.lean.goals import Goal, Term
from copilot.propose import Candidate, Situation
from copilot.propose.notation import applied, argument, written
from copilot.propose.polynomials import polynomial
from copilot.propose.structure import fresh
from copilot.propose.witnesses import forms


def _multiples(goal: Goal) -> Iterator[tuple[str, Term, str]]:
    """Each divisor that is no numeral, with a multiple of it and the proof of that."""
    for h in goal.facts:
        if h.head == "Dvd.dvd" and h.type.parts and h.type.parts[0].number is None:
            yield written(h.type.parts[0]), h.type.parts[1], h.name
    for term in goal.target.subterms():
        if term.head in ("Nat.gcd", "Nat.Coprime") and len(term.parts) == 2:
            both = " ".join(map(argument, term.parts))
            for part, side in zip(term.parts, ("left", "right"), strict=True):
                yield f"Nat.gcd {both}", part, f"(Nat.gcd_dvd_{side} {both})"


def _shared(situation: Situation) -> Iterator[Candidate]:
    """A divisor of `4 * n + 3` and of `3 * n + 2` divides what is left when `n` cancels."""
    for (d, a, ha), (other, b, hb) in itertools.permutations(_multiples(situation.goal), 2):
        p, q = polynomial(a), polynomial(b)
        if d != other or not (shared := [it for it in p.terms if it and it in q.terms]):
            continue
        u, v = (q.terms[shared[0]] / p.terms[shared[0]]).as_integer_ratio()
        if min(u, v) > 0 and (rest := (p.scaled(u) - q.scaled(v)).value) and rest > 0:
            larger, smaller = (applied(f"{h}.mul_left", str(k)) for h, k in ((ha, u), (hb, v)))
            slots = {"d": d, "rest": str(rest), "larger": larger, "smaller": smaller}
            yield from situation.offer("shared divisor", **slots, h=fresh(situation.goal, "h")[0])


def divisors(situation: Situation) -> Iterator[Candidate]:
    yield from _shared(situation)
    if primes := [h.name for h in situation.goal.facts if h.head == "Nat.Prime"]:
        facts = (line for h in primes for line, _ in forms("small divisor", h=h))
        yield from situation.offer("prime", haves="".join(f"have := {it}\n" for it in facts))
