"""The requests and notifications. docs/lsp.md describes them."""

import asyncio
import contextlib
import functools
import logging

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from copilot.engine import Answer
from copilot.errors import TactfulError
from copilot.lean import toolchain
from copilot.lean.scope import Json
from copilot.project.searches import fill, run_job
from copilot.repair.finishing import finish_document
from copilot.server import checks, lifts, repairs, sorries, wire
from copilot.server.builds import BuildWatch
from copilot.server.documents import Revision
from copilot.server.options import Options
from copilot.server.parameters import (
    AtCursor,
    FinishParams,
    ImportEditParams,
    InDocument,
    PremiseLocationParams,
    PremisesParams,
    PremiseTacticsParams,
    SorriesParams,
    SuggestParams,
    read,
)
from copilot.server.searches import Mode
from copilot.server.sidecar import Sidecar
from copilot.server.status import project_sorries
from copilot.text import Document, Edit

MOST_PREMISES = 500

server = Sidecar()


class _Warnings(logging.Handler):
    """Shows what is logged, from any thread, in the editor."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._loop = asyncio.get_running_loop()

    def emit(self, record: logging.LogRecord) -> None:
        self._loop.call_soon_threadsafe(server.warn, record.getMessage())


def serve() -> None:
    server.start_io()


def _cursor(params: AtCursor) -> tuple[Revision, int]:
    revision, at = server.revision(params.text_document.uri), params.position
    return revision, revision.document.from_utf16(at.line, at.character)


async def _answer(revision: Revision, offset: int, mode: Mode) -> tuple[Answer, bool]:
    if mode != "cached":
        server.stop_warming()
    return await server.searches.answer(revision, offset, mode)


@server.feature(types.INITIALIZE)
def initialize(params: types.InitializeParams) -> None:
    try:
        server.configure(read(params.initialization_options, Options, "initializationOptions"))
    except TactfulError as error:
        raise JsonRpcInvalidParams(str(error)) from error


@server.feature(types.INITIALIZED)
def initialized(params: types.InitializedParams) -> None:
    toolchain.logger.addHandler(_Warnings())
    server.watching = asyncio.create_task(BuildWatch(server).run())
    server.publish_status()


@server.feature(types.SHUTDOWN)
async def shutdown(params: None) -> None:
    if server.watching:
        server.watching.cancel()
    server.stop_warming()
    for uri in list(server.revisions):
        server.replace(uri, None)
    await server.engine.close()


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def did_open(params: types.DidOpenTextDocumentParams) -> None:
    item = params.text_document
    server.replace(item.uri, Revision(item.uri, item.version, Document(item.text)))
    server.warm_up(server.revision(item.uri))


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def did_change(params: types.DidChangeTextDocumentParams) -> None:
    uri, version = params.text_document.uri, params.text_document.version
    server.replace(uri, server.revision(uri).changed(version, params.content_changes))


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def did_close(params: types.DidCloseTextDocumentParams) -> None:
    server.replace(params.text_document.uri, None)


@server.feature(types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionOptions())
async def inline_completion(params: types.InlineCompletionParams) -> types.InlineCompletionList:
    revision = server.revision(params.text_document.uri)
    offset = revision.offset(params.position)
    invoked = params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked
    with server.reporting(params.work_done_token, "Searching"):
        answer, _ = await _answer(revision, offset, "invoked" if invoked else "typing")
    return types.InlineCompletionList([wire.inline_item(revision, s) for s in answer.suggestions])


@server.feature(types.TEXT_DOCUMENT_HOVER)
async def hover(params: types.HoverParams) -> types.Hover | None:
    if not server.options.hover:
        return None
    revision = server.revision(params.text_document.uri)
    offset = revision.offset(params.position)
    answer, _ = await _answer(revision, offset, "cached")
    hole = answer.hole
    if hole and hole.kind == "sorry" and hole.start <= offset <= hole.stop:
        answer, _ = await _answer(revision, offset, "typing")
    document = server.client_capabilities.text_document
    formats = document and document.hover and document.hover.content_format
    return wire.hover(revision, answer, not formats or types.MarkupKind.Markdown in formats)


def _takes_versions() -> bool:
    workspace = server.client_capabilities.workspace
    return bool(
        workspace and workspace.workspace_edit and workspace.workspace_edit.document_changes
    )


@server.feature(
    types.TEXT_DOCUMENT_CODE_ACTION,
    types.CodeActionOptions([types.CodeActionKind.QuickFix], resolve_provider=True),
)
async def code_action(params: types.CodeActionParams) -> list[types.CodeAction]:
    revision = server.revision(params.text_document.uri)
    # Editors ask for other kinds on every save, which must not start a search.
    if params.context.only and not {"", types.CodeActionKind.QuickFix} & {*params.context.only}:
        return []
    automatic = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
    offset = revision.offset(params.range.start)
    versioned = _takes_versions()
    fixes, on_error = await repairs.offer(server, revision, params, versioned)
    on_statement = await checks.offer(server, revision, params)
    lifted, is_proved = (
        ([], False) if automatic else await lifts.offer(server, revision, offset, versioned)
    )
    fixes += lifted
    waits = not (automatic or on_error or is_proved)
    answer, _ = await _answer(revision, offset, "invoked" if waits else "cached")
    fixes += [
        wire.code_action(
            revision,
            wire.title(s),
            s.edit,
            preferred=s is answer.proof and not s.unproved,
            versioned=versioned,
        )
        for s in answer.suggestions
    ]
    return fixes + on_statement


@server.feature(types.CODE_ACTION_RESOLVE)
async def resolve_code_action(action: types.CodeAction) -> types.CodeAction:
    return await repairs.resolve(server, action, _takes_versions())


@server.feature("tactful/suggest")
async def suggest(given: Json) -> Json:
    params = read(given, SuggestParams)
    revision, offset = _cursor(params)
    return wire.result(revision, *await _answer(revision, offset, params.mode))


@server.feature("tactful/checkStatement")
async def check_statement(given: Json) -> Json:
    params = read(given, AtCursor)
    return (await checks.check(server, *_cursor(params), params.work_done_token)).to_json()


@server.command(checks.COMMAND)
async def check_and_show(given: Json) -> None:
    checks.show(server, await checks.check(server, *_cursor(read(given, AtCursor)), None))


@server.feature("tactful/fillSorries")
async def fill_sorries(given: Json) -> Json:
    params = read(given, InDocument)
    revision, token = server.revision(params.text_document.uri), params.work_done_token
    job = functools.partial(fill, seconds=server.options.search_seconds)
    with server.working(searching=True), server.reporting(token, "Filling sorries") as progressed:
        work = run_job(job, server.engine, revision.path, revision.text, progressed)
        return wire.filled(revision, await server.while_current(revision, work))


@server.feature("tactful/finish")
async def finish(given: Json) -> Json:
    params = read(given, FinishParams)
    revision, token = server.revision(params.text_document.uri), params.work_done_token
    server.stop_warming()
    with server.working(searching=True), server.reporting(token, "Finishing") as progressed:
        work = finish_document(
            server.engine,
            revision.path,
            revision.document,
            seconds=server.options.search_seconds,
            names=params.names,
            using=params.using,
            partial=params.partial,
            progressed=progressed,
        )
        return wire.finished(revision, (await server.while_current(revision, work)).report)


@server.feature("tactful/sorries")
async def list_sorries(given: Json) -> Json:
    params = read(given, SorriesParams)
    revision = server.revision(params.text_document.uri)
    return await project_sorries(server, revision, params.search, params.work_done_token)


@server.feature("tactful/sorryRows")
async def sorry_rows(given: Json) -> Json:
    return await sorries.rows(server, read(given, sorries.RowsParams))


@server.feature("tactful/checkSorries")
async def check_sorries(given: Json) -> Json:
    return await sorries.check(server, read(given, SorriesParams))


@server.feature("tactful/sorryEdits")
async def sorry_edits(given: Json) -> Json:
    return await sorries.edits(server, read(given, sorries.EditsParams))


@server.feature("tactful/premises")
async def premises(given: Json) -> Json:
    params = read(given, PremisesParams)
    revision, offset = _cursor(params)
    query, limit = params.query.strip(), min(params.limit, MOST_PREMISES)
    with server.working():
        found = await server.engine.premises(revision.path, revision.text, offset, query, limit)
    edits: dict[str, Edit] = {}
    if params.import_edits:
        importer = server.importer(revision)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(server.options.search_seconds):
                for module in (premise.module for premise in found if not premise.imported):
                    with contextlib.suppress(TactfulError):
                        edits[module] = await importer.edit(module)
    return [wire.premise(revision, premise, edits.get(premise.module)) for premise in found]


@server.feature("tactful/importEdit")
async def import_edit(given: Json) -> Json:
    params = read(given, ImportEditParams)
    revision = server.revision(params.text_document.uri)
    try:
        edit = await server.while_current(revision, server.importer(revision).edit(params.module))
    except TactfulError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from error
    return {"version": revision.version, "edit": revision.text_edit(edit)}


@server.feature("tactful/premiseTactics")
async def premise_tactics(given: Json) -> Json:
    params = read(given, PremiseTacticsParams)
    revision, offset = _cursor(params)
    names = list(params.names)
    with server.working():
        found = await server.while_current(
            revision, server.engine.premise_tactics(revision.path, revision.text, offset, names)
        )
    tactics = {name: wire.suggestion(revision, tactic) for name, tactic in found.items()}
    return {"version": revision.version, "tactics": tactics}


@server.feature("tactful/premiseLocation")
async def premise_location(given: Json) -> types.Location | None:
    params = read(given, PremiseLocationParams)
    revision, name, module = server.revision(params.text_document.uri), params.name, params.module
    opened = {one.path.resolve(): one.document for one in server.revisions.values()}
    with server.working():
        found = await server.engine.location(revision.path, revision.text, name, module, opened)
    if found is None:
        return None
    path, position = found[0], types.Position(*found[1:])
    # The editor may know the file by a link, and would open the other path as a second file.
    same = (one.uri for one in server.revisions.values() if one.path.resolve() == path.resolve())
    uri = revision.uri if path == revision.path.resolve() else next(same, path.as_uri())
    return types.Location(uri, types.Range(position, position))
