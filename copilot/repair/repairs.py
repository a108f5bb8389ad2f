"""What the interfaces ask for: the repairs of a file, or of the declaration at a cursor."""

import contextlib
import dataclasses
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from copilot.engine import Engine
from copilot.engine.amended import Amended, joined, shifted
from copilot.lean.audit import audit
from copilot.lean.names import identifiers
from copilot.lean.site import Message
from copilot.lean.syntax import Command
from copilot.lean.worker import WorkerLostError
from copilot.propose import Source
from copilot.repair.checker import Checker
from copilot.repair.clock import Clock
from copilot.repair.draft import Draft, Kind, brief, is_deprecation
from copilot.repair.lists import cited
from copilot.repair.mender import Mender
from copilot.repair.spots import uses_index
from copilot.repair.survey import Untouchable, not_in_a_proof, survey
from copilot.repair.termination import Terminator, is_about_termination
from copilot.results import Result
from copilot.text import Edit

MOST_HELPFUL = 6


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


async def _command_at(engine: Engine, path: Path, text: str, offset: int) -> Command | None:
    commands = await engine.workspace.outline(path, text, offset, offset)
    return next((command for command in reversed(commands) if command.node.start <= offset), None)


async def _survey_at(
    engine: Engine, path: Path, text: str, offset: int
) -> list[Draft | Untouchable]:
    command = await _command_at(engine, path, text, offset)
    return await survey(engine.workspace, path, command) if command else []


async def broken_proofs(engine: Engine, path: Path, text: str, offset: int) -> list[Draft]:
    """Those of the command at an offset. Takes an elaboration of it, and no search."""
    return [it for it in await _survey_at(engine, path, text, offset) if isinstance(it, Draft)]


class Repairer:
    """Each declaration is checked with the earlier repairs in place, so the edits hold together."""

    leaves_gaps = False

    def __init__(
        self, engine: Engine, path: Path, text: str, seconds: float, *, wait: bool = True
    ) -> None:
        """With `wait`, the premise index is completed first."""
        self.engine, self.path, self.seconds, self._wait = engine, path, seconds, wait
        self.file = Amended(text)
        self.also: Sequence[Source] = ()
        self.repairs: list[Repair] = []
        self._helpful: list[str] = []

    def is_wanted(self, offset: int) -> bool:
        return True

    async def reach(self, offset: int) -> None:
        """Called before each command that is mended, with its offset in the author's text."""

    async def whole_file(self, on_progress: Callable[[int, int], None]) -> None:
        done, (pending, count) = 0, await self._suspects(0)
        while pending:
            on_progress(done, done + len(pending))
            (start, command), done = pending.pop(0), done + 1
            await self.reach(start)
            earlier = self.file
            try:
                await self.command_at(self.file.now(start))
            except WorkerLostError as loss:
                at = self.file.now(start)
                self.unmended(command.declarations[0].name, Message(at, at, True, str(loss)), loss)
            # A slip may have hidden the commands after it.
            if (
                command.failure is not None
                and self.file != earlier
                and count != len(await self._commands())
            ):
                pending, count = await self._suspects(start + 1)
        self.repairs.sort(key=lambda repair: repair.offset)

    async def _commands(self) -> list[Command]:
        commands = await self.engine.workspace.outline(self.path, self.file.text)
        return [command for command in commands if command.declarations]

    async def _suspects(self, first: int) -> tuple[list[tuple[int, Command]], int]:
        """The commands that Lean complains of, or all where it does not live to the file's end.

        Each has its offset in the author's text. The number is that of all commands.
        """
        suspects = commands = await self._commands()
        with contextlib.suppress(WorkerLostError):
            messages = (await audit(self.engine.workspace, self.path, self.file.text)).messages
            places = [it.start for it in messages if it.error or is_deprecation(it)]
            suspects = [c for c in commands if any(c.node.start <= at <= c.end for at in places)]
        wanted = (c for c in suspects if any(self.is_wanted(d.start) for d in c.declarations))
        placed = ((self.file.before(command.node.start), command) for command in wanted)
        return [one for one in placed if one[0] >= first], len(commands)

    async def command_at(self, offset: int) -> None:
        """Last proof first, so that offsets hold, and each is checked with the others in place."""
        if not (command := await _command_at(self.engine, self.path, self.file.text, offset)):
            return
        start = command.node.start
        found = await survey(self.engine.workspace, self.path, command)
        while await self._terminates(start, found):
            found = await _survey_at(self.engine, self.path, self.file.text, start)
        for other in (it for it in found if isinstance(it, Untouchable)):
            if self.is_wanted(other.error.start):
                self.unmended(other.name, other.error, not_in_a_proof(command, other.error))
        drafts = [it for it in found if isinstance(it, Draft) and self.is_wanted(it.start)]
        while drafts:
            draft, earlier = drafts.pop(), self.file
            await self._proof(draft)
            if self.file != earlier and drafts:
                again = await broken_proofs(self.engine, self.path, self.file.text, start)
                drafts = [it for it in again if it.start < draft.start and self.is_wanted(it.start)]

    async def _terminates(self, start: int, found: Sequence[Draft | Untouchable]) -> bool:
        """Whether hints were added for a recursion that Lean did not accept."""
        for one in found:
            errors = [f.message for f in one.faults] if isinstance(one, Draft) else [one.error]
            for error in filter(is_about_termination, errors):
                if not self.is_wanted(error.start):
                    continue
                began, text = time.monotonic(), self.file.text
                async with self.engine.workspace.open(self.path, text, start, start + 1) as site:
                    terminator = Terminator(self.engine, self.path, site, self.seconds, self.also)
                    edits = await terminator.hints(error)
                    if not edits:
                        return await self.endless(terminator, error)
                hints = [edit.text.strip() for edit in edits]
                summary = "; ".join(f"add {brief(' '.join(hint.split()))}" for hint in hints)
                result = Result("\n".join(hints), remark=summary)
                self.note(one.name, error, result, edits, ("termination",), began)
                return True
        return False

    async def endless(self, terminator: Terminator, error: Message) -> bool:
        """No hints were found. Whether the text was changed all the same."""
        return False

    async def _proof(self, draft: Draft) -> None:
        engine, path = self.engine, self.path
        first = draft.faults[0].message if draft.faults else draft.deprecations[0]
        opened = time.monotonic()
        try:
            async with engine.workspace.open(
                path, draft.text, draft.start - 1, draft.start
            ) as site:
                clock = Clock(time.monotonic() - opened)
                if self._wait and draft.faults and uses_index(engine):
                    await engine.retrievers.at(site.scope).ready(site.scope)
                checker, began = Checker(engine, path, site, self.seconds, clock), time.monotonic()
                mender = Mender(checker, self.also, self._helpful, leaves_gaps=self.leaves_gaps)
                mended = await mender.mend(draft)
            known = identifiers(draft.text[draft.start : draft.stop])
            brought = [
                it
                for it in ([] if mended.faults else cited(mended))
                if it not in known and "." in it and " " not in it
            ]
            self._helpful = [*dict.fromkeys(brought + self._helpful)][:MOST_HELPFUL]
            await self.conclude(mended, first, mender.falsehood, began)
        except WorkerLostError as loss:
            self.unmended(draft.name, first, loss)

    async def conclude(
        self, mended: Draft, first: Message, falsehood: Result | None, began: float
    ) -> None:
        """A proof is changed only if all its errors end."""
        if mended.changes and not mended.faults:
            summary = "; ".join(dict.fromkeys(change.summary for change in mended.changes))
            proof = mended.text[mended.start : mended.stop]
            result = Result(proof, mended.unproved, remark=summary)
            kinds = tuple(change.kind for change in mended.changes)
            self.note(mended.name, first, result, mended.amended.edits, kinds, began)
        elif stated := mended.misstated:
            self.unmended(mended.name, stated, not_in_a_proof(mended.command, stated))
        elif falsehood:
            self.note(mended.name, first, dataclasses.replace(falsehood, remark="not mended"))
        else:
            # A slip hides what else is wrong, and may itself have been mended.
            reason = mended.faults[0].heading if mended.faults else first.heading
            self.unmended(mended.name, first, reason)

    def unmended(self, name: str | None, error: Message, reason: object) -> None:
        self.note(name, error, Result(remark=f"not mended: {reason}"))

    def note(
        self,
        name: str | None,
        error: Message,
        result: Result,
        edits: Sequence[Edit] = (),
        kinds: tuple[Kind, ...] = (),
        began: float | None = None,
    ) -> None:
        """Applies the edits, which are of the present text."""
        old, self.file = self.file, self.file.then(*edits)
        whole = joined(edits, old.text) if edits else None
        edit = whole and shifted(whole, old.before(whole.start) - whole.start)
        seconds = began and time.monotonic() - began
        offset = old.before(error.start)
        self.repairs.append(Repair(name, offset, error.heading, result, edit, kinds, seconds))


async def repair_command(
    engine: Engine, path: Path, text: str, offset: int, seconds: float, wait: bool = False
) -> list[Repair]:
    repairer = Repairer(engine, path, text, seconds, wait=wait)
    await repairer.command_at(offset)
    return sorted(repairer.repairs, key=lambda repair: repair.offset)


async def repair_file(
    engine: Engine,
    path: Path,
    text: str,
    seconds: float,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Repair]:
    repairer = Repairer(engine, path, text, seconds)
    await repairer.whole_file(on_progress)
    return repairer.repairs
