"""A text after a series of edits, and the way between its offsets and the author's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from copilot.engine.holes import Hole
from copilot.text import Edit, applied, moved, undoing

_Range = TypeVar("_Range", Hole, Edit)


def shifted(span: _Range, shift: int) -> _Range:
    return replace(span, start=span.start + shift, stop=span.stop + shift)


def joined(edits: Sequence[Edit], text: str) -> Edit:
    """One edit that does the work of several, which are in order."""
    start, stop = edits[0].start, edits[-1].stop
    return Edit(start, stop, applied((shifted(edit, -start) for edit in edits), text[start:stop]))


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

    def widened(self, start: int, stop: int) -> tuple[int, int]:
        """A range of the present text, with all of each edit that it has a part of."""
        cut = [e for e in self._undoing if e.start < stop and start < e.stop]
        return min([start, *(e.start for e in cut)]), max([stop, *(e.stop for e in cut)])

    def was(self, start: int, stop: int) -> str:
        """What the author wrote for a range of the present text, which must not cut an edit."""
        inside = (e for e in self._undoing if start <= e.start and e.stop <= stop)
        # What was removed just before or after the range was no part of it.
        own = (e for e in inside if e.start < e.stop or start < e.start < stop)
        return applied((shifted(edit, -start) for edit in own), self.text[start:stop])

    def then(self, *edits: Edit) -> "Amended":
        """After edits of the present text, which do not overlap."""
        amended = self
        for edit in sorted(edits, key=lambda edit: edit.start)[::-1]:
            amended = amended._with(edit)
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
