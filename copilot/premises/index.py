"""Keeps a project's library in memory up to date, without making anyone wait who need not."""

import asyncio
import os
import pickle
import sqlite3
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from threadpoolctl import threadpool_limits

from copilot.errors import TactfulError
from copilot.lean.build import BuildError, build_library
from copilot.lean.toolchain import Project
from copilot.paths import cache_dir
from copilot.premises.encoder import ENCODER_VARIABLE, Encoder, load_encoder
from copilot.premises.indexing import Job
from copilot.premises.library import RANKING_LISTS, Library
from copilot.premises.modules import built_modules, reachable
from copilot.premises.store import FORMAT, Module, ModuleChangedError, Store, stamp_of
from copilot.premises.table import tabulate
from copilot.system import kill_tree, lower_priority

Progress = Callable[[int, int], None]

_RECHECK_SECONDS = 3.0
_FIRST_PARTIAL_SECONDS = 1.0
_ATTEMPTS = 3
# A library this large is dropped before the next is read: two would not fit a laptop's share.
_TOO_LARGE_TO_KEEP = 150_000


class Index:
    library: Library

    def __init__(
        self,
        project: Project,
        on_progress: Progress | None,
        on_change: Callable[[], None] = lambda: None,
    ) -> None:
        """`on_change` must let go of the old library, or it stays in memory."""
        self._on_change = on_change
        self._loading = asyncio.Lock()
        self._project = project
        self._on_progress = on_progress
        self._encoder_name = os.environ.get(ENCODER_VARIABLE)
        self._opening = asyncio.Lock()
        self._job: Job | None = None
        self._wanted: dict[str, None] = {}
        self._covered: set[str] = set()
        self._checked = 0.0
        self._update: asyncio.Task[None] | None = None

    @cached_property
    def encoder(self) -> Encoder:
        # The matrices are small, and a pool of threads would only spin against Lean.
        threadpool_limits(1, "blas")
        return load_encoder(self._encoder_name)

    def _empty(self) -> Library:
        return Library([], tabulate([], self.encoder), [])

    async def open(self) -> None:
        """Loads the encoder, off the event loop. There is a `library` from then on."""
        async with self._opening:
            if not hasattr(self, "library"):
                self.library = await asyncio.to_thread(self._empty)

    @property
    def store(self) -> Path | None:
        return self._job.store if self._job else None

    def want(self, imports: Iterable[str], *, recheck: bool = False) -> bool:
        """Start to bring in what `imports` reach. Says whether there is anything to wait for.

        Rebuilt modules are looked for every few seconds, and at once with `recheck`.
        """
        names = dict.fromkeys(imports)
        self._wanted |= names
        due = time.monotonic() - self._checked > _RECHECK_SECONDS
        running = self._update is not None and not self._update.done()
        failed = not running and self._update is not None and self._update.exception() is not None
        missing = not self._covered.issuperset(names)
        if not running and (due or (not failed and (missing or recheck))):
            self._update = asyncio.create_task(self._bring_up_to_date())
            # Only those who wait are told of a failure.
            self._update.add_done_callback(lambda task: task.cancelled() or task.exception())
            return missing or recheck
        return missing

    async def ensure(self, imports: Iterable[str], *, recheck: bool = False) -> None:
        if self.want(imports, recheck=recheck):
            assert self._update is not None
            await asyncio.shield(self._update)
        async with self._loading:
            return

    async def close(self) -> None:
        if update := self._update:
            self._update = None
            update.cancel()
            await asyncio.wait([update])

    async def _bring_up_to_date(self) -> None:
        try:
            await self.open()
            if self._job is None:
                self._job = await asyncio.to_thread(self._plan)
            if await asyncio.to_thread(self._is_stale):
                self._covered = set()
            while not self._covered.issuperset(wanted := tuple(self._wanted)):
                # A build that is still running can leave modules changed again; they wait.
                for attempt in range(_ATTEMPTS):
                    if await self._load(wanted) or attempt == _ATTEMPTS - 1:
                        break
                    await self._index(wanted)
                self._covered = set(wanted)
        finally:
            self._checked = time.monotonic()

    def _plan(self) -> Job:
        toolchain = self._project.toolchain
        try:
            library = build_library(toolchain, "TactfulIndex")
            indexer, reader = library.shared, library.oleans.parents[3].name.rpartition("-")[2]
        except BuildError:
            indexer, reader = None, "source"
        name = f"{FORMAT}-{reader}-{self.encoder.key}.sqlite"
        store = cache_dir() / "index" / toolchain.key / name
        return Job(self._project, indexer, self._encoder_name, store, ())

    def _is_stale(self) -> bool:
        unbuilt = self._covered - self.library.by_name.keys()
        return any(self._project.olean_of(name) for name in unbuilt) or any(
            module.digest is None or stamp_of(module.olean) != module.stamp
            for module in self.library.modules
        )

    async def _load(self, imports: tuple[str, ...]) -> bool:
        """Take in what has been indexed so far, and say whether that is everything."""
        assert self._job is not None
        try:
            modules = await asyncio.to_thread(self._survey, self._job.store, imports)
            if modules != self.library.modules:
                async with self._loading:
                    if len(self.library.table) > _TOO_LARGE_TO_KEEP:
                        self._replace(await asyncio.to_thread(self._empty))
                    self._replace(await asyncio.to_thread(self._read, self._job.store, modules))
        except ModuleChangedError:
            return False
        except sqlite3.OperationalError as error:
            raise TactfulError(
                f"cannot use the premise index {self._job.store}: {error}"
            ) from error
        except sqlite3.DatabaseError:
            # It is damaged, and only a cache.
            for file in self._job.store.parent.glob(f"{self._job.store.name}*"):
                file.unlink(missing_ok=True)
            return False
        return all(module.digest for module in modules)

    def _replace(self, library: Library) -> None:
        self.library = library
        self._on_change()

    def _survey(self, path: Path, imports: tuple[str, ...]) -> list[Module]:
        built = built_modules(self._project.olean_roots)
        with Store.open(path) as store:

            def find(name: str) -> Module | None:
                if name not in built:
                    return None
                # Until a rebuilt module has been looked at, it is taken to import what it did.
                before = self.library.by_name.get(name)
                unknown = Module(name, built[name], "", before.imports if before else ())
                return store.module(name, built[name]) or unknown

            return sorted(reachable(imports, find), key=lambda module: module.name)

    def _read(self, path: Path, modules: list[Module]) -> Library:
        with Store.open(path) as store:
            return Library(modules, *store.table(modules, self.encoder.dimensions, RANKING_LISTS))

    async def _index(self, imports: tuple[str, ...]) -> None:
        assert self._job is not None
        job = replace(self._job, imports=imports)
        process = await asyncio.create_subprocess_exec(
            sys.executable,
            "-P",
            "-c",
            "from copilot.premises.indexing import main; main()",
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        assert process.stdin and process.stdout and process.stderr
        complaints = asyncio.create_task(process.stderr.read())
        try:
            lower_priority(process.pid)
            process.stdin.write(pickle.dumps(job))
            process.stdin.close()
            pause = _FIRST_PARTIAL_SECONDS
            due = time.monotonic() + pause
            async for line in process.stdout:
                done, total = map(int, line.split())
                if self._on_progress:
                    self._on_progress(done, total)
                # Each load takes longer than the last, so they grow further apart.
                if done and done < total and time.monotonic() > due:
                    await self._load(imports)
                    pause *= 1.5
                    due = time.monotonic() + pause
            if await process.wait():
                cause = (await complaints).decode(errors="replace").strip().rpartition("\n")[2]
                raise TactfulError(f"indexing premises failed: {cause or 'the process was ended'}")
        finally:
            if process.returncode is None:
                kill_tree(process.pid)
            if self._on_progress and process.returncode != 0:
                self._on_progress(0, 0)  # Nothing is under way any more.
            with suppress(asyncio.CancelledError):
                await process.wait()
                await complaints
