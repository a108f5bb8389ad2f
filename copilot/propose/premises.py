"""Retrieved lemmas, one at a time in `apply` and `rw`, and together in `simp` and `grind`."""

import itertools
import math
import re
from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import replace

from copilot.lean.names import IDENTIFIER
from copilot.premises import Premise
from copilot.propose import Candidate, Situation, Source, listed, rules
from copilot.propose.retrievers import Retrievers
from copilot.propose.rules import Rule

_CLOSERS = {"[": "]", "(": ")", "⟨": "⟩"}


def _uses(situation: Situation, name: str, rewrites: bool, weight: float) -> Iterator[Candidate]:
    yield Candidate(f"apply {name}", rules.APPLY, 0.15 * weight**0.7, 0.6 * weight**0.3, 0.7, 0.1)
    if rewrites:
        yield Candidate(f"rw [{name}]", rules.RW, 0.15 * weight, 0.35 * weight**0.6, 1, 0.1)
        yield Candidate(f"rw [← {name}]", rules.RW, 0.03 * weight, 0.15 * weight**0.6, 1, 0.1)
        yield Candidate(f"exact ({name} ..).symm", rules.EXACT, 0.04 * weight**0.5, 0, 1, 0.1)
        yield Candidate(
            f"apply ({name} ..).mp", rules.APPLY, 0.02 * weight, 0.3 * weight**0.5, 1, 0.1
        )
    own = situation.own_definitions
    yield Candidate(listed("simp", [*own, name]), rules.SIMP, 0.15 * weight, 0.15 * weight, 4, 0.15)
    if weight > 0.25:
        if name.endswith(("_inj", "_iff")):
            # Backwards, such a lemma moves the goal to where the other lemmas speak.
            yield Candidate(f"simp [← {name}]", rules.SIMP, 0.1 * weight, 0.3, 4, 0.1)
        yield Candidate(listed("grind +lax", [*own, name]), rules.GRIND, 0.15 * weight, 0, 30)
        yield Candidate(
            f"{listed('simpa', own)} using {name}", rules.SIMPA, 0.05 * weight, 0, 8, 0.15
        )
    for h in [h for h in situation.goal.hypotheses if h.is_proof][-4:] if weight > 0.15 else ():
        yield Candidate(
            f"have := {name} {h.name}", rules.HAVE, 0.04 * weight, 0.2 * weight**0.5, 1, 0.1
        )
        if rewrites:
            tactic = f"rw [{name}] at {h.name}"
            yield Candidate(tactic, rules.RW, 0.05 * weight, 0.2 * weight**0.5, 1, 0.1)


def _together(situation: Situation, premises: list[Premise]) -> Iterator[Candidate]:
    own = situation.own_definitions
    lemmas = [premise.text for premise in premises if premise.kind == "theorem"]
    # Commutativity and its kin make `simp` wander.
    laws = [p.text for p in premises if p.shape != "other" and not re.search("comm$|_def$", p.name)]
    has_facts = any(h.is_proof for h in situation.goal.hypotheses)
    simp = "simp_all" if has_facts else "simp"
    for count, chance in ((3, 0.25), (8, 0.2), (16, 0.1)):
        if laws:
            yield Candidate(
                listed(simp, [*own, *laws[:count]]), rules.SIMP, chance, 0.08, 8 + count, 0.15
            )
    if laws:
        yield Candidate(listed("simp only", [*own, *laws[:4]]), rules.SIMP, 0.1, 0.2, 3, 0.1)
    for count, chance in ((4, 0.35), (12, 0.35), (32, 0.2)):
        if lemmas:
            tactic = listed("grind +lax", [*own, *lemmas[:count]])
            yield Candidate(tactic, rules.GRIND, chance, 0, 35 + 3 * count, 0.4)
    if lemmas:
        yield Candidate(listed("solve_by_elim", lemmas[:8]), rules.SOLVE_BY_ELIM, 0.05, 0, 20, 0.1)


async def _completions(situation: Situation, names: list[str]) -> AsyncIterator[Candidate]:
    """Finishes the name that is being typed, and closes the open brackets."""
    typed = situation.typed
    fragment = re.search(rf"(?:{IDENTIFIER.pattern})?\.?$", typed)
    assert fragment
    head = typed[: fragment.start()]
    if not head and "exact".startswith(typed):
        head, start = "exact ", ""
    else:
        start = fragment[0]
    closers = [_CLOSERS[character] for character in reversed(head) if character in _CLOSERS][:4]
    tails = ["".join(some) for n in range(4, 0, -1) for some in itertools.combinations(closers, n)]
    parsing = await situation.site.parsing([f"{head}x{tail}" for tail in tails]) if tails else ()
    tail = next((tail for tail in tails if f"{head}x{tail}" in parsing), "")
    facts = [h.name for h in situation.goal.hypotheses if h.is_proof][-4:]
    yield Candidate(typed + tail, rules.COMPLETION, 0.5, 0.5, 3)
    for rank, name in enumerate([name for name in names if name.startswith(start)] if head else ()):
        for arguments in ["", " ..", *(f" {fact}" for fact in facts)]:
            chance = 0.5 / (1 + rank / 3) / (3 if arguments else 1)
            yield Candidate(head + name + arguments + tail, rules.COMPLETION, chance, chance, 2)


class Premises(Source):
    name = "premises"
    cost_ms = 15.0
    chance = 0.45
    needs_index = True

    def __init__(self, retrievers: Retrievers) -> None:
        self._retrievers = retrievers

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        goal = situation.goal
        premises = await self._retrievers.for_goal(situation.site.scope, goal)
        candidates = list(_together(situation, premises))
        for rank, premise in enumerate(premises):
            weight = math.sqrt(min(1, max(4 * premise.score, 0.01)) / (1 + rank / 2))
            candidates += _uses(situation, premise.text, premise.shape != "other", weight)
        if situation.typed:
            local = [h.name for h in goal.hypotheses] + [d.name for d in goal.definitions]
            names = [*local, *(premise.text for premise in premises)]
            candidates += [candidate async for candidate in _completions(situation, names)]
        return candidates


class Inherited(Source):
    """What was retrieved for the hole's own goal, for the goals below it. That takes no time."""

    name = "premises"

    def __init__(self, retrievers: Retrievers) -> None:
        self._retrievers = retrievers

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        scope = situation.site.scope
        if situation.previous and situation.own_definitions:
            premises = self._retrievers.for_hole(scope)
        else:
            return []
        # Lemmas about the user's own definitions are few, and no tactic knows them by itself.
        here = scope.module
        nearby = [premise for premise in premises[:16] if premise.module == here]
        return [
            replace(c, rule=Rule(f"{c.rule.name} nearby")) for c in _together(situation, nearby)
        ]


def uses_of(lemma: str) -> list[Candidate]:
    """The ways to use one lemma that the user picked, the plainest first."""
    uses = [
        ("exact {}", 0.0),
        ("apply {}", 0.6),
        ("rw [{}]", 0.5),
        ("exact ({} ..).symm", 0.0),
        ("rw [← {}]", 0.2),
        ("simp only [{}]", 0.1),
    ]
    return [
        Candidate(use.format(lemma), rules.NAMED, 0.3**rank, promise, seconds=1.0)
        for rank, (use, promise) in enumerate(uses)
    ]


class Named(Source):
    """Some uses of one lemma, whose hypotheses only the goal's own may prove."""

    name = "premises"

    def __init__(self, uses: list[Candidate]) -> None:
        self._uses = uses

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        if situation.previous:
            return [Candidate("assumption", rules.ASSUMPTION, 1.0)]
        return self._uses
