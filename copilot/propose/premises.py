"""Retrieved lemmas, one at a time in `apply` and `rw`, and together in `simp` and `grind`."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from copilot.lean.names import IDENTIFIER
from copilot.premises import Premise
from copilot.propose import Candidate, Situation, Source
from copilot.propose.retrievers import Retrievers
from copilot.propose.rules import Kind, table

LIKELY = 0.25
WORTH_FACTS = 0.15
_CLOSERS = {"[": "]", "(": ")", "⟨": "⟩"}


def _uses(situation: Situation, name: str, rewrites: bool, weight: float) -> Iterator[Candidate]:
    offer = partial(situation.offer, name=name)
    yield from offer("premise", weight)
    if rewrites:
        yield from offer("rewriting premise", weight)
    if weight > LIKELY:
        yield from offer("likely premise", weight)
        if name.endswith(("_inj", "_iff")):
            # Backwards, such a lemma moves the goal to where the other lemmas speak.
            yield from offer("likely equivalence", weight)
    for h in situation.goal.facts[-4:] if weight > WORTH_FACTS else ():
        yield from offer("premise and fact", weight, h=h.name)
        if rewrites:
            yield from offer("rewriting premise and fact", weight, h=h.name)


def _together(situation: Situation, premises: list[Premise]) -> Iterator[Candidate]:
    lemmas = [premise.text for premise in premises if premise.kind == "theorem"]
    # Commutativity and its kin make `simp` wander.
    laws = [p.text for p in premises if p.shape != "other" and not re.search("comm$|_def$", p.name)]
    simp = "simp_all" if situation.goal.facts else "simp"
    for count in (3, 8, 16, 4) if laws else ():
        yield from situation.offer(f"{count} laws", simp=simp, names=laws[:count])
    for count in (4, 12, 32, 8) if lemmas else ():
        yield from situation.offer(f"{count} lemmas", names=lemmas[:count])


async def _completions(situation: Situation, names: list[str]) -> list[Candidate]:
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
    found = situation.offer("typed", text=typed + tail)
    for rank, name in enumerate([name for name in names if name.startswith(start)] if head else ()):
        offer, weight = (
            partial(situation.offer, head=head, name=name, tail=tail),
            1 / (1 + rank / 3),
        )
        found += offer("typed name", weight)
        for h in situation.goal.facts[-4:]:
            found += offer("typed name and fact", weight, h=h.name)
    return found


class Retrieving(Source):
    """A source that starts from the lemmas retrieved for the goal."""

    name = "premises"
    needs_index = True

    def __init__(self, retrievers: Retrievers) -> None:
        self._retrievers = retrievers


class Premises(Retrieving):
    cost_ms = 15.0
    chance = 0.45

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
            candidates += await _completions(situation, names)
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
            replace(c, kind=Kind(f"{c.kind.name} nearby")) for c in _together(situation, nearby)
        ]


def uses_of(lemma: str) -> list[Candidate]:
    """The ways to use one lemma that the user picked, the plainest first."""
    return [Candidate.of(rule, {"name": lemma}) for rule in table()["picked lemma"]]


class Named(Source):
    """Some uses of one lemma, whose hypotheses only the goal's own may prove."""

    name = "premises"

    def __init__(self, uses: list[Candidate]) -> None:
        self._uses = uses

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        if situation.previous:
            return situation.offer("goal of a picked lemma")
        return self._uses
