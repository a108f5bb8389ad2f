"""Finds every `sorry` of a project, and from the proof terms what depends on each."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

from copilot.errors import NOT_A_PROOF, TactfulError
from copilot.files import lean_files, read_document
from copilot.lean.audit import HIDDEN
from copilot.lean.terms import SORRY, Constant
from copilot.lean.textual.source import header
from copilot.lean.toolchain import Project, project_of
from copilot.lean.workspace import Workspace
from copilot.project.built import Builds, Built, plain
from copilot.project.declarations import NO_PLUGIN, File, Vertex
from copilot.results import Result
from copilot.text import Document

T = TypeVar("T")
State = Literal["closable", "conditional", "false", "data", "open"]
_TOOLCHAIN = ("Init", "Std", "Lean", "Lake")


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


def _is_saved(file: File) -> bool:
    try:
        return read_document(file.path).text == file.document.text
    except TactfulError:
        return False


class Surveyor:
    """Remembers what Lean said of each file, for as long as the file and its imports stay."""

    def __init__(self, on_file: Callable[[Path, int, int], None] = lambda *_: None) -> None:
        self._on_file = on_file
        self._known: dict[Path, tuple[object, dict[str, Any]]] = {}

    async def _examine(self, workspace: Workspace, file: File, built: Built | None) -> None:
        text = file.document.text
        if built:
            return await file.examine(workspace, built)
        await workspace.project(file.path.resolve())
        key = text, workspace.surroundings(file.path, text)
        if (known := self._known.get(file.path)) and known[0] == key:
            return vars(file).update(known[1])
        await file.examine(workspace, None)
        # A file that has only the toolchain to rest on is done when Lean has nothing to say of it.
        alone = all(name.partition(".")[0] in _TOOLCHAIN for name in header(text).imports)
        if file.unknown == NO_PLUGIN and alone and not file.vertices:
            file.unknown = None
        if file.loaded:
            self._known[file.path] = key, dict(vars(file))

    async def _examine_all(
        self,
        project: Project,
        files: Sequence[File],
        imports: Mapping[File, list[File]],
        edited: set[File],
    ) -> None:
        builds = await asyncio.to_thread(Builds, project, [file.path for file in files])
        saved = {file.path: file.document for file in files if file not in edited}
        built = await asyncio.to_thread(builds.read, saved)
        # Its own, so that an editor keeps the worker that has the imports of the user's file.
        workspace = Workspace()
        try:
            for number, file in enumerate(files):
                self._on_file(file.path, number, len(files))
                lacking = [n for n in header(file.document.text).imports if builds.lacks(plain(n))]
                if lacking:
                    fix = "is not built or out of date: run `lake build`"
                    file.guess(f"{file.path.name} imports {lacking[0]}, which {fix}")
                else:
                    await self._examine(workspace, file, built.get(file.path))
        finally:
            await workspace.close()
        importers = _inverse(imports)
        for file in reachable([user for one in edited for user in importers(one)], importers):
            file.unknown = f"an import of {file.path.name} has changes that are not saved"

    async def survey(
        self, path: Path, unsaved: Mapping[Path, Document] | None = None, *, whole: bool = False
    ) -> Survey:
        """Of the files under `path`, or of its `whole` Lake project if it has one."""
        path, unsaved, root = path.resolve(), unsaved or {}, Project.folder_of(path)
        lake = any((root / name).is_file() for name in ("lakefile.toml", "lakefile.lean"))
        paths = lean_files([root]) if lake else []
        paths += [path] if path in unsaved else lean_files([path])
        project: Project | str
        try:
            project = await asyncio.to_thread(project_of, path)
        except TactfulError as error:
            project = str(error)  # A project that Lake cannot load still has its text.
        files, unreadable = [], {}
        for real, one in {one.resolve(): one for one in paths}.items():
            inside = one.relative_to(root) if one.is_relative_to(root) else Path(one.name)
            module = project.module_name(one) if lake and isinstance(project, Project) else None
            module = module or ".".join(inside.with_suffix("").parts)
            try:
                files.append(File(one, module, unsaved.get(real) or read_document(one)))
            except TactfulError as error:
                unreadable[one] = str(error)
        named = {file.module: file for file in files}
        imports = {
            file: [named[n] for n in map(plain, header(file.document.text).imports) if n in named]
            for file in files
        }
        asked = [file for file in files if whole or file.path.is_relative_to(path)]
        related = set(reachable(reachable(asked, _inverse(imports)), imports.__getitem__))
        files = [file for file in files if file in related]
        if isinstance(project, str):
            for file in files:
                file.guess(project)
        else:
            edited = {f for f in files if f.path.resolve() in unsaved and not _is_saved(f)}
            await self._examine_all(project, files, imports, edited)
        return await asyncio.to_thread(_link, root, asked, files, imports, unreadable)
