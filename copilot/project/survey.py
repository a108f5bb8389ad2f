"""Finds every `sorry` of a project, and what depends on each. It starts no Lean worker."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from copilot.errors import NOT_A_PROOF, TactfulError
from copilot.files import lean_files, read_document
from copilot.lean.textual.source import header
from copilot.lean.toolchain import Project, project_of
from copilot.project.declarations import Declaration, declarations
from copilot.text import Document

T = TypeVar("T")
State = Literal["open", "closable", "false", "data"]


@dataclass(frozen=True)
class Verdict:
    state: State = "open"
    detail: str | None = None

    @staticmethod
    def of(entry: dict) -> "Verdict":
        """From what `prove` reports of a `sorry`."""
        message = entry["message"]
        if entry["closed"]:
            return Verdict("closable", entry["proof"] + (f"\n-- {message}" if message else ""))
        if entry["counterexample"]:
            return Verdict("false", message)
        return Verdict("data" if message == NOT_A_PROOF else "open", message)


@dataclass(frozen=True, eq=False)
class File:
    path: Path
    module: str
    document: Document
    index: Path | None
    """Its `.ilean` file, if that was built from this text."""


@dataclass(frozen=True, eq=False)
class Sorry:
    file: File
    start: int
    stop: int
    declaration: Declaration
    dependents: tuple[Declaration, ...]
    """Nearest first."""


@dataclass(frozen=True)
class Survey:
    root: Path
    sorries: tuple[Sorry, ...]
    files: Mapping[Declaration, File]
    uses: Mapping[Declaration, tuple[Declaration, ...]]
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


def _read(
    path: Path, root: Path, project: Project | None, unsaved: Mapping[Path, Document]
) -> File:
    real = path.resolve()
    document = unsaved.get(real) or read_document(path)
    inside = path.relative_to(root) if path.is_relative_to(root) else Path(path.name)
    module = (project and project.module_name(path)) or ".".join(inside.with_suffix("").parts)
    olean = project and project.olean_of(module)
    with contextlib.suppress(OSError, TactfulError):
        # Unlike the time of modification, that of the last change also moves when a file is copied.
        if olean and (index := olean.with_suffix(".ilean")).stat().st_ctime > real.stat().st_ctime:
            saved = real not in unsaved or read_document(path).text == document.text
            return File(path, module, document, index if saved else None)
    return File(path, module, document, None)


class _Names:
    """Finds the declarations that a name stands for."""

    def __init__(self, declared: Iterable[Declaration]) -> None:
        self._by_last: dict[str, list[tuple[str, Declaration]]] = defaultdict(list)
        for declaration in declared:
            for name in declaration.defines:
                self._by_last[name.rpartition(".")[2]].append((name, declaration))

    def _referenced(self, module: str, name: str) -> Iterator[Declaration]:
        # `Tree.leaf` and `f.eq_1` belong to `Tree` and `f`.
        while name:
            outer, _, last = name.rpartition(".")
            named = [
                d for full, d in self._by_last.get(last, ()) if (d.module, full) == (module, name)
            ]
            yield from named
            name = "" if named else outer

    def _mentioned(self, user: Declaration, written: str, seen: set[str]) -> Iterator[Declaration]:
        def visible(one: Declaration) -> bool:
            if one.module == user.module:
                return one.visible_from <= user.start
            return one.module in seen and not one.private

        outer = [user.namespace[:n] for n in range(len(user.namespace), -1, -1)]
        opened = [(*scope, name) for scope in outer for name in user.opened]
        parts = written.removeprefix("_root_.").split(".")
        for count, last in reversed(list(enumerate(parts, 1))):
            candidates = [(full, d) for full, d in self._by_last.get(last, ()) if visible(d)]
            for scope in [*outer, *opened] if candidates else ():
                name = ".".join([*scope, *parts[:count]])
                if exact := [d for full, d in candidates if full == name]:
                    yield from exact
                    return
            # In `h.symm` the namespace comes from the type of `h`, which only Lean knows.
            if count > 1 and not parts[count - 2][:1].isupper():
                yield from (d for full, d in candidates if "." in full)

    def used_by(self, user: Declaration, imported: set[str]) -> tuple[Declaration, ...]:
        used = {d for reference in user.references for d in self._referenced(*reference)}
        used.update(d for name in user.mentions for d in self._mentioned(user, name, imported))
        return tuple(sorted(used - {user}, key=lambda one: (one.module, one.start)))


def survey(
    path: Path, unsaved: Mapping[Path, Document] | None = None, *, proved_too: bool = False
) -> Survey:
    """The sorries of the Lake project around `path`, or of `path` alone where there is none.

    Only files that can depend on a `sorry` are looked into, unless `proved_too`.
    """
    unsaved, root, project = unsaved or {}, Project.folder_of(path), None
    lake = any((root / name).is_file() for name in ("lakefile.toml", "lakefile.lean"))
    # A project that was never built still has its text.
    with contextlib.suppress(TactfulError):
        project = project_of(path) if lake else None
    paths = lean_files([root]) if lake else []
    paths += [path.resolve()] if path.resolve() in unsaved else lean_files([path.resolve()])
    files, unreadable = [], {}
    for one in {one.resolve(): one for one in paths}.values():
        try:
            files.append(_read(one, root, project, unsaved))
        except TactfulError as error:
            unreadable[one] = str(error)

    imports = {file.module: header(file.document.text).imports for file in files}
    importers = defaultdict(list)
    for module, imported in imports.items():
        for name in imported:
            importers[name].append(module)
    unfinished = [file.module for file in files if sorries(file.document.text)]
    wanted = set(imports if proved_too else reachable(unfinished, importers.__getitem__))
    owners = {
        declaration: file
        for file in files
        if file.module in wanted
        for declaration in declarations(file.module, file.document, file.index)
    }
    seen = {m: set(reachable([m], lambda name: imports.get(name, ()))) for m in wanted}
    names = _Names(owners)
    uses = {user: names.used_by(user, seen[user.module]) for user in owners}
    users = defaultdict(list)
    for user, used in uses.items():
        for declaration in used:
            users[declaration].append(user)
    found = []
    for declaration, file in owners.items():
        if declaration.sorries:
            dependents = tuple(reachable([declaration], users.__getitem__)[1:])
            found += [Sorry(file, *span, declaration, dependents) for span in declaration.sorries]
    return Survey(root, tuple(found), owners, uses, unreadable)
