"""A GGUF model, run in a process of its own."""

import asyncio
import contextlib
import itertools
import json
import os
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import psutil

from copilot import system
from copilot.errors import TactfulError
from copilot.model.completion import Completion, Request
from copilot.model.devices import Gpu
from copilot.model.llama import HOW_TO_ADD, has_llama_cpp

# Up to this size a model answers in a fraction of a second on one core.
_SMALL_FILE = 50 * 2**20
IDLE_SECONDS = 600.0
# After so many crashes with no answer between them, it is the model that is at fault.
_MOST_CRASHES = 3


@dataclass(frozen=True)
class Placement:
    gpu: str
    gpu_layers: int
    layers: int


class _Crash(Exception):
    pass


class LocalBackend:
    def __init__(self, path: Path, context: int, use_gpu: bool = True) -> None:
        self._path = path.resolve()
        self._context = context
        self._use_gpu = use_gpu
        self._worker: _Worker | None = None
        self._broken: str | None = None
        self._crashes = 0

    async def complete(self, request: Request) -> list[Completion]:
        return [Completion(**fields) for fields in await self._ask("complete", asdict(request))]

    async def placement(self) -> Placement:
        return Placement(**await self._ask("placement"))

    async def gpus(self) -> list[Gpu]:
        return [Gpu(**fields) for fields in await self._ask("gpus")]

    async def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            await worker.close()

    async def _ask(self, method: str, params: object = None) -> Any:
        while self._broken is None:
            try:
                answer = await self._running().ask(method, params)
                if "error" not in answer:
                    self._crashes = 0
                    return answer["result"]
                self._broken = f"{self._path} is not a usable GGUF model: {answer['error']}."
            except _Crash as crash:
                # A GPU that runs out of memory in mid-batch aborts the process.
                on_gpu, self._use_gpu = self._use_gpu, False
                self._crashes += 1
                problem = f"llama.cpp crashed on {self._path}: {crash}."
                if self._crashes >= _MOST_CRASHES:
                    self._broken = problem
                elif not on_gpu:
                    raise TactfulError(problem) from crash  # The next request starts it again.
        await self.close()
        raise TactfulError(f"{self._broken} See `tactful models list` for others.")

    def _running(self) -> "_Worker":
        if self._worker is None or self._worker.ended:
            if not has_llama_cpp():
                raise TactfulError(f"{self._path.name} needs llama.cpp. {HOW_TO_ADD}")
            if not self._path.is_file():
                raise TactfulError(
                    f"The model file {self._path} is missing. See `tactful models list` for others."
                )
            large = self._path.stat().st_size > _SMALL_FILE
            # Lean needs a core to check what the model writes.
            spare = min(system.usable_cores(), psutil.cpu_count(logical=False) or 1) - 1
            settings = {
                "path": str(self._path),
                "context": self._context,
                "threads": max(1, spare) if large else 1,
                "use_gpu": self._use_gpu,
                # Windows cannot replace or delete a mapped file, as `learn` and `remove` must.
                "mapped": large and sys.platform != "win32",
            }
            self._worker = _Worker(settings, in_background=large)
        return self._worker


class _Worker:
    """One life of the process. A cancelled caller never interrupts its start."""

    def __init__(self, settings: dict[str, Any], in_background: bool) -> None:
        self._ids = itertools.count()
        self._waiting: dict[int, asyncio.Future[dict[str, Any]]] = {}
        self._outbox: asyncio.Queue[object] = asyncio.Queue()
        self._outbox.put_nowait(settings)
        self._closing = asyncio.Event()
        self._asked = time.monotonic()
        self._life = asyncio.create_task(self._live(in_background))

    @property
    def ended(self) -> bool:
        return self._life.done() or self._closing.is_set()

    async def ask(self, method: str, params: object) -> dict[str, Any]:
        job, self._asked = next(self._ids), time.monotonic()
        self._waiting[job] = asyncio.get_running_loop().create_future()
        answer = self._waiting[job]
        self._outbox.put_nowait({"id": job, "method": method, "params": params})
        try:
            either: list[asyncio.Future[Any]] = [answer, self._life]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        finally:
            del self._waiting[job]
            if not answer.done():
                self._outbox.put_nowait({"id": job, "method": "cancel"})
        if answer.done():
            return answer.result()
        if self._closing.is_set():
            raise TactfulError("The model was closed.")
        raise _Crash(self._life.result())

    async def close(self) -> None:
        self._closing.set()
        await asyncio.shield(self._life)

    async def _live(self, in_background: bool) -> str:
        """Returns why the process ended."""
        process = await asyncio.create_subprocess_exec(
            sys.executable,
            *("-m", "copilot.model.worker"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            # `-m` imports from the working folder, which must not be the user's project.
            cwd=Path(__file__).parents[2],
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1", "GGML_NO_BACKTRACE": "1"},
            limit=2**26,
        )
        assert process.stdin and process.stdout and process.stderr
        if in_background:
            system.lower_priority(process.pid)
        complaints = asyncio.create_task(process.stderr.read())
        tasks = [
            asyncio.create_task(work)
            for work in (
                self._send(process.stdin),
                self._receive(process.stdout),
                self._until_unused(),
            )
        ] + [asyncio.create_task(self._closing.wait())]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            process.stdin.close()
            if process.returncode is None:
                system.kill_tree(process.pid)
            status = await process.wait()
        lines = (await complaints).decode(errors="replace").strip().splitlines()
        return lines[-1].rstrip(".") if lines else f"it ended with status {status}"

    async def _send(self, pipe: asyncio.StreamWriter) -> None:
        with contextlib.suppress(ConnectionError):
            while True:
                pipe.write(json.dumps(await self._outbox.get()).encode() + b"\n")
                await pipe.drain()

    async def _receive(self, pipe: asyncio.StreamReader) -> None:
        while (line := await pipe.readline()).endswith(b"\n"):
            answer = json.loads(line)
            if answer["id"] in self._waiting:
                self._waiting[answer["id"]].set_result(answer)

    async def _until_unused(self) -> None:
        while self._waiting or time.monotonic() < self._asked + IDLE_SECONDS:
            await asyncio.sleep(IDLE_SECONDS / 10)
        self._closing.set()
