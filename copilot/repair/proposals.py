"""The small changes to try at an error, in lots, the likeliest first."""

import itertools
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

from copilot.lean.tactics import Tactic
from copilot.repair.arguments import rearrangements, shorter_tuples
from copilot.repair.cases import adding, copies, reassignments, retaggings
from copilot.repair.checker import Checker
from copilot.repair.dialects import PLACEHOLDER
from copilot.repair.draft import Change, Draft
from copilot.repair.lists import (
    lemma_lists,
    longer_lists,
    looser_rewrites,
    shorter_lists,
    without_unknown,
)
from copilot.repair.names import as_function, bridges, renamings, successors, variants
from copilot.repair.patterns import explicit_cases, renumberings, reorderings
from copilot.repair.steps import generalizations, new_steps, removals
from copilot.repair.translating import other_readings, with_named_cases, with_values
from copilot.text import Edit

CHECKED_AT_ONCE = 4
# Of the time for an error: when new names, changed lists and added steps have to give way.
SHARES = (0.3, 0.35, 0.5)
LIST_SHARE = 0.15

Lot = tuple[Sequence[Change], Tactic | None, float]
"""Changes, the step to screen them at, and their deadline."""


class Proposals:
    def __init__(self, checker: Checker, helpful: Sequence[str]) -> None:
        """The `helpful` lemmas have mended other proofs, and an update breaks many alike."""
        self._checker, self._seconds, self._helpful = checker, checker.seconds, helpful

    async def faithful(self, draft: Draft, began: float) -> AsyncIterator[Lot]:
        """Those after which the proof says what its author meant."""
        checker, fault, step = self._checker, draft.faults[0], draft.faults[0].step
        deadline, soon = began + self._seconds, began + SHARES[0] * self._seconds
        yield [c for warning in draft.deprecations for c in successors(draft, warning)], None, soon
        if fault.is_unknown_name:
            yield [*without_unknown(draft, fault), *as_function(draft, fault)], None, deadline
            spot = await checker.spot(draft, step)
            changes = await renamings(checker.engine, checker.site.scope, draft, fault, spot)
            if draft.command.guessed and changes and await self._is_needless(draft, changes[0]):
                changes = []
            yield changes[:CHECKED_AT_ONCE], None, deadline
            yield changes[CHECKED_AT_ONCE:], step, checker.clock.now() + soon - began
        if step and step.keyword == PLACEHOLDER and (spot := await checker.spot(draft, step)):
            stop = step.start + len(PLACEHOLDER)
            yield [*await with_named_cases(draft, step.start, stop, spot)], None, deadline
        if step and step.keyword == "split" and len(step.node.tokens) == 1:
            edit = Edit(step.start, step.stop, "constructor")  # As Lean 3 meant it.
            yield [Change(edit, "name", "replace split with constructor", True)], None, deadline
        for one in [step, *itertools.islice(step.earlier, 3)] if step else ():
            for span in foreign_tactics(draft, one):
                yield list(other_readings(draft, *span)), None, deadline
                if spot := await checker.spot(draft, one):
                    yield await with_values(draft, *span, spot), None, deadline
        if fault.is_misfit or fault.lost_tag:
            spot = await checker.spot(draft, step)
            yield list(retaggings(draft, fault, spot)), None, deadline
            yield await rearrangements(draft, fault, spot), step, checker.clock.now() + soon - began
        if fault.is_misfit:
            yield await variants(checker.engine, checker.site.scope, draft, fault), None, deadline
        yield [*reassignments(draft, fault)], None, deadline
        yield [*explicit_cases(draft, fault), *reorderings(draft, fault)], None, deadline
        yield [*renumberings(draft, fault)], None, checker.clock.now() + soon - began
        probe = fault.missing_case and adding(draft, fault, f"{fault.missing_case} => skip")
        if probe and (spot := await checker.spot_at(draft, probe)):
            yield list(copies(draft, fault, spot)), None, began + SHARES[2] * self._seconds

    async def small(self, draft: Draft, began: float) -> AsyncIterator[Lot]:
        """Smallest first."""
        checker, fault, deadline = self._checker, draft.faults[0], began + self._seconds
        _, lists, steps = (began + share * self._seconds for share in SHARES)
        suspects = [fault.step, *itertools.islice(fault.step.earlier, 2)] if fault.step else []
        shorter = [c for step in suspects[:2] for c in shorter_lists(draft, step, fault.at)]
        fewer = list(removals(draft, fault))
        # A step that has work to do keeps as much as it can.
        changes = [*fewer, *shorter] if fault.is_idle else [*shorter[:2], *fewer, *shorter[2:]]
        yield changes[:CHECKED_AT_ONCE], None, deadline
        yield [*shorter_tuples(draft, fault)], None, deadline
        earlier = fault.step.earlier if fault.step else ()
        induction = next((step for step in earlier if step.keyword == "induction"), None)
        if induction and (spot := await checker.spot(draft, induction)):
            yield [*generalizations(induction, spot)][:CHECKED_AT_ONCE], None, deadline
        yield changes[CHECKED_AT_ONCE:], None, lists
        yield [c for step in suspects[:1] for c in looser_rewrites(step)], None, deadline
        for step in (step for step in suspects if lemma_lists(step)):
            # Where checks are slow, the step that fails must still get its turn.
            if step is fault.step:
                lists = max(lists, checker.clock.now() + LIST_SHARE * self._seconds)
            if checker.clock.now() < lists and (spot := await checker.spot(draft, step)):
                likely = [*self._helpful, *await bridges(checker.engine, checker.site.scope, fault)]
                yield await longer_lists(draft, step, spot, fault.at, likely), step, lists
        # Goals that are left want a step at the end, which is the engine's work.
        for step in () if fault.unfinished or fault.missing_case else suspects[:2]:
            if checker.clock.now() < steps and (spot := await checker.spot(draft, step)):
                yield await new_steps(draft, fault, step, spot), step, steps

    async def _is_needless(self, draft: Draft, renaming: Change) -> bool:
        """Without the plugin such a lemma cannot be dropped, and any name would pass for it."""
        text = replace(renaming.edit, text="True.intro").applied_to(draft.text)
        verdict = await self._checker.site.check(text, self._seconds)
        return verdict is not None and not verdict.errors


def foreign_tactics(draft: Draft, step: Tactic) -> list[tuple[int, int]]:
    """The ranges of the foreign tactics in a step, but not in the closed blocks inside it."""
    spans = (span for change, span in draft.standing if change.kind == "translation")
    inner = [b for b in draft.blocks if b.closes and step.start < b.start and b.stop <= step.stop]
    return [
        (start, stop)
        for start, stop in spans
        if start < step.stop
        and step.start < stop
        and not any(block.start <= start < block.stop for block in inner)
    ]
