"""Compiles our Lean code for a toolchain, once, and leaves out what does not work."""

import contextlib
import hashlib
import json
import re
import shutil
import subprocess
import time
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from filelock import FileLock

from copilot.errors import TactfulError
from copilot.lean.parts import PARTS, Fault, Part, file_of, read_sources
from copilot.lean.toolchain import Toolchain
from copilot.paths import cache_dir
from copilot.system import LIBRARY_SUFFIX, was_interrupted

# A fault that may pass stands this long, and four times as long each time that it comes back.
FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 60.0, 86_400.0
_NO_ROOM = re.compile(
    r"no space left|not enough space|quota exceeded|file too large|too many open files"
    r"|out of memory|cannot allocate|bad_alloc|failed to create thread|temporarily unavailable",
    re.I,
)
_BUILT = Path(".lake", "build")
_SLIP = re.compile(r"(Tactful[\w/]*\.lean):\d+.*")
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


def stop_if_interrupted(status: int | None) -> None:
    """Ctrl-C reaches a build's programs but not its thread, which would blame a part."""
    if was_interrupted(status):
        raise InterruptedError("the build was interrupted")


@dataclass(frozen=True)
class Compiled:
    shared: Path
    oleans: Path
    off: Mapping[Part, str] = field(default_factory=dict, compare=False)
    """The parts that it lacks, and why."""


@dataclass(frozen=True)
class _Record:
    """What came of a build. It holds while the built files have this seal."""

    seal: list[int]
    error: str | None
    off: dict[str, str]
    wait: float | None
    """For how long, if a fault may pass."""
    made: float

    @property
    def expired(self) -> bool:
        return self.wait is not None and abs(time.time() - self.made) >= self.wait


def _seal(folder: Path) -> list[int]:
    """The checksum of each library, and the size of each other file."""
    return [
        zlib.crc32(path.read_bytes()) if path.suffix == LIBRARY_SUFFIX else path.stat().st_size
        for path in sorted((folder / _BUILT).rglob("*"))
        if path.is_file()
    ]


def _record_in(folder: Path) -> _Record | None:
    with contextlib.suppress(OSError, ValueError, TypeError):
        record = _Record(**json.loads((folder / "record.json").read_bytes()))
        return record if record.seal == _seal(folder) else None
    return None


@dataclass(frozen=True)
class _Build:
    toolchain: Toolchain
    name: str
    folder: Path
    wide: set[str] = field(default_factory=set)
    """The files that import all of Lean, which is slower, but finds what Lean has moved."""

    def compiled(self) -> Compiled | None:
        output = self.folder / _BUILT / "lib"
        shared = next(output.glob(f"*{self.name}{LIBRARY_SUFFIX}"), None)
        return Compiled(shared, output / "lean") if shared else None

    def clear(self) -> None:
        """Begins with the latest sound build of other sources, so that Lake redoes only changes."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(exist_ok=True)
        sound = [
            (other.name.startswith(self.name), it.made, other)
            for other in self.folder.parent.iterdir()
            if (it := _record_in(other)) and not (it.error or it.off)
        ]
        try:
            if sound:
                shutil.copytree(max(sound)[-1] / _BUILT, self.folder / _BUILT)
        except OSError:  # Half a copy might pass for a build.
            shutil.rmtree(self.folder / _BUILT, ignore_errors=True)

    def _compile(self, parts: Sequence[Part]) -> Fault | None:
        sources = read_sources(self.name, set(PARTS[self.name]) - set(parts))
        roots = f'name = "{self.name}"\nroots = {json.dumps(list(sources))}\n'
        (self.folder / "lakefile.toml").write_text(_LAKEFILE + roots)
        for module, text in sources.items():
            path = self.folder / file_of(module)
            path.parent.mkdir(parents=True, exist_ok=True)
            if file_of(module) in self.wide:
                text = "import Lean " + re.sub(r"(?m)^import Lean\.\S*", "", text)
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
        stop_if_interrupted(done.returncode)
        log = done.stdout.decode(errors="replace")
        if lack := _NO_ROOM.search(log):
            raise BuildError(f"{self.name} cannot be built just now: {lack[0].lower()}")
        errors = [error.strip() for error in re.findall(r"^error: (.*)", log, re.M)]
        slips = [it for error in errors if (it := _SLIP.search(error.replace("\\", "/")))]
        if narrow := {slip[1] for slip in slips} - self.wide:
            self.wide.update(narrow)
            return self._compile(parts)
        if slips:
            owners = (it for it in parts if file_of(it.module) == slips[0][1])
            return Fault(f"does not compile: {slips[0][0]}", True, next(owners, None))
        return Fault(f"does not build: {next(iter(errors), 'Lake was ended')}", False)

    def _attempt(self, parts: Sequence[Part]) -> Fault | None:
        from copilot.lean.selftest import self_test  # It starts a worker, which imports this.

        if fault := self._compile(parts):
            return fault
        if compiled := self.compiled():
            return self_test(self.toolchain, self.name, compiled, parts)
        return Fault("does not build: Lake wrote no library", False)

    def _first_fault(self, parts: Sequence[Part]) -> Fault | None:
        """With the part to blame, or with none if the library does not work even without any."""
        fault = self._attempt(parts)
        if fault is None or fault.part or not parts:
            return fault
        for count in range(len(parts) + 1):
            if fault := self._attempt(parts[:count]):
                return replace(fault, part=parts[count - 1] if count else None)
        return None

    def run(self, last_wait: float | None) -> _Record:
        parts, faults = list(PARTS[self.name]), list[Fault]()
        while fault := self._first_fault(parts):
            faults.append(fault)
            if fault.part is None:
                break
            parts.remove(fault.part)
        wait = min(4 * last_wait, LONGEST_WAIT_SECONDS) if last_wait else FIRST_WAIT_SECONDS
        return _Record(
            _seal(self.folder),
            fault.reason if fault else None,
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
            record = build.run(record.wait if record else None)
            (folder / "record.json").write_text(json.dumps(asdict(record)))
        compiled = build.compiled()
    if record.error or compiled is None:
        raise BuildError(f"with Lean {toolchain.version}, {name} {record.error} (see {folder})")
    off = {part: record.off[part.name] for part in PARTS[name] if part.name in record.off}
    return replace(compiled, off=off)
