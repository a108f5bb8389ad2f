"""Leaves what cannot be mended as a `sorry`, and in the end keeps the author's text for it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from copilot.engine.amended import Amended
from copilot.engine.edits import Span, breaks_only, check_edits, commented, retiring
from copilot.lean.strays import indent
from copilot.lean.syntax import Command
from copilot.lean.workspace import Workspace
from copilot.repair.branches import Branch, branches
from copilot.repair.cases import adding, missing_pattern
from copilot.repair.checker import CHECK_SECONDS, Checker
from copilot.repair.draft import Change, Draft, Fault, Gap, overlaps
from copilot.repair.layout import appending, replacing
from copilot.results import Result
from copilot.text import Edit, column, line_end, line_start, undoing

_HOLES = ("sorry", "all_goals sorry")


def _holes(draft: Draft, fault: Fault, only: Branch | None) -> Iterator[tuple[Edit, str]]:
    """Ways to end an error, from the one that takes least away."""
    case = missing_pattern(fault)
    if not only and case and (edit := adding(draft, fault, f"{case} => sorry")):
        yield edit, "sorry"
    if not only and fault.unfinished and fault.step:
        yield from ((appending(draft.command, fault.step, hole), hole) for hole in _HOLES)
    for branch in [only] if only else branches(draft, fault):
        # Several steps may stand for one of the author's, which must come back whole.
        start, stop = draft.amended.widened(branch.start, branch.stop)
        for hole in _HOLES if branch.step else _HOLES[:1]:
            yield replacing(draft.command, start, stop, hole), hole


async def with_gap(
    checker: Checker, draft: Draft, fault: Fault, result: Result, false_claim: Branch | None = None
) -> Draft | None:
    origin = draft.amended.before(fault.step.start if fault.step else fault.message.start)
    for edit, hole in _holes(draft, fault, false_claim):
        old = draft.amended.was(edit.start, edit.stop)
        gap = Gap(old, hole, origin, fault.heading, result, bool(false_claim))
        for inner in (it for it, at in draft.gaps if it.is_false_claim and overlaps(edit, at)):
            gap = replace(inner, old=old, hole=hole)  # The counterexample must still be told.
        after = await checker.check(draft, Change(edit, "proof", ""), gap)
        if after and (false_claim or draft.is_past(after, edit)):
            return after
    return None


def _noting(text: str, gap: Gap, span: Span) -> list[Edit]:
    """The comment goes above a `sorry` that begins its line, and else below that line."""
    start, stop = span
    if not text[line_start(text, start) : start].strip(" ·"):
        margin = column(text, start)
        return [Edit(start, stop, f"{commented(gap.old, margin)}\n{' ' * margin}{gap.hole}")]
    end, margin = line_end(text, stop), indent(text, start) + 2
    beside = "\n" not in gap.old and end == stop
    note = (" " if beside else "\n" + " " * margin) + commented(gap.old, margin)
    return [Edit(start, stop, gap.hole), Edit(end, end, note)]


async def closed(
    workspace: Workspace,
    path: Path,
    file: Amended,
    start: int,
    gaps: Sequence[tuple[Gap, Span]],
    *,
    partial: bool,
) -> Amended | None:
    """Each gap gets the author's text back, as it was or, with `partial`, in a comment.

    The declaration is at `start`. None if the other changes do not hold beside that text.
    """
    restored: list[Edit] = []
    async with workspace.open(path, file.text, start, start + 1) as site:
        verdict = site.baseline
        for gap, span in sorted(gaps, key=lambda pair: pair[1], reverse=True):
            text = file.text
            # It took nothing away, or has its comment already.
            if partial and (not gap.old or text[slice(*span)] == _retired(text, gap, span)):
                continue
            edits = _noting(text, gap, span)
            changes = [((span[0], edits[-1].stop), edit) for edit in edits]
            after = partial and await check_edits(
                site, verdict, changes, CHECK_SECONDS, noting=True
            )
            if after and _code(after.command) == _code(verdict.command):
                file, verdict = file.then(*edits), after
            else:
                restored, partial = [Edit(*span, gap.old), *restored], False
    if not restored:
        return file
    spans = [(it.start, it.stop) for it in undoing(restored, file.text)]
    file = file.then(*restored)
    async with workspace.open(path, file.text, start, start + 1) as site:
        return file if breaks_only(verdict, site.baseline, spans) else None


def _retired(text: str, gap: Gap, span: Span) -> str:
    margin = " " * column(text, span[0])
    return retiring(margin + gap.old, len(margin), len(margin + gap.old)).text


def _code(command: Command) -> list[str]:
    return [token.text for token in command.tokens]
