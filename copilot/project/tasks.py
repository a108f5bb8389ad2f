"""The work on one file, and the process that does it, whether ours or a cluster's."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from copilot.errors import TactfulError

if TYPE_CHECKING:
    from copilot.engine import Engine

GIGABYTE = 2**30


@dataclass(frozen=True)
class Needs:
    """What one task is expected to take."""

    cores: int
    memory: int


class Bench:
    """What a process keeps from one task to the next: the index and the model load only once."""

    def __init__(self) -> None:
        self.on_status: Callable[[str | None], None] = lambda _: None
        self.on_index: Callable[[int, int], None] | None = None
        self.on_progress: Callable[[int, int], None] = lambda _done, _total: None
        self.problems: list[str] = []
        self._engines: dict[tuple[str, ...], Engine] = {}

    def engine(self, without: tuple[str, ...]) -> "Engine":
        from copilot.engine import Engine

        if without not in self._engines:
            self._engines[without] = Engine(
                without, self.on_status, self.on_index, on_problem=self.problems.append
            )
        return self._engines[without]

    async def end_lean(self) -> None:
        for engine in self._engines.values():
            await engine.workspace.close()

    async def close(self) -> None:
        for engine in self._engines.values():
            await engine.close()


@dataclass(frozen=True)
class Task:
    path: Path
    work: Callable[[Bench], Awaitable[Any]]
    """Can be pickled, gives JSON, and changes no file, so that it may run anywhere, and twice."""
    settings: str | None = None
    """All that decides the result besides the file's imports. Without it, no result is kept."""


@dataclass(frozen=True)
class Delivery:
    result: Any = None
    error: str | None = None
    resumed: bool = False


async def perform(task: Task, bench: Bench) -> Delivery:
    try:
        return Delivery(await task.work(bench))
    except (TactfulError, OSError) as error:
        return Delivery(error=str(error))
    except Exception as error:  # A bug that one file brings out must not cost the others.
        return Delivery(error=f"a bug in Tactful ended the work on {task.path}: {error!r}")
    finally:
        await bench.end_lean()


@cache
def _resident() -> tuple[asyncio.Runner, Bench]:
    return asyncio.Runner(), Bench()


def perform_as_worker(task: Task) -> Delivery:
    runner, bench = _resident()
    return runner.run(perform(task, bench))
