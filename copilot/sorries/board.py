"""A project's sorries with their marks: listed at once, checked by Lean, searched and filled."""

import asyncio
import contextlib
import itertools
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from copilot.engine import Engine
from copilot.errors import TactfulError
from copilot.lean.packages import lakefile
from copilot.lean.toolchain import Project, project_of
from copilot.project.fingerprint import Imports, saved_document
from copilot.project.searches import Progressed
from copilot.project.survey import Surveyor, files_at, module_by_path
from copilot.sorries.following import Sheet, sheets_of
from copilot.sorries.marks import Listed, Marked, Marks
from copilot.sorries.settings import settings_at
from copilot.sorries.trials import Trial
from copilot.text import Document

Unsaved = Mapping[Path, Document]
"""The open documents, by their resolved paths."""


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
        # A listing that the next key has made needless is then dropped before it starts.
        self._lister = ThreadPoolExecutor(1)

    def _sheet(self, project: Path, path: Path, unsaved: Unsaved) -> Sheet:
        known = self._projects[project]
        module = module_by_path(project.parent if project == path else project, path)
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

    async def listing(self, project: Path, unsaved: Unsaved, search: bool = False) -> list[Listed]:
        """Waits for no Lean. Until there is a mark or a `search`, it spares itself the settings."""
        arguments = project, unsaved, search or bool(self._marks)
        return await asyncio.wrap_future(self._lister.submit(self._listing, *arguments))

    async def _survey(self, project: Path, unsaved: Unsaved, on_news: Callable[[], None]) -> None:
        paths = await asyncio.to_thread(files_at, project, unsaved)
        known = self._projects.setdefault(project, _Known(paths))
        known.paths = paths
        on_news()
        survey = await self.surveyor.survey(project, unsaved)
        known.sheets, known.followed = sheets_of(survey), {}
        known.paths = sorted([*known.sheets, *survey.unreadable])
        on_news()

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
            every = await self.listing(project, unsaved, bool(seconds))
        skipped = [it.sheet.unknown or "" for it in every if it.sorries and not it.sheet.loaded]
        trials = [Trial(self._engine, self._marks, it, unsaved, seconds) for it in every]
        total, done = sum(len(trial.due) for trial in trials), itertools.count(1)
        progressed(0, total)
        for trial in trials:
            try:
                await trial.run(lambda: progressed(next(done), total))
            except (TactfulError, OSError) as error:
                skipped.append(str(error))
                failed = replace(trial.sheet, unknown=str(error), loaded=False)
                self._projects[project].sheets[failed.path] = failed
        return skipped
