"""A text after a series of edits, and the way between its offsets and the author's."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from rapidfuzz.distance import Postfix, Prefix

from copilot.engine.holes import Hole
from copilot.text import Edit, applied, moved, undoing

_Range = TypeVar("_Range", Hole, Edit)


def shifted(span: _Range, shift: int) -> _Range:
    return replace(span, start=span.start + shift, stop=span.stop + shift)


def joined(edits: Sequence[Edit], text: str) -> Edit:
    """One edit that does the work of several, which are in order."""
    start, stop = edits[0].start, edits[-1].stop
    return Edit(start, stop, applied((shifted(edit, -start) for edit in edits), text[start:stop]))


def _difference(old: str, new: str) -> Edit:
    start = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[start:], new[start:])
    return Edit(start, len(old) - tail, new[start : len(new) - tail])


def by_lines(edit: Edit, text: str) -> Iterator[Edit]:
    """A renaming runs over many lines, and must not claim what it leaves as it was."""
    old, new = text[edit.start : edit.stop].split("\n"), edit.text.split("\n")
    if len(old) != len(new) or len(old) == 1:
        yield edit
        return
    start = edit.start
    for before, after in zip(old, new, strict=True):
        if before != after:
            yield shifted(_difference(before, after), start)
        start += len(before) + 1


@dataclass(frozen=True)
class Amended:
    original: str
    edits: tuple[Edit, ...] = ()
    """Of the original. They are in order, and do not overlap."""

    @staticmethod
    def of(original: str, edits: Iterable[Edit | None]) -> "Amended":
        return Amended(original, tuple(sorted(filter(None, edits), key=lambda edit: edit.start)))

    @cached_property
    def text(self) -> str:
        return applied(self.edits, self.original)

    @cached_property
    def _undoing(self) -> list[Edit]:
        return undoing(self.edits, self.original)

    def now(self, offset: int) -> int:
        return moved(self.edits, offset)

    def before(self, offset: int) -> int:
        """Where an offset of the present text was. New text was where its edit begins."""
        return moved(self._undoing, offset)

    def shift(self, offset: int) -> int:
        return self.now(offset) - offset

    def was(self, start: int, stop: int) -> str:
        """What the author wrote for a range of the present text."""
        inside = (e for e in self._undoing if start <= e.start and e.stop <= stop)
        # What was removed just before or after the range was no part of it.
        own = (e for e in inside if e.start < e.stop or start < e.start < stop)
        return applied((shifted(edit, -start) for edit in own), self.text[start:stop])

    def then(self, *edits: Edit) -> "Amended":
        """After edits of the present text, which do not overlap."""
        pieces = [piece for edit in edits for piece in by_lines(edit, self.text)]
        amended = self
        for piece in sorted(pieces, key=lambda edit: -edit.start):
            amended = amended._with(piece)
        return amended

    def _with(self, edit: Edit) -> "Amended":
        pairs = list(zip(self.edits, self._undoing, strict=True))
        earlier = [old for old, now in pairs if now.stop < edit.start]
        later = [old for old, now in pairs if now.start > edit.stop]
        met = [now for _, now in pairs[len(earlier) : len(pairs) - len(later)]]
        start, stop = min(e.start for e in [edit, *met]), max(e.stop for e in [edit, *met])
        new = self.text[start : edit.start] + edit.text + self.text[edit.stop : stop]
        old = applied((shifted(one, -start) for one in met), self.text[start:stop])
        first = start - sum(len(e.text) - (e.stop - e.start) for e in earlier)
        merged = [Edit(first, first + len(old), new)] * (old != new)
        return Amended(self.original, (*earlier, *merged, *later))
