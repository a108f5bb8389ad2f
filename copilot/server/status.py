"""`tactful/sorries`: what is left to prove in a document's project."""

from itertools import groupby

from lsprotocol import types

from copilot.errors import TactfulError
from copilot.lean.scope import Json
from copilot.project.declarations import File
from copilot.project.searches import fill
from copilot.project.survey import Sorry
from copilot.results import Result
from copilot.server.documents import Revision
from copilot.server.sidecar import Sidecar
from copilot.server.sorries import board_of


async def _search(
    server: Sidecar, found: tuple[Sorry, ...], token: types.ProgressToken | None
) -> dict[Sorry, Result]:
    results: dict[Sorry, Result] = {}
    server.stop_warming()
    with server.working(searching=True), server.reporting(token, "Trying sorries") as report:
        for file, group in groupby(found, lambda sorry: sorry.file):
            sorries = list(group)
            try:
                if not file.loaded:
                    raise TactfulError(file.unknown)
                findings = await fill(
                    server.engine,
                    file.path,
                    file.document.text,
                    lambda done, _: report(len(results) + done, len(found)),
                    seconds=server.options.search_seconds,
                )
            except (TactfulError, OSError) as error:
                results.update(dict.fromkeys(sorries, Result(remark=str(error))))
            else:
                at = {finding.offset: finding.result for finding in findings}
                results.update({one: at.get(one.start, one.untried) for one in sorries})
            report(len(results), len(found))
    return results


async def project_sorries(
    server: Sidecar, revision: Revision, search: bool, token: types.ProgressToken | None
) -> Json:
    # All documents that were never saved share one path, so the one asked about comes last.
    opened = {one.path.resolve(): one for one in [*server.revisions.values(), revision]}
    unsaved = {path: one.document for path, one in opened.items()}
    with server.working():
        found = await board_of(server).surveyor.survey(revision.path, unsaved, whole=True)
    results = await _search(server, found.sorries, token) if search else {}

    def place(file: File, start: int, stop: int) -> Json:
        shown = opened.get(file.path.resolve()) or Revision(file.path.as_uri(), 0, file.document)
        return {"uri": shown.uri, "range": shown.range(start, stop)}

    unchecked = [(place(f, 0, 0)["uri"], f.unknown) for f in found.asked if f.unknown]
    unchecked += [(path.as_uri(), reason) for path, reason in found.unreadable.items()]
    return {
        "sorries": [
            place(one.file, one.start, one.stop) | one.to_json(results.get(one, one.untried))
            for one in found.sorries
        ],
        "resting": [
            place(found.files[one], one.start, one.stop)
            | {"declaration": one.name, "unproved": names}
            for one, names in found.resting.items()
        ],
        "rejected": [
            place(file, error.start, error.stop) | {"message": error.text}
            for file in found.asked
            for error in file.errors
        ],
        "unchecked": [{"uri": uri, "reason": reason} for uri, reason in unchecked],
    }
