"""What Lean says of a whole file."""

from dataclasses import dataclass
from pathlib import Path

from copilot.lean.plugin import messages_of
from copilot.lean.site import Message
from copilot.lean.textual.site import messages_in
from copilot.lean.workspace import Workspace


@dataclass(frozen=True)
class Audit:
    messages: tuple[Message, ...]
    kinds: tuple[str, ...] = ()
    """Of its commands. Without the plugin there are none."""

    @property
    def errors(self) -> list[Message]:
        return [message for message in self.messages if message.error]


async def audit(workspace: Workspace, path: Path, text: str) -> Audit:
    """Runs every proof. `#eval` only has its term checked, and `run_cmd` is left out."""
    async with workspace.lean(path, text) as (plugin, worker, turn):
        if plugin:
            answer = await plugin.read("audit", text)
            return Audit(messages_of(text, answer["messages"]), tuple(answer["kinds"]))
        async with turn:
            found = await messages_in(worker, text)
        return Audit(tuple(message for severity, message in found if severity < 3))
