"""A project's sorries with their marks: listed at once, checked by Lean, searched and filled."""

import asyncio
import contextlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from copilot.engine import Effort, Engine
from copilot.engine.falsehoods import AFTER_FALSE, Falsehoods
from copilot.engine.holes import Hole
from copilot.errors import TactfulError
from copilot.lean.audit import command_at
from copilot.lean.packages import lakefile
from copilot.lean.toolchain import Project, project_of
from copilot.lean.worker import WorkerLostError
from copilot.project.fingerprint import Imports, saved_document
from copilot.project.searches import Progressed
from copilot.project.survey import Surveyor, files_at, module_by_path
from copilot.results import Result
from copilot.sorries.following import Gap, Sheet, sheets_of
from copilot.sorries.marks import NO_MARK, Marks, is_finding
from copilot.sorries.recheck import recheck
from copilot.sorries.settings import Setting, settings_at
from copilot.text import Document

Unsaved = Mapping[Path, Document]
"""The open documents, by their resolved paths."""


@dataclass(frozen=True)
class Marked:
    gap: Gap
    mark: Result | None = None
    """What is known to hold."""
    leads: Sequence[Result] = ()
    """What was found before an edit, and Lean has yet to check again."""
    setting: Setting | None = None


@dataclass(frozen=True)
class Listed:
    sheet: Sheet
    sorries: Sequence[Marked]


@dataclass
class _Known:
    paths: list[Path]
    sheets: dict[Path, Sheet] = field(default_factory=dict)
    """As Lean last saw them."""
    followed: dict[Path, Sheet] = field(default_factory=dict)


def _is_library(path: Path, project: Project) -> bool:
    """Whether a file is Lean's own, or of another package that a project can import."""
    if path.is_relative_to(project.toolchain.prefix.resolve()):
        return True
    home = Project.folder_of(path)
    return any(path.is_relative_to(it) and it.is_relative_to(home) for it in project.source_roots)


def project_to_show(path: Path, shown: Path | None) -> Path | None:
    """The folder of a file's Lake project, or the file itself if it has none.

    A file of a library leaves the list as it is `shown`.
    """
    root = Project.folder_of(path)
    own = root if lakefile(root) else path
    # A project that Lake cannot load is listed all the same, with the reason.
    with contextlib.suppress(TactfulError):
        if shown and shown != own and _is_library(path, project_of(shown)):
            return shown
        if path.is_relative_to(project_of(own).toolchain.prefix.resolve()):
            return shown
    return own


class Board:
    """Its `project` arguments are what `project_to_show` gives."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._marks = engine, Marks()
        self.surveyor = Surveyor(editors=engine.workspace)
        self._projects: dict[Path, _Known] = {}

    def _sheet(self, project: Path, path: Path, unsaved: Unsaved) -> Sheet:
        known, module = self._projects[project], module_by_path(Project.folder_of(project), path)
        sheet = known.sheets.get(path) or Sheet(path, module)
        try:
            document = unsaved.get(path.resolve()) or saved_document(path)
        except TactfulError as error:
            return Sheet(path, module, unknown=str(error), loaded=False, checked=True)
        if sheet.document.text != document.text:
            # From key to key an edit is small, and so is what has to be guessed.
            sheet = known.followed.get(path, sheet)
        sheet = known.followed[path] = sheet.following(document)
        return sheet

    def _marked(self, sheet: Sheet, imports: Imports | None) -> Listed:
        starts = [gap.start for gap in sheet.gaps if gap.start < gap.stop]
        text, marks = sheet.document.text, self._marks
        settings = settings_at(imports, sheet.path, text, starts) if imports and starts else {}
        sorries = [
            Marked(gap, marks.standing(it), marks.leads(it), it) if it else Marked(gap)
            for gap in sheet.gaps
            for it in [settings.get(gap.start)]
        ]
        return Listed(sheet, sorries)

    def _listing(self, project: Path, unsaved: Unsaved, settings: bool) -> list[Listed]:
        if project not in self._projects:
            self._projects[project] = _Known(files_at(project, unsaved))
        try:
            imports = Imports(project_of(project), unsaved) if settings else None
        except TactfulError:
            imports = None
        paths = (it for it in self._projects[project].paths if it == project or it.is_file())
        return [self._marked(self._sheet(project, path, unsaved), imports) for path in paths]

    async def listing(self, project: Path, unsaved: Unsaved) -> list[Listed]:
        """Waits for no Lean."""
        return await asyncio.to_thread(self._listing, project, unsaved, bool(self._marks))

    async def _survey(self, project: Path, unsaved: Unsaved, on_news: Callable[[], None]) -> None:
        paths = await asyncio.to_thread(files_at, project, unsaved)
        known = self._projects.setdefault(project, _Known(paths))
        known.paths = paths
        on_news()
        survey = await self.surveyor.survey(project, unsaved)
        known.sheets, known.followed = sheets_of(survey), {}
        known.paths = sorted([*known.sheets, *survey.unreadable])
        on_news()

    async def _result(
        self, sheet: Sheet, one: Marked, false: Falsehoods, seconds: float | None
    ) -> Result | None:
        """With `seconds`, there is a search wherever a better result may be had."""
        path, text, hole = (
            sheet.path,
            sheet.document.text,
            Hole(one.gap.start, one.gap.stop, "sorry"),
        )
        result = one.mark
        if false.reach(hole.start):
            return Result(remark=AFTER_FALSE) if seconds or one.leads else result
        if one.leads:
            found, _ = await recheck(
                self._engine.workspace, path, text, hole, one.leads, false.lemmas
            )
            # To find no counterexample in the time that there is does not make a statement true.
            unrefuted = found == NO_MARK and result and result.refutation
            result = found if is_finding(found) else result if unrefuted else NO_MARK
        if not seconds or (result and is_finding(result) and result.kind != "conditional"):
            return result
        effort = Effort(seconds, alternatives=False)
        answer = await self._engine.suggest(
            path, text, [hole], effort, wait_for_index=True, refuted=false.lemmas
        )
        return (
            result if result and result.proof and not is_finding(answer.result) else answer.result
        )

    async def _work_on(
        self, listed: Listed, unsaved: Unsaved, seconds: float | None, on_done: Callable[[], None]
    ) -> None:
        sheet, false = listed.sheet, Falsehoods()
        path, text = sheet.path, sheet.document.text
        commands = await self._engine.workspace.outline(path, text)

        def is_current(one: Marked) -> bool:
            """An import may have been saved or built meanwhile, and nobody knows what Lean read."""
            now = settings_at(Imports(project_of(path), unsaved), path, text, [one.gap.start])
            return bool(one.setting and now[one.gap.start].exact == one.setting.exact)

        for one in (one for one in listed.sorries if one.setting):
            assert one.setting
            try:
                result = await self._result(sheet, one, false, seconds)
            except WorkerLostError as loss:
                result = Result(remark=str(loss))
            if result and (seconds or one.leads) and await asyncio.to_thread(is_current, one):
                self._marks.record(one.setting, result)
            if result and result.refutation:
                false.note(command_at(commands, one.gap.start), one.gap.start, result.refutation)
            if seconds or one.leads:
                on_done()

    async def check(
        self, project: Path, unsaved: Unsaved, seconds: float | None, progressed: Progressed
    ) -> list[str]:
        """Has Lean look at what has changed and, with `seconds`, search at each `sorry`.

        `progressed` hears whenever the listing has news. Gives the reason for each skipped file.
        """
        every: list[Listed] | None = None
        # A file that changes on the disk meanwhile may be an import of the others.
        while every is None or not all(listed.sheet.checked for listed in every):
            await self._survey(project, unsaved, lambda: progressed(0, 0))
            wanted = bool(seconds or self._marks)
            every = await asyncio.to_thread(self._listing, project, unsaved, wanted)
        counts = [
            sum(bool(it.setting and (seconds or it.leads)) for it in f.sorries) for f in every
        ]
        total, done = sum(n for f, n in zip(every, counts, strict=True) if f.sheet.loaded), 0
        skipped = [f.sheet.unknown or "" for f in every if f.sorries and not f.sheet.loaded]

        def on_done() -> None:
            nonlocal done
            progressed(done := done + 1, total)

        progressed(0, total)
        for listed, count in zip(every, counts, strict=True):
            sheet = listed.sheet
            try:
                if count and sheet.loaded:
                    await self._work_on(listed, unsaved, seconds, on_done)
            except (TactfulError, OSError) as error:
                skipped.append(str(error))
                known = self._projects[project]
                known.sheets[sheet.path] = replace(sheet, unknown=str(error), loaded=False)
        return skipped
