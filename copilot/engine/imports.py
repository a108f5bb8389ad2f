"""Adds an import to a file. That can change what any command means, so Lean checks them all."""

import asyncio
import re
from collections import Counter
from pathlib import Path

from copilot.errors import TactfulError
from copilot.lean.audit import Audit, audit
from copilot.lean.names import IDENTIFIER
from copilot.lean.textual.source import header
from copilot.lean.workspace import Workspace
from copilot.text import Edit, line_end, line_start, moved


class Importer:
    """For one text. It keeps its answers."""

    def __init__(self, workspace: Workspace, path: Path, text: str) -> None:
        self._workspace, self._path, self._text = workspace, path, text
        self._before: Audit | None = None
        self._answers: dict[str, Edit | str] = {}
        self._turn = asyncio.Lock()

    async def edit(self, module: str) -> Edit:
        """Raises a `TactfulError` that says what the import would break."""
        async with self._turn:
            if module not in self._answers:
                self._answers[module] = await self._answer(module)
        if isinstance(answer := self._answers[module], str):
            raise TactfulError(f"{module} cannot be imported here: {answer}")
        return answer

    async def _placed(self, module: str) -> Edit:
        text, found = self._text, header(self._text)
        line = f"{'public ' * found.is_module}import {module}"
        if found.stop:
            end = line_end(text, found.stop)
            alone = re.fullmatch(r"\s*(--.*)?", text[found.stop : end])
            return (
                Edit(end, end, f"\n{line}") if alone else Edit(found.stop, found.stop, f"\n{line}")
            )
        # Below the copyright, but above a comment that stands apart from it, on the first command.
        first = await self._workspace.outline(self._path, text, 0, 0)
        start = first[0].node.start if first else len(text)
        gap = text.rfind("\n\n", max(text.rfind("-/", 0, start), 0), start)
        indented = not text[line_start(text, start) : start].strip()
        at = gap + 2 if gap >= 0 else line_start(text, start) if indented else start
        return Edit(at, at, "\n" * (at != line_start(text, at)) + f"{line}\n" + "\n" * (gap >= 0))

    async def _answer(self, module: str) -> Edit | str:
        if not IDENTIFIER.fullmatch(module):
            return "that is not the name of a module"
        if module in header(self._text).imports:
            return "it is imported already"
        edit = await self._placed(module)
        before = self._before = self._before or await audit(self._workspace, self._path, self._text)
        # Another header needs another worker, and the file's own should stay.
        elsewhere = Workspace()
        try:
            after = await audit(elsewhere, self._path, edit.applied_to(self._text))
        except TactfulError as error:
            return str(error)
        finally:
            await elsewhere.close()
        # An error just where the line goes in moves too.
        known = Counter((moved([edit], e.start + 1) - 1, e.heading) for e in before.errors)
        for start, heading in Counter((e.start, e.heading) for e in after.errors) - known:
            line = edit.applied_to(self._text).count("\n", 0, start) + 1 - edit.text.count("\n")
            return f"line {max(line, 1)} would have an error: {heading}"
        if not before.errors and after.kinds != before.kinds:
            return "Lean would read the file's commands differently"
        return edit
