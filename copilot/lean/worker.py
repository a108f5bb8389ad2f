"""One Lean process with one open document."""

import asyncio
import contextlib
import logging
import uuid
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from pygls.client import JsonRPCClient
from pygls.exceptions import JsonRpcException
from pygls.protocol import JsonRPCProtocol

from copilot import system
from copilot.errors import TactfulError
from copilot.lean.build import Library
from copilot.lean.scope import Json
from copilot.lean.toolchain import Project

logger = logging.getLogger(__name__)

PROMPT_REPORTS = "-Dserver.reportDelayMs=0"
_WORKER_DIED = (-32901, -32902)
MOST_STARVED_SECONDS = 15


def ignore_outcome(future: asyncio.Future[Any]) -> None:
    """For work that nobody waits for any more: its error is not to be logged as unhandled."""
    if not future.cancelled():
        future.exception()


class WorkerLostError(TactfulError):
    """Lean crashed, or had to be ended. Its proof states are gone."""


class RefusedError(TactfulError):
    """Lean answered a request with an error, for instance because its time was up."""


class _PlainProtocol(JsonRPCProtocol):
    """Keeps messages as plain JSON, and hands those that are no response to the worker."""

    worker: "Worker"

    def structure_message(self, data: dict[str, Json]) -> Json:
        return data

    def handle_message(self, message: Json) -> None:
        if "method" in message:
            self.worker.received(message)
        elif message["id"] in self._request_futures:
            error = message.get("error")
            failure: Json = error and SimpleNamespace(**{"data": None, **error})
            self._handle_response(message["id"], message.get("result"), failure)


class Worker:
    def __init__(self, project: Project, path: Path, plugin: Library | None) -> None:
        self.project, self.path, self.plugin = project, path, plugin
        self._uri = path.as_uri()
        self._client = JsonRPCClient(_PlainProtocol)
        self._protocol: _PlainProtocol = self._client.protocol  # type: ignore[assignment]
        self._protocol.worker = self
        self._version = 0
        self._diagnostics: list[Json] = []
        self._stderr: deque[str] = deque(maxlen=5)
        self._lost = False

    @property
    def _process(self) -> asyncio.subprocess.Process:
        assert self._client._server is not None
        return self._client._server

    @property
    def alive(self) -> bool:
        process = self._client._server
        return not self._lost and process is not None and process.returncode is None

    @property
    def memory(self) -> int:
        return system.private_memory(self._process.pid)

    async def start(self, text: str, options: Sequence[str] = (PROMPT_REPORTS,)) -> None:
        """Lean ends by itself when our end of its pipe closes, so it cannot outlive us."""
        # `--worker` skips the watchdog, which would load every `.ilean` of Mathlib. It is not a
        # public interface, so we use it only on toolchains that the plugin compiles with.
        mode = ["--worker", f"--plugin={self.plugin.shared}"] if self.plugin else ["--server"]
        await self._client.start_io(
            str(self.project.toolchain.lean),
            *mode,
            *options,
            "--tstack=65536",
            cwd=self.project.root or Project.folder_of(self.path),
            env=self.project.environment,
        )
        system.lower_priority(self._process.pid)
        self._drain = asyncio.create_task(self._drain_stderr())
        greeting: Json = {"processId": None, "rootUri": None, "capabilities": {}}
        if self.plugin:
            self._protocol.send_request("initialize", greeting)  # A worker does not answer it.
        else:
            await self.request("initialize", greeting)
            self._protocol.notify("initialized", {})
        document = {"uri": self._uri, "languageId": "lean4", "version": 0, "text": text}
        self._protocol.notify(
            "textDocument/didOpen", {"textDocument": document, "dependencyBuildMode": "never"}
        )

    async def _drain_stderr(self) -> None:
        assert self._process.stderr is not None
        while chunk := await self._process.stderr.read(4096):
            self._stderr.append(chunk.decode(errors="replace"))
            logger.debug("lean: %s", self._stderr[-1])

    def received(self, message: Json) -> None:
        if "id" in message:
            self._protocol._send_data({"jsonrpc": "2.0", "id": message["id"], "result": None})
        elif (
            message["method"] == "textDocument/publishDiagnostics"
            and message["params"].get("version", self._version) == self._version
        ):
            self._diagnostics = message["params"]["diagnostics"]

    async def request(self, method: str, params: Json, patience: float | None = None) -> Json:
        """A worker that has not answered after `patience` seconds is stuck, and is ended."""
        if not self.alive:
            raise self._loss()
        number = uuid.uuid4().hex
        answer = self._protocol.send_request_async(method, params, number)
        if patience is not None:
            # The timer outlives a cancelled request, as does a tactic that ignores its limit.
            timer = asyncio.create_task(self._end_if_stuck(patience))
            answer.add_done_callback(lambda _: timer.cancel())
            answer.add_done_callback(ignore_outcome)
        try:
            return await asyncio.shield(answer)
        except asyncio.CancelledError:
            if self.alive:
                self._protocol.notify("$/cancelRequest", {"id": number})
            if patience is None:
                answer.cancel()
            raise
        except JsonRpcException as error:
            if error.code not in _WORKER_DIED:
                raise RefusedError(f"Lean refused a request: {error.message}") from error
            self.kill()
            raise self._loss() from error
        except RuntimeError as error:  # How pygls reports that the process has ended.
            raise self._loss() from error

    async def _end_if_stuck(self, patience: float) -> None:
        await asyncio.sleep(patience)
        # At its low priority it gets almost no time while the user builds. That is not its fault.
        for _ in range(MOST_STARVED_SECONDS):
            if not await system.is_starved(self._process.pid):
                break
        self.give_up("It did not answer in time.")

    def give_up(self, reason: str) -> None:
        self._stderr.append(reason)
        self.kill()

    def _loss(self) -> WorkerLostError:
        reason = " ".join("".join(self._stderr).split())[-200:]
        return WorkerLostError(
            f"Lean stopped while it worked on {self.path.name}. {reason}".strip()
        )

    def change(self, text: str) -> None:
        self._version += 1
        self._diagnostics = []
        document = {"uri": self._uri, "version": self._version}
        self._protocol.notify(
            "textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]}
        )

    async def diagnostics(self) -> list[Json]:
        await self.request(
            "textDocument/waitForDiagnostics", {"uri": self._uri, "version": self._version}
        )
        return self._diagnostics

    async def at(self, method: str, line: int, character: int) -> Json:
        position = {"line": line, "character": character}
        return await self.request(
            method, {"textDocument": {"uri": self._uri}, "position": position}
        )

    def kill(self) -> None:
        if self.alive:
            system.kill_tree(self._process.pid)
        self._lost = True

    async def close(self) -> None:
        self.kill()
        if self._client._server is not None:
            with contextlib.suppress(TimeoutError, asyncio.IncompleteReadError):
                await asyncio.wait_for(self._client.stop(), 5)  # type: ignore[no-untyped-call]
