"""How many cores the searches may take: those that other programs leave idle."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable, Iterator

from copilot.load import Meter, is_in_background
from copilot.system import usable_cores

# The user's Lean is busy after every edit, and a quick answer is worth more to them then.
FULL_SPEED_SECONDS = 1.0
TURN_SECONDS = 0.1
MEASURE_SECONDS = 0.25
LAST_CORE = 0.9


class Cores:
    """The searches of this process share them evenly."""

    def __init__(self) -> None:
        self._meter, self._all = Meter(), usable_cores()
        self._idle, self._due = self._all, 0.0
        self._searches = 0
        self._rested = 0.0

    @property
    def idle(self) -> int:
        """What Tactful itself takes counts as idle."""
        if (now := time.monotonic()) > self._due:
            free, self._due = self._all - self._meter.others(), now + MEASURE_SECONDS
            # What is left of the last core is no idle core.
            self._idle = round(free) if free > LAST_CORE else 0
        return self._idle

    @contextlib.contextmanager
    def searching(self) -> Iterator[None]:
        self._searches += 1
        try:
            yield
        finally:
            self._searches -= 1

    def lanes(self, age: float) -> int:
        """For a search that has lasted so many seconds."""
        cores = self._all if age < FULL_SPEED_SECONDS else self.idle
        return max(1, cores // max(1, self._searches))

    async def give_way(self, age: float) -> None:
        """Rest half of the time while no core is idle.

        A low priority is not enough then: two cores may share their caches, or be two threads of
        one. In a terminal the user waits for Tactful, and it never rests.
        """
        if age < FULL_SPEED_SECONDS or self.idle > 0 or not is_in_background():
            return
        if time.monotonic() > self._rested + TURN_SECONDS:
            await asyncio.sleep(TURN_SECONDS)
            self._rested = time.monotonic()


CORES = Cores()


class Turns:
    """Lets jobs in, first come first served, up to a number that may change."""

    def __init__(self, most: Callable[[], int]) -> None:
        self._most, self._inside = most, 0
        self._queue, self._left = asyncio.Lock(), asyncio.Event()

    @contextlib.asynccontextmanager
    async def take(self) -> AsyncIterator[None]:
        async with self._queue:
            while self._inside >= max(1, self._most()):
                self._left.clear()
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._left.wait(), 2 * MEASURE_SECONDS)
            self._inside += 1
        try:
            yield
        finally:
            self._inside -= 1
            self._left.set()
