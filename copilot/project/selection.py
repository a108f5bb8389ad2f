"""The declarations that a run is limited to, by their names or by a line of theirs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from copilot.errors import TactfulError
from copilot.lean.syntax import Command, Declaration
from copilot.lean.textual.outline import guess_outline
from copilot.text import Document

if TYPE_CHECKING:
    from copilot.lean.workspace import Workspace


async def unknown_lemmas(workspace: "Workspace", path: Path, text: str) -> list[Command]:
    """The declarations that begin with `lemma`, where no import makes that a keyword."""
    guessed = guess_outline(text) if "lemma" in text else []
    lemmas = [c for c in guessed if c.declarations and c.declarations[0].keyword.text == "lemma"]
    commands = await workspace.outline(path, text) if lemmas else []
    known = {one.keyword.start for command in commands for one in command.declarations}
    return [it for it in lemmas if it.declarations[0].keyword.start not in known]


async def selectable(workspace: "Workspace", path: Path, text: str) -> list[Command]:
    commands = await workspace.outline(path, text) + await unknown_lemmas(workspace, path, text)
    return sorted(commands, key=lambda command: command.node.start)


@dataclass(frozen=True)
class Selection:
    """Without names and lines, it is everything."""

    names: tuple[str, ...] = ()
    """Each is a full name, or the end of one."""
    lines: tuple[tuple[Path, int], ...] = ()
    """Resolved paths, with lines that count from 1."""

    def naming(self, declaration: Declaration) -> list[str]:
        return [name for name in self.names if f".{declaration.full_name}".endswith(f".{name}")]

    async def chosen(
        self, workspace: "Workspace", path: Path, text: str, *, by_sorry: bool = False
    ) -> Callable[[int], bool]:
        """Tells whether an offset is in what was selected."""
        if not self.names and all(file != path.resolve() for file, _ in self.lines):
            return lambda offset: True
        spans = self._spans(path, await selectable(workspace, path, text), by_sorry)
        return lambda offset: any(offset in span for span in spans)

    def _spans(self, path: Path, commands: Sequence[Command], by_sorry: bool) -> list[range]:
        """With `by_sorry`, a line that has a `sorry` stands for that alone."""
        text = commands[0].text if commands else ""
        document, found = Document(text), dict[range, Declaration]()
        stops = [*(command.node.start for command in commands[1:]), len(text) + 1]
        for command, stop in zip(commands, stops, strict=False):
            edges = [command.node.start, *(one.start for one in command.declarations[1:]), stop]
            found |= {range(*edges[i : i + 2]): one for i, one in enumerate(command.declarations)}
        spans = [span for span, declaration in found.items() if self.naming(declaration)]
        sorries = [one.start for command in commands for one in command.sorries if by_sorry]
        for line in (line for file, line in self.lines if file == path.resolve()):
            if not 1 <= line <= document.line_count:
                raise TactfulError(f"{path.name} has no line {line}")
            start = document.offset(line - 1, 0)
            end = start + len(document.line(line - 1))
            here = [range(at, at + 1) for at in sorries if start <= at < end]
            if not (here := here or [span for span in found if end in span]):
                raise TactfulError(f"line {line} of {path.name} is in no theorem or definition")
            spans += here
        return spans

    def unknown(self, commands: Sequence[Command]) -> list[str]:
        known = {n for command in commands for d in command.declarations for n in self.naming(d)}
        return [name for name in self.names if name not in known]


EVERYTHING = Selection()
