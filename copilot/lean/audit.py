"""What Lean says of a whole file."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from copilot.lean.parts import AUDIT
from copilot.lean.plugin import messages_of
from copilot.lean.site import SORRY_WARNING, Message
from copilot.lean.syntax import Command, Declaration
from copilot.lean.terms import Terms
from copilot.lean.textual.site import messages_in
from copilot.lean.workspace import Workspace
from copilot.text import Document

_EXPECTS_ERROR = re.compile(r"(?:/--|^)\s*error:|#guard_msgs\s*\([^)]*drop error", re.M)
HIDDEN = "Lean finds a sorry here that the text does not show, as `stop` or a macro leaves one"


@dataclass(frozen=True)
class Audit:
    messages: tuple[Message, ...]
    kinds: tuple[str, ...] = ()
    """Of its commands. Without the plugin there are none."""
    terms: Terms | None = None

    @property
    def errors(self) -> list[Message]:
        return [message for message in self.messages if message.error]

    @property
    def holes(self) -> list[int]:
        """Where sorries were made, written or not. Errors make them too."""
        warnings = [one.start for one in self.messages if one.text.startswith(SORRY_WARNING)]
        return self.terms.holes if self.terms else warnings


async def audit(workspace: Workspace, path: Path, text: str, *, terms: bool = False) -> Audit:
    """Runs every proof. An action under `#eval` is only type-checked, and `run_cmd` is left out.

    For `terms`, which only the plugin has, each example runs twice.
    """
    async with workspace.lean(path, text, AUDIT) as (plugin, worker, turn):
        if plugin:
            answer = await plugin.read("audit", text, terms=terms)
            for name in await plugin.proved_among(answer["unseen"]):
                del answer["unproved"][name]
            read = Terms.of(answer, Document(text)) if terms else None
            return Audit(messages_of(text, answer["messages"]), tuple(answer["kinds"]), read)
        async with turn:
            found = await messages_in(worker, text)
        return Audit(tuple(message for severity, message in found if severity < 3))


def command_at(commands: Sequence[Command], offset: int) -> Command:
    return commands[max(0, bisect_right(commands, offset, key=lambda one: one.node.start) - 1)]


def hidden_sorries(
    commands: Sequence[Command], holes: Iterable[int], errors: Iterable[Message]
) -> dict[int, Declaration | None]:
    """The first hole of each declaration that shows neither a `sorry` nor an error."""

    def owner(offset: int) -> tuple[Command, Declaration | None]:
        return (command := command_at(commands, offset)), command.declaration_at(offset)

    if not commands:
        return {}
    rejected = {command_at(commands, error.start) for error in errors}
    # An example that is meant to fail declares nothing that could rest on it.
    rejected |= {
        command
        for command in commands
        if not any(one.name for one in command.declarations)
        and any(token.text == "#guard_msgs" for token in command.tokens)
        and _EXPECTS_ERROR.search(command.text, command.node.start, command.node.stop)
    }
    shown = {owner(sorry.start) for command in commands for sorry in command.sorries}
    first = {owner(hole): hole for hole in sorted(holes, reverse=True)}
    return {at: of[1] for of, at in first.items() if of not in shown and of[0] not in rejected}
