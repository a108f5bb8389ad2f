"""Mends one proof: small changes first, then a new proof of as little as possible."""

import contextlib
import itertools
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from copilot.engine import Effort, Engine
from copilot.engine.confirm import Place
from copilot.engine.edits import check_edits, may_change
from copilot.engine.falsehoods import feeds
from copilot.engine.holes import Hole
from copilot.engine.leaning import unproved_among
from copilot.engine.refute import refute
from copilot.lean.site import Site, Unproved
from copilot.lean.strays import continuations
from copilot.lean.tactics import Tactic
from copilot.repair.draft import Change, Draft, Fault, brief
from copilot.repair.layout import removing, replacing, separator
from copilot.repair.lists import lemma_lists, longer_lists, shorter_lists, without_unknown
from copilot.repair.names import names_in, renamings, successors
from copilot.repair.remnants import Remnants
from copilot.repair.slips import PLACEHOLDER, slips
from copilot.repair.spots import Spot
from copilot.repair.steps import new_steps, removals
from copilot.results import Refutation
from copilot.text import Edit, column, line_end

CHECK_SECONDS = 60.0
SCREEN_SECONDS = 1.0
SCREENED_AT_ONCE = 12
CHECKED_AT_ONCE = 4
# Of the time for an error: when new names, changed lists and added steps have to give way.
SHARES = (0.3, 0.35, 0.5)
LEAD_SHARE = 0.7
MOST_STRAY_LINES = 4
# The screen has named every hypothesis and holds one goal, so these tactics differ there.
_UNSCREENABLE = "rename_i next case rotate_left rotate_right swap any_goals sorry admit".split()


class Mender:
    def __init__(self, engine: Engine, path: Path, site: Site, seconds: float) -> None:
        """`site` is anywhere in the declaration, and `seconds` is the time for each error."""
        self._engine, self._path, self._site, self._seconds = engine, path, site, seconds
        self._sites = contextlib.AsyncExitStack()
        self._spots: dict[tuple[str, int], Spot | None] = {}
        self._tried: set[str] = set()
        self._first: Draft | None = None
        """The author's proof, as soon as it parses."""
        self._used: frozenset[str] | None = None
        self.refutation: Refutation | None = None

    async def mend(self, draft: Draft) -> Draft | None:
        """A draft without errors, in which deprecated names are replaced where that works."""
        async with self._sites:
            if not (mended := await self._without_errors(draft)):
                return None
        draft = mended
        for index in reversed(range(len(draft.deprecations))):
            for warning in draft.deprecations[index : index + 1]:
                for change in successors(draft, warning):
                    after = await self._check(draft, change)
                    if after and not after.faults:
                        draft = after
                        break
        return draft if draft.changes else None

    async def _without_errors(self, draft: Draft) -> Draft | None:
        if draft.command.failure is not None:
            return await self._past_slip(draft)
        self._first, self._used = draft, None
        if draft.faults and (await self._has_stray_end(draft) or await self._has_false_fact(draft)):
            return None
        while draft.faults:
            if not (better := await self._settle(draft, self._seconds)):
                return None
            draft = better
        return draft

    async def _has_stray_end(self, draft: Draft) -> bool:
        """If the proof holds without its last lines, those were meant as something else."""
        starts = [
            token.start for token, term in continuations(draft.command) if term.stop == draft.stop
        ]
        for start in starts[-MOST_STRAY_LINES:]:
            shorter = Edit(start, draft.stop, "").applied_to(draft.text)
            if (verdict := await self._site.check(shorter, self._seconds)) and not verdict.errors:
                return True
        return False

    async def _has_false_fact(self, draft: Draft) -> bool:
        """After a false `have` with a `sorry`, any goal could be closed."""
        workspace, last = self._engine.workspace, draft.faults[-1].at - 1
        for sorry in (one for one in draft.command.sorries if feeds(one, last)):
            hole = Hole(sorry.start, sorry.stop, "sorry")
            async with workspace.open(self._path, draft.text, *hole.marked) as site:
                if refutation := await refute(Place(workspace, site, draft.text, hole)):
                    self.refutation = refutation
                    return True
        return False

    async def _without_placeholder(self, draft: Draft, slip: Change, old: str) -> Draft:
        """The placeholder leaves the proof, and the summary speaks of what it stood for."""
        for step in [step for step in draft.steps if step.keyword == PLACEHOLDER][::-1]:
            edit = removing(draft.command, step, step)
            after = edit and await self._check(draft, Change(edit, "removal", slip.summary))
            if after and not after.faults:
                draft = after
                break
        worded = [replace(c, summary=c.summary.replace(PLACEHOLDER, old, 1)) for c in draft.changes]
        replaced = any(c.summary.startswith(f"replace `{PLACEHOLDER}") for c in draft.changes)
        kept = (c for c in worded if not (replaced and c.summary == slip.summary))
        return replace(draft, changes=tuple(kept))

    async def _past_slip(self, draft: Draft) -> Draft | None:
        """Only a proof that parses has a known end, and may be changed further."""
        leads = []
        for change in slips(draft):
            if not (after := await self._check(draft, change)):
                continue
            if change.edit.text == PLACEHOLDER and after.command.failure is None:
                # Where no goal is left, the line was no step of the proof.
                if all(fault.at != change.edit.start for fault in after.faults):
                    break
            elif not after.faults:
                return await self._without_errors(after)
            leads.append(after)
        for lead in sorted(leads, key=lambda lead: -lead.faults[0].at)[:2]:
            if mended := await self._without_errors(lead):
                if (slip := lead.changes[-1]).edit.text != PLACEHOLDER:
                    return mended
                old = draft.text[slip.edit.start : slip.edit.stop]
                return await self._without_placeholder(mended, slip, old)
        return None

    async def _check(self, draft: Draft, change: Change) -> Draft | None:
        """The only way to a new draft: Lean checks the exact text in the whole declaration."""
        text = change.edit.applied_to(draft.text)
        if text in self._tried:
            return None
        self._tried.add(text)
        limit = CHECK_SECONDS if change.kind == "proof" or change.likely else self._seconds
        changes = [((draft.start, draft.stop), change.edit)]
        if not (
            verdict := await check_edits(self._site, draft.verdict, changes, limit, audit=True)
        ):
            return None
        after, parsed = draft.after(change, verdict), draft.command.failure is None
        if parsed and (
            len(verdict.errors) - len(after.faults) > len(draft.verdict.errors) - len(draft.faults)
            or len(after.command.sorries) > len(draft.command.sorries)
        ):
            return None
        lemmas = await unproved_among(self._site, verdict.leans)
        if parsed and not all([await self._is_authors(lemma) for lemma in lemmas]):
            return None
        return replace(after, unproved=tuple(sorted({lemma.name for lemma in lemmas})))

    async def _is_authors(self, lemma: Unproved) -> bool:
        """Whether the proof cited or used an unproved lemma before it was changed."""
        first = self._first
        assert first
        cited = (token.text.removeprefix("_root_.") for token in names_in(first, 0, first.stop))
        if any(f".{lemma.name}".endswith(f".{name}") for name in cited):
            return True
        if self._used is None:
            verdict = await self._site.check(first.text, CHECK_SECONDS, audit=True)
            self._used = verdict.leans if verdict else frozenset()
        return lemma.constant in self._used

    async def _spot(self, draft: Draft, step: Tactic | None) -> Spot | None:
        """The goals before a step, or those of the whole proof."""
        if step:
            return await self._spot_at(draft, Edit(step.start, step.block.stop, "skip"))
        return await self._spot_at(draft, Edit(draft.start, draft.stop, "sorry"))

    async def _spot_at(self, draft: Draft, marker: Edit) -> Spot | None:
        text, stop = marker.applied_to(draft.text), marker.start + len(marker.text)
        start = stop - len(marker.text.split()[-1])
        if (text, start) not in self._spots:
            opening = self._engine.workspace.open(self._path, text, start, stop)
            site, spot = await self._sites.enter_async_context(opening), None
            if site.visits and site.visits[0].goals:
                first = site.visits[0].goals[0]
                spot = Spot(self._engine, site, first, await site.describe(first.state))
            self._spots[text, start] = spot
        return self._spots[text, start]

    async def _settle(self, draft: Draft, seconds: float) -> Draft | None:
        """A draft in which the block of the first error checks."""
        fault, began = draft.faults[0], time.monotonic()
        lead: Draft | None = None
        followed = False
        async for changes, step, until in self._small_changes(draft, began, seconds):
            changes = [change for change in changes if not draft.absorbs(change.edit)]
            async for change in self._screened(draft, changes, step, until):
                if not (after := await self._check(draft, change)):
                    continue
                if _is_settled(draft, after):
                    return after
                if lead is None and _leads_on(draft, after):
                    lead = after
                    # A step without effect may as well lack a lemma, so its removal has to wait.
                    followed = change.kind == "name" or after.faults[0].is_idle
                    if followed and (found := await self._settle(lead, seconds * LEAD_SHARE)):
                        return found
        if step := fault.step:
            if fault.unfinished and (found := await self._finish(draft, step, seconds / 3)):
                return found
            if fault.missing_case:
                end = line_end(draft.text, step.stop)
                case = f"\n{' ' * column(draft.text, step.start)}| {fault.missing_case} => sorry"
                if found := await self._fill(draft, Edit(end, end, case), seconds / 2):
                    return found
        if lead and not followed and (found := await self._settle(lead, seconds / 4)):
            return found
        return await self._prove_anew(draft, fault, began + seconds)

    async def _small_changes(
        self, draft: Draft, began: float, seconds: float
    ) -> AsyncIterator[tuple[Sequence[Change], Tactic | None, float]]:
        """Changes, smallest first. Each lot has the step to screen it at, and its deadline."""
        fault, deadline = draft.faults[0], began + seconds
        names, lists, steps = (began + share * seconds for share in SHARES)
        suspects = [fault.step, *itertools.islice(fault.step.earlier, 2)] if fault.step else []
        yield [c for warning in draft.deprecations for c in successors(draft, warning)], None, names
        if fault.is_unknown_name:
            yield list(without_unknown(draft, fault)), None, deadline
            spot = await self._spot(draft, fault.step)
            changes = await renamings(self._engine, self._site.scope, draft, fault, spot)
            if draft.command.guessed and changes and await self._is_needless(draft, changes[0]):
                changes = []
            yield changes[:CHECKED_AT_ONCE], None, deadline
            yield changes[CHECKED_AT_ONCE:], fault.step, names
        shorter = [c for step in suspects[:2] for c in shorter_lists(draft, step, fault.at)]
        fewer = list(removals(draft, fault))
        # A step that has work to do keeps as much as it can.
        changes = [*fewer, *shorter] if fault.is_idle else [*shorter[:2], *fewer, *shorter[2:]]
        yield changes[:CHECKED_AT_ONCE], None, deadline
        yield changes[CHECKED_AT_ONCE:], None, lists
        for step in (step for step in suspects if lemma_lists(step)):
            if time.monotonic() < lists and (spot := await self._spot(draft, step)):
                yield await longer_lists(draft, step, spot, fault.at), step, lists
        # Goals that are left want a step at the end, which is the engine's work.
        for step in () if fault.unfinished or fault.missing_case else suspects[:2]:
            if time.monotonic() < steps and (spot := await self._spot(draft, step)):
                yield await new_steps(draft, fault, step, spot), step, steps

    async def _is_needless(self, draft: Draft, renaming: Change) -> bool:
        """Without the plugin such a lemma cannot be dropped, and any name would pass for it."""
        text = replace(renaming.edit, text="True.intro").applied_to(draft.text)
        verdict = await self._site.check(text, self._seconds)
        return verdict is not None and not verdict.errors

    async def _screened(
        self, draft: Draft, changes: Sequence[Change], step: Tactic | None, until: float
    ) -> AsyncIterator[Change]:
        """The changes to a step with which it runs, one for each outcome. That spares checks."""
        spot = await self._spot(draft, step) if step and changes else None
        if not (step and spot) or not _is_screenable(draft, step.start, step.stop):
            for change in changes:
                if time.monotonic() < until:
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
        margin, seen = " " * column(draft.text, step.start), set()
        waiting = [
            c for c in changes if may_change(draft.command, (draft.start, draft.stop), c.edit)
        ]
        while waiting and (left := until - time.monotonic()) > 0:
            scripts = []
            for edit in (change.edit for change in waiting[:SCREENED_AT_ONCE]):
                end = max(stop, edit.stop) + len(edit.text) - (edit.stop - edit.start)
                scripts.append(
                    (margin + edit.applied_to(draft.text)[step.start : end], SCREEN_SECONDS)
                )
            outcomes = await spot.site.screen(spot.subgoal.state, scripts, budget=left)
            for change, outcome in zip(waiting, outcomes, strict=False):
                if outcome.goals is not None and not (must_close and outcome.goals):
                    keys = tuple(goal.key for goal in outcome.goals)
                    if not keys or keys not in seen:
                        yield change
                    seen.add(keys)
            waiting = waiting[max(len(outcomes), 1) :]

    async def _finish(self, draft: Draft, last: Tactic, seconds: float) -> Draft | None:
        text, gap = draft.text, separator(draft.command, last)
        end = last.stop if gap == "; " else len(text[: line_end(text, last.stop)].rstrip())
        # A comment at the end of the line stays with its step.
        kept = text[last.stop : end]
        spot = await self._spot_at(draft, Edit(last.stop, end, f"{kept}{gap}skip"))
        if not spot or end > draft.own[1]:
            return None
        if spot.goal_count > 1:
            gap = "\n" + " " * column(text, last.block.start)
        holes = _holes(spot.goal_count, column(text, last.block.start))
        return await self._fill(draft, Edit(last.stop, end, kept + gap + holes), seconds)

    async def _prove_anew(self, draft: Draft, fault: Fault, deadline: float) -> Draft | None:
        branches = list(_branches(draft, fault))
        for number, (start, stop, step) in enumerate(branches):
            left = deadline - time.monotonic()
            if left <= 0 or (self.refutation and self.refutation.theorem):
                break
            count = 1
            if step:
                if not (spot := await self._spot(draft, step)):
                    continue
                count = spot.goal_count
            holes = replacing(draft.command, start, stop, _holes(count, column(draft.text, start)))
            if found := await self._fill(draft, holes, left / min(2, len(branches) - number)):
                return found
        return None

    async def _fill(self, draft: Draft, holes: Edit, seconds: float) -> Draft | None:
        """Let the engine prove the sorries that an edit puts in."""
        text, deadline = holes.applied_to(draft.text), time.monotonic() + seconds
        start, tail = holes.start, len(draft.text) - holes.stop
        remnants, scripts = Remnants(draft, holes), []
        if not may_change(draft.command, (draft.start, draft.stop), holes):
            return None
        while left := await self._sorries(text, holes.start, len(text) - tail):
            effort = Effort(deadline - time.monotonic(), alternatives=False)
            answer = await self._engine.suggest(self._path, text, left[:1], effort, also=[remnants])
            if answer.refutation and answer.refutation.theorem:
                self.refutation = answer.refutation
            if not answer.proof or answer.proof.unproved:
                return None
            scripts.append(answer.proof.script)
            text, start = answer.proof.edit.applied_to(text), min(start, answer.proof.edit.start)
        old, new = draft.command.code(holes.start, holes.stop).strip(), brief("\n".join(scripts))
        edit = Edit(start, holes.stop, text[start : len(text) - tail])
        summary = f"replace {brief(old)} with {new}" if old else f"add {new}"
        after = await self._check(draft, Change(edit, "proof" if old else "step", summary))
        return after if after and _is_settled(draft, after) else None

    async def _sorries(self, text: str, start: int, stop: int) -> list[Hole]:
        commands = await self._engine.workspace.outline(self._path, text, start, start)
        found = (one for command in commands for one in command.sorries)
        return [Hole(one.start, one.stop, "sorry") for one in found if start <= one.start < stop]


def _holes(count: int, margin: int) -> str:
    return "sorry" if count == 1 else ("\n" + " " * margin).join(["· sorry"] * count)


def _branches(draft: Draft, fault: Fault) -> Iterator[tuple[int, int, Tactic | None]]:
    """Ever larger parts of the proof around an error. Each begins with a step, or is a term."""
    step, error = fault.step, fault.message
    steps = [step, step.block.tactics[0]] if step else []
    while step and (step := step.block.parent):
        steps.append(step.block.tactics[0])
    for first in dict.fromkeys(steps):
        yield first.start, first.block.stop, first
    is_part = draft.start <= error.start < error.stop <= draft.stop
    if not steps and is_part and (error.start, error.stop) != (draft.start, draft.stop):
        yield error.start, error.stop, None
    if draft.is_term and not (steps and steps[-1].block.opener.start == draft.start):
        yield draft.start, draft.stop, None


def _is_screenable(draft: Draft, start: int, stop: int) -> bool:
    return all(token.text not in _UNSCREENABLE for token in draft.command.tokens_in(start, stop))


def _leads_on(draft: Draft, after: Draft) -> bool:
    """Whether a likely change has only brought another error to light."""
    change, old, new = after.changes[-1], draft.faults[0], after.faults[0]
    if not change.likely or (new.heading == old.heading and not new.is_idle):
        return False
    if new.is_unknown_name or new.is_idle:
        return new.at >= change.edit.start
    end = old.step.stop if old.step else old.message.stop
    return new.at >= change.edit.moved(end) and not new.unfinished


def _is_settled(draft: Draft, after: Draft) -> bool:
    """The first error's block checks, and the errors that are left were there before."""
    edit, step = after.changes[-1].edit, draft.faults[0].step
    end = step.block.stop if step else draft.faults[0].message.stop
    # An error in another branch that this block holds is that branch's own.
    known = Counter(
        (edit.moved(fault.message.start), fault.heading)
        for fault in draft.faults[1:]
        if fault.at > end
        or fault.missing_case
        or (step and fault.step and fault.step.block is not step.block)
    )
    return not Counter((fault.message.start, fault.heading) for fault in after.faults) - known
