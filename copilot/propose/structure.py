"""Steps that follow from the shape of the goal and of its hypotheses."""

import itertools
import re
from collections.abc import Iterable, Iterator

from copilot.lean.goals import Goal, Hypothesis, Term
from copilot.lean.names import IDENTIFIER
from copilot.propose import Candidate, Situation, Source, listed, rules

_ORDERS = ("LE.le", "LT.lt", "GE.ge", "GT.gt")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_INDUCTIONS = (rules.INDUCTION, rules.FUN_INDUCTION)
_COMPOUNDS = ("And", "Or", "Exists")
_BRANCHINGS = {"ite", "dite", "cond", "match"}


def fresh(goal: Goal, *bases: str) -> list[str]:
    taken, names = {hypothesis.name for hypothesis in goal.hypotheses}, []
    for base in bases:
        options = (base + (str(n).translate(_SUBSCRIPTS) if n else "") for n in itertools.count())
        names.append(next(name for name in options if name not in taken))
        taken.add(names[-1])
    return names


def atom(term: str) -> str:
    """The term as an argument."""
    return term if re.fullmatch(r"[\w.'«»]+|\[[^][]*\]", term) else f"({term})"


def _introductions(situation: Situation) -> Iterator[Candidate]:
    goal = situation.goal
    if goal.binders:
        names = fresh(
            goal, *(name or ("h" if is_proof else "x") for name, is_proof in goal.binders)
        )
        evident = goal.head in ("∀", "→")
        yield Candidate("intro " + " ".join(names), rules.INTRO, 0.9, 0.9 if evident else 0.45)
        if len(names) > 1:
            yield Candidate(f"intro {names[0]}", rules.INTRO, 0.2, 0.15)
    elif not goal.head:  # Without the plugin the shape is unknown.
        yield Candidate(
            f"intro {fresh(goal, 'h' if '→' in goal.target.heads else 'x')[0]}",
            rules.INTRO,
            0.4,
            0.9,
        )
    if goal.head in ("And", "Iff", ""):
        yield Candidate("constructor", rules.CONSTRUCTOR, 0.9, 0.7)
    elif goal.head == "Or":
        yield from (Candidate(side, rules.SIDE, 0.4, 0.25) for side in ("left", "right"))
    elif goal.constructors == ("Exists.intro",):
        yield from _witnesses(goal)
    elif goal.constructors in (("And.intro",), ("Iff.intro",)):
        yield Candidate("constructor", rules.CONSTRUCTOR, 0.5, 0.6)
    elif goal.head not in ("Eq", "True", *_ORDERS):
        for name in goal.constructors:
            yield Candidate(f"apply {name}", rules.CONSTRUCTOR, 0.5, 0.6)
    if goal.head in ("Eq", ""):
        (point,) = fresh(goal, "x")
        repeated = 0.2 ** situation.count(rules.EXT)
        yield Candidate(f"ext {point}", rules.EXT, 0.15, 0.35 * repeated, 2)
        yield Candidate("ext", rules.EXT, 0.1, 0.25 * repeated, 2)
        yield Candidate("congr 1", rules.CONGR, 0.1, 0.12, 2)
    if _BRANCHINGS & goal.target.heads:
        yield Candidate("split", rules.SPLIT, 0.9, 0.7, 4)
    (fact,) = fresh(goal, "h")
    again = 0.3 ** situation.count(rules.BY_CASES)
    for condition in goal.conditions:
        yield Candidate(f"by_cases {fact} : {condition}", rules.BY_CASES, 0.1, 0.2 * again, 2)
    for discriminant in goal.discriminants:
        yield Candidate(f"cases {fact} : {discriminant}", rules.BY_CASES, 0.1, 0.2 * again, 3)
        closer = listed("simp_all", situation.own_definitions)
        yield Candidate(f"cases {fact} : {discriminant} <;> {closer}", rules.SIMP_ALL, 0.3, 0, 15)


def _witnesses(goal: Goal) -> Iterator[Candidate]:
    for closer in ("rfl", "by assumption"):
        yield Candidate(f"exact ⟨_, {closer}⟩", rules.WITNESS, 0.2)
    yield Candidate("constructor", rules.WITNESS, 0.2, 0.3)
    terms = sorted(dict.fromkeys(goal.witnesses), key=len)
    guesses = [(term, 0.3) for term in terms] + [("0", 0.15), ("1", 0.15), ("[]", 0.1), ("2", 0.05)]
    numbers = [
        h.name for h in goal.hypotheses if h.name in terms and h.head in ("Nat", "Int", "Real")
    ]
    for a in numbers[-4:]:
        guesses += [(f"{a} + 1", 0.15), (f"{a} - 1", 0.1), (f"{a} / 2", 0.07), (f"2 * {a}", 0.05)]
    constants = [
        *dict.fromkeys(t.number for t in goal.target.subterms() if 1 < (t.number or 0) < 10)
    ][:3]
    for a, c in itertools.product(numbers[-2:], constants):
        guesses += [(f"{a} + {c}", 0.06), (f"{c} * ({a} + 1)", 0.04), (f"{a} / {c}", 0.05)]
    for a, b in itertools.combinations(numbers[-4:], 2):
        guesses += [(f"{a} + {b}", 0.12), (f"{a} * {b}", 0.1), (f"{b} - {a}", 0.06)]
        guesses += [(f"{a} - {b}", 0.06), (f"{a} + {b} + 1", 0.04)]
    for rule in goal.witnessing:
        yield Candidate(f"exact ⟨_, by apply {rule} <;> assumption⟩", rules.EXACT, 0.5)
    if goal.witnessing:  # A rule decides the witness.
        guesses = [(term, promise / 4) for term, promise in guesses]
    for term, promise in guesses:
        yield Candidate(f"refine ⟨{term}, ?_⟩", rules.WITNESS, promise / 2, promise, 1.5)
        yield Candidate(f"exact ⟨{term}, by omega⟩", rules.OMEGA, promise / 2, cost_ms=2)
        yield Candidate(f"exact ⟨{term}, by grind⟩", rules.GRIND, promise / 2, cost_ms=25)


def _pattern(goal: Goal, fact: Term, bound: list[str]) -> str:
    """For `rcases`, to take a fact apart in one step. `bound` gains the names that it uses."""
    parts = fact.parts if fact.head in _COMPOUNDS else ()
    if fact.head == "Or" and parts:
        return " | ".join(_pattern(goal, part, list(bound)) for part in parts)
    if fact.head == "And" and parts:
        return f"⟨{', '.join(_pattern(goal, part, bound) for part in parts)}⟩"
    witness = parts[0] if parts and parts[0].kind == "fun" and parts[0].parts else None
    bound.append(fresh(goal, *bound, witness.name if witness else "h")[-1])
    return f"⟨{bound[-1]}, {_pattern(goal, witness.parts[1], bound)}⟩" if witness else bound[-1]


def _eliminations(situation: Situation, h: Hypothesis) -> Iterator[Candidate]:
    goal, name = situation.goal, h.name
    yield Candidate(f"exact {name}", rules.EXACT, 0.25, cost_ms=0.5, seconds=0.1)
    if h.head in ("Eq", "Iff", "Ne", ""):
        yield Candidate(f"exact {name}.symm", rules.EXACT, 0.1, cost_ms=0.5, seconds=0.1)
    if h.unfolds_to == "And":
        yield Candidate(
            f"obtain ⟨{', '.join(fresh(goal, 'h', 'h'))}⟩ := {name}", rules.OBTAIN, 0.6, 0.45
        )
    elif h.unfolds_to == "Exists":
        bound = [part.name for part in h.type.parts if h.head == "Exists" and part.kind == "fun"]
        point, fact = fresh(goal, bound[0] if bound else "k", "h")
        yield Candidate(f"obtain ⟨{point}, {fact}⟩ := {name}", rules.OBTAIN, 0.8, 0.7)
        yield Candidate(f"obtain ⟨{point}, rfl⟩ := {name}", rules.OBTAIN, 0.5, 0.6)
    elif h.unfolds_to == "Or":
        yield Candidate(f"rcases {name} with {name} | {name}", rules.RCASES, 0.6, 0.5)
        if h.head == "Or" and any(part.head in _COMPOUNDS for part in h.type.parts):
            yield Candidate(
                f"rcases {name} with {_pattern(goal, h.type, [])}", rules.RCASES, 0.7, 0.7
            )
    elif h.head in ("∀", "→", "Not"):
        inductive = name.startswith("ih")
        yield Candidate(f"apply {name}", rules.APPLY, 0.5, 0.6 if inductive else 0.4, seconds=0.1)
    elif h.head not in _ORDERS and (h.constructors is not None or not h.head):
        again = 0.4 ** situation.count(rules.CASES)
        yield Candidate(
            f"cases {name}", rules.CASES, 0.3, (0.2 if h.head == "Eq" else 0.4) * again, 2
        )
    if h.recursive:
        weight = (0.12 if h.head in _ORDERS else 0.6) * 0.1 ** situation.count(*_INDUCTIONS)
        yield Candidate(f"induction {name}", rules.INDUCTION, weight, weight, 3)
        others = [v for v in goal.mentions if v not in h.mentions and _is_datum(goal, v)]
        if others:
            tactic = f"induction {name} generalizing {' '.join(others)}"
            yield Candidate(tactic, rules.INDUCTION, weight / 2, weight / 2, 3)
    if {"Eq", "Iff"} & h.type.heads:
        weight = 0.5 if name.startswith("ih") else 0.25
        yield Candidate(f"rw [{name}]", rules.RW, weight, weight, seconds=0.1)
        yield Candidate(f"rw [← {name}]", rules.RW, weight / 3, weight / 2, seconds=0.1)
    if _defines_function(h.type):
        yield Candidate(f"simp only [{name}] at *", rules.SIMP, 0.4, 0.6, 4)
    sides = {side.head for side in h.type.parts} if h.head == "Eq" else set()
    if len(sides) == 1 and re.search(r"\.(cons|some|succ|mk|node|ok|inl|inr)$", min(sides)):
        yield Candidate(f"injection {name}", rules.CASES, 0.3, 0.3)
    if h.head == "Eq" and any(side.kind == "variable" and not side.parts for side in h.type.parts):
        yield Candidate(f"subst {name}", rules.SUBST, 0.5, 0.6)
    if _BRANCHINGS & h.type.heads and h.head not in ("∀", "→"):
        yield Candidate(f"split at {name}", rules.SPLIT, 0.6, 0.5, 5)
    own = [d.name for d in goal.definitions if d.origin != "library" and d.constant in h.type.heads]
    if h.head not in ("∀", "→") and not situation.follows(rules.SIMP):
        yield Candidate(
            f"{listed('simp', own)} at {name}", rules.SIMP, 0.1, 0.35 if own else 0.12, 4
        )
        for definition in own:
            yield Candidate(f"unfold {definition} at {name}", rules.UNFOLD, 0.15, 0.2, 2)
    yield Candidate(f"{listed('simpa', own)} using {name}", rules.SIMPA, 0.04, cost_ms=6)


def _defines_function(fact: Term) -> bool:
    """As `∀ x, f x = x + 1` does."""
    equation = fact.conclusion
    if fact.kind != "∀" or equation.head != "Eq" or not equation.parts:
        return False
    arguments = equation.parts[0].parts
    is_call = equation.parts[0].kind == "variable" or "." not in equation.parts[0].name
    return bool(arguments) and is_call and not any(argument.parts for argument in arguments)


def _is_datum(goal: Goal, name: str) -> bool:
    """A value, as opposed to a type, a function or a proof."""
    return any(
        h.name == name and not h.is_proof and not {"sort", "→"} & h.type.heads
        for h in goal.hypotheses
    )


def _recursions(situation: Situation) -> Iterator[Candidate]:
    goal = situation.goal
    damping = 0.08 ** situation.count(*_INDUCTIONS)
    arguments = [
        (position, argument)
        for definition in goal.definitions
        for call in definition.calls
        for position, argument in enumerate(call)
    ]
    relevant = {*goal.mentions, *(v for h in goal.hypotheses if h.is_proof for v in h.mentions)}
    for h in goal.hypotheses:
        if h.is_proof or h.name not in relevant or not _is_datum(goal, h.name):
            continue
        if h.constructors is None and h.head:
            continue
        recursed = any(argument == h.name for _, argument in arguments)
        weight = 0.5 if recursed else 0.12 if h.head in ("Nat", "Int") else 0.3
        weight *= 1 if h.name in goal.mentions else 0.5
        if h.recursive or not h.head:
            yield Candidate(f"induction {h.name}", rules.INDUCTION, weight, weight * damping, 3)
            fixed = {h.name, *h.mentions}
            others = [v for v in goal.mentions if v not in fixed and _is_datum(goal, v)]
            if others:
                tactic = f"induction {h.name} generalizing {' '.join(others)}"
                yield Candidate(tactic, rules.INDUCTION, weight / 1.5, weight * damping / 1.2, 3)
        if h.head == "Nat":
            tactic = f"induction {h.name} using Nat.strongRecOn"
            yield Candidate(tactic, rules.INDUCTION, 0.05, 0.04 * damping, 3)
        finite = h.constructors is not None and h.constructors > 1 and not h.recursive
        weight = 0.45 if finite and h.head != "Int" else weight * 0.6
        yield Candidate(
            f"cases {h.name}", rules.CASES, weight, weight * 0.7 ** situation.count(rules.CASES), 2
        )
    for definition in goal.definitions:
        if definition.depth:
            continue
        name = definition.name
        weight = (0.2 if definition.origin == "library" else 0.55) * (
            1 if definition.in_target else 0.7
        )
        if definition.recursive:
            yield Candidate(
                f"fun_induction {name}", rules.FUN_INDUCTION, weight, weight * damping, 10, 1.0
            )
            for call in definition.calls if len(definition.calls) > 1 else ():
                if any(IDENTIFIER.fullmatch(argument) for argument in call):
                    tactic = " ".join(["fun_induction", name, *map(atom, call)])
                    yield Candidate(
                        tactic, rules.FUN_INDUCTION, weight / 2, weight * damping * 0.8, 10, 1.0
                    )
        if definition.origin != "library":
            promise = weight * 0.5 * 0.3 ** situation.count(rules.FUN_CASES)
            yield Candidate(f"fun_cases {name}", rules.FUN_CASES, weight / 3, promise, 10, 1.0)
        if definition.in_target:
            promise = (
                weight
                * (0.4 if definition.recursive else 0.8)
                * 0.5 ** situation.count(rules.UNFOLD)
            )
            yield Candidate(f"unfold {name}", rules.UNFOLD, weight / 2, promise, 2)
            yield Candidate(f"simp only [{name}]", rules.UNFOLD, weight / 2, weight * 0.6, 2)


def inductions(situation: Situation) -> list[Candidate]:
    facts = (h for h in situation.goal.hypotheses if h.is_proof and h.recursive)
    steps = [*(c for h in facts for c in _eliminations(situation, h)), *_recursions(situation)]
    return [step for step in steps if step.rule in _INDUCTIONS]


class Structure(Source):
    name = "structure"

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        facts = [h for h in situation.goal.hypotheses if h.is_proof]
        eliminations = (c for h in facts[-16:] for c in _eliminations(situation, h))
        return [*_introductions(situation), *eliminations, *_recursions(situation)]
