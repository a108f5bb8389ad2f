"""Runs tasks in processes on this machine, as many at once as cores and memory allow."""

import asyncio
import contextlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import psutil

from copilot.project.tasks import Delivery, Needs, Task, perform_as_worker
from copilot.system import kill_tree, private_memory

ATTEMPTS = 2


def _follow_parent(prepare: Callable[[], None] | None) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it was killed."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            kill_tree(os.getpid())

    if prepare:
        prepare()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


class _Process:
    """A pool to itself, since a pool that loses one process gives up the work of all."""

    def __init__(self, prepare: Callable[[], None] | None) -> None:
        context = multiprocessing.get_context("spawn")
        self._pool = ProcessPoolExecutor(1, context, _follow_parent, (prepare,))
        self._pid = self._pool.submit(os.getpid)

    async def perform(self, task: Task) -> Delivery:
        return await asyncio.wrap_future(self._pool.submit(perform_as_worker, task))

    @property
    def memory(self) -> int:
        """With its Lean and its model."""
        with contextlib.suppress(psutil.Error, BrokenProcessPool, TimeoutError):
            process = psutil.Process(self._pid.result(0))
            return sum(private_memory(p.pid) for p in [process, *process.children(recursive=True)])
        return 0

    def end(self) -> None:
        with contextlib.suppress(BrokenProcessPool):
            if (pid := self._pid.result()) in {c.pid for c in multiprocessing.active_children()}:
                kill_tree(pid)
        self._pool.shutdown(cancel_futures=True)


class Processes:
    def __init__(
        self, needs: Needs, budget: int, prepare: Callable[[], None] | None = None
    ) -> None:
        """Each process begins with `prepare`, which has to be a module-level function."""
        self._needs, self._budget, self._prepare = needs, budget, prepare
        self._busy: set[_Process] = set()
        self._idle: list[_Process] = []

    def _has_room(self) -> bool:
        taken = sum(max(process.memory, self._needs.memory) for process in self._busy)
        return not self._busy or taken + self._needs.memory <= self._budget

    async def perform(self, task: Task) -> Delivery:
        for _ in range(ATTEMPTS):
            while not self._has_room():
                self.close()
                await asyncio.sleep(0.5)
            process = self._idle.pop() if self._idle else _Process(self._prepare)
            self._busy.add(process)
            try:
                outcome = await process.perform(task)
            except BaseException as error:
                process.end()
                if not isinstance(error, BrokenProcessPool):
                    raise
            else:
                self._idle.append(process)
                return outcome
            finally:
                self._busy.remove(process)
        return Delivery(
            error=f"the process that worked on {task.path} died {ATTEMPTS} times: "
            "if memory ran out, pass a lower --jobs"
        )

    def close(self) -> None:
        """End the processes that have no task."""
        while self._idle:
            self._idle.pop().end()
