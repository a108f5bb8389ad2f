"""Fills the sorries of a file."""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from copilot.engine.amended import Amended, shifted
from copilot.engine.attempt import Effort
from copilot.engine.confirm import Wording, confirm_most
from copilot.engine.core import Answer, Engine
from copilot.engine.drafts import Draft, Drafter
from copilot.engine.falsehoods import AFTER_FALSE, Falsehoods, feeds
from copilot.engine.holes import Hole
from copilot.lean.syntax import Command, Syntax
from copilot.lean.worker import WorkerLostError
from copilot.propose import Source
from copilot.system import usable_cores
from copilot.text import Edit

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
    def __init__(
        self,
        engine: Engine,
        path: Path,
        text: str,
        seconds: float,
        on_progress: Callable[[int], None],
        wanted: Callable[[int], bool],
        also: Sequence[Source],
        false_lemmas: dict[str, str],
    ) -> None:
        self._wanted, self._also = wanted, also
        self._engine, self._path, self._text = engine, path, text
        self._effort = Effort(seconds, alternatives=False, advises=True)
        self._on_progress = on_progress
        self._false = Falsehoods(false_lemmas)
        self._drafts: dict[Hole, Draft] = {}
        self._fillings: dict[Hole, Filling] = {}

    @property
    def fillings(self) -> list[Filling]:
        return sorted(self._fillings.values(), key=lambda filling: filling.start)

    @property
    def _amended(self) -> Amended:
        return Amended.of(self._text, (filling.edit for filling in self._fillings.values()))

    def _sorries(self, command: Command) -> list[Syntax]:
        return [one for one in command.sorries if self._wanted(one.start)]

    def _holes(self, command: Command) -> list[Hole]:
        return [Hole(one.start, one.stop, "sorry") for one in self._sorries(command)]

    def _progressed(self) -> None:
        self._on_progress(len(self._drafts.keys() | self._fillings.keys()))

    def _keep(self, command: Command, hole: Hole, shift: int, answer: Answer) -> None:
        """The answer is about a text in which the hole stands `shift` further on."""
        edit = shifted(answer.proof.edit, -shift) if answer.proof else None
        declaration = command.declaration_at(hole.start)
        name = declaration.full_name if declaration else None
        if answer.refutation:
            self._false.note(command, hole.start, answer.refutation)
        self._fillings[hole] = Filling(hole.start, hole.stop, name, answer, edit)

    async def draft(self, commands: Sequence[Command], *, ahead: bool) -> None:
        """A draft that is made `ahead` of the fillings above it must not depend on them."""
        effort = replace(self._effort, past_unproved=not ahead)
        origins: dict[Hole, tuple[Command, Hole]] = {}
        for command in commands:
            holes = [hole for hole in self._holes(command) if hole not in self._drafts]
            shift = self._amended.shift(holes[0].start) if holes else 0
            origins |= {shifted(hole, shift): (command, hole) for hole in holes}

        def wanted(now: Hole) -> bool:
            self._progressed()
            return not self._false.reach(origins[now][1].start)

        def keep(now: Hole, draft: Draft) -> None:
            command, hole = origins[now]
            if draft.refutation:
                self._false.note(command, hole.start, draft.refutation)
            if draft.refutation or not (ahead and draft.met_unproved):
                wording = draft.wording and _moved(draft.wording, hole.start - now.start)
                self._drafts[hole] = replace(draft, wording=wording)

        text, lemmas = self._amended.text, self._false.lemmas
        groups = groupby(origins, key=lambda now: origins[now][0].end)
        drafter = Drafter(self._engine, self._path, text, effort, lemmas, wanted, keep, self._also)
        await drafter.run([list(holes) for _, holes in groups])

    async def fill(self, command: Command) -> None:
        holes = self._holes(command)
        for sorry, hole in zip(self._sorries(command), holes, strict=True):
            if hole not in self._drafts and not self._false.reach(hole.start):
                # It may yet prove false, and then what follows from it must stay open.
                for later in [it for it in holes if it in self._drafts and feeds(sorry, it.start)]:
                    del self._drafts[later]
        if sum(hole not in self._drafts for hole in holes) > FEW_SORRIES and not command.guessed:
            await self.draft([command], ahead=False)
        drafted = [h for h in holes if h in self._drafts and not self._false.reach(h.start)]
        with contextlib.suppress(WorkerLostError):
            await self._confirm(command, [hole for hole in drafted if self._drafts[hole].wording])
        for hole in drafted:
            if not (draft := self._drafts[hole]).wording:
                answer = Answer(hole, message=draft.failure, refutation=draft.refutation)
                self._keep(command, hole, 0, replace(answer, advice=draft.advice))
        for hole in holes:
            if hole not in self._fillings:
                await self._alone(command, hole)

    async def _confirm(self, command: Command, holes: Sequence[Hole]) -> None:
        if not holes:
            return
        shift, text = self._amended.shift(holes[0].start), self._amended.text
        drafts = {shifted(hole, shift): self._drafts[hole] for hole in holes}
        wordings = [(now, _moved(it.wording, shift)) for now, it in drafts.items() if it.wording]
        async with self._engine.workspace.open(self._path, text, *wordings[0][0].marked) as site:
            for now, suggestion in await confirm_most(site, wordings):
                answer = Answer(now, (), (suggestion,), None, drafts[now].seconds)
                self._keep(command, shifted(now, -shift), shift, answer)

    async def _alone(self, command: Command, hole: Hole) -> None:
        shift = self._amended.shift(hole.start)
        if self._false.reach(hole.start):
            self._keep(command, hole, shift, Answer(message=AFTER_FALSE))
            return
        try:
            answer = await self._engine.suggest(
                self._path,
                self._amended.text,
                [shifted(hole, shift)],
                self._effort,
                wait_for_index=True,
                also=self._also,
                refuted=self._false.lemmas,
                on_answer=lambda _: self._progressed(),
            )
        except WorkerLostError as loss:
            answer = Answer(message=str(loss))
        self._keep(command, hole, shift, answer)


def _moved(wording: Wording, shift: int) -> Wording:
    return replace(wording, edit=shifted(wording.edit, shift))


async def fill_sorries(
    engine: Engine,
    path: Path,
    text: str,
    seconds: float,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    *,
    within: range | None = None,
    wanted: Callable[[int], bool] = lambda offset: True,
    also: Sequence[Source] = (),
    false_lemmas: dict[str, str] | None = None,
) -> list[Filling]:
    """Each proof is confirmed with those found before it in place, so the edits hold together.

    `false_lemmas` carries what was refuted from one call to the next.
    """
    span = range(len(text)) if within is None else within
    if not may_have_sorries(text[span.start : span.stop]):
        return []

    def is_wanted(offset: int) -> bool:
        return offset in span and wanted(offset)

    commands = await engine.workspace.outline(path, text, span.start, span.stop)
    commands = [it for it in commands if any(is_wanted(one.start) for one in it.sorries)]
    total = sum(is_wanted(one.start) for command in commands for one in command.sorries)
    lemmas = {} if false_lemmas is None else false_lemmas
    filler = _Filler(
        engine, path, text, seconds, lambda done: on_progress(done, total), is_wanted, also, lemmas
    )
    if total > 1 and usable_cores() > 1 and not commands[0].guessed:
        await filler.draft(commands, ahead=True)
    for command in commands:
        await filler.fill(command)
    return filler.fillings
