"""Runs Lake in a way in which it cannot change a package.

Loading a project makes Lake check out, clean or clone again each git package that differs from the
manifest, and write the manifest if there is none. So Lake never loads the user's project as its
workspace. It loads a view in our cache, whose manifest lists the project and all its packages as
plain folders. Lake acts on no other manifest, whatever happens to the project's files meanwhile.
"""

import contextlib
import hashlib
import json
import os
import re
import shutil
import sys
import time
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from filelock import FileLock

from copilot.errors import TactfulError
from copilot.lean.packages import DOWNLOADS, MANIFEST, Package, lakefile
from copilot.lean.programs import output_of
from copilot.paths import cache_dir

# Lean's worker takes a program from `$LAKE`, but no arguments for it.
_FLAGS = "--no-build --no-cache"
_SCRIPT_NAME, _SCRIPT = (
    ("lake.cmd", f'@"%TACTFUL_LAKE%" --dir "%~dp0." {_FLAGS} %*\r\n')
    if sys.platform == "win32"
    else ("lake", f'#!/bin/sh\nexec "$TACTFUL_LAKE" --dir "${{0%/*}}" {_FLAGS} "$@"\n')
)
# Lake takes these from the workspace's own package, for files that are in no library and for
# packages that do not set them.
_INHERITED = ("leanOptions", "moreServerOptions", "enableArtifactCache", "restoreAllArtifacts")
_SHOW_ENVIRONMENT = "import json, os; print(json.dumps(dict(os.environ)))"
_PROJECT = "project-folder"
KEPT_SECONDS = 30 * 24 * 3600
# These keep a compiled lakefile in its package, and compile it again when the package has another
# number in the workspace, as it has in the view. Our Lake and the user's would take turns at that,
# and one of them fails if they do so at once.
SHARE_COMPILED_LAKEFILES = ("4.27.", "4.28.", "4.29.", "4.30.0-rc")


@dataclass(frozen=True)
class View:
    folder: Path
    lake: Path
    server_arguments: tuple[str, ...]
    """What `lake serve` would pass to Lean."""
    copied: dict[Path, bytes]
    """The lakefiles of which the view has a copy."""

    @property
    def command(self) -> list[str]:
        """What `$LAKE` runs. It spares a caller the shell, which on Windows would read `&`."""
        return [str(self.lake), "--dir", str(self.folder), *_FLAGS.split()]

    @property
    def mirrors(self) -> Path:
        return self.folder / "modules"

    def is_current(self) -> bool:
        same = (file.exists() and file.read_bytes() == text for file, text in self.copied.items())
        return (self.folder / _SCRIPT_NAME).exists() and all(same)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(it)}" for key, it in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def _write(path: Path, text: str, mode: int = 0o644) -> None:
    """In one step, since the workers of other windows may be reading it."""
    if not path.exists() or path.read_bytes() != text.encode():
        draft = path.with_name("draft")
        draft.write_bytes(text.encode())
        draft.chmod(mode)
        draft.replace(path)


def _configured_options(root: Path) -> object:
    """What the user gave with `-K`. Lake remembers it, in a place that depends on its version."""
    for folder in ("config/0", "config/[anonymous]", ""):
        with contextlib.suppress(OSError, ValueError, KeyError):
            trace = root / ".lake" / folder / "lakefile.olean.trace"
            return json.loads(trace.read_bytes())["options"]
    return {}


def _read_settings(translation: str) -> dict[str, Any]:
    """Line by line, for Lake writes `pp.proofs` beside `pp.proofs.withType`, which TOML forbids."""
    settings: dict[str, Any] = {}
    table = None
    for line in translation.partition("\n[[")[0].split("\n"):
        if line.startswith("["):
            table = settings[line.strip("[]")] = []
            continue
        with contextlib.suppress(ValueError):
            value, key = tomllib.loads(line), []
            while isinstance(value, dict):
                ((part, value),) = value.items()
                key.append(part.removesuffix("?"))
            if table is None:
                settings[key[0]] = value
            else:
                table.append([".".join(f"«{part}»" for part in key), value])
    return settings


def _own_lakefile(view: Path, label: str, package: Package) -> Package:
    """The package with a copy of its `lakefile.lean`, which Lake compiles under the copy's name."""
    if not (original := package.lean_lakefile):
        return package
    copy = view / "lakefiles" / _digest(package.name) / f"tactful-{label}.lean"
    copy.parent.mkdir(parents=True, exist_ok=True)
    _write(copy, original.read_bytes().decode(errors="replace"))
    return replace(package, config_file=str(copy))


def _write_view(
    view: Path, settings: dict[str, object], options: object, packages: list[Package]
) -> None:
    entries = [
        {"name": it.name, "scope": it.scope, "configFile": it.config_file, "dir": str(it.folder)}
        | {"type": "path", "inherited": False}
        for it in packages
    ]
    manifest = {"version": 7, "packagesDir": DOWNLOADS, "packages": entries}
    _write(view / MANIFEST, json.dumps(manifest))
    # The manifest has the real folder. Should it be deleted, Lake's update must fail at once.
    require = {"name": settings["name"], "path": "nowhere", "options": options}
    config: dict[str, object] = {"name": "tactful_view", "require": [require]}
    config |= {key: settings[key] for key in _INHERITED if key in settings}
    _write(view / "lakefile.toml", "".join(f"{k} = {_toml(v)}\n" for k, v in config.items()))
    _write(view / _SCRIPT_NAME, _SCRIPT, 0o755)


def _remove_unused(views: Path) -> None:
    """Those of projects that are gone, and those not opened for long. A view can be made again."""
    for view in views.iterdir():
        with contextlib.suppress(OSError):
            record = view / _PROJECT
            used = (record if record.exists() else view).stat().st_mtime
            project = os.fsdecode(record.read_bytes()) if record.exists() else ""
            if used < time.time() - KEPT_SECONDS or not Path(project).exists():
                shutil.rmtree(view)


def _environment(view: Path, root: Path, lake: Path, given: dict[str, str]) -> dict[str, str]:
    show = [sys.executable, "-I", "-S", "-c", _SHOW_ENVIRONMENT]
    try:
        printed = output_of([lake, "env", f"--dir={view}", *show], root, given)
    except TactfulError as error:
        if not (new := re.search(r"dependency '(.+?)' of '.*?' not in manifest", str(error))):
            raise
        lack = f"it needs {new[1]}, which is not in its manifest"
        raise TactfulError(f"run `lake update {new[1]}` in {root}: {lack}") from error
    found: dict[str, str] = json.loads(printed.splitlines()[-1])
    folders = found["LEAN_PATH"].split(os.pathsep)
    found["LEAN_PATH"] = os.pathsep.join(it for it in folders if view.name not in it)
    # Where there is no shared artifact cache, Lake keeps one in the workspace.
    if view.name in found.get("LAKE_CACHE_DIR", ""):
        found["LAKE_CACHE_DIR"] = str(root / ".lake" / "cache")
    return {**found, "LAKE": str(view / _SCRIPT_NAME), "TACTFUL_LAKE": str(lake)}


def open_view(
    root: Path, packages: list[Package], lake: Path, version: str, environment: dict[str, str]
) -> tuple[View, dict[str, str]]:
    """The view, and what `lake env` gives, but with a `$LAKE` that loads it and builds nothing."""
    for package in packages:
        if package.checkout and not package.checkout.is_dir():
            lack = f"it needs {package.name}, which is not downloaded"
            raise TactfulError(f"run `lake build` in {root}: {lack}")
    config, options = lakefile(root), _configured_options(root)
    # Lake keeps the options with which it first read a lakefile, so new ones need a new view.
    view = cache_dir() / "views" / _digest(root, lake, config and config.read_bytes(), options)
    is_new = not view.exists()
    view.mkdir(parents=True, exist_ok=True)
    with FileLock(view / "lock"):
        (view / _PROJECT).write_bytes(bytes(root))
        translation = view / "project.toml"
        if not translation.exists():
            # This reads the project's lakefile alone, and none of its packages.
            (draft := view / "draft").unlink(missing_ok=True)
            output_of([lake, "translate-config", "toml", draft], root, environment)
            draft.replace(translation)
        settings = _read_settings(translation.read_text("utf-8"))
        packages, copied = [*packages, Package(settings["name"], root)], {}
        if version.startswith(SHARE_COMPILED_LAKEFILES):
            copied = {file: file.read_bytes() for it in packages if (file := it.lean_lakefile)}
            packages = [_own_lakefile(view, _digest(root, options), it) for it in packages]
        _write_view(view, settings, options, packages)
        found = _environment(view, root, lake, environment)
    if is_new:
        _remove_unused(view.parent)
    arguments = tuple(settings.get("moreGlobalServerArgs", ()))
    return View(view, lake, arguments, copied), found
