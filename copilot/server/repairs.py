"""The quick fix on a broken proof. It is offered at once, and searched for when it is chosen."""

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from copilot.engine.amended import Amended, joined
from copilot.errors import TactfulError
from copilot.repair import Repair, broken_proofs, repair_command
from copilot.results import caveat
from copilot.server import wire
from copilot.server.documents import Revision
from copilot.server.sidecar import Sidecar
from copilot.text import line_end, line_start

TITLE = "Repair this proof"


def _resolves_edits(server: Sidecar) -> bool:
    document = server.client_capabilities.text_document
    support = document and document.code_action and document.code_action.resolve_support
    return bool(support and "edit" in support.properties)


def _is_complaint(diagnostic: types.Diagnostic) -> bool:
    is_error = diagnostic.severity in (None, types.DiagnosticSeverity.Error)
    return is_error or "has been deprecated" in str(diagnostic.message)


async def _repairs(server: Sidecar, revision: Revision, offset: int) -> list[Repair]:
    server.stop_warming()
    seconds = server.options.search_seconds
    with server.working(searching=True):
        work = repair_command(server.engine, revision.path, revision.text, offset, seconds)
        return await server.while_current(revision, work)


def _fix(revision: Revision, repairs: list[Repair], versioned: bool) -> types.CodeAction | None:
    if not (edits := Amended.of(revision.text, (repair.edit for repair in repairs)).edits):
        return None
    whole = joined(edits, revision.text)
    title = "Repair: " + "; ".join(repair.result.message or "" for repair in repairs if repair.edit)
    return wire.code_action(revision, title, whole, preferred=True, versioned=versioned)


async def offer(
    server: Sidecar, revision: Revision, params: types.CodeActionParams, versioned: bool
) -> tuple[list[types.CodeAction], bool]:
    """The quick fix, if any, and whether the range begins on the line of a step that fails."""
    offset, text = revision.offset(params.range.start), revision.text
    complaints = [d for d in params.context.diagnostics if _is_complaint(d)]
    place = revision.offset(complaints[0].range.start) if complaints else offset
    data = {"uri": revision.uri, "version": revision.version, "offset": place}
    lazy = types.CodeAction(TITLE, types.CodeActionKind.QuickFix, complaints or None, data=data)
    if params.context.trigger_kind == types.CodeActionTriggerKind.Automatic:
        return [lazy] if complaints and _resolves_edits(server) else [], False
    server.stop_warming()
    try:
        work = broken_proofs(server.engine, revision.path, text, place)
        drafts = await server.while_current(revision, work)
    except (TactfulError, OSError):
        return [], False  # The search for suggestions meets the same problem, and reports it.
    line = range(line_start(text, offset), line_end(text, offset) + 1)
    on_error = any(f.at in line and not f.unfinished for draft in drafts for f in draft.faults)
    if not drafts or _resolves_edits(server):
        return [lazy] if drafts else [], on_error
    fix = _fix(revision, await _repairs(server, revision, place), versioned)
    return [fix] if fix else [], on_error


async def resolve(server: Sidecar, action: types.CodeAction, versioned: bool) -> types.CodeAction:
    if action.edit:
        return action
    match action.data:
        case {"uri": str(uri), "version": version, "offset": int(offset)}:
            revision = server.revision(uri)
        case _:
            raise JsonRpcInvalidParams("this code action is not one of Tactful's")
    if version != revision.version:
        raise JsonRpcException(
            "the document has changed", types.LSPErrorCodes.ContentModified.value
        )
    repairs = await _repairs(server, revision, offset)
    if not (fix := _fix(revision, repairs, versioned)):
        reason = (repairs and repairs[0].result.message) or "there is no broken proof here"
        raise JsonRpcException(reason, types.LSPErrorCodes.RequestFailed.value)
    for result in (repair.result for repair in repairs if repair.result.kind != "proved"):
        server.warn(
            f"the mended proof {caveat(result.unproved)}" if result.proof else f"{result.message}"
        )
    action.edit = fix.edit
    return action
