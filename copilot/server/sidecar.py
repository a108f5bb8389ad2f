"""The server's state, and what it tells the client of it."""

import asyncio
import contextlib
import uuid
from collections.abc import Callable, Coroutine, Iterator
from importlib.metadata import version
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from copilot.engine import Engine
from copilot.engine.imports import Importer
from copilot.errors import TactfulError
from copilot.server import wire
from copilot.server.documents import Revision
from copilot.server.options import Options
from copilot.server.protocol import Protocol
from copilot.server.searches import Job, Searches

_REQUEST_FAILED = types.LSPErrorCodes.RequestFailed.value
_CONTENT_MODIFIED = types.LSPErrorCodes.ContentModified.value
T = TypeVar("T")


class Sidecar(LanguageServer):
    engine: Engine
    searches: Searches

    def __init__(self) -> None:
        super().__init__("tactful", version("tactful"), protocol_cls=Protocol)
        self.options = Options()
        self.revisions: dict[str, Revision] = {}
        self.watching: asyncio.Task[None] | None = None
        self._latest_uri = ""
        self._warming: asyncio.Task[None] | None = None
        self._starting: str | None = None
        self._problem: str | None = None
        self._indexing: tuple[int, int] | None = None
        self._index_report: asyncio.Task[None] | None = None
        self._last_status: object = None
        self._shown: set[str] = set()
        self._requests = 0
        self._importer: tuple[object, Importer] | None = None
        self._bound: dict[str, set[asyncio.Task[Any]]] = {}

    def configure(self, options: Options) -> None:
        self.options = options
        self.engine = Engine(
            options.without, self._on_starting, self._on_index, on_problem=self.warn
        )
        self.searches = Searches(
            self.engine, options, self._on_search, self._on_problem, self._on_outdated
        )

    def revision(self, uri: str) -> Revision:
        if uri not in self.revisions:
            raise JsonRpcInvalidParams(f"{uri} is not open")
        self._latest_uri = uri
        return self.revisions[uri]

    @property
    def unloaded(self) -> Revision | None:
        """The document that was asked about last, if a problem keeps Lean from loading it."""
        revision = self.revisions.get(self._latest_uri) if self._problem else None
        is_ready = revision and self.engine.workspace.is_ready(revision.path, revision.text)
        return None if is_ready else revision

    def importer(self, revision: Revision) -> Importer:
        """What it has found holds until the text or an import changes."""
        workspace = self.engine.workspace
        key = (revision, workspace.surroundings(revision.path, revision.text))
        if self._importer is None or self._importer[0] != key:
            self._importer = key, Importer(workspace, revision.path, revision.text)
        return self._importer[1]

    def warn(self, message: str) -> None:
        shown = types.ShowMessageParams(types.MessageType.Warning, f"Tactful: {message}")
        self.window_show_message(shown)

    def warm_up(self, revision: Revision) -> None:
        """Load the file that was opened last, before the first request needs it."""

        async def warm() -> None:
            try:
                await self.engine.warm_up(revision.path, revision.text)
            except (TactfulError, OSError) as error:
                self._on_problem(str(error))

        self.stop_warming()
        self._warming = asyncio.create_task(warm())

    def stop_warming(self) -> None:
        if self._warming:
            self._warming.cancel()

    def replace(self, uri: str, revision: Revision | None) -> None:
        """A document has changed or is closed. All work on its earlier text ends."""
        self.revisions.pop(uri, None)
        self.searches.edited(uri, revision)
        for task in self._bound.pop(uri, ()):
            task.cancel()
        if revision:
            self.revisions[uri] = revision

    async def while_current(self, revision: Revision, work: Coroutine[None, None, T]) -> T:
        """Run work whose result is of use only for this version of the document."""
        task = asyncio.create_task(work)
        bound = self._bound.setdefault(revision.uri, set())
        bound.add(task)
        try:
            return await task
        except asyncio.CancelledError:
            if self.revisions.get(revision.uri) is revision:
                raise
            raise JsonRpcException("the document has changed", _CONTENT_MODIFIED) from None
        finally:
            bound.discard(task)

    @contextlib.contextmanager
    def working(self, searching: bool = False) -> Iterator[None]:
        """Turns a problem into the request's error, and into the status."""
        self._requests += searching
        self.publish_status()
        try:
            yield
        except (TactfulError, OSError) as error:
            self._on_problem(str(error))
            raise JsonRpcException(str(error), _REQUEST_FAILED) from error
        finally:
            self._requests -= searching
            self.publish_status()

    @contextlib.contextmanager
    def reporting(
        self, token: types.ProgressToken | None, title: str
    ) -> Iterator[Callable[[int, int], None]]:
        """Progress on a token that came with a request."""

        def report(done: int, total: int) -> None:
            self._progress(token, _share(done, total))

        self._progress(token, types.WorkDoneProgressBegin(title, percentage=0))
        try:
            yield report
        finally:
            self._progress(token, types.WorkDoneProgressEnd())

    def _progress(self, token: types.ProgressToken | None, value: object) -> None:
        if token is not None:
            self.progress(types.ProgressParams(token, value))

    def _on_starting(self, message: str | None) -> None:
        self._starting = message
        if message is None:
            self._problem = None
        self.publish_status()

    def _on_problem(self, message: str) -> None:
        self._starting, self._problem = None, message
        if not self.options.status and message not in self._shown:
            self._shown.add(message)
            self.window_show_message(
                types.ShowMessageParams(types.MessageType.Error, f"Tactful: {message}")
            )
        self.publish_status()

    def _on_index(self, done: int, total: int) -> None:
        self._indexing = (done, total) if done < total else None
        window = self.client_capabilities.window
        wanted = not self.options.status and window and window.work_done_progress
        if wanted and self._indexing and (not self._index_report or self._index_report.done()):
            self._index_report = asyncio.create_task(self._report_indexing())
        self.publish_status()

    async def _report_indexing(self) -> None:
        """A token may be used only once the client has accepted it."""
        params = types.WorkDoneProgressCreateParams(uuid.uuid4().hex)
        try:
            await self.window_work_done_progress_create_async(params)
            token: types.ProgressToken | None = params.token
        except JsonRpcException:
            token = None
        with self.reporting(token, "Indexing premises") as report:
            while self._indexing:
                report(*self._indexing)
                await asyncio.sleep(0.25)

    def _on_search(self, job: Job) -> None:
        if self.revisions.get(job.revision.uri) is job.revision:
            result = wire.result(job.revision, job.answer, not job.ended.is_set())
            self.protocol.notify("tactful/suggestions", result)
        self.publish_status()

    def _on_outdated(self, revision: Revision) -> None:
        self.protocol.notify("tactful/outdated", {"uri": revision.uri})

    def publish_status(self) -> None:
        if self._problem:
            state, message = "problem", self._problem
        elif self._starting:
            state, message = "starting", self._starting
        elif self._indexing:
            state, message = "indexing", "Indexing premises"
        elif self.searches.busy or self._requests:
            state, message = "searching", "Searching"
        else:
            state, message = "ready", "Ready"
        percent = (
            _share(*self._indexing).percentage if self._indexing and state == "indexing" else None
        )
        status = {"state": state, "message": message, "percent": percent}
        if status != self._last_status:
            self._last_status = status
            self.protocol.notify("tactful/status", status)


def _share(done: int, total: int) -> types.WorkDoneProgressReport:
    return types.WorkDoneProgressReport(
        message=f"{done} of {total}", percentage=100 * done // max(total, 1)
    )
