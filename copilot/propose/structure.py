"""Steps that follow from the shape of the goal and of its hypotheses."""

import itertools
import re
from collections.abc import Iterable, Iterator
from functools import partial

from copilot.lean.goals import Goal, Hypothesis, Term
from copilot.lean.names import IDENTIFIER
from copilot.propose import Candidate, Situation, Source, rules
from copilot.propose.rules import factor
from copilot.propose.witnesses import witnesses

_ORDERS = ("LE.le", "LT.lt", "GE.ge", "GT.gt")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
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
    goal, offer = situation.goal, situation.offer
    if goal.binders:
        names = fresh(
            goal, *(name or ("h" if is_proof else "x") for name, is_proof in goal.binders)
        )
        evident = goal.head in ("∀", "→")
        yield from offer("binders" if evident else "hidden binders", names=" ".join(names))
        if len(names) > 1:
            yield from offer("first binder", name=names[0])
    elif not goal.head:  # Without the plugin the shape is unknown.
        (name,) = fresh(goal, "h" if "→" in goal.target.heads else "x")
        yield from offer("unknown shape", name=name)
    if goal.head in ("And", "Iff", ""):
        yield from offer("conjunction")
    elif goal.head == "Or":
        yield from offer("disjunction")
    elif goal.constructors == ("Exists.intro",):
        yield from witnesses(situation)
    elif goal.constructors in (("And.intro",), ("Iff.intro",)):
        yield from offer("hidden conjunction")
    elif goal.head not in ("Eq", "True", *_ORDERS):
        for name in goal.constructors:
            yield from offer("constructor", name=name)
    point, fact = fresh(goal, "x", "h")
    if goal.head in ("Eq", ""):
        yield from offer("equation", point=point)
    if _BRANCHINGS & goal.target.heads:
        yield from offer("branching")
    for condition in goal.conditions:
        yield from offer("condition", fact=fact, term=condition)
    for discriminant in goal.discriminants:
        yield from offer("discriminant", fact=fact, term=discriminant)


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
    goal, offer = situation.goal, partial(situation.offer, h=h.name)
    own = [d.name for d in goal.own_definitions if d.constant in h.type.heads]
    inductive = h.name.startswith("ih")
    yield from offer("fact", names=own)
    if h.head in ("Eq", "Iff", "Ne", ""):
        yield from offer("symmetric fact")
    if h.unfolds_to == "And":
        yield from offer("both", names=", ".join(fresh(goal, "h", "h")))
    elif h.unfolds_to == "Exists":
        bound = [part.name for part in h.type.parts if h.head == "Exists" and part.kind == "fun"]
        point, fact = fresh(goal, bound[0] if bound else "k", "h")
        yield from offer("some", point=point, fact=fact)
    elif h.unfolds_to == "Or":
        yield from offer("either")
        if h.head == "Or" and any(part.head in _COMPOUNDS for part in h.type.parts):
            yield from offer("nested either", pattern=_pattern(goal, h.type, []))
    elif h.head in ("∀", "→", "Not"):
        yield from offer("induction hypothesis" if inductive else "implication")
    elif h.head not in _ORDERS and (h.constructors is not None or not h.head):
        yield from offer("inductive equation" if h.head == "Eq" else "inductive fact")
    if h.recursive:
        weight = factor("derivation of an order", h.head in _ORDERS)
        yield from offer("derivation", weight)
        if others := [v for v in goal.mentions if v not in h.mentions and _is_datum(goal, v)]:
            yield from offer("derivation and variables", weight, others=" ".join(others))
    if {"Eq", "Iff"} & h.type.heads:
        weight = factor("rewriting by an induction hypothesis", inductive)
        yield from offer("rewriting fact", weight)
    if _defines_function(h.type):
        yield from offer("defining fact")
    sides = {side.head for side in h.type.parts} if h.head == "Eq" else set()
    if len(sides) == 1 and re.search(r"\.(cons|some|succ|mk|node|ok|inl|inr)$", min(sides)):
        yield from offer("equal constructors")
    if h.head == "Eq" and any(side.kind == "variable" and not side.parts for side in h.type.parts):
        yield from offer("equal variable")
    if _BRANCHINGS & h.type.heads and h.head not in ("∀", "→"):
        yield from offer("branching fact")
    if h.head not in ("∀", "→") and not situation.follows(rules.SIMP):
        yield from offer("fact with definitions" if own else "plain fact", names=own)
        for definition in own:
            yield from offer("definition in a fact", name=definition)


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


def _variables(situation: Situation) -> Iterator[Candidate]:
    goal = situation.goal
    arguments = {one for it in goal.definitions for call in it.calls for one in call}
    for h in goal.hypotheses:
        if h.name not in goal.relevant or not _is_datum(goal, h.name):
            continue
        if h.constructors is None and h.head:
            continue
        offer = partial(situation.offer, x=h.name)
        plain = "number variable" if h.head in ("Nat", "Int") else "other variable"
        weight = factor("variable recursed on" if h.name in arguments else plain)
        weight *= factor("variable outside the target", h.name not in goal.mentions)
        if h.recursive or not h.head:
            yield from offer("recursive variable", weight)
            fixed = {h.name, *h.mentions}
            if others := [v for v in goal.mentions if v not in fixed and _is_datum(goal, v)]:
                yield from offer("recursive variable and others", weight, others=" ".join(others))
        if h.head == "Nat":
            yield from offer("natural number")
        finite = (h.constructors or 0) > 1 and not h.recursive and h.head != "Int"
        yield from offer("finite variable") if finite else offer("variable", weight)


def _functions(situation: Situation) -> Iterator[Candidate]:
    for definition in (it for it in situation.goal.definitions if not it.depth):
        offer = partial(situation.offer, f=definition.name)
        weight = factor("own function" if definition.is_own else "library function")
        weight *= factor("function outside the target", not definition.in_target)
        if definition.recursive:
            yield from offer("recursive function", weight)
            for call in definition.calls if len(definition.calls) > 1 else ():
                if any(IDENTIFIER.fullmatch(argument) for argument in call):
                    text = " ".join([definition.name, *map(atom, call)])
                    yield from offer("recursive call", weight, call=text)
        if definition.is_own:
            yield from offer("cases of a function", weight)
        if definition.in_target:
            shape = "recursive" if definition.recursive else "plain"
            yield from offer(f"{shape} function in the target", weight)
            yield from offer("function in the target", weight)


def inductions(situation: Situation) -> list[Candidate]:
    facts = (h for h in situation.goal.facts if h.recursive)
    derivations = (c for h in facts for c in _eliminations(situation, h))
    steps = [*derivations, *_variables(situation), *_functions(situation)]
    return [step for step in steps if step.kind.repeats(rules.INDUCTION)]


class Structure(Source):
    name = "structure"

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        return [
            *_introductions(situation),
            *(c for h in situation.goal.facts[-16:] for c in _eliminations(situation, h)),
            *_variables(situation),
            *_functions(situation),
        ]
