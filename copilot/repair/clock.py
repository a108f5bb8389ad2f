"""The time that a search for a repair has taken, without Lean's checks of the author's proof."""

import contextlib
import time
from collections.abc import Iterator

# There may be hundreds of changes to try, and the work on an error has to end.
MOST_UNCOUNTED = 12


class Clock:
    def __init__(self, own: float) -> None:
        self.own = own
        """What Lean takes for the declaration, whatever is tried in it."""
        self._spared, self._left = 0.0, MOST_UNCOUNTED

    def now(self) -> float:
        return time.monotonic() - self._spared

    def next_error(self, own: float) -> None:
        """Lean gets further with each error that is mended, and so takes longer."""
        self.own, self._left = max(self.own, own), MOST_UNCOUNTED

    @contextlib.contextmanager
    def checking(self) -> Iterator[None]:
        began = time.monotonic()
        yield
        if self._left:
            self._spared += min(self.own, time.monotonic() - began)
            self._left -= 1
