"""Positions and edits. This is the only module that knows of UTF-16, UTF-8 and line ends.

Inside Tactful a text has `\\n` line ends and no byte-order mark, and a place in it is an offset in
code points. Lean turns CRLF into LF in the same way, which keeps every line and column.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

BYTE_ORDER_MARK = "\ufeff"


@dataclass(frozen=True)
class Edit:
    start: int
    stop: int
    text: str

    def applied_to(self, text: str) -> str:
        return text[: self.start] + self.text + text[self.stop :]

    def moved(self, offset: int) -> int:
        """Where an offset of the old text is in the new one."""
        if offset < self.stop or offset == self.start:
            return min(offset, self.start)
        return offset + len(self.text) - (self.stop - self.start)


class Document:
    """A text as the user saved it (`raw`), and as Tactful works on it (`text`)."""

    def __init__(self, raw: str) -> None:
        self.raw = raw
        self.text = raw.removeprefix(BYTE_ORDER_MARK).replace("\r\n", "\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    @cached_property
    def _raw_line_starts(self) -> list[int]:
        first = int(self.raw.startswith(BYTE_ORDER_MARK))
        return [first, *(found.end() for found in re.finditer("\n", self.raw))]

    @property
    def line_count(self) -> int:
        return len(self._line_starts)

    def line(self, number: int) -> str:
        start = self._line_starts[number]
        return self.text[start : line_end(self.text, start)]

    def offset(self, line: int, column: int) -> int:
        """From a line and a column in code points, both from 0."""
        return self._line_starts[line] + column

    def line_column(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._line_starts, offset) - 1
        return line, offset - self._line_starts[line]

    @cached_property
    def _lsp_line_starts(self) -> list[int]:
        """LSP ends a line at a lone CR too, which Lean does not."""
        if "\r" not in self.text:
            return self._line_starts
        return [0, *(found.end() for found in re.finditer("[\r\n]", self.text))]

    def _lsp_line(self, number: int) -> tuple[str, int]:
        """A line as the client has it, and the offset that its first character stands at."""
        start, *later = self._lsp_line_starts[number : number + 2]
        mark = BYTE_ORDER_MARK * (number == 0 and self.raw.startswith(BYTE_ORDER_MARK))
        return mark + self.text[start : later[0] - 1 if later else None], start - len(mark)

    def from_utf16(self, line: int, character: int) -> int:
        """As LSP asks, a position past the end of its line or of the text means that end."""
        if line >= len(self._lsp_line_starts):
            return len(self.text)
        content, start = self._lsp_line(line)
        units = content.encode("utf-16-le", "surrogatepass")[: 2 * character]
        return max(0, start + len(units.decode("utf-16-le", "surrogatepass")))

    def to_utf16(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._lsp_line_starts, offset) - 1
        content, start = self._lsp_line(line)
        return line, len(content[: offset - start].encode("utf-16-le", "surrogatepass")) // 2

    def raw_offset(self, offset: int) -> int:
        line, column = self.line_column(offset)
        return self._raw_line_starts[line] + column

    def raw_text(self, edit: Edit) -> str:
        """An edit's text with the line ends that the file uses there."""
        end = self.raw.find("\n", self.raw_offset(edit.start))
        end = end if end >= 0 else self.raw.rfind("\n")
        return (
            edit.text.replace("\n", "\r\n") if self.raw[end - 1 : end + 1] == "\r\n" else edit.text
        )

    def edited(self, edits: Iterable[Edit]) -> str:
        """The raw text after edits that do not overlap. Nothing else in it changes."""
        spans = ((edit, self.raw_offset(edit.start), self.raw_offset(edit.stop)) for edit in edits)
        return applied((Edit(a, b, self.raw_text(edit)) for edit, a, b in spans), self.raw)


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


def column(text: str, offset: int) -> int:
    return offset - line_start(text, offset)


def applied(edits: Iterable[Edit], text: str) -> str:
    """A text after edits that do not overlap."""
    parts, done = [], 0
    for edit in sorted(edits, key=lambda edit: edit.start):
        parts += [text[done : edit.start], edit.text]
        done = edit.stop
    return "".join([*parts, text[done:]])


def moved(edits: Iterable[Edit], offset: int) -> int:
    """Where an offset is after edits that do not overlap."""
    return offset + sum(edit.moved(offset) - offset for edit in edits)


def undoing(edits: Sequence[Edit], text: str) -> list[Edit]:
    """The edits that lead back to `text`."""
    starts = [moved(edits, edit.start) for edit in edits]
    pairs = zip(starts, edits, strict=True)
    return [Edit(at, at + len(edit.text), text[edit.start : edit.stop]) for at, edit in pairs]


def to_utf8(text: str, offset: int) -> int:
    return len(text[:offset].encode())


def from_utf8(text: str, offset: int) -> int:
    return len(text.encode()[:offset].decode(errors="ignore"))


def from_utf8_in_order(text: str) -> Callable[[int], int]:
    """`from_utf8` for many offsets. Each takes time only for its distance from the one before."""
    data, last_byte, last = text.encode(), 0, 0

    def convert(offset: int) -> int:
        nonlocal last_byte, last
        if offset < last_byte:
            last_byte = last = 0
        last_byte, last = offset, last + len(data[last_byte:offset].decode())
        return last

    return convert
