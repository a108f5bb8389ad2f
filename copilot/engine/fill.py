"""Fills the sorries of a file."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from copilot.engine.attempt import Effort
from copilot.engine.core import Answer, Engine
from copilot.engine.falsehoods import AFTER_FALSE, Falsehoods
from copilot.engine.holes import Hole
from copilot.lean.syntax import Command
from copilot.lean.worker import WorkerLostError
from copilot.results import Refutation
from copilot.text import Edit, applied, moved

# With more sorries than this, to confirm each proof in the whole declaration would take most time.
FEW_SORRIES = 3


@dataclass(frozen=True)
class Filling:
    """Its offsets refer to the text before any filling."""

    start: int
    stop: int
    declaration: str | None
    answer: Answer
    edit: Edit | None


def may_have_sorries(text: str) -> bool:
    """Spares a file that has none the start of Lean."""
    return "sorry" in text or "admit" in text


class _Filler:
    def __init__(self, engine: Engine, path: Path, text: str, seconds: float) -> None:
        self._engine, self._path, self._text = engine, path, text
        self._effort = Effort(seconds, alternatives=False)
        self._false = Falsehoods()
        self.fillings: list[Filling] = []

    @property
    def _edits(self) -> list[Edit]:
        return [filling.edit for filling in self.fillings if filling.edit]

    def _now(self, hole: Hole) -> Hole:
        start = moved(self._edits, hole.start)
        return Hole(start, start + hole.stop - hole.start, "sorry")

    def _keep(self, command: Command, hole: Hole, asked: Hole, answer: Answer) -> None:
        shift, edit = asked.start - hole.start, answer.proof.edit if answer.proof else None
        edit = edit and dataclasses.replace(edit, start=edit.start - shift, stop=edit.stop - shift)
        declaration = command.declaration_at(hole.start)
        name = declaration.full_name if declaration else None
        if answer.refutation:
            self._false.note(command, hole.start, answer.refutation)
        self.fillings.append(Filling(hole.start, hole.stop, name, answer, edit))

    async def together(
        self, command: Command, holes: Sequence[Hole], progressed: Callable[[int], None]
    ) -> list[Hole]:
        """Gives the holes that have to be taken one at a time."""
        asked, text = [self._now(hole) for hole in holes], applied(self._edits, self._text)
        numbers = {now: number for number, now in enumerate(asked)}

        def wanted(now: Hole) -> bool:
            progressed(numbers[now])
            return not self._false.reach(holes[numbers[now]].start)

        def note(now: Hole, refutation: Refutation) -> None:
            self._false.note(command, holes[numbers[now]].start, refutation)

        answers = await self._engine.prove_together(
            self._path, text, asked, self._effort, self._false.lemmas, wanted, note
        )
        for hole, now in zip(holes, asked, strict=True):
            if now in answers:
                self._keep(command, hole, now, answers[now])
        return [hole for hole, now in zip(holes, asked, strict=True) if now not in answers]

    async def alone(self, command: Command, hole: Hole, progressed: Callable[[int], None]) -> None:
        asked, text = self._now(hole), applied(self._edits, self._text)
        if self._false.reach(hole.start):
            self._keep(command, hole, asked, Answer(message=AFTER_FALSE))
            return
        try:
            answer = await self._engine.suggest(
                self._path,
                text,
                [asked],
                self._effort,
                wait_for_index=True,
                refuted=self._false.lemmas,
                on_answer=lambda _: progressed(0),
            )
        except WorkerLostError as loss:
            answer = Answer(message=str(loss))
        self._keep(command, hole, asked, answer)


async def fill_sorries(
    engine: Engine,
    path: Path,
    text: str,
    seconds: float,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Filling]:
    """Each proof is confirmed with those found before it in place, so the edits hold together."""
    commands = await engine.workspace.outline(path, text) if may_have_sorries(text) else []
    filler, total = _Filler(engine, path, text, seconds), sum(len(c.sorries) for c in commands)

    def progressed(more: int) -> None:
        on_progress(len(filler.fillings) + more, total)

    for command in commands:
        holes = [Hole(one.start, one.stop, "sorry") for one in command.sorries]
        if len(holes) > FEW_SORRIES and not command.guessed:
            holes = await filler.together(command, holes, progressed)
        for hole in holes:
            await filler.alone(command, hole, progressed)
    return sorted(filler.fillings, key=lambda filling: filling.start)
