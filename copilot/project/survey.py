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
from copilot.project.fingerprint import Imports, Module, is_saved, saved_document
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


def _obstacle(project: Project, builds: Builds, modules: Mapping[str, Module]) -> str | None:
    """An import of which Lean would not load what its saved text says."""
    for name in (name for name, module in modules.items() if not module.source):
        # Its `.olean` stays when a file is deleted or renamed.
        if (olean := project.olean_of(name)) and project.root in olean.parents:
            return f"{name}, whose file is gone"
    lacking = next((name for name in modules if builds.lacks(plain(name))), None)
    return lacking and f"{lacking}, which is not built or out of date: run `lake build`"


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
        self, workspace: Workspace, file: File, built: Built | None, imports: str
    ) -> None:
        text = file.document.text
        key = text, imports, built
        if (known := self._known.get(file.path)) and known[0] == key:
            return vars(file).update(known[1], document=file.document)
        if self._editors and self._editors.is_ready(file.path, text):
            workspace = self._editors
        await file.examine(workspace, built)
        # A file that has only the toolchain to rest on is done when Lean has nothing to say of it.
        alone = all(name.partition(".")[0] in _TOOLCHAIN for name in header(text).imports)
        if file.unknown == NO_PLUGIN and alone and not file.vertices:
            file.unknown = None
        if file.loaded:
            self._known[file.path] = key, dict(vars(file))

    async def _ask_lake(
        self, project: Project, imports: Imports, files: Sequence[File], direct: list[str]
    ) -> tuple[Builds, dict[Path, Built]]:
        """Typing changes nothing on the disk, so the last answer stands, even a late one."""
        saved = {one.path: one.document for one in files if is_saved(one.path, one.document)}

        def ask() -> tuple[Builds, dict[Path, Built]]:
            builds = Builds(project, [file.path for file in files], imports.reached(direct))
            return builds, builds.read(saved)

        modules = direct + [file.module for file in files]
        key = list(saved), modules, await asyncio.to_thread(imports.on_disk, modules)
        if not self._lake or self._lake[0] != key:
            self._lake = key, asyncio.create_task(asyncio.to_thread(ask))
        try:
            return await asyncio.shield(self._lake[1])
        except Exception:
            self._lake = None
            raise

    async def _examine_all(
        self, project: Project | str, files: Sequence[File], unsaved: Mapping[Path, Document]
    ) -> None:
        if isinstance(project, str):
            for file in files:
                file.guess(project)
        if isinstance(project, str) or not files:
            return
        imports = Imports(project, unsaved)
        direct = {file: header(file.document.text).imports for file in files}
        every = sorted({name for names in direct.values() for name in names})
        builds, built = await self._ask_lake(project, imports, files, every)
        pending = iter(enumerate(files))

        async def examine(workspace: Workspace, file: File) -> None:
            modules, lead = imports.reached(direct[file]), f"{file.path.name} imports"
            if obstacle := _obstacle(project, builds, modules):
                return file.guess(f"{lead} {obstacle}")
            key = imports.on_disk(direct[file])
            await self._examine(workspace, file, built.get(file.path), key)
            if edited := next((name for name, one in modules.items() if one.edited), None):
                fix = "save them and run `lake build`"
                file.unknown = f"{lead} {edited}, which has changes that are not saved: {fix}"
                file.loaded = False

        async def work_through() -> None:
            # Its own, so that an editor keeps the worker that has the imports of the user's file.
            workspace = Workspace()
            try:
                for number, file in pending:
                    self._on_file(file.path, number, len(files))
                    await examine(workspace, file)
            finally:
                await workspace.close()

        limits = self._limits
        await side_by_side(width(len(files), AUDIT, limits.jobs, limits.budget), work_through)

    async def survey(
        self, path: Path, unsaved: Mapping[Path, Document] | None = None, *, whole: bool = False
    ) -> Survey:
        """Of the files under `path`, or of its `whole` Lake project if it has one."""
        path, unsaved, root = path.resolve(), unsaved or {}, Project.folder_of(path)
        paths, lake = await asyncio.to_thread(files_at, path, unsaved), lakefile(root)
        project: Project | str
        try:
            project = await asyncio.to_thread(project_of, path)
        except TactfulError as error:
            project = str(error)  # A project that Lake cannot load still has its text.
        files, unreadable = [], {}
        for real, one in {one.resolve(): one for one in paths}.items():
            module = project.module_name(one) if lake and isinstance(project, Project) else None
            try:
                document = unsaved.get(real) or saved_document(one)
                files.append(File(one, module or module_by_path(root, one), document))
            except TactfulError as error:
                unreadable[one] = str(error)
        named = {file.module: file for file in files}
        imports = {
            file: [named[n] for n in map(plain, header(file.document.text).imports) if n in named]
            for file in files
        }
        asked = [file for file in files if whole or file.path.is_relative_to(path)]
        importers, above = _inverse(imports), reachable(asked, imports.__getitem__)
        await self._examine_all(project, above, unsaved)
        gaps = [file for file in asked if any(vertex.sorries for vertex in file.vertices)]
        below = set(reachable(gaps, importers)).difference(above)
        await self._examine_all(project, [file for file in files if file in below], unsaved)
        return await asyncio.to_thread(_link, root, asked, files, imports, unreadable)
