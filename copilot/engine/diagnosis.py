"""Finds what is missing or broken in a set-up."""

import shutil
import tempfile
from pathlib import Path

from copilot.errors import Check, TactfulError
from copilot.lean.build import BuildError, build_library
from copilot.lean.toolchain import DIFFERENCE_FIX, NoLeanError, Project, Toolchain
from copilot.lean.workspace import PLUGIN
from copilot.model import diagnose as diagnose_model
from copilot.paths import cache_dir

_LIBRARIES = [
    ("plugin", PLUGIN, "suggestions go on without it, several times slower"),
    ("indexer", "TactfulIndex", "premises are read from source text instead, less exactly"),
]
_ROOM = 2**30


def _cache() -> Check:
    folder, fix = cache_dir(), "free some space, or set TACTFUL_CACHE_DIR to another folder"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        return Check("cache", "fatal", f"cannot write to {folder}: {error.strerror}", fix)
    if shutil.disk_usage(folder).free < _ROOM:
        return Check("cache", "warning", f"{folder} has less than 1 GB free", fix)
    return Check("cache", "ok", str(folder))


def _project(folder: Path) -> list[Check]:
    try:
        project = Project.find(folder)
    except (TactfulError, OSError) as error:
        return [Check("project", "fatal", str(error))]
    place = str(project.root or "none here; lone files can import Init, Std and Lean")
    packages = [Check("package", "warning", it, DIFFERENCE_FIX) for it in project.differences]
    return [Check("project", "ok", place), *packages]


def _library(toolchain: Toolchain, name: str, library: str, loss: str) -> Check:
    try:
        build_library(toolchain, library, retry=True)
    except BuildError as error:
        return Check(name, "warning", str(error), f"update Tactful; until then, {loss}")
    return Check(name, "ok", f"built for Lean {toolchain.version}")


def diagnose(folder: Path) -> tuple[Toolchain | None, list[Check]]:
    cache = _cache()
    try:
        toolchain = Toolchain.find(folder)
    except NoLeanError:
        fix = "install Lean with elan, or run `tactful setup`"
        return None, [Check("lean", "fatal", "not found", fix), cache, *diagnose_model()]
    except TactfulError as error:
        fix = "make `lean --version` work in this folder"
        return None, [Check("lean", "fatal", str(error), fix), cache, *diagnose_model()]
    checks = [
        Check("lean", "ok", f"{toolchain.version} at {toolchain.lean}"),
        *_project(folder),
        cache,
    ]
    if cache.status != "fatal":
        checks += [_library(toolchain, *library) for library in _LIBRARIES]
    return toolchain, [*checks, *diagnose_model()]
