"""Reads the user's Lean files, and rewrites them without losing anything."""

import logging
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

from copilot.errors import TactfulError
from copilot.lean.packages import has_downloaded, lakefile
from copilot.text import BYTE_ORDER_MARK, Document

logger = logging.getLogger(__name__)


def read_document(path: Path) -> Document:
    try:
        raw = path.read_bytes().decode()
    except OSError as error:
        raise TactfulError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise TactfulError(f"{path} is not UTF-8 (line {line}): save it as UTF-8") from error
    if raw.startswith(BYTE_ORDER_MARK):
        logger.warning(
            "%s begins with a byte-order mark, which Lean rejects: save it without", path
        )
    return Document(raw)


def _is_downloaded(folder: Path, asked: Path) -> bool:
    """Whether a folder is in a package that Lake has downloaded, and `asked` is not."""
    projects = filter(lakefile, folder.parents)
    return any(
        has_downloaded(root, folder) and not has_downloaded(root, asked) for root in projects
    )


def _visible_files(top: Path) -> Iterator[Path]:
    """A hidden folder is not even entered, since `.lake` may hold all of Mathlib."""
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (Path(folder, name) for name in names if not name.startswith(".")):
            if path.suffix == ".lean" and path.name != "lakefile.lean" and path.is_file():
                yield path


def lean_files(paths: Iterable[Path]) -> list[Path]:
    """The files named, and those in the folders named, without hidden folders and packages."""
    found = []
    for path in paths:
        if not path.exists():
            raise TactfulError(f"{path} does not exist")
        visible = sorted(_visible_files(path))
        # A project may keep its packages in a folder that is not hidden.
        roots = {p.parent for p in visible if p.parent != path}
        packages = {folder for folder in roots if _is_downloaded(folder.resolve(), path.resolve())}
        visible = [p for p in visible if p.parent not in packages]
        found += visible if path.is_dir() else [path]
    return list({path.resolve(): path for path in found}.values())


def rewrite(path: Path, old: str, new: str) -> None:
    """Replace a file's text in one step, unless it is no longer `old`. A link stays a link."""
    target = path.resolve()
    if not os.access(target, os.W_OK):
        raise TactfulError(f"{path} is read-only, so it was not written")
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}")
    try:
        with draft.open("xb") as file:
            shutil.copymode(target, draft)
            file.write(new.encode())
            file.flush()
            os.fsync(file.fileno())
        if target.read_bytes() != old.encode():
            raise TactfulError(f"{path} changed while Tactful worked on it, so it was not written")
        draft.replace(target)
    except OSError as error:
        raise TactfulError(f"{path} was not written: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)
