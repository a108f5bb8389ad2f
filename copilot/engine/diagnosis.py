"""Finds what is missing or broken in a set-up."""

import shutil
import tempfile
from pathlib import Path

from copilot.errors import Check, TactfulError
from copilot.lean.build import BuildError, build_library
from copilot.lean.parts import LIBRARIES, Part
from copilot.lean.toolchain import DIFFERENCE_FIX, NoLeanError, Project, Toolchain
from copilot.model import diagnose as diagnose_model
from copilot.paths import cache_dir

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


def _off(part: Part, reason: str) -> Check:
    fix = "run this again on a quiet machine, and if it stays, update Tactful"
    return Check(part.name, "warning", reason, f"{fix}; until then, {part.loss}")


def _library(toolchain: Toolchain, library: Part) -> list[Check]:
    try:
        off = build_library(toolchain, library.module, retry=True).off
    except (BuildError, OSError) as error:
        return [_off(library, f"off: {error}")]
    return [
        Check(library.name, "ok", f"built and tested with Lean {toolchain.version}"),
        *(_off(part, f"off: this part of the plugin {off[part]}") for part in off),
    ]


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
        checks += [check for library in LIBRARIES for check in _library(toolchain, library)]
    return toolchain, [*checks, *diagnose_model()]
