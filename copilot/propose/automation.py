"""Lean's own closing tactics, and those of Mathlib and Aesop where they are imported."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from copilot.lean.goals import Goal
from copilot.propose import Candidate, Situation, Source, listed, rules
from copilot.propose.inequalities import positive
from copilot.propose.rules import Rule

_RELATIONS = ("LE.le", "LT.lt", "GE.ge", "GT.gt", "Ne")
_DIVISIONS = {"HDiv.hDiv", "Inv.inv"}
_OPERATIONS = {"HAdd.hAdd", "HSub.hSub", "HMul.hMul", "HPow.hPow", "Neg.neg", *_DIVISIONS}
_ARITHMETIC = {*_OPERATIONS, *_RELATIONS[:4], "HMod.hMod", "Dvd.dvd"}
_CASTS = {"Nat.cast", "Int.cast", "Rat.cast", "Fin.val", "Subtype.val", "NNReal.toReal"}
_WORDS = {"BitVec", *(f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64))}


def _tactic(
    tactic: str, chance: float, cost_ms: float, promise: float = 0, seconds: float = 0.3
) -> Candidate:
    return Candidate(tactic, Rule.of(tactic.split()[0]), chance, promise, cost_ms, seconds)


# Tried only where they parse. The last part says for which goals they are worth it.
_IMPORTED = [
    (_tactic("linarith", 0.35, 20), "arithmetic"),
    (_tactic("ring", 0.3, 6), "equation"),
    (_tactic("norm_num", 0.35, 12, 0.25), "arithmetic"),
    (_tactic("norm_num at *", 0.15, 30, 0.2), "arithmetic"),
    (_tactic("positivity", 0.2, 6), "inequality"),
    (_tactic("nlinarith", 0.3, 100, seconds=0.6), "arithmetic"),
    (_tactic("field_simp", 0.25, 20, 0.4), "division"),
    (_tactic("field_simp at *", 0.15, 40, 0.3), "division"),
    (_tactic("ring_nf", 0.12, 10, 0.2), "arithmetic"),
    (_tactic("ring_nf at *", 0.1, 20, 0.15), "arithmetic"),
    (_tactic("gcongr", 0.2, 8, 0.3), "inequality"),
    (_tactic("bound", 0.05, 60), "inequality"),
    (_tactic("abel", 0.03, 6), "equation"),
    (_tactic("group", 0.02, 15), "equation"),
    (_tactic("order", 0.03, 10), "inequality"),
    (_tactic("aesop", 0.3, 70, seconds=0.6), "any"),
    (_tactic("tauto", 0.04, 30), "any"),
    (_tactic("fun_prop", 0.01, 3), "any"),
    (_tactic("push Not", 0.03, 3, 0.3), "any"),
    (_tactic("contrapose!", 0.02, 4, 0.15), "any"),
    (_tactic("by_contra! hne", 0.02, 4, 0.08), "any"),
]


def _kinds(goal: Goal) -> set[str]:
    arithmetic = _ARITHMETIC & goal.heads or "Eq" in goal.target.heads
    found = {
        "any": True,
        "arithmetic": arithmetic,
        "equation": goal.head in ("Eq", "") and {*_OPERATIONS, "HSMul.hSMul"} & goal.target.heads,
        "inequality": goal.head in (*_RELATIONS, ""),
        "division": _DIVISIONS & goal.heads,
    }
    return {kind for kind, holds in found.items() if holds}


def _enumerations(goal: Goal) -> Iterator[Candidate]:
    """For a goal whose variables have few values."""
    relevant = {*goal.mentions, *(v for h in goal.hypotheses if h.is_proof for v in h.mentions)}
    values = [h for h in goal.hypotheses if h.name in relevant and not h.is_proof]
    if not values or any(h.recursive or h.head in ("Int", "sort", "→", "") for h in values):
        return
    # The library can enumerate the bits of a byte, but not the byte.
    opened = "".join(f"obtain ⟨{h.name}⟩ := {h.name}\n" for h in values if h.head == "UInt8")
    chance = 0.3 if opened else 0.1
    yield Candidate(f"{opened}decide +revert", Rule.of("decide"), chance, 0, 20, 1.5)


def _built_in(situation: Situation) -> Iterator[Candidate]:
    goal, own = situation.goal, situation.own_definitions
    proofs = [h for h in goal.hypotheses if h.is_proof]
    spaces = {head.partition(".")[0] for head in goal.heads}
    simplified = 0.3 if situation.follows(rules.SIMP, rules.SIMP_ALL) else 1.0
    yield _tactic("rfl", 0.3, 1, seconds=0.1)
    if proofs:
        yield _tactic("assumption", 0.2, 0.5, seconds=0.1)
        yield _tactic("contradiction", 0.1, 1, seconds=0.1)
        yield _tactic("solve_by_elim", 0.05, 8, seconds=0.1)
    yield _tactic("trivial", 0.1, 1.5, seconds=0.1)
    yield _tactic("omega", 0.4, 2)
    if not goal.mentions:
        yield _tactic("decide", 0.3, 3)
    yield from _enumerations(goal)
    if sum(h.head == "Eq" for h in proofs) > 1:
        yield _tactic("subst_vars", 0.1, 1, 0.2)
    yield _tactic("simp", 0.5 * simplified, 3, 0.3)
    if proofs:
        yield _tactic("simp_all", 0.5 * simplified, 6, 0.3)
        yield _tactic("simp [*]", 0.05 * simplified, 4, 0.1)
    yield _tactic("grind", 0.5, 25)
    yield _tactic("ac_rfl", 0.02, 2)
    if _CASTS & goal.heads:
        yield _tactic("norm_cast", 0.4, 6, 0.4)
        yield _tactic("push_cast", 0.15, 6, 0.2)
    if "BitVec" in spaces:
        yield _tactic("bv_omega", 0.1, 20)
    if _WORDS & spaces:
        yield _tactic("bv_decide", 0.5, 60, seconds=2.0)  # The guard decides whether it may run.
    nested = [d.name for d in goal.definitions if d.origin != "library"]
    everything = [d.name for d in goal.definitions]
    in_target = [d.name for d in goal.definitions if d.in_target]
    predicates = [h.head for h in proofs if h.recursive and h.head not in _RELATIONS]
    predicates += [goal.head] * (
        len(goal.constructors) > 1 and goal.head not in (*_RELATIONS, "Or")
    )
    for names, weight in ((own, 1.0), (nested, 0.4), (in_target, 0.3), (everything, 0.2)):
        if names:
            yield _tactic(listed("simp", names), 0.5 * weight * simplified, 4, 0.4 * weight**0.5)
            if proofs:
                yield _tactic(listed("simp_all", names), 0.5 * weight * simplified, 8, 0.3 * weight)
            yield _tactic(listed("grind +lax", names), 0.7 * weight, 30)
            yield _tactic(listed("simp +arith", [*names, "*"]), 0.05 * weight, 8)
    if predicates:
        yield _tactic(listed("grind +lax", [*own, *predicates]), 0.4, 35)
    if "Nat" in spaces and "HMul.hMul" in goal.target.heads:
        laws = ["Nat.mul_add", "Nat.add_mul", "Nat.add_assoc", "Nat.add_comm", "Nat.add_left_comm"]
        yield _tactic(listed("simp", [*own, *laws, "*"]), 0.03, 8)


class Automation(Source):
    name = "automation"

    def __init__(self) -> None:
        self._available: dict[object, set[str]] = {}

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        scope = situation.site.scope
        key = (scope.project, scope.imports)
        if key not in self._available:
            tactics = [candidate.tactic for candidate, _ in _IMPORTED]
            self._available[key] = await situation.site.parsing(tactics)
        available, kinds = self._available[key], _kinds(situation.goal)
        imported = [c for c, kind in _IMPORTED if c.tactic in available and kind in kinds]
        own = situation.own_definitions
        if own and "aesop" in available:
            imported.append(_tactic(f"aesop (add simp [{', '.join(own)}])", 0.1, 80, seconds=0.6))
        if "linarith" in available and "equation" in kinds:
            equations = [h.name for h in situation.goal.hypotheses if h.head == "Eq"]
            imported += [_tactic(f"linear_combination {name}", 0.03, 10) for name in equations]
        if "linarith" in available:
            orders = [h for h in situation.goal.hypotheses if h.head in _RELATIONS[:4]]
            bounded = {h.mentions[0] for h in orders if len(h.mentions) == 1 and not positive(h)}
            imported += [_tactic(f"interval_cases {v}", 0.25, 30, 0.5) for v in sorted(bounded)]
        repeated = {step.tactic for step in situation.previous[-2:]}
        return [
            replace(
                candidate, chance=candidate.chance * (0.1 if candidate.tactic in repeated else 1)
            )
            for candidate in [*_built_in(situation), *imported]
        ]
