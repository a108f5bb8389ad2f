"""Mends the errors of a file and fills its sorries, from the top down."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from copilot.engine import Engine, fill_sorries
from copilot.engine.amended import Amended
from copilot.engine.given import Given
from copilot.lean.audit import command_at
from copilot.lean.syntax import Declaration
from copilot.project.searches import Finding, OpenGoal, Progressed
from copilot.repair.repairs import repair_file
from copilot.results import Result


@dataclass(frozen=True)
class _Piece:
    """What came of one error or `sorry`, at its offset in the author's text."""

    offset: int
    result: Result
    error: str | None = None
    changes: tuple[str, ...] = ()


class Finisher:
    def __init__(
        self,
        engine: Engine,
        path: Path,
        text: str,
        seconds: float,
        wanted: Callable[[int], bool],
        given: Given,
        *,
        partial: bool,
    ) -> None:
        self._engine, self._path, self._seconds = engine, path, seconds
        self._wanted, self._given, self._partial = wanted, given, partial
        self._file = Amended(text)
        self._pieces: list[_Piece] = []

    async def run(self, progressed: Progressed) -> list[Finding]:
        found = await repair_file(self._engine, self._path, self._file.text, self._seconds)
        found = [one for one in found if self._wanted(one.offset)]
        self._pieces += [_Piece(one.offset, one.result, one.error) for one in found]
        self._file = self._file.then(*(one.edit for one in found if one.edit))
        fillings = await fill_sorries(
            self._engine,
            self._path,
            self._file.text,
            self._seconds,
            progressed,
            wanted=lambda at: self._wanted(self._file.before(at)),
        )
        self._pieces += [_Piece(self._file.before(f.start), f.answer.result) for f in fillings]
        self._file = self._file.then(*(one.edit for one in fillings if one.edit))
        return await self._findings()

    async def _findings(self) -> list[Finding]:
        file = self._file
        commands = (
            await self._engine.workspace.outline(self._path, file.text) if self._pieces else []
        )
        groups: dict[Declaration | None, list[_Piece]] = defaultdict(list)
        for piece in sorted(self._pieces, key=lambda piece: piece.offset):
            at = file.now(piece.offset)
            command = command_at(commands, at)
            groups[command.declaration_at(at) or next(iter(command.declarations), None)].append(
                piece
            )
        starts = [file.before(one.start) if one else it[0].offset for one, it in groups.items()]
        edges, findings = [0, *starts[1:], len(file.original) + 1], []
        for number, (declaration, pieces) in enumerate(groups.items()):
            edits = tuple(e for e in file.edits if edges[number] <= e.start < edges[number + 1])
            left = [piece for piece in pieces if piece.result.proof is None]
            changes = list(dict.fromkeys(change for piece in pieces for change in piece.changes))
            if left or not declaration:
                result = min(left or pieces, key=lambda it: not it.result.refutation).result
            else:
                value = declaration.term or declaration.value
                unproved = tuple(sorted({n for piece in pieces for n in piece.result.unproved}))
                result = Result(file.text[value.start : declaration.value.stop], unproved)
            details = {"declaration": declaration and declaration.full_name, "changes": changes}
            goals = tuple(OpenGoal(piece.offset, piece.result, piece.error) for piece in left)
            at = file.before(declaration.keyword.start) if declaration else starts[number]
            findings.append(Finding(at, result, edits, details, goals))
        return findings
