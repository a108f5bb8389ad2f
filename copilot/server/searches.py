"""Searches that requests share, that go on after an answer, and that an edit ends."""

import asyncio
import contextlib
import logging
import math
import time
from collections.abc import Callable
from typing import Literal

from copilot.engine import Answer, Effort, Engine
from copilot.engine.holes import Hole, holes_at, surroundings
from copilot.engine.objections import NO_GOAL
from copilot.errors import TactfulError
from copilot.lean.textual.outline import guess_outline
from copilot.lean.worker import ignore_outcome
from copilot.server.ahead import Opening, Recalled
from copilot.server.documents import Revision
from copilot.server.options import Options
from copilot.text import Document

logger = logging.getLogger(__name__)

Mode = Literal["cached", "typing", "invoked", "long"]
MOST_KEPT = 64
# A search that began ahead has this long for a proof, before one in another layout replaces it.
HEAD_START_SECONDS = 0.5
# A search may have failed only because the machine was busy, so it does not stand for ever.
FAILURE_STANDS_SECONDS = 30.0


class Job:
    def __init__(self, revision: Revision, seconds: float) -> None:
        self.revision, self.seconds = revision, seconds
        self.began = time.monotonic()
        self.answer = Answer()
        self.has_news = asyncio.Event()
        """Set once there is something to show, or it is clear that typing has waited enough."""
        self.ended = asyncio.Event()
        self.stands_until = -math.inf
        """If it ran to its end with the whole index, running it again soon would find no more."""
        self.surroundings: object = None
        self.waiting: list[Mode] = []
        self.task: asyncio.Task[None]


class Searches:
    def __init__(
        self,
        engine: Engine,
        options: Options,
        on_change: Callable[[Job], None],
        on_problem: Callable[[str], None],
        on_outdated: Callable[[Revision], None],
    ) -> None:
        self._engine, self._options = engine, options
        self._on_change, self._on_problem, self._on_outdated = on_change, on_problem, on_outdated
        self._jobs: dict[tuple[Revision, tuple[Hole, ...]], Job] = {}
        self._reading: dict[asyncio.Task[tuple[Hole, ...]], Revision] = {}
        self._ahead: tuple[Opening, Job] | None = None
        self._deriving: asyncio.Task[None] | None = None

    @property
    def busy(self) -> bool:
        return any(not job.ended.is_set() for job in self._jobs.values())

    async def answer(self, revision: Revision, offset: int, mode: Mode) -> tuple[Answer, bool]:
        """What there is to show for a cursor, and whether the search is still going on."""
        reading = asyncio.create_task(self._holes(revision, offset, mode))
        self._reading[reading] = revision
        try:
            holes = await reading
        except asyncio.CancelledError:
            if reading in self._reading:
                raise
            return Answer(message="the document has changed"), False
        except (TactfulError, OSError) as error:
            self._on_problem(str(error))
            return Answer(message=str(error)), False
        finally:
            is_current = self._reading.pop(reading, None) is not None
        if is_current and not holes and mode == "typing":
            self._look_ahead(revision, offset)
        if not holes or not is_current:
            return Answer(message=NO_GOAL), False
        self._adopt(revision, offset, holes)
        self.forget_outdated(revision)
        job = self._jobs.get((revision, holes))
        if mode == "cached":
            return (job.answer, not job.ended.is_set()) if job else (Answer(holes[-1]), False)
        seconds = self._options.prove_seconds if mode == "long" else self._options.search_seconds
        if job is None or not self._serves(job, seconds):
            job = self._start(revision, holes, seconds, self._ahead_of(revision, offset))
        job.waiting.append(mode)
        try:
            await (job.has_news if mode == "typing" else job.ended).wait()
        except asyncio.CancelledError:
            if len(job.waiting) == 1:
                job.task.cancel()
            raise
        finally:
            job.waiting.remove(mode)
        return job.answer, not job.ended.is_set()

    async def _holes(self, revision: Revision, offset: int, mode: Mode) -> tuple[Hole, ...]:
        path, text, nearby = revision.path, revision.text, mode != "typing"
        if mode == "cached" and not self._engine.workspace.is_ready(path, text):
            # This must start no Lean, and no edit comes of it.
            commands = guess_outline(text, *surroundings(text, offset))
            return tuple(holes_at(commands, offset, nearby=nearby))
        return tuple(await self._engine.holes(path, text, offset, nearby=nearby))

    def _surroundings(self, revision: Revision) -> object:
        return self._engine.workspace.surroundings(revision.path, revision.text)

    @staticmethod
    def _serves(job: Job, seconds: float) -> bool:
        running = not job.ended.is_set() and not job.task.cancelling()
        return job.answer.result.kind == "proved" or (
            job.seconds >= seconds and (running or time.monotonic() < job.stands_until)
        )

    def _look_ahead(self, revision: Revision, offset: int) -> None:
        """While a statement is typed, Lean has time for what its proof is likely to need."""
        if self.busy or self._ahead_of(revision, offset):
            return
        if opening := Opening.at(revision.text, offset):
            self._drop_ahead()
            foreseen = Revision(revision.uri, -1, Document(opening.foreseen + opening.after))
            job = Job(foreseen, self._options.search_seconds)
            self._ahead = opening, self._launch(job, len(opening.foreseen))
        else:
            self._derive(revision, offset)

    def _derive(self, revision: Revision, offset: int) -> None:
        if not self._deriving or self._deriving.done():
            work = self._engine.derive(revision.path, revision.text, offset)
            self._deriving = asyncio.create_task(work)
            self._deriving.add_done_callback(ignore_outcome)

    def _ahead_of(self, revision: Revision, offset: int) -> Job | None:
        if not self._ahead or self._ahead[1].revision.uri != revision.uri:
            return None
        opening, job = self._ahead
        return job if opening == Opening.at(revision.text, offset) else None

    def _adopt(self, revision: Revision, offset: int, holes: tuple[Hole, ...]) -> None:
        """If the text has come as foreseen, the search that began ahead is this cursor's own."""
        job = self._ahead_of(revision, offset)
        if job and job.surroundings not in (None, self._surroundings(revision)):
            self._drop_ahead()
        elif job and job.revision.text == revision.text and (revision, holes) not in self._jobs:
            self._ahead, job.revision = None, revision
            self._jobs[revision, holes] = job
            self._on_change(job)

    def _drop_ahead(self) -> None:
        if self._ahead:
            self._ahead[1].task.cancel()
        self._ahead = None

    def edited(self, uri: str, revision: Revision | None) -> None:
        self.forget(uri, "the document has changed")
        if self._deriving and not revision:
            self._deriving.cancel()
        is_there = self._ahead and self._ahead[1].revision.uri == uri
        if self._ahead and is_there and not (revision and self._ahead[0].leads_to(revision.text)):
            self._drop_ahead()

    def _start(
        self, revision: Revision, holes: tuple[Hole, ...], seconds: float, ahead: Job | None
    ) -> Job:
        if not ahead:
            self._drop_ahead()
        # The cursor has moved on, unless a search is one that the user asked for and waits for.
        for key, other in list(self._jobs.items()):
            if set(other.waiting) <= {"typing"} or key == (revision, holes):
                other.task.cancel()
        while len(self._jobs) >= MOST_KEPT:
            self._jobs.pop(next(iter(self._jobs))).task.cancel()
        job = self._jobs[revision, holes] = Job(revision, seconds)
        return self._launch(job, holes, ahead)

    def _launch(self, job: Job, where: int | tuple[Hole, ...], ahead: Job | None = None) -> Job:
        job.task = asyncio.create_task(self._run(job, where, ahead))
        job.task.add_done_callback(lambda _: self._end(job))
        return job

    async def _recalled(self, ahead: Job | None) -> list[Recalled]:
        if not ahead:
            return []
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(ahead.began + HEAD_START_SECONDS - time.monotonic()):
                await ahead.has_news.wait()
        if proof := ahead.answer.proof:
            return [Recalled(proof)]
        self._drop_ahead()
        return []

    async def _run(self, job: Job, where: int | tuple[Hole, ...], ahead: Job | None) -> None:
        def on_answer(answer: Answer) -> None:
            if job.answer.hole:  # The first call brings only the goal.
                job.has_news.set()
            job.surroundings = job.surroundings or self._surroundings(job.revision)
            if answer != job.answer:
                job.answer = answer
                self._on_change(job)

        revision, retrievers = job.revision, self._engine.retrievers
        try:
            job.answer = await self._engine.suggest(
                revision.path,
                revision.text,
                where,
                Effort(job.seconds, advises=True),
                nearby=False,
                also=await self._recalled(ahead),
                on_answer=on_answer,
            )
            if job.answer.hole and not retrievers.indexed_lately(job.seconds):
                job.stands_until = time.monotonic() + FAILURE_STANDS_SECONDS
            if job.answer.proof and job.answer.hole:
                self._derive(revision, job.answer.hole.start)
        except (TactfulError, OSError) as error:
            self._fail(job, str(error))
        except Exception as error:
            logger.exception("the search failed")
            self._fail(job, f"internal error: {error!r} (see the log)")

    def _fail(self, job: Job, problem: str) -> None:
        job.answer = Answer(message=problem)
        # The user may never type a text that was foreseen. If they do, its search begins anew.
        if job in self._jobs.values():
            self._on_problem(problem)

    def _end(self, job: Job) -> None:
        job.has_news.set()
        job.ended.set()
        self._on_change(job)

    def forget_outdated(self, revision: Revision) -> None:
        """Forget what was found for the document if its imports or its toolchain have changed."""
        known = {job.surroundings for job in self._jobs.values() if job.revision is revision}
        if (known := known - {None}) and known != {self._surroundings(revision)}:
            self.forget(revision.uri, "the imports or the toolchain have changed")
            self._on_outdated(revision)

    def forget(self, uri: str, reason: str) -> None:
        """Nothing that was found for the document may be shown any more."""
        for reading in [task for task, revision in self._reading.items() if revision.uri == uri]:
            del self._reading[reading]
            reading.cancel()
        for key in [key for key in self._jobs if key[0].uri == uri]:
            job = self._jobs.pop(key)
            job.answer = Answer(message=reason)
            job.task.cancel()
