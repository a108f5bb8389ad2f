"""What the commands that work through many files share: the options, and the progress display."""

import argparse
import contextlib
import math
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from copilot.cli.command import err, out, prepare_output, progress
from copilot.errors import TactfulError
from copilot.files import read_document
from copilot.project.searches import SEARCH, Job, Report, search_task
from copilot.project.tasks import GIGABYTE, Bench, Delivery, Needs, Task
from copilot.text import Document

if TYPE_CHECKING:
    from copilot.project.jobs import Limits


def _count(text: str) -> int:
    if text.isdecimal() and int(text):
        return int(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1")


def _bytes(text: str) -> int:
    with contextlib.suppress(ValueError):
        if 0 < (value := float(text) * GIGABYTE) < math.inf:
            return math.ceil(value)
    raise argparse.ArgumentTypeError(f"{text!r} is not a positive number of gigabytes")


def add_jobs_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-j", "--jobs", type=_count, metavar="N", help="files at a time (default: fill the cores)"
    )


def add_job_options(parser: argparse.ArgumentParser) -> None:
    add_jobs_option(parser)
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--memory", type=_bytes, metavar="GB", help="for all jobs (default: 3/4 of what is free)"
    )
    where.add_argument("--ray", metavar="ADDRESS", help="run on the Ray cluster at HOST:PORT")


def limits_of(args: argparse.Namespace) -> "Limits":
    from copilot.project.jobs import Limits

    return Limits(args.jobs, args.memory, args.ray)


async def run_with_progress(
    tasks: Sequence[Task],
    needs: Needs,
    limits: "Limits",
    on_outcome: Callable[[Task, Delivery], None],
) -> None:
    """`on_outcome` may print."""
    from copilot.project.jobs import run_tasks

    if limits.ray:
        out.file = sys.stdout  # Which is stderr for as long as Ray may write to it.
    running: list[Task] = []
    finished = resumed = 0
    with progress() as display:
        files = display.add_task("Starting", total=len(tasks), visible=len(tasks) > 1)
        current = display.add_task("Starting", total=None)
        indexing = display.add_task("Indexing premises", visible=False)

        def show_running() -> None:
            names = ", ".join(task.path.name for task in running[:3])
            more = f" and {len(running) - 3} more" if len(running) > 3 else ""
            display.update(
                files, completed=finished, description=f"{finished} of {len(tasks)} files"
            )
            display.update(current, description=names + more)

        def on_start(task: Task) -> None:
            running.append(task)
            show_running()

        def on_end(task: Task, outcome: Delivery) -> None:
            nonlocal finished, resumed
            finished, resumed = finished + 1, resumed + outcome.resumed
            running.remove(task)
            show_running()
            display.stop()
            on_outcome(task, outcome)
            display.start()

        bench = Bench()
        bench.on_status = lambda text: (
            display.update(current, description=text) if text else show_running()
        )
        bench.on_progress = lambda done, total: display.update(current, completed=done, total=total)
        bench.on_index = lambda done, total: display.update(
            indexing, completed=done, total=total, visible=done < total
        )
        await run_tasks(tasks, needs, limits, on_end, on_start, bench, prepare_output)
    if resumed:
        err.print(f"Took {resumed} of {len(tasks)} files from a run that was interrupted.")


async def search_files(
    args: argparse.Namespace,
    job: Job,
    paths: Sequence[Path],
    wanted: Callable[[Path, str], object],
    on_results: Callable[[Path, Document, Report], None],
) -> dict[Path, str]:
    """Run a job on the files that are `wanted`, and give the error of each that failed.

    Results and errors are told in the order of `paths`, whichever file is done first.
    """
    without, errors = tuple(sorted(set(args.without))), {}
    files: dict[Task, tuple[Path, Document]] = {}
    waiting: dict[Task, Delivery] = {}
    told: set[str] = set()

    def fail(path: Path, error: str) -> None:
        errors[path] = error
        err.print(f"tactful: {error}")

    def on_outcome(task: Task, outcome: Delivery) -> None:
        waiting[task] = outcome
        while (first := next(iter(files), None)) in waiting:
            assert first is not None
            (path, document), outcome = files.pop(first), waiting.pop(first)
            if outcome.error is None:
                report = Report.from_json(outcome.result)
                for problem in (problem for problem in report.problems if problem not in told):
                    told.add(problem)
                    err.print(f"tactful: {problem}")
                on_results(path, document, report)
            else:
                fail(path, outcome.error)

    for path in paths:
        try:
            document = read_document(path)
        except TactfulError as error:
            fail(path, str(error))
            continue
        if wanted(path, document.text):
            files[search_task(job, path, document, without)] = path, document
    await run_with_progress(list(files), SEARCH, limits_of(args), on_outcome)
    return errors
