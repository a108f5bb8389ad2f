"""What the interfaces ask for: the repairs of a file, or of the declaration at a cursor."""

import dataclasses
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from copilot.engine import Engine
from copilot.engine.amended import difference, shifted
from copilot.lean.audit import audit
from copilot.lean.site import Message
from copilot.lean.syntax import Command
from copilot.lean.worker import WorkerLostError
from copilot.repair.draft import Draft, Kind, is_deprecation
from copilot.repair.mender import Mender
from copilot.repair.spots import uses_index
from copilot.repair.survey import NOT_IN_A_PROOF, Untouchable, survey
from copilot.results import Result
from copilot.text import Edit, applied


@dataclass(frozen=True)
class Repair:
    """Its offsets refer to the text before any repair."""

    name: str | None
    offset: int
    error: str
    """The first line of Lean's first complaint, which is at `offset`."""
    result: Result
    """Its remark says what was changed, or why nothing was."""
    edit: Edit | None = None
    kinds: tuple[Kind, ...] = ()
    seconds: float | None = None


def _unmended(name: str | None, error: Message, reason: object) -> Repair:
    return Repair(name, error.start, error.heading, Result(remark=f"not mended: {reason}"))


async def _repair(engine: Engine, path: Path, draft: Draft, seconds: float, wait: bool) -> Repair:
    first = draft.faults[0].message if draft.faults else draft.deprecations[0]
    try:
        async with engine.workspace.open(path, draft.text, draft.start - 1, draft.start) as site:
            if wait and draft.faults and uses_index(engine):
                await engine.retrievers.at(site.scope).ready(site.scope)
            began, mender = time.monotonic(), Mender(engine, path, site, seconds)
            mended = await mender.mend(draft)
    except WorkerLostError as loss:
        return _unmended(draft.name, first, loss)
    if mender.refutation and not mended:
        result = Result(refutation=mender.refutation, remark="not mended")
        return Repair(draft.name, first.start, first.heading, result)
    if not mended:
        return _unmended(draft.name, first, first.heading)
    summary = "; ".join(dict.fromkeys(change.summary for change in mended.changes))
    return Repair(
        draft.name,
        first.start,
        first.heading,
        Result(mended.text[mended.start : mended.stop], mended.unproved, remark=summary),
        difference(draft.text, mended.text),
        tuple(change.kind for change in mended.changes),
        time.monotonic() - began,
    )


async def _command_at(engine: Engine, path: Path, text: str, offset: int) -> Command | None:
    commands = await engine.workspace.outline(path, text, offset, offset)
    return next((command for command in reversed(commands) if command.node.start <= offset), None)


async def broken_proofs(engine: Engine, path: Path, text: str, offset: int) -> list[Draft]:
    """Those of the command at an offset. Takes an elaboration of it, and no search."""
    command = await _command_at(engine, path, text, offset)
    found = await survey(engine.workspace, path, command) if command else []
    return [draft for draft in found if isinstance(draft, Draft)]


async def repair_command(
    engine: Engine, path: Path, text: str, offset: int, seconds: float, wait: bool = False
) -> list[Repair]:
    """Last proof first, so that offsets hold, and each is checked with the others in place.

    With `wait`, the premise index is completed first.
    """
    if not (command := await _command_at(engine, path, text, offset)):
        return []
    found, before = await survey(engine.workspace, path, command), len(text)
    repairs = [
        _unmended(other.name, other.error, f"{NOT_IN_A_PROOF}: {other.error.heading}")
        for other in found
        if isinstance(other, Untouchable)
    ]
    while drafts := [d for d in found if isinstance(d, Draft) and d.start < before]:
        repairs.append(await _repair(engine, path, drafts[-1], seconds, wait))
        before = drafts[-1].start
        if (edit := repairs[-1].edit) and len(drafts) > 1:
            text = edit.applied_to(text)
            found = [*await broken_proofs(engine, path, text, command.node.start)]
    return sorted(repairs, key=lambda repair: repair.offset)


async def _suspects(engine: Engine, path: Path, text: str) -> list[Command]:
    """The commands that Lean complains of, or all where it does not live to the file's end."""
    commands = [c for c in await engine.workspace.outline(path, text) if c.declarations]
    try:
        messages = (await audit(engine.workspace, path, text)).messages
    except WorkerLostError:
        return commands
    places = [message.start for message in messages if message.error or is_deprecation(message)]
    return [c for c in commands if any(c.node.start <= place <= c.end for place in places)]


async def repair_file(
    engine: Engine,
    path: Path,
    text: str,
    seconds: float,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Repair]:
    """Each declaration is checked with the earlier repairs in place, so the edits hold together."""
    repairs, current, done = list[Repair](), text, 0
    pending = await _suspects(engine, path, text)
    while pending:
        on_progress(done, done + len(pending))
        command, done, shift = pending.pop(0), done + 1, len(current) - len(text)
        start = command.node.start + len(current) - len(command.text)
        try:
            found = await repair_command(engine, path, current, start, seconds, wait=True)
        except WorkerLostError as loss:
            error = Message(start, start, True, str(loss))
            found = [_unmended(command.declarations[0].name, error, loss)]
        current = applied((repair.edit for repair in found if repair.edit), current)
        for repair in found:
            edit = repair.edit and shifted(repair.edit, -shift)
            repairs.append(dataclasses.replace(repair, offset=repair.offset - shift, edit=edit))
        if command.failure is not None and any(repair.edit for repair in found):
            # The slip may have hidden the commands after it.
            pending = [c for c in await _suspects(engine, path, current) if c.node.start > start]
    return repairs
