"""Hypotheses and lemmas with their arguments, as facts for `omega`, `linarith` and `grind`."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from copilot.lean.parts import MATCHING
from copilot.propose import Candidate, Situation, Source
from copilot.propose.notation import ORDERS, applied
from copilot.propose.premises import Retrieving
from copilot.propose.rules import factor, table
from copilot.propose.structure import fresh
from copilot.propose.witnesses import forms

MOST_OF_A_HYPOTHESIS = 8
MOST_OF_A_LEMMA = 4
MOST_LEMMAS = 24
MOST_INSTANCES = 24
MOST_STEPS = 6
ROUND_SECONDS = 0.15
_LINEAR = ("Eq", *ORDERS)


@dataclass(frozen=True)
class Instance:
    name: str
    statement: str
    head: str
    implicit: bool
    """The lemma has implicit variables, which a tactic in place of a condition would not settle."""
    arguments: Sequence[tuple[str, bool]]
    """Each is a term, or is marked as a condition that has yet to be proved."""

    @property
    def is_conditional(self) -> bool:
        return any(is_open for _, is_open in self.arguments)

    def term(self, proof: str) -> str:
        """`proof` is for each of its conditions."""
        return applied(
            self.name,
            *(
                (f"show {text} {proof}" if self.implicit else proof) if is_open else text
                for text, is_open in self.arguments
            ),
        )


@dataclass(frozen=True)
class _Fact:
    """An instance that Lean has accepted."""

    term: str
    head: str
    statement: str = ""
    """Only if the term does not elaborate without it."""

    @property
    def have(self) -> str:
        return f"have{f' : {self.statement}' * bool(self.statement)} := {self.term}"

    @property
    def hint(self) -> str:
        return f"({self.term} : {self.statement})" if self.statement else self.term


def _in_turn(instances: Iterable[Instance]) -> list[Instance]:
    """The first of each lemma, then the second of each, so that none crowds out the others."""
    groups = [list(group) for _, group in itertools.groupby(instances, lambda it: it.name)]
    return [it for turn in itertools.zip_longest(*groups) for it in turn if it]


def _at_numerals(instances: list[Instance]) -> list[Instance]:
    """A law such as `f (x + y) = f x + f y` says something at 0 and 1, whatever the goal is."""
    laws = {it.name: it for it in instances if it.head == "Eq" and not it.is_conditional}
    return [
        replace(it, statement=f"{it.name} {n}", arguments=[(n, False)] * len(it.arguments))
        for it in laws.values()
        for n in "01"
    ]


async def _accepted(situation: Situation, instances: list[Instance], occasion: str) -> list[_Fact]:
    """Those that elaborate, with the first tactic of the occasion that proves their conditions."""
    found: dict[str, _Fact] = {}
    proofs = [proof for proof, _ in forms(occasion)]
    for proof, typed in [("", False), ("", True), *((it, False) for it in proofs)]:
        waiting = {
            _Fact(it.term(proof), it.head, it.statement * typed): it.statement
            for it in instances
            if it.statement not in found and it.is_conditional == bool(proof)
        }
        scripts = [(fact.have, ROUND_SECONDS) for fact in waiting]
        state = situation.goal.state
        outcomes = (
            await situation.site.screen(state, scripts, budget=ROUND_SECONDS) if scripts else []
        )
        for (fact, statement), outcome in zip(waiting.items(), outcomes, strict=False):
            if outcome.goals and len(outcome.goals) == 1 == outcome.goals[0].count:
                found.setdefault(statement, fact)
    statements = dict.fromkeys(it.statement for it in instances)
    return [found[it] for it in statements if it in found][:MOST_INSTANCES]


def _closers(situation: Situation, facts: list[_Fact], weight: float) -> Iterator[Candidate]:
    def haves(some: list[_Fact]) -> str:
        return "".join(f"{fact.have}\n" for fact in some)

    if facts:
        yield from situation.offer("instances", weight, haves=haves(facts))
    if linear := [fact for fact in facts if fact.head in _LINEAR]:
        hints = [fact.hint for fact in linear]
        yield from situation.offer("linear instances", weight, haves=haves(linear), hints=hints)
        if {"HMul.hMul", "HPow.hPow"} & situation.goal.heads:
            yield from situation.offer("instances beside products", weight, hints=hints[:8])
        if "abs" in situation.goal.heads:
            yield from situation.offer("instances with abs", weight, haves=haves(linear))


def _steps(situation: Situation, facts: list[_Fact], weight: float) -> Iterator[Candidate]:
    point, fact = fresh(situation.goal, "x", "h")
    done = "".join(step.tactic for step in situation.previous)
    new = [it for it in facts if it.term not in done]
    for it in [it for it in new if "by " in it.term and it.head in _LINEAR][:MOST_STEPS]:
        yield from situation.offer("instance with a proof", weight, term=it.term)
    for head, occasion in (("Exists", "instance that exists"), ("Or", "instance with cases")):
        for it in [it for it in new if it.head == head][:MOST_STEPS]:
            odds = weight * factor("instance with a condition", "by " in it.term)
            yield from situation.offer(occasion, odds, term=it.hint, point=point, fact=fact)


async def _instances(situation: Situation, lemmas: list[str], most: int) -> list[Instance]:
    scope, goal = situation.site.scope, situation.goal
    answer = await scope.call("instances", {"lemmas": lemmas, "most": most}, goal)
    return [Instance(**fields) for fields in answer]


class HypothesisInstances(Source):
    name = "structure"
    cost_ms = 15.0
    chance = 0.4
    waits_seconds = 0.2

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        goal = situation.goal
        defined = {it.constant for it in goal.definitions}.difference(ORDERS, ["Ne", "Not"])
        general = any(h.head in ("∀", "→", *defined) for h in goal.facts)
        if not (general and situation.site.scope.has(MATCHING)) or goal.head in ("∀", "→"):
            return []
        instances = _in_turn(await _instances(situation, [], MOST_OF_A_HYPOTHESIS))
        instances += _at_numerals(instances)
        facts = await _accepted(situation, instances, "condition of a hypothesis")
        return [*_closers(situation, facts, 1), *_steps(situation, facts, 1)]


class LemmaInstances(Retrieving):
    """Of the lemmas that the table lists as standard, and of those that were retrieved."""

    cost_ms = 60.0
    chance = 0.15
    waits_seconds = 0.4

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        goal, scope = situation.goal, situation.site.scope
        if not scope.has(MATCHING) or goal.head in ("∀", "→"):
            return []
        premises = await self._retrievers.for_goal(scope, goal)
        standard = [
            name
            for head in sorted(goal.heads)
            if f"lemma about {head}" in table()
            for name, _ in forms(f"lemma about {head}")
        ]
        retrieved = [it.text for it in premises if it.kind == "theorem" and it.shape != "iff"]
        lemmas = [*dict.fromkeys([*standard, *retrieved[:MOST_LEMMAS]])]
        instances = await _instances(situation, lemmas, MOST_OF_A_LEMMA)
        plain = {*standard, *(h.name for h in goal.facts)}
        found: list[Candidate] = []
        kept: list[_Fact] = []
        for is_plain, weight in ((True, 1.0), (False, factor("retrieved instances"))):
            some = _in_turn(it for it in instances if (it.name in plain) == is_plain)
            facts = await _accepted(situation, some[: 2 * MOST_INSTANCES], "condition of a lemma")
            if facts:
                kept = [*kept[: MOST_INSTANCES // 2], *facts]
                found += [*_closers(situation, kept, weight), *_steps(situation, facts, weight)]
        return found
