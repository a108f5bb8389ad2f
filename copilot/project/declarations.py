"""The declarations of one file with their sorries, from as much as Lean can tell."""

import re
from bisect import bisect_right, insort
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from copilot.errors import TactfulError
from copilot.lean.audit import Audit, audit, command_at, hidden_sorries
from copilot.lean.site import Message
from copilot.lean.syntax import Command
from copilot.lean.terms import Constant, Terms
from copilot.lean.textual.outline import guess_outline
from copilot.lean.workspace import Workspace
from copilot.project.built import Built
from copilot.text import Document

NO_PLUGIN = "the plugin does not compile with this Lean, so the proof terms cannot be read"


def _readable(name: str) -> str:
    """Outside a project, Lean puts the file's address into the names that it gives instances."""
    return re.sub(r"«(\w+)_external:[^»]*»", r"\1", name)


@dataclass(eq=False)
class Vertex:
    """A declaration as the user wrote it, with its constructors, fields and `where` helpers."""

    name: str
    start: int
    stop: int
    constants: list[Constant] = field(default_factory=list)
    sorries: list[tuple[int, int]] = field(default_factory=list)
    """One that the text does not show has an empty range."""
    rejected: bool = False


@dataclass(eq=False)
class File:
    path: Path
    module: str
    document: Document
    terms: Terms = field(default_factory=Terms)
    vertices: list[Vertex] = field(default_factory=list)
    errors: Sequence[Message] = ()
    unknown: str | None = None
    """Why what it uses is not known."""
    loaded: bool = True
    """Lean can load its imports as they now are. Otherwise `unknown` says why not."""

    def vertex_at(self, offset: int) -> Vertex | None:
        index = bisect_right(self.vertices, offset, key=lambda vertex: vertex.start)
        return (
            self.vertices[index - 1] if index and offset < self.vertices[index - 1].stop else None
        )

    def _unnamed(self, keyword: str, offset: int) -> str:
        return f"{keyword} at {self.module}:{self.document.line_column(offset)[0] + 1}"

    def _vertex_for(self, commands: Sequence[Command], offset: int) -> Vertex:
        """Not all that can hold a `sorry` or an error leaves a constant."""
        if vertex := self.vertex_at(offset):
            return vertex
        command = command_at(commands, offset)
        if one := command.declaration_at(offset):
            name = one.full_name or self._unnamed(one.keyword.text, one.keyword.start)
            vertex = Vertex(name, one.start, max(one.node.stop, offset + 1))
        else:
            vertex = Vertex(self._unnamed("command", offset), offset, offset + 1)
        # An error may lie just past the end of its declaration.
        if known := self.vertex_at(vertex.start):
            return known
        insort(self.vertices, vertex, key=lambda vertex: vertex.start)
        return vertex

    def describe(self, commands: Sequence[Command], holes: Sequence[int] = ()) -> None:
        placed = [(one.span, one) for one in self.terms.constants if one.span]
        for (start, stop), one in sorted(placed, key=lambda p: (p[0][0], -p[0][1], p[1].shown)):
            if (vertex := self.vertex_at(start)) is None:
                name = self._unnamed("example", start) if one.is_example else _readable(one.shown)
                self.vertices.append(vertex := Vertex(name, start, stop))
            vertex.constants.append(one)
        shown = [(one.start, one.stop) for command in commands for one in command.sorries]
        hidden = [(at, at) for at in hidden_sorries(commands, holes, self.errors)]
        for span in sorted(shown + hidden):
            self._vertex_for(commands, span[0]).sorries.append(span)
        for error in self.errors if commands else ():
            self._vertex_for(commands, error.start).rejected = True

    def guess(self, reason: str) -> None:
        self.unknown, self.loaded = reason, False
        self.describe(guess_outline(self.document.text))

    async def examine(self, workspace: Workspace, built: Built | None) -> None:
        """A built file needs a worker only if it has a `sorry`, and then none of its proofs runs.

        Examples are the exception, since no `.olean` has them.
        """
        path, text = self.path, self.document.text
        if built and built.is_clean and not built.may_lean:
            self.terms = built.terms
            return self.describe(())
        try:
            commands = await workspace.outline(path, text)
            examples = (d for c in commands for d in c.declarations if d.keyword.text == "example")
            needed = not built or any(examples)
            found = await audit(workspace, path, text, terms=True) if needed else Audit(())
        except (TactfulError, OSError) as error:
            return self.guess(str(error))
        if built:
            more = found.terms or Terms()
            constants = (*built.terms.constants, *(one for one in more.constants if one.is_example))
            self.terms = Terms(constants, {**more.unproved, **built.terms.unproved})
        else:
            self.terms, self.errors = found.terms or Terms(), found.errors
            self.unknown = None if found.terms else NO_PLUGIN
        return self.describe(commands, self.terms.holes + found.holes)
