"""Proofs whose lines are not indented, and that Lean therefore reads as further commands."""

import re
from collections.abc import Callable
from pathlib import Path

from copilot.lean.strays import may_begin_command
from copilot.lean.syntax import Command
from copilot.lean.textual.source import code, headings
from copilot.lean.workspace import Workspace
from copilot.text import Edit, applied, moved


def unindented(command: Command) -> list[Edit]:
    """What would indent the lines below an empty `by`, if they do not look like a command."""
    if command.failure is not None or not command.tokens or command.tokens[-1].text != "by":
        return []
    text, blanked, by = command.text, code(command.text), command.tokens[-1]
    stop = next((it.start for it in headings(text) if it.start > by.stop), len(text))
    edits, count = [], 0
    for line in re.compile(r"^ *(\S[\w']*)", re.M).finditer(text, by.stop, stop):
        word, is_code = line[1], blanked[line.start(1)] != " "
        is_apart = line[0] == word and text.endswith("\n\n", 0, line.start())
        if is_apart or (is_code and may_begin_command(word)):
            break
        edits.append(Edit(line.start(), line.start(), "  "))
        # A comment below the last tactic may be about the next declaration.
        count = len(edits) if is_code else count
    return edits[:count]


async def indenting(
    workspace: Workspace, path: Path, text: str, wanted: Callable[[int], bool]
) -> list[Edit]:
    """Indents each proof that lacks it, if Lean then reads it as a part of its declaration."""
    if not re.search(r"\bby *\n\S", code(text)):
        return []
    commands = await workspace.outline(path, text)
    lots = {it.node.start: unindented(it) for it in commands if wanted(it.node.start)}
    edits = [edit for lot in lots.values() for edit in lot]
    now = await workspace.outline(path, applied(edits, text)) if edits else []
    read = {it.node.start for it in now if it.tokens and it.tokens[-1].text != "by"}
    return [edit for at, lot in lots.items() if moved(edits, at) in read for edit in lot]
