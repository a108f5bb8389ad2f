"""One search at one hole: when to search, and when to stop and look at what there is."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from copilot.engine.confirm import Place, Wording
from copilot.engine.crashers import Crashers
from copilot.engine.proofs import Proofs
from copilot.engine.refute import refute, refute_with_plausible
from copilot.engine.search import Search
from copilot.engine.steps import Steps
from copilot.lean.worker import WorkerLostError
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


@dataclass(frozen=True)
class Effort:
    seconds: float
    alternatives: bool = True
    """Whether to look for steps and further proofs, or to stop at the first proof."""


class Attempt:
    def __init__(self, place: Place, sources: Sequence[Source], crashers: Crashers) -> None:
        self._place, self._crashers = place, crashers
        self.search = Search(place.site, sources, crashers, place.typed, place.declaration)
        self._proofs, self._steps = Proofs(place, self.search), Steps(place, self.search)
        self._deadline = self._past_unproved = 0.0
        self._tested = False
        self.refutation: Refutation | None = None
        self.obstacle: str | None = None
        """A false lemma with which there would have been a proof."""

    @property
    def wordings(self) -> tuple[Wording, ...]:
        if self.refutation:
            return ()  # A proof of a false goal can only rest on a false lemma.
        shown = self._proofs.confirmed
        if all(proof.unproved for proof in shown):
            shown += self._steps.confirmed
        return tuple(sorted(shown, key=lambda suggestion: suggestion.rank))[:MOST_SHOWN]

    async def run(self, effort: Effort, report: Callable[[], None]) -> None:
        async def steps() -> None:
            if effort.alternatives:
                await self._steps.update(MOST_STEPS)
                report()

        async def ask_plausible() -> None:
            self.refutation = await refute_with_plausible(self._place)

        pauses: list[tuple[float, Callable[[], Awaitable[None]]]] = [
            (REFUTE_AFTER_SECONDS, self._refute),
            (STEPS_AFTER_SECONDS, steps),
            (PLAUSIBLE_AFTER_SECONDS, ask_plausible),
        ]
        pauses = [
            *(pause for pause in pauses if pause[0] < effort.seconds),
            (effort.seconds, steps),
        ]
        began = time.monotonic()
        self._deadline = began + effort.seconds
        self._past_unproved = PAST_UNPROVED_SHARE * effort.seconds
        try:
            for seconds, interlude in pauses:
                if await self._prove(began + seconds, report):
                    await self._proofs.improve()
                    if effort.alternatives:
                        await self._proofs.add_alternatives()
                    return
                if not self.refutation:
                    await interlude()
                if self.refutation:
                    return
        except WorkerLostError:
            self._crashers.blame(self.search.roots[0].subgoal.key, self.search.in_flight)
            raise
        finally:
            self.search.pause()

    async def single_step(self) -> Wording | None:
        """The best that the sources give, when they look only at the hole's own goal."""
        self._deadline = time.monotonic() + SINGLE_STEP_SECONDS
        try:
            if not await self._prove(self._deadline, lambda: None):
                await self._steps.update(1)
        finally:
            self.search.pause()
        return next(iter(self.wordings), None)

    async def _prove(self, until: float, report: Callable[[], None]) -> bool:
        """Whether a proof that rests on nothing unproved has been confirmed by then."""
        while True:
            await self.search.run(min(until, self._deadline), self._deadline)
            if not self.search.solved:
                return False
            self.search.pause()
            found = await self._proofs.add_solution()
            if found and not found.unproved:
                report()
                return True
            leaning = self._proofs.leaning
            self.obstacle = leaning.objection or self.obstacle
            if leaning.lemmas:
                # An unproved lemma that closes a false goal is false too.
                await self._refute()
                report()
            if self.refutation:
                return False
            if found:
                self._deadline = min(self._deadline, time.monotonic() + self._past_unproved)
            # A recursive call passes the screen, and may then fail to terminate.
            own = [it.name or "" for it in self._place.site.baseline.command.declarations]
            words = {name.rpartition(".")[2] for name in leaning.names or own}
            self.search.reject({lemma.constant for lemma in leaning.lemmas}, words)

    async def _refute(self) -> None:
        if not self._tested:
            self._tested, self.refutation = True, await refute(self._place)
