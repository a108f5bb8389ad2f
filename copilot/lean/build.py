"""Compiles our Lean code for a toolchain, once, and leaves out what does not work."""

import contextlib
import hashlib
import json
import re
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from filelock import FileLock

from copilot.errors import TactfulError
from copilot.lean.parts import PARTS, Fault, Part, file_of, read_sources
from copilot.lean.toolchain import Toolchain
from copilot.paths import cache_dir
from copilot.system import LIBRARY_SUFFIX

# A fault that may pass stands this long, and four times as long each time that it comes back.
FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 60.0, 86_400.0
_NO_ROOM = re.compile(
    r"no space left|not enough space|quota exceeded|file too large|too many open files"
    r"|out of memory|cannot allocate|bad_alloc|failed to create thread|temporarily unavailable",
    re.I,
)
# The code only glues Lean's own functions together, so optimising it is wasted first-run time.
# Lake's artifact cache would keep the library somewhere else.
_LAKEFILE = """name = "tactful"
moreLeancArgs = ["-O0"]
enableArtifactCache = false
leanOptions = { autoImplicit = true, weak.linter.unusedVariables = false }
[[lean_lib]]
"""


class BuildError(TactfulError):
    """Our Lean code does not work with this toolchain."""


@dataclass(frozen=True)
class Compiled:
    shared: Path
    oleans: Path
    off: Mapping[Part, str] = field(default_factory=dict, compare=False)
    """The parts that it lacks, and why."""


@dataclass(frozen=True)
class _Record:
    """What came of a build. It holds while the built files have these sizes."""

    sizes: list[int]
    error: str | None
    off: dict[str, str]
    wait: float | None
    """For how long, if a fault may pass."""
    made: float

    @property
    def expired(self) -> bool:
        return self.wait is not None and abs(time.time() - self.made) >= self.wait


def _sizes(folder: Path) -> list[int]:
    files = sorted((folder / ".lake" / "build").rglob("*"))
    return [path.stat().st_size for path in files if path.is_file()]


def _record_in(folder: Path) -> _Record | None:
    with contextlib.suppress(OSError, ValueError, TypeError):
        record = _Record(**json.loads((folder / "record.json").read_bytes()))
        return record if record.sizes == _sizes(folder) else None
    return None


@dataclass(frozen=True)
class _Build:
    toolchain: Toolchain
    name: str
    folder: Path

    def compiled(self) -> Compiled | None:
        output = self.folder / ".lake" / "build" / "lib"
        shared = next(output.glob(f"*{self.name}{LIBRARY_SUFFIX}"), None)
        return shared and Compiled(shared, output / "lean")

    def clear(self) -> None:
        """Begins with the latest sound build of other sources, so that Lake redoes only changes."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(exist_ok=True)
        records = ((_record_in(it), it) for it in self.folder.parent.glob(f"{self.name}-*"))
        sound = [(it.made, folder) for it, folder in records if it and not (it.error or it.off)]
        if sound:
            built = Path(".lake", "build")
            shutil.copytree(max(sound)[1] / built, self.folder / built, dirs_exist_ok=True)

    def _compile(self, parts: Sequence[Part]) -> Fault | None:
        sources = read_sources(self.name, set(PARTS[self.name]) - set(parts))
        roots = f'name = "{self.name}"\nroots = {json.dumps(list(sources))}\n'
        (self.folder / "lakefile.toml").write_text(_LAKEFILE + roots)
        for module, text in sources.items():
            path = self.folder / file_of(module)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        done = subprocess.run(
            [self.toolchain.lake, "build", "--no-ansi", self.name, f"{self.name}:shared"],
            cwd=self.folder,
            env=self.toolchain.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        with (self.folder / "build.log").open("ab") as file:
            file.write(done.stdout)
        if done.returncode == 0:
            return None
        log = done.stdout.decode(errors="replace")
        if lack := _NO_ROOM.search(log):
            raise BuildError(f"{self.name} cannot be built just now: {lack[0].lower()}")
        errors = [error.strip() for error in re.findall(r"^error: (.*)", log, re.M)]
        if slip := next(filter(None, (re.match(r"(.*?\.lean):\d+.*", it) for it in errors)), None):
            owners = (it for it in parts if Path(slip[1]).match(file_of(it.module)))
            return Fault(f"does not compile: {slip[0]}", True, next(owners, None))
        return Fault(f"does not build: {next(iter(errors), 'Lake was ended')}", False)

    def _attempt(self, parts: Sequence[Part]) -> Fault | None:
        from copilot.lean.selftest import self_test  # It starts a worker, which imports this.

        if fault := self._compile(parts):
            return fault
        if compiled := self.compiled():
            return self_test(self.toolchain, self.name, compiled, parts)
        return Fault("does not build: Lake wrote no library", False)

    def _blame(self, fault: Fault, parts: Sequence[Part]) -> Fault:
        """The first part with which the library stops working, or none if it never works."""
        for count in range(len(parts)):
            if earlier := self._attempt(parts[:count]):
                return replace(earlier, part=parts[count - 1] if count else None)
        return replace(fault, part=parts[-1] if parts else None)

    def run(self, last_wait: float | None) -> _Record:
        parts, faults = list(PARTS[self.name]), list[Fault]()
        while fault := self._attempt(parts):
            faults.append(fault := fault if fault.part else self._blame(fault, parts))
            if fault.part is None:
                break
            parts.remove(fault.part)
        wait = min(4 * last_wait, LONGEST_WAIT_SECONDS) if last_wait else FIRST_WAIT_SECONDS
        return _Record(
            _sizes(self.folder),
            fault and fault.reason,
            {it.part.name: it.reason for it in faults if it.part},
            None if all(it.lasting for it in faults) else wait,
            time.time(),
        )


def build_library(toolchain: Toolchain, name: str, *, retry: bool = False) -> Compiled:
    """Build and test `src/<name>.lean`. What is sure to fail again is tried only with `retry`."""
    state = repr((toolchain.prefix, _LAKEFILE, read_sources(name)))
    digest = hashlib.sha256(state.encode()).hexdigest()[:12]
    folder = cache_dir().absolute() / "libraries" / toolchain.key / f"{name}-{digest}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    build = _Build(toolchain, name, folder)
    with FileLock(f"{folder}.lock"):
        record = _record_in(folder)
        if record is None:
            build.clear()
        if record is None or record.expired or (retry and (record.error or record.off)):
            (folder / "record.json").unlink(missing_ok=True)
            record = build.run(record and record.wait)
            (folder / "record.json").write_text(json.dumps(asdict(record)))
        compiled = build.compiled()
    if record.error or compiled is None:
        raise BuildError(f"with Lean {toolchain.version}, {name} {record.error} (see {folder})")
    off = {part: record.off[part.name] for part in PARTS[name] if part.name in record.off}
    return replace(compiled, off=off)
