"""Cases on the remainders of variables, for claims about polynomials in whole numbers."""

import itertools
import math
from collections.abc import Iterator

from copilot.lean.goals import Goal, Term
from copilot.propose import Candidate, Situation
from copilot.propose.equations import is_equation
from copilot.propose.notation import INTEGERS, variables
from copilot.propose.polynomials import Polynomial, difference
from copilot.propose.structure import fresh
from copilot.propose.witnesses import forms

MOST_CASES = 64
MOST_LISTED = 3
_OBSTACLES = (2, 3, 4, 5, 7, 8, 9)


def _moduli(claims: list[Term]) -> Iterator[int]:
    for term in (part for claim in claims for part in claim.subterms()):
        match term.head, term.parts:
            case ("Even" | "Odd", _):
                yield 2
            case ("HMod.hMod", (_, m)) | ("Dvd.dvd", (m, _)):
                if m.number:
                    yield m.number


def _has_root(zero: Polynomial, modulus: int) -> bool:
    atoms = sorted(zero.atoms)
    for values in itertools.product(range(modulus), repeat=len(atoms)):
        point = dict(zip(atoms, values, strict=True))
        terms = (int(c) * math.prod(point[it] for it in m) for m, c in zero.terms.items())
        if sum(terms) % modulus == 0:
            return True
    return False


def _obstacles(goal: Goal) -> Iterator[int]:
    """Moduli by which an equation that is assumed, or is to be refuted, has no solution."""
    equations = [h.type for h in goal.facts if is_equation(h.type)]
    equations += [goal.target] * (goal.head == "Ne" and len(goal.target.parts) == 2)
    for zero in map(difference, equations):
        if zero.degree > 1 and len(zero.atoms) <= 3 and zero.denominator == 1:
            yield from itertools.islice((m for m in _OBSTACLES if not _has_root(zero, m)), 1)


def _multiplied(claims: list[Term]) -> set[str]:
    """The variables that `omega` cannot follow, and that are in no exponent."""
    found, exponents = set[str](), set[str]()
    for term in (part for claim in claims for part in claim.subterms()):
        match term.head, term.parts:
            case "HPow.hPow", (base, exponent):
                found |= variables(base)
                exponents |= variables(exponent)
            case "HMul.hMul", (left, right) if variables(left) and variables(right):
                found |= variables(term)
    return found - exponents


def _splits(goal: Goal, names: list[str], modulus: int) -> str:
    """The start of a script, which goes on with a tactic for all the cases."""
    types = {h.name: h.head for h in goal.hypotheses}
    listed = modulus <= MOST_LISTED and len(names) == 1
    letters, lines, rests = iter(fresh(goal, *["k", "r"] * len(names))), [], []
    for x, k, r in zip(names, letters, letters, strict=False):
        cases = (f"{x} = {modulus} * {k}" + f" + {n}" * bool(n) for n in range(modulus))
        slots = {"pattern": " | ".join(["rfl"] * modulus), "cases": " ∨ ".join(cases)}
        occasion = "few residues" if listed else f"residues in {types[x]}"
        lines += [line for line, _ in forms(occasion, x=x, k=k, r=r, m=str(modulus), **slots)]
        rests.append(f"interval_cases {r}")
    return "\n".join([*lines, "all_goals" if listed else " <;> ".join(rests) + " <;>"])


def residues(situation: Situation) -> Iterator[Candidate]:
    goal = situation.goal
    claims = [goal.target, *(h.type for h in goal.facts)]
    multiplied = _multiplied(claims)
    names = [h.name for h in goal.hypotheses if h.head in INTEGERS and h.name in multiplied]
    if not names or goal.head in ("∀", "→"):
        return
    common = math.lcm(*_moduli(claims))
    # A square repeats after half of an even modulus.
    halves = [common // 2] * (common % 4 == 0)
    for rank, modulus in enumerate(dict.fromkeys([*_obstacles(goal), *halves, common])):
        if 1 < modulus ** len(names) <= MOST_CASES:
            splits = _splits(goal, names, modulus)
            yield from situation.offer("residues", 1 / (1 + rank / 2), splits=splits)
