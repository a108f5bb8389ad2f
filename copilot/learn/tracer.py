"""Runs Lean with the tracing plugin over source files. What is done is kept, file by file."""

import asyncio
import json
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from copilot.errors import TactfulError
from copilot.files import lean_files
from copilot.lean.build import build_library
from copilot.lean.parts import TRACER
from copilot.lean.toolchain import Project, project_of
from copilot.learn.dataset import replacing
from copilot.project.fingerprint import digest
from copilot.project.jobs import Limits, run_tasks
from copilot.project.tasks import GIGABYTE, Bench, Delivery, Needs, Task

TRACING = Needs(cores=1, memory=GIGABYTE)

# `Elab.inServer` loads the positions of imported declarations, which `module` files otherwise lack.
_OPTIONS = {
    "Elab.async": False,
    "Elab.inServer": True,
    "linter.unusedVariables": False,
    "linter.unusedSimpArgs": False,
    "maxErrors": 0,
}


@dataclass(frozen=True)
class Source:
    project: Project
    file: Path
    module: str
    filled: str | None = None
    """A text to trace in the file's place: its own, with proofs that Tactful found."""

    @property
    def in_toolchain(self) -> bool:
        return self.file.is_relative_to(self.project.toolchain.prefix.resolve())

    def text(self) -> bytes:
        """The bytes that Lean's offsets count."""
        content = self.filled.encode() if self.filled else self.file.read_bytes()
        return content.replace(b"\r\n", b"\n")

    def log_in(self, folder: Path) -> Path:
        """Where this version of the file has its trace."""
        olean = self.project.olean_of(self.module)
        state = (self.project.toolchain.key, self.text(), olean and olean.stat().st_mtime_ns)
        return folder / "modules" / f"{self.module}-{digest(*state)[:12]}.json"


def find_sources(paths: Iterable[Path]) -> list[Source]:
    """The Lean files in and under `paths`, without hidden folders such as `.lake`."""
    sources: dict[str, Source] = {}
    for path in (path.resolve() for path in paths):
        base = path if path.is_dir() else path.parent
        files = [file for file in lean_files([path]) if file.suffix == ".lean"]
        if not files:
            raise TactfulError(f"{path} has no Lean source")
        project = Project.find(path)
        for file in files:
            lone_name = ".".join(file.relative_to(base).with_suffix("").parts)
            source = Source(project, file, project.module_name(file) or lone_name)
            if (other := sources.setdefault(source.module, source)).file != file:
                raise TactfulError(
                    f"{other.file} and {file} have one module name: trace them apart"
                )
    return list(sources.values())


def tracing_tasks(sources: Sequence[Source], folder: Path) -> dict[Task, Path]:
    """A task for each source that has no trace in `folder` yet, and where its trace belongs."""
    (folder / "modules").mkdir(parents=True, exist_ok=True)
    return {
        Task(
            s.file, partial(_work, s.project.root, s.file, s.module, s.filled, digest(s.text()))
        ): log
        for s in sources
        if not (log := s.log_in(folder)).is_file()
    }


def keep_trace(log: Path, outcome: Delivery) -> None:
    with replacing(log) as file:
        file.write(json.dumps(outcome.result, ensure_ascii=False))


def trace(
    sources: Sequence[Source], folder: Path, jobs: int, done: Callable[[Source], None]
) -> None:
    """Trace all the sources, or stop at the first that fails."""
    logs, by_file = tracing_tasks(sources, folder), {source.file: source for source in sources}

    def on_outcome(task: Task, outcome: Delivery) -> None:
        if outcome.error:
            raise TactfulError(outcome.error)
        keep_trace(logs[task], outcome)
        done(by_file[task.path])

    asyncio.run(run_tasks(list(logs), TRACING, Limits(jobs), on_outcome))


async def _work(
    root: Path | None, file: Path, module: str, filled: str | None, expected: str, _: Bench
) -> object:
    # The project is found anew, since it holds the environment of the machine that found it.
    source = Source(project_of(root or file), file, module, filled)
    result = await asyncio.to_thread(_trace_file, source)
    if digest(source.text()) != expected:
        raise TactfulError(f"{file} changed meanwhile, or differs on the machine that traced it")
    return result


def _trace_file(source: Source) -> object:
    with tempfile.TemporaryDirectory() as scratch:
        events = Path(scratch) / "trace.jsonl"
        events.touch()
        file, root = source.file, source.file.parents[source.module.count(".")]
        if source.filled:
            file, root = Path(scratch) / file.relative_to(root), Path(scratch)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(source.text())
        run = subprocess.run(
            [*_command(source), f"--root={root}", file],
            cwd=source.project.root or source.file.parent,
            env={**source.project.import_environment, "TACTFUL_TRACE_FILE": str(events)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        commands = [json.loads(line) for line in events.read_bytes().splitlines()]
    # A file's own `#eval` may print anything.
    messages = [json.loads(m) for m in run.stdout.splitlines() if m.startswith(b'{"caption"')]
    faults = [m for m in messages if m["severity"] == "error" or m["kind"] == "hasSorry"]
    if run.returncode not in (0, 1) or (run.returncode and not commands):
        cause = faults[0]["data"] if faults else run.stderr.decode("utf-8", "replace")
        cause = " ".join(cause.split())[:200] or f"exit status {run.returncode}"
        raise TactfulError(f"Lean cannot check {source.file} (is the project built?): {cause}")
    faulty = [[fault["pos"]["line"], fault["pos"]["column"] + 1] for fault in faults]
    return {"commands": commands, "faults": faulty}


def _command(source: Source) -> Iterator[str]:
    toolchain = source.project.toolchain
    plugin = build_library(toolchain, TRACER).shared
    yield from [str(toolchain.lean), f"--plugin={plugin}", "--json", "--threads=1"]
    for name, value in {**source.project.options_for(source.file), **_OPTIONS}.items():
        text = value if isinstance(value, str) else json.dumps(value)
        yield f"-Dweak.{name.removeprefix('weak.')}={text}"
    if source.in_toolchain:
        yield "-Ddebug.skipKernelTC=true"
