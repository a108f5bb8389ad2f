"""A digest of all that Lean reads besides a file's own text. It is the same on every machine."""

import contextlib
import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from copilot.errors import TactfulError
from copilot.files import read_document
from copilot.lean.textual.source import header
from copilot.lean.toolchain import LAKE_FILES, Project, project_of
from copilot.text import Document

_documents: dict[Path, tuple[object, Document]] = {}


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _stamp(path: Path) -> object:
    status = path.stat()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def saved_document(path: Path) -> Document:
    """A file is read again only when it has changed."""
    stamp = path.is_file() and _stamp(path)
    if path not in _documents or _documents[path][0] != stamp:
        _documents[path] = stamp, read_document(path)
    return _documents[path][1]


def is_saved(path: Path, document: Document) -> bool:
    try:
        return saved_document(path).text == document.text
    except TactfulError:
        return False


@lru_cache(maxsize=2**16)
def _read(path: Path, stamp: object) -> tuple[str, tuple[str, ...]]:
    if path.suffix == ".lean":
        text = saved_document(path).text
        return digest(text), header(text).imports
    if path.suffix == ".trace":
        record = json.loads(path.read_bytes())
        return digest(record.get("depHash"), record.get("outputs")), ()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest(), ()


def content(path: Path | None) -> tuple[str, tuple[str, ...]]:
    """A file's digest and, for a Lean source, its imports."""
    if path is None or not path.is_file():
        return "", ()
    return _read(path, _stamp(path))


def _built(olean: Path | None) -> str:
    """Lake's record covers all that a module imports, and is far smaller than the module."""
    try:
        return (olean and content(olean.with_suffix(".trace"))[0]) or content(olean)[0]
    except (ValueError, AttributeError):
        return content(olean)[0]


@dataclass(frozen=True)
class Module:
    source: Path | None
    written: str
    """The digest of its saved text."""
    built: str
    text: str | None = None
    """As the editor has it. None for a downloaded package, which the manifest pins."""
    imports: tuple[str, ...] = ()
    edited: bool = False
    """It has changes that are not saved."""


class Imports:
    """A project's modules at one moment. Each is looked at once, however many files import it."""

    def __init__(self, project: Project, unsaved: Mapping[Path, Document] | None = None) -> None:
        self._project, self._unsaved = project, unsaved or {}
        self._modules: dict[str, Module | None] = {}
        lake_files = [content(project.root / name)[0] for name in LAKE_FILES if project.root]
        self.settings = digest(project.toolchain.key, lake_files)

    def _look_at(self, name: str) -> Module | None:
        source, olean = self._project.source_of(name), self._project.olean_of(name)
        if olean and olean.is_relative_to(self._project.toolchain.library):
            return None
        built = _built(olean)
        with contextlib.suppress(TactfulError):
            written, imports = content(source)
            opened = source and self._unsaved.get(source.resolve())
            if source and opened and not is_saved(source, opened):
                return Module(
                    source, written, built, opened.text, header(opened.text).imports, True
                )
            if source and ".lake" not in source.parts:
                return Module(source, written, built, saved_document(source).text, imports)
            return Module(source, written, built)
        return Module(source, "", built)

    def reached(self, names: Iterable[str]) -> dict[str, Module]:
        """These modules and all that they import, nearest first, without the toolchain's."""
        pending, found = list(names), {}
        for name in pending:
            if name not in self._modules:
                self._modules[name] = self._look_at(name)
            if name not in found and (module := self._modules[name]):
                found[name] = module
                pending += module.imports
        return found

    def on_disk(self, names: Iterable[str]) -> str:
        modules = self.reached(names).items()
        return digest(self.settings, sorted((n, one.written, one.built) for n, one in modules))


def surroundings(path: Path) -> str:
    """The toolchain, the project's settings, and each import both as written and as built."""
    return Imports(project_of(path)).on_disk(content(path)[1])
