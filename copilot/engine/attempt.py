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
NO_PROOF = "no proof was found"


@dataclass(frozen=True)
class Effort:
    seconds: float
    alternatives: bool = True
    """Whether to look for steps and further proofs, or to stop at the first proof."""
    past_unproved: bool = True
    """Whether to go on after a proof that uses an unproved lemma."""


class Attempt:
    def __init__(self, place: Place, sources: Sequence[Source], crashers: Crashers) -> None:
        self._place, self._crashers = place, crashers
        self.search = Search(place.site, sources, crashers, place.typed, place.declaration)
        self._proofs, self._steps = Proofs(place, self.search), Steps(place, self.search)
        self._deadline = self._past_unproved = 0.0
        self._tested = self._stops_at_unproved = False
        self.refutation: Refutation | None = None
        self.obstacle: str | None = None
        """A false lemma with which there would have been a proof."""
        self.met_unproved = False
        self.waited = 0.0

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

        async def refute_or_wait() -> None:
            await self._refute()
            if before_lasting and not self.refutation:
                since = time.monotonic()
                await before_lasting()
                self.waited = time.monotonic() - since
                self._deadline += self.waited
                self.search.forgive(self.waited)

        async def steps() -> None:
            if effort.alternatives:
                await self._steps.update(MOST_STEPS)
                report()

        async def ask_plausible() -> None:
            self.refutation = await refute_with_plausible(self._place)

        pauses: list[tuple[float, Callable[[], Awaitable[None]]]] = [
            (REFUTE_AFTER_SECONDS, refute_or_wait),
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
        self._stops_at_unproved = not effort.past_unproved
        try:
            for seconds, interlude in pauses:
                if await self._prove(began + self.waited + seconds, report):
                    await self._proofs.improve()
                    if effort.alternatives:
                        await self._proofs.add_alternatives()
                    return
                if self.met_unproved and not effort.past_unproved:
                    return
                if not self.refutation:
                    await interlude()
                if self.refutation:
                    return
        except WorkerLostError:
            # Beside other searches, the fault may be theirs.
            suspects = set() if self._place.shared else self.search.in_flight
            self._crashers.blame(self.search.roots[0].subgoal.key, suspects)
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
                self.met_unproved = True
                # An unproved lemma that closes a false goal is false too.
                await self._refute()
                report()
            if self.refutation or (self.met_unproved and self._stops_at_unproved):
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
