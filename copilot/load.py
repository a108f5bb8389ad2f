"""How busy other programs keep the cores that Tactful may use."""

import contextlib
import os
import sys
import time

import psutil

from copilot import system

# An older reading says nothing of the present.
STALE_SECONDS = 2.0
SCAN_SECONDS = 1.0


def is_in_background() -> bool:
    """Whether this process has lowered its priority, as the language server does."""
    if sys.platform == "win32":
        return psutil.Process().nice() == psutil.BELOW_NORMAL_PRIORITY_CLASS
    return os.nice(0) >= system.NICENESS


class Meter:
    def __init__(self) -> None:
        self._ours: list[psutil.Process] = []
        self._scanned = self._when = -STALE_SECONDS
        self._idle = 0.0
        self._spent: dict[int, float] = {}

    def _own_seconds(self, now: float) -> dict[int, float]:
        if now > self._scanned + SCAN_SECONDS:
            us = psutil.Process()
            self._ours, self._scanned = [us, *us.children(recursive=True)], now
        spent = {}
        for process in self._ours:
            with contextlib.suppress(psutil.Error):
                spent[process.pid] = sum(process.cpu_times()[:2])
        return spent

    def others(self) -> float:
        """In cores, since the last call. Zero if that was too long ago."""
        now, (count, idle) = time.monotonic(), system.idle_seconds()
        spent = self._own_seconds(now)
        ours = sum(seconds - self._spent.get(pid, 0.0) for pid, seconds in spent.items())
        passed, free = now - self._when, idle - self._idle + ours
        self._when, self._idle, self._spent = now, idle, spent
        if not 0 < passed < STALE_SECONDS:
            return 0.0
        # Under a quota, the machine's further cores are the first that others take.
        return max(0.0, min(count, system.usable_cores()) - free / passed)
