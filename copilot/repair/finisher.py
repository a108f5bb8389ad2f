"""Mends the errors of a file and fills its sorries, from the top down."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from copilot.engine import Engine, Filling, fill_sorries
from copilot.engine.amended import Amended
from copilot.engine.edits import as_theorems
from copilot.engine.falsehoods import AFTER_FALSE, feeds
from copilot.engine.given import Given
from copilot.lean.audit import command_at
from copilot.lean.site import Message
from copilot.lean.syntax import Declaration
from copilot.project.searches import Finding, OpenGoal, Progressed
from copilot.project.selection import unknown_lemmas
from copilot.repair.advising import advised
from copilot.repair.draft import Draft, brief
from copilot.repair.gaps import closed
from copilot.repair.indenting import indenting
from copilot.repair.repairs import Repairer
from copilot.repair.termination import Terminator
from copilot.results import Result
from copilot.text import Edit


@dataclass(frozen=True)
class _Piece:
    """What came of one error or `sorry`, at its offset in the author's text."""

    offset: int
    result: Result
    error: str | None = None
    changes: tuple[str, ...] = ()


def _of_filling(filling: Filling, offset: int) -> _Piece:
    proof = filling.answer.proof
    changes = (f"replace `sorry` with {brief(proof.script)}",) if proof else ()
    return _Piece(offset, filling.answer.result, None, changes)


class Finisher(Repairer):
    leaves_gaps = True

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
        super().__init__(engine, path, text, seconds)
        self.also = [given] if given.lemmas else []
        self._wanted, self._partial = wanted, partial
        self._pieces: list[_Piece] = []
        self._false_lemmas: dict[str, str] = {}
        self._reached = 0
        self._handled: list[range] = []
        """The proofs whose sorries have had their turn, in the author's text."""

    def is_wanted(self, offset: int) -> bool:
        return self._wanted(self.file.before(offset))

    async def run(self, progressed: Progressed) -> list[Finding]:
        workspace, text = self.engine.workspace, self.file.text
        lemmas = await unknown_lemmas(workspace, self.path, text)
        starts = [it.declarations[0].keyword.start for it in lemmas]
        edits = await as_theorems(workspace, self.path, text, [*filter(self._wanted, starts)])
        self.file = self.file.then(*edits)
        summary = ("replace `lemma` with `theorem`",)
        self._pieces += [_Piece(edit.start, Result(""), changes=summary) for edit in edits]
        edits = await indenting(workspace, self.path, self.file.text, self.is_wanted)
        places = (self.file.before(edit.start) - 1 for edit in edits)
        self._pieces += [_Piece(at, Result(""), changes=("indent the proof",)) for at in places]
        self.file = self.file.then(*edits)
        await self.whole_file(progressed)
        await self.reach(len(text), progressed)
        for one in self.repairs:
            changes = (one.result.remark or "",) if one.edit else ()
            self._pieces.append(_Piece(one.offset, one.result, one.error, changes))
        return await self._findings()

    async def reach(self, offset: int, progressed: Progressed = lambda done, total: None) -> None:
        """The sorries above a proof go first, so that it can rest on what they become."""
        file, start, self._reached = self.file, self._reached, offset

        def wanted(at: int) -> bool:
            return self.is_wanted(at) and not any(file.before(at) in it for it in self._handled)

        within = range(file.now(start), file.now(offset))
        self.file = file.then(*await self._fill(file, within, wanted, progressed))

    async def _fill(
        self,
        file: Amended,
        within: range,
        wanted: Callable[[int], bool],
        progressed: Progressed = lambda done, total: None,
    ) -> list[Edit]:
        fillings = await fill_sorries(
            self.engine,
            self.path,
            file.text,
            self.seconds,
            progressed,
            within=within,
            wanted=wanted,
            also=self.also,
            false_lemmas=self._false_lemmas,
        )
        self._pieces += [_of_filling(one, file.before(one.start)) for one in fillings]
        return [one.edit for one in fillings if one.edit]

    async def endless(self, terminator: Terminator, error: Message) -> bool:
        if not self._partial or not (edits := await terminator.admitted(error)):
            return False
        result = Result(remark="no measure was found that decreases")
        self._pieces.append(_Piece(self.file.before(error.start), result, error.heading))
        before = self.file.before
        self._handled += [range(before(edit.start), before(edit.stop) + 1) for edit in edits]
        self.file = self.file.then(*edits)
        return True

    async def conclude(
        self, mended: Draft, first: Message, falsehood: Result | None, began: float
    ) -> None:
        """What was mended is kept, even if there are gaps."""
        # Behind an error that not even a gap ends, as in the statement, Lean has checked nothing.
        if mended.faults:
            return await super().conclude(mended, first, falsehood, began)
        if not mended.standing and not mended.gaps:
            return
        mended = await advised(self.engine, self.path, mended, self.seconds, self.also)
        before, file = self.file.before, self.file.then(*mended.amended.edits)
        changes = tuple(change.summary for change in mended.changes)
        pieces = [_Piece(before(first.start), Result("", mended.unproved), changes=changes)]
        left = [_Piece(before(gap.origin), gap.result, gap.error) for gap, _ in mended.gaps]
        earlier = [*self._pieces]
        proof, sorries = range(mended.start, mended.stop), mended.command.sorries
        made = {it: gap for it in sorries for gap, (a, b) in mended.gaps if a <= it.start < b}
        false = [one for one, gap in made.items() if gap.is_false_claim]
        own = {it.start for it in sorries if it not in made and it.start in proof}
        barred = {at for at in own if any(feeds(one, at) for one in false)}
        pieces += [_Piece(file.before(at), Result(remark=AFTER_FALSE)) for at in barred]
        self._handled.append(range(file.before(proof.start), file.before(proof.stop) + 1))
        edits = await self._fill(file, proof, (own - barred).__contains__)
        filled, now = file.then(*edits), Amended.of(file.text, edits).now
        if gaps := [(gap, (now(start), now(stop))) for gap, (start, stop) in mended.gaps]:
            workspace, start = self.engine.workspace, mended.command.node.start
            # Half a translation would be neither Lean 3 nor Lean 4.
            is_old = self.file.text.startswith("begin", mended.start) and not self._partial
            kept = (
                None
                if is_old
                else await closed(workspace, self.path, filled, start, gaps, partial=self._partial)
            )
            if not kept:
                self._pieces = earlier + left
                self._handled.pop()
                return
            filled = kept
        self.file = filled
        self._pieces += pieces + left

    async def _findings(self) -> list[Finding]:
        file = self.file
        commands = await self.engine.workspace.outline(self.path, file.text) if self._pieces else []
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
