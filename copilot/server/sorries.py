"""The requests behind a list of sorries that stays true while the user types."""

import asyncio
import dataclasses
import functools
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from copilot.lean.scope import Json
from copilot.server.documents import Revision
from copilot.server.parameters import InDocument, Position, SorriesParams
from copilot.server.sidecar import Sidecar
from copilot.sorries.board import Board, project_to_show
from copilot.sorries.following import Sheet
from copilot.sorries.inserting import insert, proofs_for, warning
from copilot.sorries.marks import Listed, Marked
from copilot.sorries.rows import rows_of
from copilot.text import BYTE_ORDER_MARK, Document


@dataclasses.dataclass(frozen=True)
class RowsParams(InDocument):
    shown: str = ""


@dataclasses.dataclass(frozen=True)
class EditsParams(InDocument):
    position: Position | None = None


@functools.cache
def board_of(server: Sidecar) -> Board:
    return Board(server.engine)


def _path(uri: str) -> Path:
    return Revision(uri, 0, Document("")).path.resolve()


class _Documents:
    """The open documents when a request came."""

    def __init__(self, server: Sidecar) -> None:
        self._opened = {one.path.resolve(): one for one in server.revisions.values()}
        self.unsaved = {path: one.document for path, one in self._opened.items()}

    def revision(self, sheet: Sheet) -> Revision:
        """An editor that opens a file does not count its byte-order mark."""
        closed = Document(sheet.document.raw.removeprefix(BYTE_ORDER_MARK))
        return self._opened.get(sheet.path.resolve()) or Revision(sheet.path.as_uri(), 0, closed)


async def _project(uri: str, shown: str = "") -> Path | None:
    return await asyncio.to_thread(project_to_show, _path(uri), _path(shown) if shown else None)


async def rows(server: Sidecar, params: RowsParams) -> Json:
    documents = _Documents(server)
    with server.working():
        project = await _project(params.text_document.uri, params.shown)
        listing = await board_of(server).listing(project, documents.unsaved) if project else []
    files = []
    for listed in listing:
        revision, found = documents.revision(listed.sheet), []
        for row in map(dataclasses.asdict, rows_of(listed)):
            start = row.pop("start")
            found.append({**row, "position": revision.range(start, start).start})
        files += [{"uri": revision.uri, "rows": found}] if found else []
    return {
        "project": project and project.as_uri(),
        "files": files,
        "sorries": sum(len(listed.sorries) for listed in listing),
        "checked": all(listed.sheet.checked for listed in listing),
    }


async def check(server: Sidecar, params: SorriesParams) -> Json:
    documents, skipped = _Documents(server), []
    seconds = server.options.search_seconds if params.search else None
    if params.search:
        server.stop_warming()
    with (
        server.working(searching=params.search),
        server.reporting(params.work_done_token, "Checking sorries") as report,
    ):
        if project := await _project(params.text_document.uri):
            skipped = await board_of(server).check(project, documents.unsaved, seconds, report)
    return {"skipped": skipped}


async def edits(server: Sidecar, params: EditsParams) -> Json:
    documents, position = _Documents(server), params.position

    def is_wanted(listed: Listed, one: Marked) -> bool:
        if position is None:
            return bool(proofs_for(listed, one))
        is_here = listed.sheet.path.resolve() == _path(params.text_document.uri)
        document = documents.revision(listed.sheet).document
        return is_here and document.from_utf16(position.line, position.character) == one.gap.start

    server.stop_warming()
    with (
        server.working(searching=True),
        server.reporting(params.work_done_token, "Checking the proofs") as report,
    ):
        project = await _project(params.text_document.uri)
        listing = await board_of(server).listing(project, documents.unsaved) if project else []
        made = await insert(server.engine.workspace, listing, is_wanted, report)
    now = _Documents(server).unsaved
    watched = {listed.sheet.path.resolve(): listed.sheet.document for listed in listing}
    if any(path in now and now[path].text != then.text for path, then in watched.items()):
        code = types.LSPErrorCodes.ContentModified.value
        raise JsonRpcException("a file changed while Lean checked, so nothing was inserted", code)
    files = []
    for listed in listing:
        if own := [one.edit for one in made if one.edit and one.path == listed.sheet.path]:
            revision = documents.revision(listed.sheet)
            changes = [revision.text_edit(edit) for edit in own]
            files.append({"uri": revision.uri, "text": revision.text, "edits": changes})
    return {"files": files, "warning": warning(made)}
