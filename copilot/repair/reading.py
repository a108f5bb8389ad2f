"""Gets Lean's parser through a proof. Only one that parses has a known end."""

import re
from collections.abc import Iterator

from copilot.engine.edits import lines_after_failure, retiring
from copilot.lean.strays import indent, is_within_proof
from copilot.lean.tactics import blocks_in
from copilot.lean.textual.source import code
from copilot.repair.checker import Checker
from copilot.repair.dialects import PLACEHOLDER
from copilot.repair.draft import Change, Draft, Gap, brief
from copilot.repair.slips import slips
from copilot.repair.translating import from_begin_to_end, translations
from copilot.results import Result
from copilot.text import column, line_end

MOST_FAILURES = 500
MOST_RETIRED_STARTS = 6
UNREADABLE = "Lean cannot parse this"


async def parsed(checker: Checker, draft: Draft, *, is_proof: bool, retires: bool) -> Draft | None:
    """In a definition, only foreign tactics are replaced. What `retires` goes into a comment."""
    if is_proof and (change := from_begin_to_end(draft)):
        draft = await checker.check(draft, change) or draft
    for _ in range(MOST_FAILURES):
        if draft.command.failure is None:
            return draft
        after = await _translated(checker, draft)
        if is_proof:
            after = after or await _past_slip(checker, draft)
            after = after or (await _retired(checker, draft) if retires else None)
        if not after:
            return None
        draft = after
    return None


async def _translated(checker: Checker, draft: Draft) -> Draft | None:
    for change in translations(draft):
        if after := await checker.check(draft, change):
            return after
    return None


async def _past_slip(checker: Checker, draft: Draft) -> Draft | None:
    leads = []
    for change in slips(draft):
        after = await checker.check(draft, change)
        if not after or lines_after_failure(after.command) >= lines_after_failure(draft.command):
            continue
        if change.edit.text == PLACEHOLDER and after.command.failure is None:
            # Where no goal is left, the line was no step of the proof.
            if all(fault.at != change.edit.start for fault in after.faults):
                break
        elif not after.faults:
            return after
        leads.append(after)
    return max(leads, key=lambda lead: lead.faults[0].at, default=None)


def _unreadable(draft: Draft) -> Iterator[tuple[int, int]]:
    """Ever larger parts around the failure: from a step, as far as the lines are indented so."""
    text, failure = draft.text, draft.command.failure
    assert failure is not None
    blocks = blocks_in(draft.command, draft.start, len(text))
    starts = {step.start for block in blocks for step in block.tactics if step.start <= failure}
    blanked, outermost = code(text), indent(text, draft.command.node.start) + 1
    parts = [(at, column(text, at)) for at in sorted(starts)[::-1][:MOST_RETIRED_STARTS]]
    for start, margin in [*parts, *[(draft.start, outermost)] * draft.is_term]:
        outside = re.compile(rf"\n {{0,{max(margin, outermost) - 1}}}\S|\Z").search(blanked, start)
        assert outside
        yield start, line_end(text, len(blanked[: outside.start()].rstrip()))


async def _retired(checker: Checker, draft: Draft) -> Draft | None:
    fault = draft.faults[0]
    for start, stop in _unreadable(draft):
        is_whole = draft.amended.widened(start, stop) == (start, stop)
        if not is_whole or not is_within_proof(draft.command, start, stop):
            continue
        old, origin = draft.amended.was(start, stop), draft.amended.before(fault.at)
        gap = Gap(old, "sorry", origin, fault.heading, Result(remark=UNREADABLE))
        edit = retiring(draft.text, start, stop)
        change = Change(edit, "removal", f"put {brief(old)} in a comment", True)
        after = await checker.check(draft, change, gap)
        end = edit.start + len(edit.text)
        if after and (sorry := [it for it in after.command.sorries if it.stop == end]):
            following = len(after.text) - len(after.text[end:].lstrip())
            is_past = after.command.failure is None or after.command.failure > following
            if is_past and not after.command.is_unclosed_at(sorry[0].start):
                return after
    return None
