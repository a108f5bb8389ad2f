"""One Lean process with one open document."""

import asyncio
import itertools
import json
import logging
import re
from asyncio.subprocess import PIPE, Process
from collections import deque
from collections.abc import AsyncGenerator, Sequence
from pathlib import Path
from typing import Any

from copilot import system
from copilot.errors import TactfulError
from copilot.lean.build import Compiled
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


class Worker:
    _process: Process

    def __init__(self, project: Project, path: Path, plugin: Compiled | None) -> None:
        self.project, self.path, self.plugin = project, path, plugin
        self._uri = path.as_uri()
        self._numbers = itertools.count()
        self._answers: dict[int, asyncio.Future[Json]] = {}
        self._reading: asyncio.Task[None] | None = None
        self._version = 0
        self._diagnostics: list[Json] = []
        self._reported = asyncio.Event()
        self._stderr: deque[str] = deque(maxlen=5)
        self._lost = False
        self._has_spoken = False

    @property
    def alive(self) -> bool:
        return not self._lost and self._reading is not None and self._process.returncode is None

    @property
    def status(self) -> int | None:
        """What the process has ended with."""
        return self._process.returncode if self._reading else None

    @property
    def memory(self) -> int:
        return system.private_memory(self._process.pid)

    async def start(self, text: str, options: Sequence[str] = (PROMPT_REPORTS,)) -> None:
        """Lean ends by itself when our end of its pipe closes, so it cannot outlive us."""
        # `--worker` skips the watchdog, which would load every `.ilean` of Mathlib. It is not a
        # public interface, so we use it only on toolchains that the plugin compiles with.
        mode = ["--worker", f"--plugin={self.plugin.shared}"] if self.plugin else ["--server"]
        self._process = await asyncio.create_subprocess_exec(
            self.project.toolchain.lean,
            *mode,
            *self.project.server_arguments,
            *options,
            # One for each lane of a search, whatever the project sets for the user's own server.
            f"--threads={max(2, system.usable_cores())}",
            cwd=self.project.root or Project.folder_of(self.path),
            env=self.project.environment,
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
        )
        system.lower_priority(self._process.pid)
        self._reading = asyncio.create_task(self._read())
        greeting: Json = {"processId": None, "rootUri": None, "capabilities": {}}
        if self.plugin:
            self._send(id=-1, method="initialize", params=greeting)  # A worker does not answer it.
        else:
            await self.request("initialize", greeting)
            self._notify("initialized", {})
        document = {"uri": self._uri, "languageId": "lean4", "version": 0, "text": text}
        self._notify(
            "textDocument/didOpen", {"textDocument": document, "dependencyBuildMode": "never"}
        )

    def _send(self, **message: Json) -> None:
        if self.alive and self._process.stdin:
            body = json.dumps({"jsonrpc": "2.0", **message}).encode()
            self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def _notify(self, method: str, params: Json) -> None:
        self._send(method=method, params=params)

    async def _read(self) -> None:
        stdout = self._process.stdout
        assert stdout is not None
        drain = asyncio.create_task(self._drain_stderr())
        try:
            # The user's own code runs in Lean, and may print between the messages.
            while line := await stdout.readline():
                if length := re.search(rb"Content-Length: (\d+)\r\n", line):
                    await stdout.readuntil(b"\r\n")
                    body = await stdout.readexactly(int(length[1]))
                    self._received(json.loads(body.decode(errors="replace")))
        except (EOFError, ValueError) as error:
            logger.debug("lean sent no whole message: %r", error)
        finally:
            self.kill()
            await asyncio.wait([drain], timeout=1)  # Its last words say why it ended.
            while self._answers:
                self._answers.popitem()[1].set_result({"error": {"code": _WORKER_DIED[0]}})

    async def _drain_stderr(self) -> None:
        assert self._process.stderr is not None
        rest = b""
        while chunk := await self._process.stderr.read(4096):
            lines, _, rest = (rest + chunk).rpartition(b"\n")
            logger.debug("lean: %s", text := lines.decode(errors="replace"))
            # The frames of a stack trace would crowd out its cause.
            self._stderr += (f"{it} " for it in text.split("\n") if it and not it.startswith("#"))

    def _received(self, message: Json) -> None:
        self._has_spoken = True
        if "method" not in message:
            if answer := self._answers.pop(message.get("id"), None):
                answer.set_result(message)
        elif "id" in message:
            self._send(id=message["id"], result=None)
        elif (
            message["method"] == "textDocument/publishDiagnostics"
            and message["params"].get("version", self._version) == self._version
        ):
            self._diagnostics = message["params"]["diagnostics"]
            self._reported.set()

    async def request(self, method: str, params: Json, patience: float | None = None) -> Json:
        """A worker that has not answered after `patience` seconds is stuck, and is ended."""
        if not self.alive:
            raise self._loss()
        number = next(self._numbers)
        self._send(id=number, method=method, params=params)
        answer = self._answers[number] = asyncio.get_running_loop().create_future()
        if patience is not None:
            # The timer outlives a cancelled request, as does a tactic that ignores its limit.
            timer = asyncio.create_task(self._end_if_stuck(patience))
            answer.add_done_callback(lambda _: timer.cancel())
        try:
            message = await asyncio.shield(answer)
        except asyncio.CancelledError:
            self._notify("$/cancelRequest", {"id": number})
            raise
        if (error := message.get("error")) is None:
            return message.get("result")
        if error["code"] not in _WORKER_DIED:
            raise RefusedError(f"Lean refused a request: {error['message']}")
        self.kill()
        raise self._loss()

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
        if (arguments := self.project.server_arguments) and not self._has_spoken:
            reason = f"Check the project's moreGlobalServerArgs: {' '.join(arguments)}"
        return WorkerLostError(
            f"Lean stopped while it worked on {self.path.name}. {reason}".strip()
        )

    def change(self, text: str) -> None:
        self._version += 1
        self._diagnostics = []
        document = {"uri": self._uri, "version": self._version}
        self._notify(
            "textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]}
        )

    async def diagnostics(self) -> list[Json]:
        await self.request(
            "textDocument/waitForDiagnostics", {"uri": self._uri, "version": self._version}
        )
        return self._diagnostics

    async def reports(self) -> AsyncGenerator[list[Json], None]:
        """The diagnostics so far, each time that there are more, until Lean is done."""
        finished = asyncio.create_task(self.diagnostics())
        finished.add_done_callback(ignore_outcome)
        finished.add_done_callback(lambda _: self._reported.set())
        try:
            while not finished.done():
                self._reported.clear()
                await self._reported.wait()
                yield self._diagnostics
            yield finished.result()
        finally:
            finished.cancel()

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
        if self._reading:
            await asyncio.wait(
                [self._reading, asyncio.create_task(self._process.wait())], timeout=5
            )
