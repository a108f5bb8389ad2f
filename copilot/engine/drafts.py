"""Searches at many sorries of one text side by side, and leaves the confirming for later."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from copilot.engine.attempt import Effort
from copilot.engine.confirm import Place, Wording
from copilot.engine.core import Engine
from copilot.engine.cores import CORES, Turns
from copilot.engine.holes import Hole
from copilot.engine.objections import objection
from copilot.lean.site import Site
from copilot.lean.worker import WorkerLostError
from copilot.propose import Source
from copilot.results import Advice, Refutation


@dataclass(frozen=True)
class Draft:
    """How a search ended. Lean has yet to check its proof in the whole declaration."""

    wording: Wording | None
    seconds: float
    refutation: Refutation | None
    failure: str
    met_unproved: bool
    """An unproved lemma had a part in it, so it may end otherwise once that lemma is proved."""
    advice: Advice | None


@dataclass
class Drafter:
    """Each search takes a core. One that lasts waits for two, which it needs to find as much."""

    engine: Engine
    path: Path
    text: str
    effort: Effort
    refuted: Mapping[str, str]
    wanted: Callable[[Hole], bool]
    """Asked when a hole's turn comes."""
    on_draft: Callable[[Hole, Draft], None]
    also: Sequence[Source] = ()

    def __post_init__(self) -> None:
        self._declarations, self._holes = Turns(lambda: CORES.idle), Turns(lambda: CORES.idle)
        self._lasting = Turns(lambda: CORES.idle // 2)

    async def run(self, declarations: Sequence[Sequence[Hole]]) -> None:
        """A hole without a goal gets no draft, and nor does one whose worker was lost."""
        await _all([asyncio.create_task(self._declaration(holes)) for holes in declarations])

    async def _declaration(self, holes: Sequence[Hole]) -> None:
        others = [hole.start for hole in holes[1:]]
        async with self._declarations.take():
            with contextlib.suppress(WorkerLostError):
                opening = self.engine.workspace.open(self.path, self.text, *holes[0].marked, others)
                async with opening as site:
                    await self.engine.await_index(site)
                    await _all([asyncio.create_task(self._hole(site, hole)) for hole in holes])

    async def _hole(self, opened: Site, hole: Hole) -> None:
        async with self._holes.take(), contextlib.AsyncExitStack() as held:
            site = opened.beside(hole.start)
            if not self.wanted(hole) or await objection(site, self.text, hole, True):
                return
            place = Place(self.engine.workspace, site, self.text, hole, self.refuted, shared=True)
            attempt, began = self.engine.attempt(place, self.also), time.monotonic()
            await attempt.run(
                self.effort, lambda: None, lambda: held.enter_async_context(self._lasting.take())
            )
            self.engine.on_search(attempt.search)
            seconds = time.monotonic() - began - attempt.waited
            wording = next(iter(attempt.wordings), None)
            ending = attempt.refutation, attempt.failure, attempt.met_unproved
            advice = await self.engine.advice(attempt, self.effort)
            self.on_draft(hole, Draft(wording, seconds, *ending, advice))


async def _all(tasks: list[asyncio.Task[None]]) -> None:
    """Unlike a task group, it raises the first error as it is."""
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
