"""Brings the last survey up to the present text at once, without Lean."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path
from typing import TypeVar

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from copilot.lean.site import Message
from copilot.lean.textual.outline import guess_outline
from copilot.project.declarations import File
from copilot.project.survey import Survey
from copilot.text import Document, Edit


@dataclass(frozen=True)
class Gap:
    """A `sorry`. One that the text does not show has an empty range."""

    start: int
    stop: int
    declaration: str
    dependents: Sequence[str] = ()
    complete: bool = True
    """No dependent is known to be missing."""


@dataclass(frozen=True)
class Resting:
    start: int
    stop: int
    declaration: str
    unproved: Sequence[str]


Placed = TypeVar("Placed", Gap, Resting, Message)


def _differences(old: str, new: str) -> list[Edit]:
    """One edit for each run of changed lines, less the text with which it begins and ends alike."""
    ours, theirs = old.splitlines(keepends=True), new.splitlines(keepends=True)
    offsets, edits = [0, *accumulate(map(len, ours))], []
    for run in Levenshtein.opcodes(ours, theirs):
        if run.tag != "equal":
            start, stop = offsets[run.src_start], offsets[run.src_end]
            text = "".join(theirs[run.dest_start : run.dest_end])
            same = Prefix.similarity(old[start:stop], text)
            rest = Postfix.similarity(old[start + same : stop], text[same:])
            edits.append(Edit(start + same, stop - rest, text[same : len(text) - rest]))
    return edits


@dataclass(frozen=True)
class Sheet:
    """What is left to do in one file."""

    path: Path
    module: str
    document: Document = field(default_factory=lambda: Document(""))
    gaps: Sequence[Gap] = ()
    resting: Sequence[Resting] = ()
    errors: Sequence[Message] = ()
    unknown: str | None = None
    loaded: bool = True
    checked: bool = False
    """It comes from a survey of this very text."""

    def following(self, document: Document) -> "Sheet":
        """What the edits left alone moves with them. What they touched is read off the text."""
        old, new = self.document.text, document.text
        if old == new:
            return replace(self, document=document)
        edits = _differences(old, new)
        growths = [len(edit.text) - (edit.stop - edit.start) for edit in edits]
        written = [
            (edit.start + shift, edit.start + shift + len(edit.text))
            for edit, shift in zip(edits, accumulate(growths, initial=0), strict=False)
        ]

        def kept(entries: Sequence[Placed]) -> list[Placed]:
            found = []
            for one in entries:
                if not any(edit.start < one.stop and one.start < edit.stop for edit in edits):
                    shift = sum(growths[: sum(edit.stop <= one.start for edit in edits)])
                    found.append(replace(one, start=one.start + shift, stop=one.stop + shift))
            return found

        guessed = File(self.path, self.module, document)
        guessed.describe(guess_outline(new))
        known = {gap.start: gap for gap in kept(self.gaps)}
        named = {gap.declaration: gap for gap in self.gaps}
        gaps = [gap for gap in known.values() if gap.start == gap.stop]
        for vertex in guessed.vertices:
            touched = any(vertex.start <= stop and start <= vertex.stop for start, stop in written)
            like = named.get(vertex.name) or Gap(0, 0, vertex.name)
            for start, stop in vertex.sorries:
                if touched:
                    gaps.append(replace(like, start=start, stop=stop))
                elif start in known:
                    gaps.append(known[start])
        gaps.sort(key=lambda gap: gap.start)
        resting, errors = kept(self.resting), kept(self.errors)
        return replace(
            self, document=document, gaps=gaps, resting=resting, errors=errors, checked=False
        )


def sheets_of(survey: Survey) -> dict[Path, Sheet]:
    gaps: dict[File, list[Gap]] = {file: [] for file in survey.asked}
    resting: dict[File, list[Resting]] = {file: [] for file in survey.asked}
    for one in survey.sorries:
        dependents = [dependent.name for dependent in one.dependents]
        gaps[one.file].append(Gap(one.start, one.stop, one.vertex.name, dependents, one.complete))
    for vertex, names in survey.resting.items():
        resting[survey.files[vertex]].append(Resting(vertex.start, vertex.stop, vertex.name, names))
    return {
        f.path: Sheet(
            f.path, f.module, f.document, gaps[f], resting[f], f.errors, f.unknown, f.loaded, True
        )
        for f in survey.asked
    }
