"""The quick fix on a named `have`, which makes it a theorem of its own."""

from lsprotocol import types

from copilot.engine.lifting import lift
from copilot.errors import TactfulError
from copilot.server import wire
from copilot.server.documents import Revision
from copilot.server.sidecar import Sidecar


async def offer(
    server: Sidecar, revision: Revision, offset: int, versioned: bool
) -> tuple[list[types.CodeAction], bool]:
    """The quick fix, if any, and whether it is for a `have` that needs no search for a proof."""
    try:
        work = lift(server.engine.workspace, revision.path, revision.text, offset)
        found = await server.while_current(revision, work)
    except (TactfulError, OSError):
        found = None  # The search for suggestions meets the same problem, and reports it.
    if not found:
        return [], False
    title = f"Lift to a theorem: {found.name}"
    action = wire.code_action(revision, title, *found.edits, preferred=False, versioned=versioned)
    return [action], not found.is_unproved
