"""Questions that need no goal. Each is a command in the place of the declaration."""

import asyncio
import dataclasses
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from textwrap import indent

from pygls.uris import to_fs_path

from copilot.lean.scope import Json
from copilot.lean.textual.constants import Constant, read_constant
from copilot.lean.textual.terms import WITHOUT_NOTATION
from copilot.lean.worker import Worker
from copilot.text import Document

# Ends a text that was cut before a command. It takes up that one's documentation or `open … in`.
LAST_COMMAND = "example : True := trivial"
_PRINT = f"{WITHOUT_NOTATION} #print "


class Questions:
    def __init__(self, worker: Worker, turn: asyncio.Lock, before: str) -> None:
        self._worker, self._turn = worker, turn
        self._before = f"{before}\n{LAST_COMMAND}\n"
        self._line = Document(self._before).line_count - 1
        self._parses: dict[str, bool] = {}
        self.constants: dict[str, Constant] = {}

    async def _answers(self, commands: Sequence[str]) -> list[list[Json]]:
        self._worker.change(self._before + "".join(f"{command}\n" for command in commands))
        ends = list(accumulate(command.count("\n") + 1 for command in commands))
        answers: list[list[Json]] = [[] for _ in commands]
        for found in await self._worker.diagnostics():
            if (line := found["range"]["start"]["line"] - self._line) >= 0:
                answers[min(bisect_right(ends, line), len(ends) - 1)].append(found)
        return answers

    async def parsing(self, scripts: Sequence[str]) -> set[str]:
        if new := [script for script in scripts if script not in self._parses]:
            # `stop` has its tactics parsed, and runs none.
            asking = [f"example : True := by\n  stop (\n{indent(one, '  ')}\n  )" for one in new]
            async with self._turn:
                answers = await self._answers(asking)
            for script, found in zip(new, answers, strict=True):
                self._parses[script] = not any(
                    one["severity"] == 1 and "`sorry`" not in one["message"] for one in found
                )
        return {script for script in scripts if self._parses[script]}

    async def learn(self, names: Sequence[str]) -> None:
        """Add to `constants`."""
        async with self._turn:
            answers = await self._answers([_PRINT + name for name in names])
            for number, (name, found) in enumerate(zip(names, answers, strict=True)):
                constant = read_constant(name, found[0]["message"] if found else "")
                if constant.body:
                    constant = await self._with_origin(constant, self._line + number)
                self.constants[name] = constant

    async def _with_origin(self, constant: Constant, line: int) -> Constant:
        worker = self._worker
        for place in await worker.at("textDocument/definition", line, len(_PRINT)) or ():
            path = Path(to_fs_path(place.get("targetUri") or place["uri"]) or "")
            if path == worker.path:
                return dataclasses.replace(constant, origin="file")
            own, other = (worker.project.module_name(one) for one in (worker.path, path))
            if own and other and own.partition(".")[0] == other.partition(".")[0]:
                return dataclasses.replace(constant, origin="project")
        return constant
