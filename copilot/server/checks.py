"""The quick fix that checks a theorem's statement, and the request and the command behind it."""

import contextlib

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from copilot.check import Review, check_theorem, theorem_at
from copilot.errors import TactfulError
from copilot.server.documents import Revision
from copilot.server.sidecar import Sidecar

TITLE = "Check this statement"
COMMAND = "tactful.check"


async def offer(
    server: Sidecar, revision: Revision, params: types.CodeActionParams
) -> list[types.CodeAction]:
    """Only when the user asks, or every statement would have a light bulb."""
    at = params.range.start
    if params.context.trigger_kind != types.CodeActionTriggerKind.Automatic:
        # The search for suggestions meets the same problem, and reports it.
        with contextlib.suppress(TactfulError, OSError):
            finding = theorem_at(server.engine, revision.path, revision.text, revision.offset(at))
            if await server.while_current(revision, finding):
                position = {"line": at.line, "character": at.character}
                place = {"textDocument": {"uri": revision.uri}, "position": position}
                command = types.Command(TITLE, COMMAND, arguments=[place])
                return [types.CodeAction(TITLE, types.CodeActionKind.QuickFix, command=command)]
    return []


async def check(
    server: Sidecar, revision: Revision, offset: int, token: types.ProgressToken | None
) -> Review:
    async def work() -> Review | None:
        engine, path = server.engine, revision.path
        statement = await theorem_at(engine, path, revision.text, offset, whole=True)
        seconds = server.options.search_seconds
        return await check_theorem(engine, path, statement, seconds) if statement else None

    server.stop_warming()
    with server.working(searching=True), server.reporting(token, "Checking the statement"):
        review = await server.while_current(revision, work())
    if review is None:
        raise JsonRpcException("there is no theorem here", types.LSPErrorCodes.RequestFailed.value)
    return review


def show(server: Sidecar, review: Review) -> None:
    kind = types.MessageType.Info if review.is_sound else types.MessageType.Warning
    server.window_show_message(types.ShowMessageParams(kind, f"Tactful: {review.summary}"))
