"""Where at a cursor a tactic can go, and how a script is laid out there."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from copilot.lean.syntax import Command
from copilot.text import Edit, column, line_end, line_start

WIDTH = 100

_BLOCK_OPENERS = ("by", "decreasing_by", "·", "=>")
_OPENERS = (*_BLOCK_OPENERS, "<;>", ";")
_CLOSERS = "])⟩"


@dataclass(frozen=True)
class Hole:
    start: int
    stop: int
    kind: Literal["sorry", "blank", "typed"]
    lead: str = ""
    """White space that must come before the tactic."""

    @property
    def _marker(self) -> str:
        return "sorry" if self.kind == "sorry" else self.lead + "skip"

    @property
    def marked(self) -> tuple[int, int]:
        """In the probe, the range of the tactic that stands in the hole."""
        return self.start + len(self.lead), self.start + len(self._marker)

    def probe(self, text: str) -> str:
        """A text in which Lean stops at this hole."""
        return Edit(self.start, self.stop, self._marker).applied_to(text)

    def typed(self, text: str) -> str:
        """What a suggestion has to begin with. Brackets that the editor closed are left out."""
        return text[self.start : self.stop].rstrip(_CLOSERS) if self.kind == "typed" else ""


def surroundings(text: str, offset: int) -> tuple[int, int]:
    """The range whose commands decide the holes at a cursor."""
    return max(line_start(text, offset) - 1, 0), max(line_end(text, offset) - 1, 0)


def _line(commands: Sequence[Command], offset: int) -> str:
    """The line at an offset, with its comments blanked."""
    text = commands[0].text
    begin, end = line_start(text, offset), line_end(text, offset)
    line = text[begin:end]
    for command in commands:
        known = command.end if command.failure is None else command.node.stop
        for a, b in command.gaps(max(begin, command.node.start), min(end, known)):
            line = Edit(a - begin, b - begin, " " * (b - a)).applied_to(line)
    return line


def _tactic_column(command: Command, offset: int) -> int:
    """Where the first tactic on a line is, or would be: after its bullets."""
    line = _line([command], offset)[: column(command.text, offset)]
    return len(re.split(r"(?![·.] )\S", line.rstrip() + " " if line.strip() else line)[0])


def _inner_column(command: Command, offset: int) -> int:
    """The column for a block that the line at `offset` opens."""
    before = command.tokens_in(line_start(command.text, offset), offset)
    declaration = command.declaration_at(offset)
    # A statement may go on over several indented lines, but its proof is indented from its first.
    if declaration and declaration.term and declaration.value.children[0] in before[-2:]:
        return _tactic_column(command, declaration.keyword.stop) + 2
    return _tactic_column(command, offset) + (0 if before and before[-1].text == "·" else 2)


def _next_column(command: Command, offset: int) -> int:
    """The column of a tactic that follows the code before `offset`."""
    last = command.tokens_in(0, offset)[-1]
    return (_inner_column if last.text in _BLOCK_OPENERS else _tactic_column)(command, last.stop)


def holes_at(commands: Sequence[Command], offset: int, *, nearby: bool) -> list[Hole]:
    """The readings of a cursor, likeliest first. Lean decides which of them has a goal.

    With `nearby`, a cursor inside a tactic stands for the place after it.
    """
    if not commands:
        return []
    text, line = commands[0].text, _line(commands, offset)
    begin, end = line_start(text, offset), line_end(text, offset)
    written = text[begin:offset].rstrip()
    if len(line[: offset - begin].rstrip()) < len(written) and not written.endswith("-/"):
        return []
    on_line = [one for command in commands for one in command.sorries if begin <= one.start < end]
    if on_line:
        near = min(on_line, key=lambda one: max(one.start - offset, offset - one.stop, 0))
        between = (
            line[offset - begin : near.start - begin] + line[near.stop - begin : offset - begin]
        )
        if nearby or not between.strip():
            return [Hole(near.start, near.stop, "sorry")]
    rest = line[offset - begin :].strip()
    if nearby and rest and rest[0] not in _CLOSERS + ",":
        offset, rest = begin + len(line.rstrip()), ""
    for command in reversed(commands) if rest[:1] in _CLOSERS + "," else ():
        if any(token.text in ("by", "decreasing_by") for token in command.tokens_in(0, offset)):
            return _in_tactics(command, offset, line[: offset - begin])
        if command.node.start <= begin and command.node.stop >= offset:
            break
    return []


def _in_tactics(command: Command, offset: int, before: str) -> list[Hole]:
    text, begin = command.text, offset - len(before)
    if not before.strip():
        # Editors strip the indentation of an empty line.
        return [
            Hole(offset, offset, "blank", "" if before else " " * _next_column(command, offset))
        ]
    openers = [token for token in command.tokens_in(begin, offset) if token.text in _OPENERS][-1:]
    if openers and not before[openers[0].stop - begin :].strip():
        below = command.tokens_in(offset, command.end)[:1]
        later = [column(text, t.start) for t in below if t.start > line_end(text, offset)]
        if later and later[0] >= _inner_column(command, offset):
            return []
        return [Hole(offset, offset, "blank", "" if before.endswith(" ") else " ")]
    holes = []
    closed = len(text) - offset - len(text[offset:].lstrip(_CLOSERS))
    first = next(token for token in command.tokens if token.text in _BLOCK_OPENERS[:2])
    starts = [*(opener.stop for opener in openers), begin + _tactic_column(command, offset)]
    for start in dict.fromkeys(start for start in starts if start >= first.stop):
        typed = before[start - begin :].lstrip()
        # The brackets after the cursor may be the tactic's own, which the editor has closed.
        most = closed if set(typed) & set("[(⟨") else 0
        holes += [Hole(offset - len(typed), offset + n, "typed") for n in range(most, -1, -1)]
    if not text[offset : line_end(text, offset)].strip():
        inline = openers and openers[0].text in ("by", "=>")
        indent = holes[0].start - begin if inline else _next_column(command, offset)
        holes.append(Hole(offset, offset, "blank", "\n" + " " * indent))
    return holes


def _aligned(script: str, margin: int) -> str:
    return script.replace("\n", "\n" + " " * margin)


def placements(probe: Command, hole: Hole, script: str, is_term: bool) -> list[Edit]:
    """Ways to write a script into a hole, best first. Only Lean can tell which of them parse."""
    text, (start, stop) = probe.text, hole.marked
    margin, inner = column(text, start), _inner_column(probe, hole.start)
    last = "".join(token.text for token in probe.tokens_in(start - margin, start)[-1:])
    after = _line([probe], stop)[column(text, stop) :].strip()
    one_line = "\n" not in script

    def here(content: str) -> Edit:
        return Edit(hole.start, hole.stop, hole.lead + content)

    below = "\n" + " " * inner + _aligned(script, inner)
    fits = one_line and margin + len(script) + len(after) <= WIDTH
    if is_term:
        term = script.removeprefix("exact ") if one_line and script.startswith("exact ") else None
        block = f"by {script}" if fits else f"by{below}"
        delimited = last in ("", "⟨", ",", "(", ":=", "=>") and after[:1] in ",⟩)"
        bare = [term, block] if delimited else [term and (f"({term})" if " " in term else term)]
        return [here(form) for form in [*bare, f"(by {_aligned(script, margin + 4)})"] if form]
    edits = [here(_aligned(script, margin)), here(f"({_aligned(script, margin + 1)})")]
    if not one_line and last in (";", "<;>", "try", "all_goals", "|"):
        edits.reverse()
    elif not fits and hole.kind != "typed" and last in ("by", "decreasing_by", "=>"):
        # The space before the hole goes too, or it would end the line.
        edits.insert(0, Edit(len(text[: hole.start].rstrip(" ")), hole.stop, below))
    return edits
