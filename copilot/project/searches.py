"""Tasks that put the engine to work on a file."""

import dataclasses
import functools
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import cattrs

from copilot.project.selection import EVERYTHING, Selection
from copilot.project.tasks import GIGABYTE, Bench, Needs, Task
from copilot.results import Result
from copilot.text import Document, Edit, applied, moved, undoing

if TYPE_CHECKING:
    from copilot.engine import Engine
    from copilot.engine.given import Given

logger = logging.getLogger(__name__)

# Lean screens on two threads, and is restarted past 1.2 GB. The rest is the index and the model.
SEARCH = Needs(cores=2, memory=2 * GIGABYTE)


@dataclass(frozen=True)
class OpenGoal:
    offset: int
    result: Result
    """As the engine gave it."""
    error: str | None = None
    """The first line of Lean's complaint, unless the goal is a `sorry` of the author's."""


@dataclass(frozen=True)
class Finding:
    """One thing that a job took on. Its offsets refer to the text before any edit."""

    offset: int
    result: Result
    edits: tuple[Edit, ...]
    details: dict[str, Any]
    """Further fields of its entry in the report."""
    goals: tuple[OpenGoal, ...] | None = None
    """For a whole declaration, all that is left to do in it."""


@dataclass(frozen=True)
class Report:
    findings: list[Finding]
    errors: list[tuple[int, str]]
    """Lean's, with the edits in place, each at its offset before any edit."""
    problems: list[str]
    """Of Tactful's own, which the job got past."""

    @property
    def edits(self) -> list[Edit]:
        return [edit for finding in self.findings for edit in finding.edits]

    @staticmethod
    def from_json(fields: Any) -> "Report":
        return cattrs.structure(fields, Report)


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
    fills = is_filling(job)
    selection = _call(job).keywords.get("selection", EVERYTHING)
    try:
        found = await audit(engine.workspace, path, edited, terms=fills)
        commands = await engine.workspace.outline(path, edited) if fills and found.holes else []
        wanted = await selection.chosen(engine.workspace, path, text)
    except WorkerLostError as loss:
        return dataclasses.replace(report, errors=[(0, str(loss))])
    for at, one in hidden_sorries(commands, found.holes, found.errors).items():
        if wanted(at := moved(back, at)):
            details = {"declaration": one and one.full_name, "sources": (), "seconds": None}
            report.findings.append(Finding(at, Result(remark=HIDDEN), (), details))
            report.findings.sort(key=lambda finding: finding.offset)
    errors = ((moved(back, error.start), error.text) for error in found.errors)
    return dataclasses.replace(report, errors=[error for error in errors if wanted(error[0])])


def is_filling(job: Job) -> bool:
    return _call(job).func in (fill, finish)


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


def _warn_of_unknown(given: "Given", path: Path) -> None:
    for lemma in given.unknown:
        logger.warning("Lean knows no %s at the goals of %s, so it was not used", lemma, path.name)


async def fill(
    engine: "Engine",
    path: Path,
    text: str,
    progressed: Progressed,
    *,
    seconds: float,
    selection: Selection = EVERYTHING,
    using: Sequence[str] = (),
) -> list[Finding]:
    from copilot.engine import fill_sorries
    from copilot.engine.given import Given

    findings, given = [], Given(using)
    wanted = await selection.chosen(engine.workspace, path, text, by_sorry=True)
    for filling in await fill_sorries(
        engine, path, text, seconds, progressed, wanted=wanted, also=[given] if using else ()
    ):
        answer = filling.answer
        details = {
            "declaration": filling.declaration,
            "sources": answer.proof.sources if answer.proof else (),
            "seconds": answer.seconds and round(answer.seconds, 3),
        }
        edits = (filling.edit,) if filling.edit else ()
        findings.append(Finding(filling.start, answer.result, edits, details))
    _warn_of_unknown(given, path)
    return findings


async def finish(
    engine: "Engine",
    path: Path,
    text: str,
    progressed: Progressed,
    *,
    seconds: float,
    selection: Selection = EVERYTHING,
    using: Sequence[str] = (),
    partial: bool = False,
) -> list[Finding]:
    from copilot.engine.given import Given
    from copilot.repair.finisher import Finisher

    wanted, given = await selection.chosen(engine.workspace, path, text), Given(using)
    finisher = Finisher(engine, path, text, seconds, wanted, given, partial=partial)
    findings = await finisher.run(progressed)
    _warn_of_unknown(given, path)
    return findings
