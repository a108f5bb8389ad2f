"""A digest of all that Lean reads besides a file's own text. It is the same on every machine."""

import hashlib
import json
from functools import lru_cache
from pathlib import Path

from copilot.files import read_document
from copilot.lean.textual.source import header
from copilot.lean.toolchain import LAKE_FILES, project_of


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@lru_cache(maxsize=2**16)
def _read(path: Path, stamp: object) -> tuple[str, tuple[str, ...]]:
    if path.suffix == ".lean":
        text = read_document(path).text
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
    status = path.stat()
    return _read(path, (status.st_mtime_ns, status.st_ctime_ns, status.st_size))


def _built(olean: Path | None) -> str:
    """Lake's record covers all that a module imports, and is far smaller than the module."""
    try:
        return (olean and content(olean.with_suffix(".trace"))[0]) or content(olean)[0]
    except (ValueError, AttributeError):
        return content(olean)[0]


def surroundings(path: Path) -> str:
    """The toolchain, the project's settings, and each import both as written and as built."""
    project = project_of(path)
    modules: dict[str, tuple[str, str]] = {}
    pending = list(content(path)[1])
    while pending:
        if (module := pending.pop()) in modules:
            continue
        source, olean = project.source_of(module), project.olean_of(module)
        if olean and olean.resolve().is_relative_to(project.toolchain.prefix.resolve()):
            continue
        written, imports = content(source)
        modules[module] = written, _built(olean)
        # The manifest pins a downloaded package, so Mathlib's sources need not all be read.
        if source and ".lake" not in source.parts:
            pending += imports
    settings = [content(project.root / name)[0] for name in LAKE_FILES if project.root]
    return digest(project.toolchain.key, settings, sorted(modules.items()))
