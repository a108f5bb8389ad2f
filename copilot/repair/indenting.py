"""Proofs whose lines are not indented, and that Lean therefore reads as further commands."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from copilot.lean.strays import is_within_proof
from copilot.lean.syntax import Command
from copilot.lean.textual.source import code, headings
from copilot.lean.workspace import Workspace
from copilot.text import Edit, applied, moved


async def unindented(workspace: Workspace, path: Path, command: Command) -> list[Edit]:
    """What would indent the lines below an empty `by`, if they do not look like a command."""
    if command.failure is not None or not command.tokens or command.tokens[-1].text != "by":
        return []
    text, blanked, by = command.text, code(command.text), command.tokens[-1]
    read = (it for it in await workspace.outline(path, text) if it.failure is None and it.tokens)
    starts = [*(it.node.start for it in read), *(it.start for it in headings(text)), len(text)]
    stop = min(start for start in starts if start >= by.stop)
    edits, count = [], 0
    for line in re.compile(r"^ *(\S).*", re.M).finditer(text, by.stop, stop):
        edit = Edit(line.start(), line.start(), "  ")
        indented = replace(command, text=edit.applied_to(text))
        is_apart = text.endswith("\n\n", 0, line.start(1))
        if is_apart or not is_within_proof(indented, line.start(), line.end() + len(edit.text)):
            break
        edits.append(edit)
        # A comment below the last tactic may be about the next declaration.
        count = count if blanked[line.start(1)] == " " else len(edits)
    return edits[:count]


async def indenting(
    workspace: Workspace, path: Path, text: str, wanted: Callable[[int], bool]
) -> list[Edit]:
    """Indents each proof that lacks it, if Lean then reads it as a part of its declaration."""
    if not re.search(r"\bby *\n\S", code(text)):
        return []
    commands = await workspace.outline(path, text)
    chosen = (it for it in commands if wanted(it.node.start))
    lots = {it.node.start: await unindented(workspace, path, it) for it in chosen}
    edits = [edit for lot in lots.values() for edit in lot]
    now = await workspace.outline(path, applied(edits, text)) if edits else []
    read = {it.node.start for it in now if it.tokens and it.tokens[-1].text != "by"}
    return [edit for at, lot in lots.items() if moved(edits, at) in read for edit in lot]
