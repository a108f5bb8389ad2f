"""What each tool does: it reads the file afresh, calls the engine, and converts."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from copilot.check import check_statement
from copilot.cli.changes import unified_diff
from copilot.engine import Effort, Engine
from copilot.engine.standalone import find_lemmas, setting
from copilot.engine.tryouts import try_tactics
from copilot.errors import TactfulError
from copilot.files import read_document, rewrite
from copilot.mcp.calls import tell
from copilot.mcp.folder import Folder
from copilot.places import offset_at, place_of
from copilot.project.overview import overview
from copilot.project.searches import Finding
from copilot.project.survey import Surveyor
from copilot.repair.finishing import finish_document
from copilot.results import Result
from copilot.text import Document, moved

Json = dict[str, Any]
MOST_LEMMAS = 10
MOST_ROWS = 100
MOST_DEPENDENTS = 5


class Session:
    def __init__(self, engine: Engine, root: Path, seconds: float) -> None:
        self._engine, self._folder, self._seconds = engine, Folder(root), seconds
        self._writers: defaultdict[Path, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._surveyor = Surveyor(
            lambda path, done, total: tell(f"Checking {path.name}, file {done + 1} of {total}"),
            editors=engine.workspace,
        )

    def _cursor(self, path: str, line: int, column: int) -> tuple[Path, Document, int]:
        document = read_document(file := self._folder.file(path))
        return file, document, offset_at(document, path, line, column)

    async def finish(
        self, path: str, name: str | None, seconds: float | None, partial: bool, write: bool
    ) -> Json:
        # Calls that write one file take turns, or all but the first would find it changed.
        async with self._writers[self._folder.file(path)] if write else asyncio.Lock():
            return await self._finish(path, name, seconds, partial, write)

    async def _finish(
        self, path: str, name: str | None, seconds: float | None, partial: bool, write: bool
    ) -> Json:
        document = read_document(file := self._folder.file(path))
        done = await finish_document(
            self._engine,
            file,
            document,
            seconds=seconds or self._seconds,
            names=[name] if name else [],
            partial=partial,
            progressed=lambda done, total: tell(f"Finishing: {done} of {total} done"),
        )
        report, refusal, written = done.report, None, False
        if write and done.text != document.raw:
            try:
                if self._folder.file(path) != file:
                    raise TactfulError(f"{path} is another file now, so it was not written")
                rewrite(file, document.raw, done.text)
                written = True
            except TactfulError as error:
                refusal = str(error)
        now, edits = (Document(done.text), report.edits) if written else (document, [])

        def entry(offset: int, result: Result) -> Json:
            return place_of(now, moved(edits, offset)) | result.to_json()

        def declaration(one: Finding) -> Json:
            goals = [entry(it.offset, it.result) | {"error": it.error} for it in one.goals or ()]
            named = {key: one.details.get(key) for key in ("declaration", "changes")}
            # The diff has the proof, and each goal has its own advice.
            brief = replace(one.result, advice=None)
            return named | entry(one.offset, brief) | {"proof": None, "goals": goals}

        proved = all(one.result.kind == "proved" for one in report.findings)
        shown = file.relative_to(self._folder.root)
        return {
            "finished": proved and not report.errors,
            "written": written,
            "notWritten": refusal,
            "diff": unified_diff(shown, document.raw, done.text) or None,
            "declarations": [declaration(one) for one in report.findings],
            "errors": [
                place_of(now, moved(edits, at)) | {"message": it} for at, it in report.errors
            ],
        }

    async def suggest(self, path: str, line: int, column: int) -> Json:
        file, document, offset = self._cursor(path, line, column)
        answer = await self._engine.suggest(
            file,
            document.text,
            offset,
            Effort(self._seconds, advises=True),
            wait_for_index=True,
            on_answer=lambda _: tell("Searching"),
        )
        if not answer.hole:
            raise TactfulError(f"{path}:{line}:{column}: {answer.message}")
        return answer.to_json(document)

    async def try_tactics(self, path: str, line: int, column: int, tactics: Sequence[str]) -> Json:
        file, document, offset = self._cursor(path, line, column)
        goals, tried = await try_tactics(self._engine, file, document.text, offset, tactics)
        return {
            "goals": goals,
            "results": [asdict(one) | {"closes": one.goals == ()} for one in tried],
        }

    async def search(self, query: str, path: str | None) -> Json:
        file = self._folder.file(path) if path else None
        found = await find_lemmas(self._engine, query, file, self._folder.root, MOST_LEMMAS)
        lemmas = [
            {"name": it.text, "signature": it.signature, "module": it.module}
            | {"imported": it.imported, "doc": it.doc and it.doc.split("\n\n")[0]}
            for it in found
        ]
        return {"count": len(lemmas), "lemmas": lemmas}

    async def check_statement(self, statement: str, path: str | None, same_as: str | None) -> Json:
        file = self._folder.file(path) if path else None
        place = await setting(self._engine, file, self._folder.root)
        review = await check_statement(
            self._engine, *place, statement, same_as or None, self._seconds, tell
        )
        return review.to_json()

    async def status(self, path: str) -> Json:
        found = await self._surveyor.survey(self._folder.file_or_folder(path))
        untried = {sorry: sorry.untried for sorry in found.sorries}
        report = overview(found, untried, found.unreadable, self._folder.root)
        report["sorries"] = [
            {key: one[key] for key in ("path", "line", "column", "declaration", "message")}
            | {"blocks": len(one["dependents"]), "dependents": one["dependents"][:MOST_DEPENDENTS]}
            for one in report["sorries"]
        ]
        del report["counts"]
        return {
            "finished": not any(report.values()),
            "counts": {key: len(rows) for key, rows in report.items()},
            **{key: rows[:MOST_ROWS] for key, rows in report.items()},
        }
