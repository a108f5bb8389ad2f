"""Makes the modules in Lake's artifact cache look like those in a build folder.

When `lake build` finds a module in that cache, it leaves the `.olean` files there, each named by
its hash, and puts only the `.ilean` file and a trace with those names into the build folder. Lean's
search path cannot find such a module. So a build folder that has one gets a mirror in our cache,
with a link under the usual name for every file of every module, and Tactful reads the mirror.
"""

import contextlib
import hashlib
import json
import os
import shutil
import time
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from filelock import FileLock

# A folder may change again without getting a later date, if it does so this soon.
_UNSETTLED_NANOSECONDS = 2 * 10**9
_NOT_READ = (".hash", ".nobuild", ".c", ".bc", ".ltar")


def mirror_of(build: Path, mirrors: Path) -> Path:
    return mirrors / hashlib.sha256(bytes(build)).hexdigest()[:8]


def _cached(folder: Path, names: set[str], artifacts: Path) -> Iterator[tuple[str, Path]]:
    """The usual name and the place of each file that Lake has left in its cache."""
    # A failed build leaves the old trace, but not the `.ilean` file.
    for stem in (name.removesuffix(".ilean") for name in names if name.endswith(".ilean")):
        if f"{stem}.olean" not in names:
            with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
                outputs = json.loads((folder / f"{stem}.trace").read_bytes())["outputs"]
                for file in [*outputs["o"], *(it for it in outputs.values() if type(it) is str)]:
                    if (artifacts / file).is_file():
                        yield f"{stem}.{file.partition('.')[2]}", artifacts / file


def _version(file: Path) -> tuple[int, int] | None:
    with contextlib.suppress(OSError):
        return (status := file.stat()).st_size, status.st_mtime_ns
    return None


def _link(target: Path, link: Path) -> None:
    (draft := link.with_name("draft")).unlink(missing_ok=True)
    try:
        draft.symlink_to(target)
    except OSError:
        # Windows allows few users a symbolic link, and nobody a hard link to another drive.
        try:
            draft.hardlink_to(target)
        except OSError:
            shutil.copy2(target, draft)
    draft.replace(link)


class _Mirror:
    def __init__(self, build: Path, artifacts: Path, place: Path) -> None:
        self._build, self._artifacts, self._place = build, artifacts, place
        self._seen: dict[Path, tuple[int, list[Path]]] = {}
        self._filled = False

    def _changes(self) -> Iterator[tuple[Path, set[str], list[Path]]]:
        """Each folder that has changed, with its files and folders. Lake replaces a module's
        `.ilean` file whenever it builds or fetches the module, and that changes the folder's date.
        """
        folders = [self._build]
        for folder in folders:
            date = (_version(folder) or (0, 0))[1]
            seen, inner = self._seen.get(folder, (None, []))
            if seen != date:
                _, below, files = next(os.walk(folder), ("", [], []))
                inner = [folder / name for name in below]
                yield folder, set(files), inner
                if time.time_ns() - date > _UNSETTLED_NANOSECONDS:
                    self._seen[folder] = date, inner
            folders += inner

    def _fill(self, folder: Path, names: set[str], inner: list[Path]) -> None:
        place = self._place / folder.relative_to(self._build)
        place.mkdir(parents=True, exist_ok=True)
        wanted = dict(_cached(folder, names, self._artifacts)) | {n: folder / n for n in names}
        wanted = {name: it for name, it in wanted.items() if not name.endswith(_NOT_READ)}
        kept = {*wanted, *(it.name for it in inner)}
        for old in (it for it in place.iterdir() if it.name not in kept):
            remove = shutil.rmtree if old.is_dir() else os.unlink
            remove(old)
        for name, target in wanted.items():
            if _version(place / name) != _version(target):
                _link(target, place / name)

    def refresh(self) -> None:
        if not self._place.exists():
            self._filled = False
            changes = self._changes() if self._artifacts.is_dir() else ()
            if not any(any(_cached(at, names, self._artifacts)) for at, names, _ in changes):
                return
            self._place.mkdir(parents=True, exist_ok=True)
        if not self._filled:
            self._seen.clear()
            self._filled = True
        with FileLock(f"{self._place}.lock"):
            for change in self._changes():
                self._fill(*change)


_mirror = lru_cache(maxsize=256)(_Mirror)


def refresh_mirror(build: Path, lake_cache: Path, mirrors: Path) -> None:
    """Cheap when nothing has changed: it looks at the date of each folder."""
    # As when a build is under way, or Windows holds a file. The next request goes on from there.
    with contextlib.suppress(OSError):
        _mirror(build, lake_cache / "artifacts", mirror_of(build, mirrors)).refresh()
