"""Starts, shares and retires the Lean workers for the files that Tactful is asked about."""

import asyncio
import contextlib
import itertools
import logging
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from copilot.errors import TactfulError
from copilot.lean.build import BuildError, Compiled, build_library
from copilot.lean.parts import PLUGIN, Part
from copilot.lean.plugin import READ_SECONDS, Plugin
from copilot.lean.plugin_site import PluginSite
from copilot.lean.site import Site
from copilot.lean.syntax import Command
from copilot.lean.textual.outline import guess_outline
from copilot.lean.textual.site import EditSite
from copilot.lean.textual.source import header
from copilot.lean.toolchain import Project, Toolchain, project_of, settings_stamp, stamp
from copilot.lean.worker import Worker, WorkerLostError, ignore_outcome

logger = logging.getLogger(__name__)

IDLE_SECONDS = 600.0
# A worker is restarted between requests past the first, and ended at once past the second.
MEMORY_CAP = 1200 * 2**20
RUNAWAY_MEMORY = 4 * 2**30
MAX_FILE_CHARACTERS = 5_000_000


def _imports_stamp(project: Project, text: str) -> tuple[int, ...]:
    # Lake rewrites a module's trace whenever it, or anything that it imports, is rebuilt.
    oleans = [project.olean_of(module) for module in header(text).imports]
    return stamp([*oleans, *(olean and olean.with_suffix(".trace") for olean in oleans)])


def _import_error(path: Path, message: str) -> TactfulError:
    if "out of date" in message:
        return TactfulError(
            f"run `lake build`: the imports of {path.name} are not built or out of date"
        )
    lines = [line.strip() for line in message.splitlines() if line.strip()]
    cause = next((line for line in lines if line.startswith("error:")), lines[0])
    return TactfulError(
        f"check the imports' names and run `lake build`: those of {path.name} do not load "
        f"({cause.removeprefix('error: ')})"
    )


async def _watch_memory(worker: Worker) -> None:
    while True:
        await asyncio.sleep(0.5)
        if worker.alive and worker.memory > RUNAWAY_MEMORY:
            worker.give_up(f"It took more than {RUNAWAY_MEMORY >> 30} GB.")


@dataclass
class _Lease:
    worker: Worker
    identity: object
    """What the worker's environment was made from; another one needs another worker."""
    imports: str
    started: asyncio.Task[None]
    stands_in_for: Part | None
    """A part that is off. Its work needs a worker without the plugin, whose text may be changed."""
    sites: set[int] = field(default_factory=set)
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    idle: asyncio.TimerHandle | None = None
    copies: "Workspace" = field(default_factory=lambda: Workspace())
    """For `outside`. Its worker starts when it is first needed, and ends with this one."""

    async def outside(self, commands: str, names: Collection[str]) -> set[str]:
        modules = (module for module in header(self.imports).imports if module != "Init")
        text = "".join(f"import {module}\n" for module in modules)
        text += f"{commands}\nexample : True := sorry"
        hole = text.rindex("sorry"), len(text)
        async with self.copies.open(self.worker.path, text, *hole) as site:
            return {lemma.constant for lemma in await site.unproved(names, READ_SECONDS)}

    def serves(self, needs: Part | None) -> bool:
        plugin = self.worker.plugin
        return needs not in plugin.off if plugin else self.stands_in_for in (None, needs)


class Workspace:
    """Keeps one worker, and more only while sites in several files are open at once."""

    def __init__(self, on_status: Callable[[str | None], None] = lambda _: None) -> None:
        """`on_status` hears what is being started, and None each time that Lean is ready."""
        self._on_status = on_status
        self._projects: dict[Path, Project] = {}
        self._plugins: dict[Toolchain, asyncio.Task[Compiled | None]] = {}
        self._leases: list[_Lease] = []
        self._background: set[asyncio.Task[object]] = set()
        self._numbers = itertools.count()
        self._newest = -1
        self._fatal: dict[Path, list[str]] = {}
        self._untestable: set[int] = set()

    async def project(self, path: Path) -> Project:
        project = self._projects[path] = await asyncio.to_thread(project_of, path)
        return project

    def surroundings(self, path: Path, text: str) -> object:
        """Changes when the toolchain or an import does, after which old answers may be wrong."""
        known = self._projects.get(path.resolve())
        return settings_stamp(Project.folder_of(path)), known and _imports_stamp(known, text)

    async def _plugin(self, toolchain: Toolchain) -> Compiled | None:
        async def build() -> Compiled | None:
            self._on_status(f"Preparing the plugin for Lean {toolchain.version}")
            try:
                plugin = await asyncio.to_thread(build_library, toolchain, PLUGIN)
            except InterruptedError:
                return None
            except (BuildError, OSError) as error:
                logger.warning("going on without the plugin, more slowly: %s", error)
                return None
            for part in plugin.off:
                logger.warning("%s: `tactful doctor` says why", part.loss)
            return plugin

        # Looked up for each new worker, since the cache may have been cleared or damaged.
        if toolchain not in self._plugins or self._plugins[toolchain].done():
            self._plugins[toolchain] = asyncio.create_task(build())
        return await asyncio.shield(self._plugins[toolchain])

    async def _start(self, worker: Worker, imports: str) -> None:
        await worker.start(imports + "\n")
        for diagnostic in await worker.diagnostics():
            if diagnostic.get("severity", 1) == 1:
                worker.kill()
                raise _import_error(worker.path, diagnostic["message"])

    def _on_started(self, started: asyncio.Task[None]) -> None:
        if started.cancelled() or started.exception() is None:
            self._on_status(None)

    def _running(self, identity: object, needs: Part | None) -> _Lease | None:
        usable = (it for it in self._leases if not it.started.done() or it.worker.alive)
        return next((it for it in usable if it.identity == identity and it.serves(needs)), None)

    async def _lease(self, path: Path, text: str, needs: Part | None) -> _Lease:
        project = await self.project(path)
        found = header(text)
        identity = (path, id(project), text[: found.stop], _imports_stamp(project, text))
        if lease := self._running(identity, needs):
            return lease
        plugin = await self._plugin(project.toolchain)
        if lease := self._running(identity, needs):  # Another request came by while we waited.
            return lease
        for unused in [lease for lease in self._leases if not lease.sites]:
            self._retire(unused)
        self._on_status(f"Loading the imports of {path.name}")
        lacking = needs if plugin and needs in plugin.off else None
        worker = Worker(project, path, None if lacking else plugin)
        started = asyncio.create_task(self._start(worker, text[: found.stop]))
        started.add_done_callback(self._on_started)
        self._leases.append(_Lease(worker, identity, text[: found.stop], started, lacking))
        return self._leases[-1]

    @contextlib.asynccontextmanager
    async def _borrow(
        self, path: Path, text: str, needs: Part | None = None
    ) -> AsyncIterator[tuple[_Lease, int]]:
        """A worker that has the imports of `text`, and a number that is this borrower's alone."""
        if len(text) > MAX_FILE_CHARACTERS:
            raise TactfulError(f"{path.name} has more than {MAX_FILE_CHARACTERS:,} characters")
        lease = await self._lease(path.resolve(), text, needs)
        number = self._newest = next(self._numbers)
        lease.sites.add(number)
        if lease.idle:
            lease.idle.cancel()
        watch = asyncio.create_task(_watch_memory(lease.worker))
        try:
            await asyncio.shield(lease.started)
            self._on_status(None)
            yield lease, number
        finally:
            watch.cancel()
            lease.sites.remove(number)
            self._release(lease)

    def _plugin_in(self, lease: _Lease) -> Plugin | None:
        fatal = self._fatal.setdefault(lease.worker.path, [])
        plugin = Plugin(lease.worker, fatal, lease.outside, self._untestable)
        return plugin if lease.worker.plugin else None

    @contextlib.asynccontextmanager
    async def open(
        self, path: Path, text: str, start: int, stop: int, others: Sequence[int] = ()
    ) -> AsyncIterator[Site]:
        """The site at a `sorry` or `skip` in `text`. An empty range gives only the scope there.

        With the plugin, the holes of the same command that begin at `others` are opened too.
        """
        async with self._borrow(path, text) as (lease, number):
            if plugin := self._plugin_in(lease):
                site = PluginSite(plugin, number)
                await site.open(text, start, stop, others)
                yield site
            else:
                edited = EditSite(lease.worker, lease.turn, lease.outside)
                await edited.open(text, start, stop)
                yield edited

    @contextlib.asynccontextmanager
    async def lean(
        self, path: Path, text: str, needs: Part | None = None
    ) -> AsyncIterator[tuple[Plugin | None, Worker, asyncio.Lock]]:
        """For requests about a whole text. Whoever changes the worker's document holds the lock."""
        async with self._borrow(path, text, needs) as (lease, _):
            yield self._plugin_in(lease), lease.worker, lease.turn

    def is_ready(self, path: Path, text: str) -> bool:
        """Whether a request about this text would find a worker that has its imports."""
        imports, path = text[: header(text).stop], path.resolve()
        running = (it for it in self._leases if it.started.done() and it.worker.alive)
        return any((it.worker.path, it.imports) == (path, imports) for it in running)

    async def outline(
        self, path: Path, text: str, start: int = 0, stop: int | None = None
    ) -> list[Command]:
        """The commands that a range touches, by default all. Lean elaborates those before them."""
        stop = len(text) if stop is None else stop
        try:
            return await self._outline(path, text, start, stop)
        except WorkerLostError:
            await self._find_fatal(path, text, stop)
        return await self._outline(path, text, start, stop)

    async def _outline(self, path: Path, text: str, start: int, stop: int) -> list[Command]:
        async with self.lean(path, text) as (plugin, _, _):
            return (
                await plugin.outline(text, start, stop)
                if plugin
                else guess_outline(text, start, stop)
            )

    async def _find_fatal(self, path: Path, text: str, stop: int) -> None:
        """Go through the commands one at a time, so that one that ends Lean costs only itself."""
        fatal = self._fatal.setdefault(path.resolve(), [])
        last = next(reversed(await self._outline(path, text, 0, 0)), None)
        while last and last.end <= stop:
            try:
                found = await self._outline(path, text, last.end, last.end)
            except WorkerLostError:
                if fatal.count(source := text[last.node.start : last.node.stop]) > 1:
                    raise
                fatal.append(source)
            else:
                last = found[-1] if found and found[-1].end > last.end else None

    def _release(self, lease: _Lease) -> None:
        if lease not in self._leases:
            return
        worker, running = lease.worker, lease.started.done()
        spent = running and (not worker.alive or worker.memory > MEMORY_CAP)
        if not lease.sites and (spent or lease is not self._leases[-1]):
            self._retire(lease)
            return
        if running and worker.plugin and worker.alive:
            kept = {"sites": list(lease.sites), "newest": self._newest}
            self._spawn(asyncio.create_task(worker.request("$/tactful/keep", kept)))
        if not lease.sites:
            lease.idle = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._retire, lease)

    def _spawn(self, task: asyncio.Task[object]) -> None:
        self._background.add(task)
        task.add_done_callback(self._background.discard)
        task.add_done_callback(ignore_outcome)

    def _retire(self, lease: _Lease) -> None:
        self._leases.remove(lease)
        if lease.idle:
            lease.idle.cancel()
        lease.started.cancel()
        self._spawn(asyncio.create_task(lease.worker.close()))
        self._spawn(asyncio.create_task(lease.copies.close()))

    async def close(self) -> None:
        for lease in list(self._leases):
            self._retire(lease)
        await asyncio.gather(*self._background, return_exceptions=True)
