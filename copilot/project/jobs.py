"""Runs a task for each of many files: in parallel, resumably, and past those that fail."""

import asyncio
import contextlib
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass

import psutil

from copilot.errors import TactfulError
from copilot.project import journal
from copilot.project.tasks import Bench, Delivery, Needs, Task, perform
from copilot.system import usable_cores

SHARE_OF_FREE_MEMORY = 0.75

Perform = Callable[[Task], Awaitable[Delivery]]


@dataclass(frozen=True)
class Limits:
    jobs: int | None = None
    memory: int | None = None
    """In bytes."""
    ray: str | None = None

    @property
    def budget(self) -> int:
        return self.memory or int(SHARE_OF_FREE_MEMORY * psutil.virtual_memory().available)


def width(tasks: int, needs: Needs, jobs: int | None, budget: int) -> int:
    """How many tasks run at once on this machine."""
    return max(1, min(tasks, jobs or usable_cores() // needs.cores, budget // needs.memory))


@contextlib.asynccontextmanager
async def _workers(
    tasks: int, needs: Needs, limits: Limits, bench: Bench, prepare: Callable[[], None] | None
) -> AsyncIterator[tuple[Perform, int]]:
    budget = limits.budget
    if limits.ray and tasks:
        from copilot.project.cluster import Cluster

        # Ray announces a lost node on stdout, which belongs to the diff or the JSON.
        with (
            contextlib.redirect_stdout(sys.stderr),
            contextlib.closing(Cluster(limits.ray, needs)) as cluster,
        ):
            yield cluster.perform, limits.jobs or tasks
    elif (count := width(tasks, needs, limits.jobs, budget)) > 1:
        from copilot.project.processes import Processes

        with contextlib.closing(Processes(needs, budget, prepare)) as processes:
            yield processes.perform, count
    else:
        try:
            yield (lambda task: perform(task, bench)), 1
        finally:
            await bench.close()


async def side_by_side(count: int, work: Callable[[], Coroutine[None, None, None]]) -> None:
    """The first that fails ends the others."""
    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(count):
                group.create_task(work())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


async def _resumable(task: Task, run: Perform, keys: list[str]) -> Delivery:
    key = await asyncio.to_thread(journal.key_of, task)
    keys.append(key)
    if outcome := journal.recall(key):
        return outcome
    outcome = await run(task)
    # The imports may have been rebuilt meanwhile, and then nobody knows which ones Lean read.
    if outcome.error is None and key == await asyncio.to_thread(journal.key_of, task):
        journal.record(key, outcome)
    return outcome


async def run_tasks(
    tasks: Sequence[Task],
    needs: Needs,
    limits: Limits,
    on_outcome: Callable[[Task, Delivery], None],
    on_start: Callable[[Task], None] = lambda _: None,
    bench: Bench | None = None,
    prepare: Callable[[], None] | None = None,
) -> None:
    """Tasks start in the order given.

    `bench` serves when they run in this process, and any other process begins with `prepare`.
    """
    pending, keys = iter(tasks), list[str]()

    async def work_through(run: Perform) -> None:
        for task in pending:
            on_start(task)
            try:
                resumable = task.settings is not None and len(tasks) > 1
                outcome = await (_resumable(task, run, keys) if resumable else run(task))
            except (TactfulError, OSError) as error:
                outcome = Delivery(error=str(error))
            on_outcome(task, outcome)

    async with _workers(len(tasks), needs, limits, bench or Bench(), prepare) as (run, count):
        await side_by_side(count, lambda: work_through(run))
    # A search has a time limit and may do better next time, so only an unfinished run is kept.
    if keys:
        journal.forget(keys)
