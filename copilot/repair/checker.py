"""Asks Lean about changes to one proof: quickly at a step, and in the whole declaration."""

import contextlib
import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from pathlib import Path

from copilot.engine import Engine
from copilot.engine.confirm import Place
from copilot.engine.edits import check_edits, may_change
from copilot.engine.holes import Hole
from copilot.engine.leaning import unproved_among
from copilot.engine.refute import refute
from copilot.lean.site import Site, Unproved
from copilot.lean.tactics import Tactic
from copilot.repair.clock import Clock
from copilot.repair.draft import Change, Draft, Gap
from copilot.repair.names import names_in
from copilot.repair.spots import Spot
from copilot.results import Refutation
from copilot.text import Edit, column

CHECK_SECONDS = 60.0
SCREEN_SECONDS = 1.0
# The author's step may be slow itself.
MOST_STEP_SECONDS = 2.0
SCREENED_AT_ONCE = 12
# The screen has named every hypothesis and holds one goal, so these tactics differ there.
_UNSCREENABLE = "rename_i next case rotate_left rotate_right swap any_goals sorry admit".split()


class Checker:
    def __init__(
        self, engine: Engine, path: Path, site: Site, seconds: float, clock: Clock
    ) -> None:
        """`site` is anywhere in the declaration, and `seconds` is the time for each error."""
        self.engine, self.path, self.site, self.seconds = engine, path, site, seconds
        self.clock = clock
        self.sites = contextlib.AsyncExitStack()
        self.first: Draft | None = None
        """The author's proof, as soon as it parses."""
        self._spots: dict[tuple[str, int], Spot | None] = {}
        self._tried: set[str] = set()
        self._used: frozenset[str] | None = None

    async def check(self, draft: Draft, change: Change, gap: Gap | None = None) -> Draft | None:
        """The only way to a new draft: Lean checks the exact text in the whole declaration."""
        text = change.edit.applied_to(draft.text)
        if text in self._tried or text == draft.text:
            return None
        self._tried.add(text)
        if not gap and draft.hides_false_claim(change.edit):
            return None
        limit = CHECK_SECONDS if change.kind == "proof" or change.likely else self.seconds
        changes, began = [((draft.start, draft.stop), change.edit)], time.monotonic()
        with self.clock.checking():
            verdict = await check_edits(
                self.site,
                draft.verdict,
                changes,
                limit + 2 * self.clock.own,
                audit=True,
                translates=change.kind == "translation",
            )
        if not verdict:
            return None
        after = replace(draft.after(change, verdict, gap), seconds=time.monotonic() - began)
        if not self.first:
            return after
        if len(verdict.errors) - len(after.faults) > len(draft.verdict.errors) - len(draft.faults):
            return None
        # A gap's `sorry` that is moved or copied would pass for the author's, whose text it hides.
        if not gap and _own_sorries(after) > _own_sorries(draft):
            return None
        lemmas = await unproved_among(self.site, verdict.leans)
        if not all([await self._is_authors(lemma) for lemma in lemmas]):
            return None
        return replace(after, unproved=tuple(sorted({lemma.name for lemma in lemmas})))

    async def refutation(self, text: str, hole: Hole, seconds: float) -> Refutation | None:
        workspace, probe = self.engine.workspace, hole.probe(text)
        async with workspace.open(self.path, probe, *hole.marked) as site:
            return await refute(Place(workspace, site, text, hole), seconds)

    async def _is_authors(self, lemma: Unproved) -> bool:
        """Whether the proof cited or used an unproved lemma before it was changed."""
        first = self.first
        assert first
        cited = (token.text.removeprefix("_root_.") for token in names_in(first, 0, first.stop))
        if any(f".{lemma.name}".endswith(f".{name}") for name in cited):
            return True
        if self._used is None:
            verdict = await self.site.check(first.text, CHECK_SECONDS, audit=True)
            self._used = verdict.leans if verdict else frozenset()
        return lemma.constant in self._used

    async def spot(self, draft: Draft, step: Tactic | None) -> Spot | None:
        """The goals before a step, or those of the whole proof."""
        if step:
            return await self.spot_at(draft, Edit(step.start, step.block.stop, "skip"))
        return await self.spot_at(draft, Edit(draft.start, draft.stop, "sorry"))

    async def spot_at(self, draft: Draft, marker: Edit) -> Spot | None:
        text, stop = marker.applied_to(draft.text), marker.start + len(marker.text)
        start = stop - len(marker.text.split()[-1])
        if (text, start) not in self._spots:
            opening = self.engine.workspace.open(self.path, text, start, stop)
            with self.clock.checking():
                site, spot = await self.sites.enter_async_context(opening), None
            if site.visits and site.visits[0].goals:
                first = site.visits[0].goals[0]
                spot = Spot(self.engine, site, first, await site.describe(first.state))
            self._spots[text, start] = spot
        return self._spots[text, start]

    async def screened(
        self, draft: Draft, changes: Sequence[Change], step: Tactic | None, until: float
    ) -> AsyncIterator[Change]:
        """The changes to a step with which it runs, one for each outcome. That spares checks."""
        spot = await self.spot(draft, step) if step and changes else None
        if not (step and spot) or not _is_screenable(draft, step.start, step.stop):
            for change in changes:
                if self.clock.now() < until:
                    yield change
            return
        fault, stop = draft.faults[0], step.stop
        assert fault.step
        if (
            spot.goal_count == 1
            and fault.step.block is step.block
            and _is_screenable(draft, step.start, fault.step.stop)
        ):
            stop = fault.step.stop
        must_close = fault.unfinished and stop == fault.step.stop and step.block is fault.step.block
        each = SCREEN_SECONDS + min(self.clock.own, MOST_STEP_SECONDS)
        margin, seen = " " * column(draft.text, step.start), set()
        waiting = [
            c for c in changes if may_change(draft.command, (draft.start, draft.stop), c.edit)
        ]
        while waiting and (left := until - self.clock.now()) > 0:
            scripts = []
            for edit in (change.edit for change in waiting[:SCREENED_AT_ONCE]):
                end = max(stop, edit.stop) + len(edit.text) - (edit.stop - edit.start)
                scripts.append((margin + edit.applied_to(draft.text)[step.start : end], each))
            outcomes = await spot.site.screen(spot.subgoal.state, scripts, budget=left)
            for change, outcome in zip(waiting, outcomes, strict=False):
                if outcome.goals is not None and not (must_close and outcome.goals):
                    keys = tuple(goal.key for goal in outcome.goals)
                    if not keys or keys not in seen:
                        yield change
                    seen.add(keys)
            waiting = waiting[max(len(outcomes), 1) :]


def _own_sorries(draft: Draft) -> int:
    return len(draft.command.sorries) - len(draft.gaps)


def _is_screenable(draft: Draft, start: int, stop: int) -> bool:
    return all(token.text not in _UNSCREENABLE for token in draft.command.tokens_in(start, stop))
