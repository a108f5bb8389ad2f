"""Tasks that put the engine to work on a file."""

import dataclasses
import functools
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from copilot.project.tasks import GIGABYTE, Bench, Needs, Task
from copilot.results import Refutation, Result
from copilot.text import Document, Edit, applied, moved, undoing

if TYPE_CHECKING:
    from copilot.engine import Engine

# Lean screens on two threads, and is restarted past 1.2 GB. The rest is the index and the model.
SEARCH = Needs(cores=2, memory=2 * GIGABYTE)


@dataclass(frozen=True)
class Finding:
    """One thing that a job took on. Its offsets refer to the text before any edit."""

    offset: int
    result: Result
    edit: Edit | None
    details: dict[str, Any]
    """Further fields of its entry in the report."""


@dataclass(frozen=True)
class Report:
    findings: list[Finding]
    errors: list[tuple[int, str]]
    """Lean's, with the edits in place, each at its offset before any edit."""
    problems: list[str]
    """Of Tactful's own, which the job got past."""

    @property
    def edits(self) -> list[Edit]:
        return [finding.edit for finding in self.findings if finding.edit]

    @staticmethod
    def from_json(fields: Any) -> "Report":
        findings = []
        for one in fields["findings"]:
            result, edit = one["result"], one["edit"] and Edit(**one["edit"])
            refutation = result["refutation"] and Refutation(**result["refutation"])
            result = Result(
                result["proof"], tuple(result["unproved"]), refutation, result["remark"]
            )
            findings.append(Finding(one["offset"], result, edit, one["details"]))
        return Report(findings, [(at, text) for at, text in fields["errors"]], fields["problems"])


Progressed: TypeAlias = Callable[[int, int], None]
Job: TypeAlias = Callable[["Engine", Path, str, Progressed], Awaitable[list[Finding]]]
"""A module-level function, or a `functools.partial` of one, since it goes to other processes."""


async def run_job(
    job: Job, engine: "Engine", path: Path, text: str, progressed: Progressed
) -> Report:
    """Ends with Lean's check of the whole file, so that one which it rejects never looks done."""
    from copilot.lean.audit import HIDDEN, audit, hidden_sorries
    from copilot.lean.worker import WorkerLostError

    report = Report(await job(engine, path, text, progressed), [], [])
    edited, back = applied(report.edits, text), undoing(report.edits, text)
    fills = _call(job).func is fill
    try:
        found = await audit(engine.workspace, path, edited, terms=fills)
        commands = await engine.workspace.outline(path, edited) if fills and found.holes else []
    except WorkerLostError as loss:
        return dataclasses.replace(report, errors=[(0, str(loss))])
    for at, one in hidden_sorries(commands, found.holes, found.errors).items():
        details = {"declaration": one and one.full_name, "sources": (), "seconds": None}
        report.findings.append(Finding(moved(back, at), Result(remark=HIDDEN), None, details))
        report.findings.sort(key=lambda finding: finding.offset)
    return dataclasses.replace(
        report, errors=[(moved(back, e.start), e.text) for e in found.errors]
    )


def _call(job: Job) -> functools.partial[Any]:
    return job if isinstance(job, functools.partial) else functools.partial(job)


async def _work(job: Job, path: Path, raw: str, without: tuple[str, ...], bench: Bench) -> Any:
    report = await run_job(job, bench.engine(without), path, Document(raw).text, bench.on_progress)
    return dataclasses.asdict(dataclasses.replace(report, problems=bench.problems))


def search_task(job: Job, path: Path, document: Document, without: tuple[str, ...]) -> Task:
    from copilot.model import store

    call = _call(job)
    model = None if "model" in without else store.chosen()
    weights = model and model.path and model.path.is_file() and model.path.stat().st_mtime_ns
    name = call.func.__module__, call.func.__qualname__
    settings = name, call.args, call.keywords, without, model, weights, document.raw
    # Another process has another working folder.
    path = path.absolute()
    return Task(path, functools.partial(_work, job, path, document.raw, without), repr(settings))


async def fill(
    engine: "Engine", path: Path, text: str, progressed: Progressed, *, seconds: float
) -> list[Finding]:
    from copilot.engine import fill_sorries

    findings = []
    for filling in await fill_sorries(engine, path, text, seconds, progressed):
        answer = filling.answer
        details = {
            "declaration": filling.declaration,
            "sources": answer.proof.sources if answer.proof else (),
            "seconds": answer.seconds and round(answer.seconds, 3),
        }
        findings.append(Finding(filling.start, answer.result, filling.edit, details))
    return findings
