"""Finds every `sorry` of a project, and from the proof terms what depends on each."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

from copilot.errors import NOT_A_PROOF, TactfulError
from copilot.files import lean_files
from copilot.lean.audit import HIDDEN
from copilot.lean.packages import lakefile
from copilot.lean.terms import SORRY, Constant
from copilot.lean.textual.source import header
from copilot.lean.toolchain import Project, project_of
from copilot.lean.workspace import Workspace
from copilot.project.built import Builds, Built, plain
from copilot.project.declarations import NO_PLUGIN, File, Vertex
from copilot.project.fingerprint import Imports, is_saved, saved_document
from copilot.project.footing import Footing, footing_of
from copilot.project.jobs import Limits, side_by_side, width
from copilot.project.tasks import GIGABYTE, Needs
from copilot.results import Result
from copilot.text import Document

T = TypeVar("T")
State = Literal["closable", "conditional", "false", "data", "open"]
_TOOLCHAIN = ("Init", "Std", "Lean", "Lake")
AUDIT = Needs(cores=1, memory=2 * GIGABYTE)


def state_of(result: Result) -> State:
    if result.kind == "proved":
        return "closable"
    return "data" if result.remark == NOT_A_PROOF else result.kind


def detail_of(result: Result) -> str | None:
    return "\n-- ".join(filter(None, (result.proof, result.message))) or None


@dataclass(frozen=True, eq=False)
class Sorry:
    file: File
    start: int
    stop: int
    vertex: Vertex
    dependents: tuple[Vertex, ...]
    """Nearest first."""
    complete: bool
    """Whether Lean gave the terms of every file in which a dependent could be."""

    @property
    def untried(self) -> Result:
        return Result(remark=HIDDEN if self.start == self.stop else None)

    def to_json(self, result: Result) -> dict[str, Any]:
        return {
            "declaration": self.vertex.name,
            "module": self.file.module,
            "dependents": [dependent.name for dependent in self.dependents],
            "dependentsComplete": self.complete,
            "state": state_of(result),
            "detail": detail_of(result),
            **result.to_json(),
        }


@dataclass(frozen=True)
class Survey:
    root: Path
    asked: tuple[File, ...]
    sorries: tuple[Sorry, ...]
    """Of the files asked about."""
    files: Mapping[Vertex, File]
    uses: Mapping[Vertex, tuple[Vertex, ...]]
    unfinished: frozenset[Vertex]
    resting: Mapping[Vertex, list[str]]
    """What directly uses unproved declarations from outside the files asked about, and which."""
    unreadable: Mapping[Path, str]


def reachable(starts: Iterable[T], following: Callable[[T], Iterable[T]]) -> list[T]:
    """The starts, and all that follows from them, nearest first."""
    order = list(dict.fromkeys(starts))
    seen = set(order)
    for one in order:
        fresh = [other for other in dict.fromkeys(following(one)) if other not in seen]
        seen.update(fresh)
        order += fresh
    return order


def _inverse(edges: Mapping[T, Iterable[T]]) -> Callable[[T], list[T]]:
    sources = defaultdict(list)
    for source, targets in edges.items():
        for target in targets:
            sources[target].append(source)
    return sources.__getitem__


class _Constants:
    """Finds the declarations that a term's constants belong to."""

    def __init__(self, files: Iterable[File], imports: Mapping[File, list[File]]) -> None:
        self._imports, self._seen = imports, dict[File, set[File]]()
        self._named: dict[str, list[tuple[File, Constant]]] = defaultdict(list)
        for file in files:
            for constant in file.terms.constants:
                self._named[constant.name].append((file, constant))

    def _find(self, user: File, name: str) -> list[tuple[File, Constant]]:
        # Files that are never imported together may use the same name.
        if user not in self._seen:
            self._seen[user] = set(reachable([user], self._imports.__getitem__))
        return [found for found in self._named.get(name, ()) if found[0] in self._seen[user]]

    def used_by(self, file: File, vertex: Vertex) -> tuple[list[Vertex], list[str]]:
        """Its declarations, and the unproved constants that are in none of the files."""
        used, foreign = [], []
        pending = [(file, constant) for constant in vertex.constants]
        names = {constant.name for constant in vertex.constants}
        for home, constant in pending:
            used += [home.vertex_at(hole) for hole in constant.holes]
            for name in (name for name in constant.uses if name not in names):
                names.add(name)
                if not (found := self._find(home, name)) and name in home.terms.unproved:
                    foreign.append(home.terms.unproved[name])
                # What Lean made by itself is shared between declarations, so it is looked through.
                pending += [(at, one) for at, one in found if not one.span]
                used += [at.vertex_at(one.span[0]) for at, one in found if one.span]
        others = [one for one in dict.fromkeys(used) if one and one is not vertex]
        return others, sorted(set(foreign)) or [SORRY] * (SORRY in names)


def _link(
    root: Path,
    asked: Sequence[File],
    files: Sequence[File],
    imports: Mapping[File, list[File]],
    unreadable: Mapping[Path, str],
) -> Survey:
    owners = {vertex: file for file in files for vertex in file.vertices}
    constants, uses, foreign = _Constants(files, imports), {}, {}
    for vertex, file in owners.items():
        used, foreign[vertex] = constants.used_by(file, vertex)
        uses[vertex] = tuple(used)
    users, importers, inside = _inverse(uses), _inverse(imports), set(asked)
    causes = (
        vertex
        for vertex, file in owners.items()
        if vertex.sorries
        or vertex.rejected
        or foreign[vertex]
        or any(one.name in file.terms.unproved for one in vertex.constants)
    )
    unfinished = frozenset(reachable(causes, users))
    sorries, resting = list[Sorry](), {}
    for file in asked:
        below = reachable([file], importers) if any(v.sorries for v in file.vertices) else []
        complete = not unreadable and not any(one.unknown or one.errors for one in below)
        for vertex in (vertex for vertex in file.vertices if vertex in unfinished):
            dependents = tuple(reachable([vertex], users)[1:]) if vertex.sorries else ()
            sorries += [Sorry(file, *at, vertex, dependents, complete) for at in vertex.sorries]
            open_ = [used for used in uses[vertex] if used in unfinished]
            names = [used.name for used in open_ if owners[used] not in inside]
            if names := names + [name for name in foreign[vertex] if name != SORRY]:
                resting[vertex] = names
            elif not (open_ or vertex.sorries or file.errors):
                resting[vertex] = [SORRY]
    return Survey(root, tuple(asked), tuple(sorries), owners, uses, unfinished, resting, unreadable)


def module_by_path(root: Path, path: Path) -> str:
    inside = path.relative_to(root) if path.is_relative_to(root) else Path(path.name)
    return ".".join(inside.with_suffix("").parts)


def files_at(path: Path, unsaved: Mapping[Path, Document]) -> list[Path]:
    """Those of its Lake project, and those under `path`."""
    root = Project.folder_of(path)
    paths = lean_files([root]) if lakefile(root) and path != root else []
    return paths + ([path] if path in unsaved else lean_files([path]))


def _read(
    path: Path, project: Project | str, unsaved: Mapping[Path, Document]
) -> tuple[dict[File, Sequence[str]], dict[Path, str]]:
    """Each file with the modules that it imports, and the reasons why others cannot be read."""
    root = Project.folder_of(path)
    lake = project if isinstance(project, Project) and lakefile(root) else None
    files, unreadable = dict[File, Sequence[str]](), {}
    for real, one in {one.resolve(): one for one in files_at(path, unsaved)}.items():
        module = (lake.module_name(one) if lake else None) or module_by_path(root, one)
        try:
            file = File(one, module, unsaved.get(real) or saved_document(one))
            files[file] = header(file.document.text).imports
        except TactfulError as error:
            unreadable[one] = str(error)
    return files, unreadable


class Surveyor:
    """Remembers what Lean said of each file, for as long as the file and its imports stay."""

    def __init__(
        self,
        on_file: Callable[[Path, int, int], None] = lambda *_: None,
        limits: Limits | None = None,
        editors: Workspace | None = None,
    ) -> None:
        """A worker in `editors` that already has the imports of a file is used for that file."""
        self._on_file, self._limits, self._editors = on_file, limits or Limits(1), editors
        self._known: dict[Path, tuple[object, dict[str, Any]]] = {}
        self._lake: tuple[object, asyncio.Task[tuple[Builds, dict[Path, Built]]]] | None = None

    async def _examine(
        self, workspace: Workspace, file: File, built: Built | None, imports: Footing
    ) -> None:
        text = file.document.text
        key = text, imports.digest, imports.obstacle, built
        if (known := self._known.get(file.path)) and known[0] == key:
            return vars(file).update(known[1], document=file.document)
        if imports.obstacle:
            await asyncio.to_thread(file.guess, imports.obstacle)
        else:
            editors = self._editors
            await file.examine(
                editors if editors and editors.is_ready(file.path, text) else workspace, built
            )
        # A file that has only the toolchain to rest on is done when Lean has nothing to say of it.
        alone = all(name.partition(".")[0] in _TOOLCHAIN for name in header(text).imports)
        if file.unknown == NO_PLUGIN and alone and not file.vertices:
            file.unknown = None
        if file.loaded or imports.obstacle:
            self._known[file.path] = key, dict(vars(file))

    async def _ask_lake(
        self, project: Project, imports: Imports, direct: Mapping[File, Sequence[str]]
    ) -> tuple[Builds, dict[Path, Built]]:
        """Typing changes nothing on the disk, so the last answer stands, even a late one."""
        saved = {one.path: one.document for one in direct if is_saved(one.path, one.document)}
        every = sorted({name for names in direct.values() for name in names})

        def ask() -> tuple[Builds, dict[Path, Built]]:
            builds = Builds(project, [file.path for file in direct], imports.reached(every))
            return builds, builds.read(saved)

        modules = every + [file.module for file in direct]
        key = list(saved), modules, await asyncio.to_thread(imports.on_disk, modules)
        if not self._lake or self._lake[0] != key:
            self._lake = key, asyncio.create_task(asyncio.to_thread(ask))
        try:
            return await asyncio.shield(self._lake[1])
        except Exception:
            self._lake = None
            raise

    async def _examine_all(
        self,
        project: Project | str,
        direct: Mapping[File, Sequence[str]],
        unsaved: Mapping[Path, Document],
    ) -> None:
        """Of some files, each with the modules that it imports."""
        footings, built = dict.fromkeys(direct, Footing("", str(project))), dict[Path, Built]()
        if isinstance(project, Project) and direct:
            imports = Imports(project, unsaved)
            builds, built = await self._ask_lake(project, imports, direct)
            footings = await asyncio.to_thread(
                lambda: {f: footing_of(project, builds, imports, f, direct[f]) for f in direct}
            )
        pending = iter(enumerate(footings.items()))

        async def work_through() -> None:
            # Its own, so that an editor keeps the worker that has the imports of the user's file.
            workspace = Workspace()
            try:
                for number, (file, footing) in pending:
                    self._on_file(file.path, number, len(direct))
                    await self._examine(workspace, file, built.get(file.path), footing)
                    if footing.unsaved and file.loaded:
                        file.unknown, file.loaded = footing.unsaved, False
            finally:
                await workspace.close()

        limits = self._limits
        await side_by_side(width(len(direct), AUDIT, limits.jobs, limits.budget), work_through)

    async def survey(
        self, path: Path, unsaved: Mapping[Path, Document] | None = None, *, whole: bool = False
    ) -> Survey:
        """Of the files under `path`, or of its `whole` Lake project if it has one."""
        path, unsaved, root = path.resolve(), unsaved or {}, Project.folder_of(path)
        project: Project | str
        try:
            project = await asyncio.to_thread(project_of, path)
        except TactfulError as error:
            project = str(error)  # A project that Lake cannot load still has its text.
        files, unreadable = await asyncio.to_thread(_read, path, project, unsaved)
        named = {file.module: file for file in files}
        imports = {f: [named[n] for n in map(plain, files[f]) if n in named] for f in files}
        asked = [file for file in files if whole or file.path.is_relative_to(path)]
        importers, above = _inverse(imports), reachable(asked, imports.__getitem__)
        await self._examine_all(project, {file: files[file] for file in above}, unsaved)
        gaps = [file for file in asked if any(vertex.sorries for vertex in file.vertices)]
        below = set(reachable(gaps, importers)).difference(above)
        await self._examine_all(project, {f: files[f] for f in files if f in below}, unsaved)
        return await asyncio.to_thread(_link, root, asked, [*files], imports, unreadable)
