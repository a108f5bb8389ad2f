"""Requests to the plugin in a worker, and its answers about a text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from copilot.lean.parts import Part
from copilot.lean.scope import Json
from copilot.lean.site import Message, Outside
from copilot.lean.syntax import Command, Row, Syntax
from copilot.lean.worker import Worker
from copilot.text import from_utf8, from_utf8_in_order, to_utf8

READ_SECONDS = 600.0
# How long past its limit a request may run before the worker counts as stuck.
GRACE_SECONDS = 5.0


def messages_of(text: str, answer: Json) -> tuple[Message, ...]:
    return tuple(
        Message(from_utf8(text, m["start"]), from_utf8(text, m["stop"]), m["error"], m["text"])
        for m in answer
    )


def command_of(text: str, answer: Json, offset: Callable[[int], int]) -> Command:
    rows: list[Row] = [
        (offset(row[0]), offset(row[1]), row[2]) if len(row) == 3 else row
        for row in answer["syntax"]
    ]
    failure = None if answer["failure"] is None else from_utf8(text, answer["failure"])
    namespace = answer["namespace"].removeprefix("[anonymous]")
    return Command(text, Syntax.build(rows, text), offset(answer["end"]), namespace, failure)


@dataclass(frozen=True)
class Plugin:
    worker: Worker
    fatal: list[str]
    """The commands of this file that have ended a worker. Lean passes over their tactics."""
    outside: Outside | None = None
    untestable: set[int] = field(default_factory=set)
    """The hashes of texts in which a test on values was running when a worker ended."""

    @property
    def off(self) -> frozenset[Part]:
        return frozenset(self.worker.plugin.off if self.worker.plugin else ())

    async def request(self, name: str, seconds: float, extra: float = 0, /, **params: Json) -> Json:
        params["ms"] = max(0, round(1000 * seconds))
        patience = seconds + extra + GRACE_SECONDS
        return await self.worker.request(f"$/tactful/{name}", params, patience)

    async def read(self, name: str, text: str, /, **params: Json) -> Json:
        """A request for which Lean may have to work through the text."""
        file = str(self.worker.path)
        return await self.request(
            name, READ_SECONDS, file=file, text=text, fatal=self.fatal, **params
        )

    async def proved_among(self, unseen: Sequence[str]) -> set[str]:
        """Of imports whose proofs the plugin cannot see. It calls them unproved until told."""
        if not (unseen and self.outside):
            return set()
        unproved = await self.outside("", unseen)
        await self.request("tell", READ_SECONDS, imports=[(it, it in unproved) for it in unseen])
        return set(unseen) - unproved

    async def outline(self, text: str, start: int, stop: int) -> list[Command]:
        answer = await self.read(
            "outline", text, start=to_utf8(text, start), stop=to_utf8(text, stop)
        )
        offset = from_utf8_in_order(text)
        commands = (command_of(text, one, offset) for one in answer)
        return [command for command in commands if command.node.children]
