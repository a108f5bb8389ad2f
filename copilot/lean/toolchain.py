"""Finds the Lean toolchain and the Lake project that a file belongs to."""

import json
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
from copilot.lean.artifacts import mirror_of, refresh_mirror
from copilot.lean.lake import View, open_view
from copilot.lean.packages import MANIFEST, OVERRIDES, project_root, read_packages
from copilot.lean.programs import output_of
from copilot.paths import cache_dir
from copilot.system import program

logger = logging.getLogger(__name__)

LAKE_FILES = ("lakefile.toml", "lakefile.lean", MANIFEST, OVERRIDES)
DIFFERENCE_FIX = "save any work that you have there, then run `lake build`, which replaces it"
_NO_IMPORTS = '{"imports": [], "isModule": false}\n'
_finding = threading.Lock()


class NoLeanError(TactfulError):
    """There is no Lean on this machine."""


def installed_prefix() -> Path:
    """Where `tactful setup` puts Lean for those who have none."""
    return cache_dir() / "lean"


def unfinished_mark() -> Path:
    """Exists from the start of that install to its end, so also after one that was interrupted."""
    return installed_prefix().with_suffix(".unfinished")


def _find_lean(folder: Path) -> tuple[Path, str | None]:
    """The program, and its toolchain's name if that is elan's choice."""
    # An editor started from the desktop often lacks elan's folder on its PATH.
    folders = [os.environ.get("PATH", ""), str(elan.home() / "bin")]
    if not unfinished_mark().exists():
        folders.append(str(installed_prefix() / "bin"))
    lean = shutil.which("lean", path=os.pathsep.join(folders))
    if lean is None:
        raise NoLeanError("Lean was not found: install it with elan, or run `tactful setup`")
    return elan.lean_for(folder) if elan.is_proxy(Path(lean)) else (Path(lean), None)


@dataclass(frozen=True)
class Toolchain:
    prefix: Path
    version: str
    commit: str
    elan_name: str | None = None

    @staticmethod
    def find(folder: Path) -> "Toolchain":
        """The Lean that the user gets in `folder`, where `lean-toolchain` may choose it."""
        lean, elan_name = _find_lean(folder)
        prefix = Path(output_of([lean, "--print-prefix"], folder))
        banner = output_of([program(prefix / "bin", "lean"), "--version"], folder)
        found = re.search(r"version (4[^,)]*)(?:.*commit (\w+))?", banner)
        if found is None:
            raise TactfulError(f"{lean} is not Lean 4: it says `{banner}`")
        return Toolchain(prefix, found[1], found[2] or "", elan_name)

    @property
    def lean(self) -> Path:
        return program(self.prefix / "bin", "lean")

    @property
    def lake(self) -> Path:
        return program(self.prefix / "bin", "lake")

    @property
    def library(self) -> Path:
        return (self.prefix / "lib" / "lean").resolve()

    @property
    def key(self) -> str:
        """Names this toolchain's folders in the cache."""
        return f"{self.version}-{self.commit[:12]}"

    @property
    def environment(self) -> dict[str, str]:
        path = os.pathsep.join([str(self.prefix / "bin"), os.environ.get("PATH", "")])
        # Elan sets these for the user's Lake, which finds its artifact cache by them.
        chosen = {"ELAN_HOME": str(elan.home()), "ELAN_TOOLCHAIN": self.elan_name or ""}
        return {**os.environ, **(chosen if self.elan_name else {}), "PATH": path}


@dataclass(frozen=True)
class Project:
    """A Lake project, or the surroundings of a lone file when `root` is None."""

    root: Path | None
    toolchain: Toolchain
    environment: dict[str, str] = field(compare=False, repr=False)
    """Lake is to be run only as the `LAKE` in here, or as `lake`. Neither changes a package."""
    differences: tuple[str, ...] = field(default=(), compare=False)
    """A sentence for each package that is not what the manifest says. It is used as it is."""
    view: View | None = field(default=None, compare=False, repr=False)

    @staticmethod
    def folder_of(path: Path) -> Path:
        """The folder that decides a file's project: its Lake root, else its own folder."""
        path = path.resolve()
        folder = next(folder for folder in [path, *path.parents] if folder.is_dir())
        return project_root(folder) or folder

    @staticmethod
    def lone(toolchain: Toolchain) -> "Project":
        # Where `$LAKE` does not exist, Lean's worker does not ask it. Nothing exists below a file.
        nowhere = str(toolchain.lean / "none")
        return Project(None, toolchain, {**toolchain.environment, "LAKE": nowhere})

    @staticmethod
    def find(path: Path) -> "Project":
        folder = Project.folder_of(path)
        toolchain = Toolchain.find(folder)
        if project_root(folder) is None:
            return Project.lone(toolchain)
        packages = read_packages(folder)
        view, environment = open_view(
            folder, packages, toolchain.lake, toolchain.version, toolchain.environment
        )
        differences = tuple(filter(None, (package.difference() for package in packages)))
        project = Project(folder, toolchain, environment, differences, view)
        project.notice_builds()
        return project

    @property
    def lake(self) -> list[str]:
        assert self.view, "a lone file has no Lake"
        return self.view.command

    @property
    def server_arguments(self) -> tuple[str, ...]:
        return self.view.server_arguments if self.view else ()

    def options_for(self, path: Path) -> dict[str, object]:
        """The options that Lake gives a file, whether or not its imports are built."""
        if self.root is None:
            return {}
        command = [*self.lake, "setup-file", str(path), "-"]
        setup = output_of(command, self.root, self.environment, _NO_IMPORTS)
        return dict(json.loads(setup.splitlines()[-1])["options"])

    def notice_builds(self) -> None:
        """Bring `olean_roots` up to date with what `lake build` has taken from its cache."""
        if self.root and self.view and (cache := self.environment.get("LAKE_CACHE_DIR")):
            for build in set(self._search_path("LEAN_PATH")) - {self.toolchain.library}:
                refresh_mirror(build, self.root / cache, self.view.mirrors)

    def _search_path(self, variable: str, *last: Path) -> tuple[Path, ...]:
        entries = filter(None, self.environment.get(variable, "").split(os.pathsep))
        folders = [((self.root or Path()) / entry).resolve() for entry in entries]
        return tuple(dict.fromkeys([*folders, *last]))

    @property
    def olean_roots(self) -> tuple[Path, ...]:
        """A search path that finds every built module, which `LEAN_PATH` may not."""
        builds = self._search_path("LEAN_PATH", self.toolchain.library)
        if self.view is None or not self.view.mirrors.is_dir():
            return builds
        pairs = ((build, mirror_of(build, self.view.mirrors)) for build in builds)
        return tuple(mirror if mirror.is_dir() else build for build, mirror in pairs)

    @property
    def import_environment(self) -> dict[str, str]:
        """For a Lean that finds its imports by itself, without asking Lake."""
        return {**self.environment, "LEAN_PATH": os.pathsep.join(map(str, self.olean_roots))}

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
        if project.view and not project.view.is_current():
            _project_in.cache_clear()
            return _project_in(folder, settings)
        project.notice_builds()
        return project


def _locate(roots: tuple[Path, ...], module: str, suffix: str) -> Path | None:
    parts = [quoted or plain for quoted, plain in re.findall(r"«([^»]*)»|([^.]+)", module)]
    relative = "/".join(parts) + suffix
    return next((root / relative for root in roots if (root / relative).is_file()), None)
