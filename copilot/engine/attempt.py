"""One search at one hole: when to search, and when to stop and look at what there is."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass

from copilot.engine.confirm import Place, Wording
from copilot.engine.crashers import Crashers
from copilot.engine.proofs import Proofs
from copilot.engine.refute import refute, refute_with_plausible
from copilot.engine.search import Search
from copilot.engine.steps import Steps
from copilot.lean.worker import WorkerLostError, ignore_outcome
from copilot.propose import Source
from copilot.results import Refutation

REFUTE_AFTER_SECONDS = 0.4
STEPS_AFTER_SECONDS = 1.2
PLAUSIBLE_AFTER_SECONDS = 4.0
# A proof with an unproved lemma may be hollow, so a real one is worth this share of the time.
PAST_UNPROVED_SHARE = 0.2
SINGLE_STEP_SECONDS = 1.5
MOST_SHOWN = 5
MOST_STEPS = 3
NO_PROOF = "no proof was found"


@dataclass(frozen=True)
class Effort:
    seconds: float
    alternatives: bool = True
    """Whether to look for steps and further proofs, or to stop at the first proof."""
    past_unproved: bool = True
    """Whether to go on after a proof that uses an unproved lemma."""
    advises: bool = False
    """Whether a search that fails takes a little longer, to say what it has learnt."""


class Attempt:
    def __init__(self, place: Place, sources: Sequence[Source], crashers: Crashers) -> None:
        self.place, self._crashers = place, crashers
        self.search = Search(place.site, sources, crashers, place.typed, place.declaration)
        self._proofs, self._steps = Proofs(place, self.search), Steps(place, self.search)
        self._began = self._deadline = self._past_unproved = 0.0
        self._stops_at_unproved = False
        self._test: asyncio.Task[None] | None = None
        self._side_work: set[asyncio.Task[None]] = set()
        self.refutation: Refutation | None = None
        self.obstacle: str | None = None
        """A false lemma with which there would have been a proof."""
        self.met_unproved = False
        self.waited = 0.0
        self.out_of_ideas = False

    @property
    def was_tested(self) -> bool:
        return self._test is not None

    @property
    def failure(self) -> str:
        if self.refutation:
            return str(self.refutation)
        return f"{NO_PROOF} but one that uses {self.obstacle}" if self.obstacle else NO_PROOF

    @property
    def wordings(self) -> tuple[Wording, ...]:
        if self.refutation:
            return ()  # A proof of a false goal can only rest on a false lemma.
        shown = self._proofs.confirmed
        if all(proof.unproved for proof in shown):
            shown += self._steps.confirmed
        return tuple(sorted(shown, key=lambda suggestion: suggestion.rank))[:MOST_SHOWN]

    async def run(
        self,
        effort: Effort,
        report: Callable[[], None],
        before_lasting: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        """The clock stands while `before_lasting` is awaited, once the goal has proved hard."""
        self._began = time.monotonic()
        self._deadline = self._began + effort.seconds
        self._past_unproved = PAST_UNPROVED_SHARE * effort.seconds
        self._stops_at_unproved = not effort.past_unproved
        try:
            if await self._search_and_test(effort, report, before_lasting):
                await self._proofs.improve()
                if effort.alternatives:
                    await self._proofs.add_alternatives()
        except WorkerLostError:
            # Beside other searches, the fault may be theirs.
            suspects = set() if self.place.shared else self.search.in_flight
            self._crashers.blame(self.search.roots[0].subgoal.key, suspects)
            raise
        finally:
            self._stop()

    async def _search_and_test(
        self,
        effort: Effort,
        report: Callable[[], None],
        before_lasting: Callable[[], Awaitable[None]] | None,
    ) -> bool:
        """Whether there is a proof. Tests and steps are worked on beside the search."""

        async def test() -> None:
            self._start(self._refute())
            if before_lasting:
                await self._wait_for(before_lasting)

        async def steps() -> None:
            if effort.alternatives:
                await self._steps.update(MOST_STEPS)
                report()

        async def early_steps() -> None:
            self._start(steps())

        async def ask_plausible() -> None:
            self._start(self._note(refute_with_plausible(self.place)))

        for seconds, interlude in (
            (REFUTE_AFTER_SECONDS, test),
            (STEPS_AFTER_SECONDS, early_steps),
            (PLAUSIBLE_AFTER_SECONDS, ask_plausible),
            (effort.seconds, None),
        ):
            if interlude and seconds >= effort.seconds:
                continue
            if await self._prove(self._began + self.waited + seconds, report):
                self._end_side_work()
                return True
            if self.refutation or (self.met_unproved and not effort.past_unproved):
                return False
            if interlude:
                await interlude()
        self.out_of_ideas = time.monotonic() < self._deadline
        self.search.pause()
        while self._side_work and not self.refutation:
            await asyncio.wait(self._side_work, return_when="FIRST_COMPLETED")
            self._collect()
        if not self.refutation:
            await steps()
        return False

    def _start(self, work: Coroutine[None, None, None]) -> None:
        self._side_work.add(asyncio.create_task(work))

    def _collect(self) -> None:
        """Raises what the finished side work has raised."""
        for task in [task for task in self._side_work if task.done()]:
            self._side_work.remove(task)
            task.result()

    def _end_side_work(self) -> None:
        for task in [*self._side_work, *filter(None, [self._test])]:
            task.cancel()
            task.add_done_callback(ignore_outcome)
        self._side_work.clear()

    def _stop(self) -> None:
        self._end_side_work()
        self.search.pause()

    async def _wait_for(self, permission: Callable[[], Awaitable[None]]) -> None:
        """The clock stands meanwhile. A goal that proves false needs to wait no longer."""
        since = time.monotonic()
        await self._unless_refuted(permission())
        self.waited = time.monotonic() - since
        self._deadline += self.waited
        self.search.forgive(self.waited)

    async def _unless_refuted(self, work: Awaitable[None]) -> None:
        if not self._side_work:
            return await work
        task = asyncio.ensure_future(work)
        try:
            while not (task.done() or self.refutation):
                await asyncio.wait([task, *self._side_work], return_when="FIRST_COMPLETED")
                self._collect()
        finally:
            task.cancel()
            await asyncio.wait([task])
        return None if task.cancelled() else task.result()

    async def single_step(self) -> Wording | None:
        """The best that the sources give, when they look only at the hole's own goal."""
        self._deadline = time.monotonic() + SINGLE_STEP_SECONDS
        try:
            if not await self._prove(self._deadline, lambda: None):
                await self._steps.update(1)
        finally:
            self._stop()
        return next(iter(self.wordings), None)

    async def _prove(self, until: float, report: Callable[[], None]) -> bool:
        """Whether a proof that rests on nothing unproved has been confirmed by then."""
        while True:
            await self._unless_refuted(self.search.run(min(until, self._deadline), self._deadline))
            if self.refutation or not self.search.solved:
                return False
            self.search.pause()
            found = await self._proofs.add_solution()
            if found and not found.unproved:
                report()
                return True
            leaning = self._proofs.leaning
            self.obstacle = leaning.objection or self.obstacle
            if leaning.lemmas:
                self.met_unproved = True
                # An unproved lemma that closes a false goal is false too.
                await self._refute()
                report()
            if self.refutation or (self.met_unproved and self._stops_at_unproved):
                return False
            if found:
                self._deadline = min(self._deadline, time.monotonic() + self._past_unproved)
            # A recursive call passes the screen, and may then fail to terminate.
            own = [it.name or "" for it in self.place.site.baseline.command.declarations]
            words = {name.rpartition(".")[2] for name in leaning.names or own}
            self.search.reject({lemma.constant for lemma in leaning.lemmas}, words)

    async def _note(self, test: Awaitable[Refutation | None]) -> None:
        found = await test
        self.refutation = self.refutation or found

    async def _refute(self) -> None:
        """The goal is tested once, however often this is asked for."""
        left = self._deadline - time.monotonic()
        self._test = self._test or asyncio.create_task(self._note(refute(self.place, left)))
        await self._test
