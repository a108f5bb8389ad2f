"""Turns what the search has solved into confirmed proofs, and makes them better."""

import asyncio
import contextlib
import time
from dataclasses import replace

from copilot.engine.confirm import Place, Wording, confirm
from copilot.engine.graph import sources_of
from copilot.engine.leaning import Leaning, leaning_of
from copilot.engine.polish import Polisher
from copilot.engine.script import Proof, Style, bulleted, renamed, write
from copilot.engine.search import Search
from copilot.engine.tidy import Tidier
from copilot.lean.names import identifiers
from copilot.lean.worker import ignore_outcome

POLISH_SECONDS = 1.5
SHORTEN_SECONDS = 1.0
NEEDLESS_SECONDS = 0.5
ALTERNATIVES_SECONDS = 1.0
ALTERNATIVES_MS = 150.0
MOST_ALTERNATIVES = 3


class Proofs:
    def __init__(self, place: Place, search: Search) -> None:
        self._place, self._site, self._search = place, place.site, search
        self._found: dict[str, tuple[Wording, list[Proof]]] = {}
        """By script: each suggestion, and its proof of each of the hole's goals."""
        self.leaning = Leaning()
        """Of the proof that was looked at last."""

    @property
    def confirmed(self) -> list[Wording]:
        return [suggestion for suggestion, _ in self._found.values()]

    @property
    def _best(self) -> tuple[Wording, list[Proof]]:
        return min(self._found.values(), key=lambda found: found[0].rank)

    async def add_solution(self) -> Wording | None:
        proofs = [Proof.solving(root) for root in self._search.roots]
        return await self._add(proofs, sources_of(self._search.proof_steps), hasty=True)

    async def _add(
        self, proofs: list[Proof], sources: tuple[str, ...], *, hasty: bool
    ) -> Wording | None:
        polisher = Polisher(self._site, POLISH_SECONDS, self._place.typed, hasty=hasty)
        polished = [await polisher.polish(proof) for proof in proofs]
        found = await self._confirm(polished, sources)
        if found or polished == proofs:
            return found
        return await self._confirm(proofs, sources)

    def _joined(self, scripts: list[str]) -> list[str]:
        """Scripts for the whole hole, from one for each of its goals."""
        if len(self._site.visits) == 1:
            return [bulleted(scripts)]
        distinct = list(dict.fromkeys(scripts))
        gap = "\n| " if any("\n" in script for script in distinct) else " | "
        either = gap.join(script.replace("\n", "\n  ") for script in distinct)
        return [*distinct, f"first{gap}{either}", f"solve{gap}{either}"]

    async def _confirm(self, proofs: list[Proof], sources: tuple[str, ...]) -> Wording | None:
        """The first way of writing the proofs that Lean accepts."""
        # To run the proofs of the file's own lemmas takes about as long as the check does.
        looking = asyncio.create_task(leaning_of(self._site, proofs, self._place.refuted))
        looking.add_done_callback(ignore_outcome)
        try:
            found = await self._worded(proofs, sources)
            self.leaning = await looking
        finally:
            looking.cancel()
        if not found or self.leaning.objection:
            return None
        found = replace(found, unproved=self.leaning.names)
        self._found.setdefault(found.script, (found, proofs))
        return found

    async def _worded(self, proofs: list[Proof], sources: tuple[str, ...]) -> Wording | None:
        ways = (self._joined([renamed(proof, style) for proof in proofs]) for style in Style)
        plain = (it for way in ways for one in way for it in (one.replace(" +lax", ""), one))
        for script in dict.fromkeys(plain):
            if script in self._found:
                return self._found[script][0]
            if found := await confirm(self._place, script, sources, ()):
                return found
        return None

    async def improve(self) -> None:
        """The work on a proof that can wait until it has been shown."""
        if self._site.scope.has_plugin:
            await self._shorten()
            await self._note_needless_hypotheses()

    async def _shorten(self) -> None:
        longer, proofs = self._best
        tidier = Tidier(self._site, SHORTEN_SECONDS, self._place.typed)
        shorter = [await tidier.tidy(proof) for proof in proofs]
        found = await self._confirm(shorter, longer.sources) if shorter != proofs else None
        if found and found.script != longer.script and found.unproved == longer.unproved:
            del self._found[longer.script]

    async def _note_needless_hypotheses(self) -> None:
        """A hypothesis that the proof does without may point at a mistake in the statement."""
        (found, proofs), goal = self._best, self._search.roots[0].goal
        if not (goal and self._place.is_whole_proof and (declaration := self._place.declaration)):
            return
        unnamed = {token.text for token in declaration.node.tokens} - identifiers(found.script)
        script, deadline = write(proofs[0], Style.LITERAL), time.monotonic() + NEEDLESS_SECONDS
        needless: list[str] = []
        for name in (h.name for h in goal.hypotheses if h.is_proof and h.name in unnamed):
            without = f"clear {' '.join([*needless, name])}\n{script}"
            (outcome,) = await self._site.screen(
                goal.state, [(without, deadline - time.monotonic())]
            )
            if outcome.goals == ():
                needless.append(name)
        self._found[found.script] = (replace(found, needless=tuple(needless)), proofs)

    async def add_alternatives(self) -> None:
        """Other tactics that close the goal alone."""
        if len(self._search.roots) > 1 or not self._site.scope.has_plugin:
            return
        goal = self._search.roots[0].subgoal
        waiting = self._search.untried(self._search.roots[0], ALTERNATIVES_MS)
        scripts = [(candidate.tactic, min(candidate.seconds, 0.2)) for candidate in waiting]
        outcomes = await self._site.screen(goal.state, scripts, budget=0.25, first=False)
        closers = [
            (c, it.leans) for c, it in zip(waiting, outcomes, strict=False) if it.goals == ()
        ]
        closers.sort(key=lambda closer: len(closer[0].tactic))
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(ALTERNATIVES_SECONDS):
                for closer, leans in closers[:MOST_ALTERNATIVES]:
                    await self._add(
                        [Proof(goal, closer.tactic, (), leans)], (closer.source,), hasty=False
                    )
