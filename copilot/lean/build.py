"""Compiles our Lean code for a toolchain, once, into the cache."""

import hashlib
import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from copilot.errors import TactfulError
from copilot.lean.toolchain import Toolchain
from copilot.paths import cache_dir
from copilot.system import LIBRARY_SUFFIX

_NO_ROOM = re.compile(r"no space left|quota exceeded|file too large|out of memory", re.I)


class BuildError(TactfulError):
    """Our Lean code does not compile with this toolchain."""


@dataclass(frozen=True)
class Compiled:
    shared: Path
    oleans: Path


def _sources(module: str, found: dict[str, bytes]) -> dict[str, bytes]:
    """The text of `module` and of every module of ours that it imports."""
    if module not in found:
        root = Path(os.environ.get("TACTFUL_LEAN_SOURCES") or Path(__file__).parent / "src")
        found[module] = (root / f"{module.replace('.', '/')}.lean").read_bytes()
        for name in re.findall(rb"^(?:\w+ )*import (?:all )?(Tactful\S*)", found[module], re.M):
            _sources(name.decode(), found)
    return found


def _compile(toolchain: Toolchain, name: str, sources: dict[str, bytes], folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for module, text in sources.items():
        path = folder / f"{module.replace('.', '/')}.lean"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text)
    # The code only glues Lean's own functions together, so optimising it is wasted first-run time.
    (folder / "lakefile.toml").write_text(
        f'name = "tactful"\nmoreLeancArgs = ["-O0"]\n'
        f'[[lean_lib]]\nname = "{name}"\nroots = {json.dumps(list(sources))}\n'
    )
    done = subprocess.run(
        [toolchain.lake, "build", name, f"{name}:shared"],
        cwd=folder,
        env=toolchain.environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    (folder / "build.log").write_bytes(done.stdout)


def _sizes(folder: Path) -> str:
    files = sorted(path for path in folder.rglob("*") if path.suffix in (LIBRARY_SUFFIX, ".olean"))
    return " ".join(str(path.stat().st_size) for path in files)


def build_library(toolchain: Toolchain, name: str, *, retry: bool = False) -> Compiled:
    """Build `src/<name>.lean`. An error in the Lean code is remembered until `retry` is set."""
    sources = _sources(name, {})
    digest = hashlib.sha256(repr((toolchain.prefix, sources)).encode()).hexdigest()[:12]
    folder = cache_dir() / "libraries" / toolchain.key / f"{name}-{digest}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    output, log = folder / ".lake" / "build" / "lib", folder / "build.log"
    seal = folder / "sizes"

    def shared() -> Path | None:
        """The library, unless it is missing or is no longer what was built."""
        library = next(output.glob(f"*{name}{LIBRARY_SUFFIX}"), None)
        return library if library and seal.exists() and seal.read_text() == _sizes(output) else None

    def errors() -> list[str]:
        text = log.read_text("utf-8", "replace") if log.exists() else ""
        return re.findall(r"^error: (.*)", text, re.M)

    with FileLock(f"{folder}.lock"):
        faults = [error for error in errors() if not _NO_ROOM.search(error)]
        hopeless = not retry and any(".lean:" in error for error in faults)
        if shared() is None and not hopeless:
            _compile(toolchain, name, sources, folder)
            seal.write_text(_sizes(output))
        if library := shared():
            return Compiled(library, output / "lean")
    cause = next(iter(errors()), "no library was written")
    raise BuildError(f"{name} does not compile with Lean {toolchain.version}: {cause} (see {log})")
