"""Finds the Lean toolchain and the Lake project that a file belongs to."""

import logging
import multiprocessing
import os
import re
import shutil
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from copilot.errors import TactfulError
from copilot.lean import elan
from copilot.lean.lake import lake_environment
from copilot.lean.packages import MANIFEST, OVERRIDES, project_root, read_packages
from copilot.lean.programs import output_of
from copilot.paths import cache_dir
from copilot.system import program

logger = logging.getLogger(__name__)

LAKE_FILES = ("lakefile.toml", "lakefile.lean", MANIFEST, OVERRIDES)
DIFFERENCE_FIX = "save any work that you have there, then run `lake build`, which replaces it"
_finding = threading.Lock()


class NoLeanError(TactfulError):
    """There is no Lean on this machine."""


def installed_prefix() -> Path:
    """Where `tactful setup` puts Lean for those who have none."""
    return cache_dir() / "lean"


def unfinished_mark() -> Path:
    """Exists from the start of that install to its end, so also after one that was interrupted."""
    return installed_prefix().with_suffix(".unfinished")


def _find_lean(folder: Path) -> Path:
    # An editor started from the desktop often lacks elan's folder on its PATH.
    folders = [os.environ.get("PATH", ""), str(elan.home() / "bin")]
    if not unfinished_mark().exists():
        folders.append(str(installed_prefix() / "bin"))
    lean = shutil.which("lean", path=os.pathsep.join(folders))
    if lean is None:
        raise NoLeanError("Lean was not found: install it with elan, or run `tactful setup`")
    return elan.lean_for(folder) if elan.is_proxy(Path(lean)) else Path(lean)


@dataclass(frozen=True)
class Toolchain:
    prefix: Path
    version: str
    commit: str

    @staticmethod
    def find(folder: Path) -> "Toolchain":
        """The Lean that the user gets in `folder`, where `lean-toolchain` may choose it."""
        lean = _find_lean(folder)
        prefix = Path(output_of([lean, "--print-prefix"], folder))
        banner = output_of([program(prefix / "bin", "lean"), "--version"], folder)
        found = re.search(r"version (4[^,)]*)(?:.*commit (\w+))?", banner)
        if found is None:
            raise TactfulError(f"{lean} is not Lean 4: it says `{banner}`")
        return Toolchain(prefix, found[1], found[2] or "")

    @property
    def lean(self) -> Path:
        return program(self.prefix / "bin", "lean")

    @property
    def lake(self) -> Path:
        return program(self.prefix / "bin", "lake")

    @property
    def key(self) -> str:
        """Names this toolchain's folders in the cache."""
        return f"{self.version}-{self.commit[:12]}"

    @property
    def environment(self) -> dict[str, str]:
        path = os.pathsep.join([str(self.prefix / "bin"), os.environ.get("PATH", "")])
        return {**os.environ, "PATH": path}


@dataclass(frozen=True)
class Project:
    """A Lake project, or the surroundings of a lone file when `root` is None."""

    root: Path | None
    toolchain: Toolchain
    environment: dict[str, str] = field(compare=False, repr=False)
    """Lake is to be run only as the `LAKE` in here, which cannot change a package."""
    differences: tuple[str, ...] = field(default=(), compare=False)
    """A sentence for each package that is not what the manifest says. It is used as it is."""

    @staticmethod
    def folder_of(path: Path) -> Path:
        """The folder that decides a file's project: its Lake root, else its own folder."""
        path = path.resolve()
        folder = next(folder for folder in [path, *path.parents] if folder.is_dir())
        return project_root(folder) or folder

    @staticmethod
    def find(path: Path) -> "Project":
        folder = Project.folder_of(path)
        toolchain = Toolchain.find(folder)
        if project_root(folder) is None:
            # With no such program, Lean's worker spares itself the call.
            return Project(None, toolchain, {**toolchain.environment, "LAKE": f"{os.devnull}.none"})
        packages = read_packages(folder)
        environment = lake_environment(folder, packages, toolchain.lake, toolchain.environment)
        differences = tuple(filter(None, (package.difference() for package in packages)))
        return Project(folder, toolchain, environment, differences)

    def _search_path(self, variable: str, *last: Path) -> tuple[Path, ...]:
        entries = filter(None, self.environment.get(variable, "").split(os.pathsep))
        folders = [((self.root or Path()) / entry).resolve() for entry in entries]
        return tuple(dict.fromkeys([*folders, *last]))

    @property
    def olean_roots(self) -> tuple[Path, ...]:
        return self._search_path("LEAN_PATH", self.toolchain.prefix / "lib" / "lean")

    @property
    def source_roots(self) -> tuple[Path, ...]:
        sources = self.toolchain.prefix / "src" / "lean"
        return self._search_path("LEAN_SRC_PATH", sources / "lake", sources)

    def module_name(self, path: Path) -> str | None:
        path = path.resolve()
        roots = [root for root in self.source_roots if path.is_relative_to(root)]
        if not roots:
            return None
        nearest = max(roots, key=lambda root: len(root.parts))
        return ".".join(path.relative_to(nearest).with_suffix("").parts)

    def source_of(self, module: str) -> Path | None:
        return _locate(self.source_roots, module, ".lean")

    def olean_of(self, module: str) -> Path | None:
        return _locate(self.olean_roots, module, ".olean")


def stamp(paths: Iterable[Path | None]) -> tuple[int, ...]:
    return tuple(path.stat().st_mtime_ns if path and path.exists() else 0 for path in paths)


def settings_stamp(folder: Path) -> tuple[int, ...]:
    """Changes with any of the files that decide a folder's project and its toolchain."""
    chosen = (above / "lean-toolchain" for above in [folder, *folder.parents])
    installed = (elan.home() / name for name in ("settings.toml", "toolchains"))
    return stamp([*(folder / name for name in LAKE_FILES), *chosen, *installed])


@lru_cache(maxsize=64)
def _project_in(folder: Path, settings: object) -> Project:
    project = Project.find(folder)
    # The processes of a job would each repeat what the command has said.
    for difference in () if multiprocessing.parent_process() else project.differences:
        logger.warning("%s; Tactful uses it as it is: %s", difference, DIFFERENCE_FIX)
    return project


def project_of(path: Path) -> Project:
    """Lake is asked once for each project, and again when its settings change."""
    folder = Project.folder_of(path)
    with _finding:
        settings = settings_stamp(folder)
        project = _project_in(folder, settings)
        if project.root and not Path(project.environment["LAKE"]).exists():
            _project_in.cache_clear()  # The cache folder was cleared.
        return _project_in(folder, settings)


def _locate(roots: tuple[Path, ...], module: str, suffix: str) -> Path | None:
    parts = [quoted or plain for quoted, plain in re.findall(r"«([^»]*)»|([^.]+)", module)]
    relative = "/".join(parts) + suffix
    return next((root / relative for root in roots if (root / relative).is_file()), None)
