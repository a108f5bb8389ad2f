"""`tactful trace`: record proofs as a data set."""

import argparse
import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from copilot.cli.command import DONE, FAILED, Commands, add_command, err, out, print_json, progress
from copilot.cli.jobs import add_job_options, run_with_progress
from copilot.errors import TactfulError
from copilot.project.tasks import Delivery, Task

if TYPE_CHECKING:
    from copilot.learn.dataset import Dataset
    from copilot.learn.tracer import Source


def register(commands: Commands) -> None:
    summary = "record each tactic with its goals and premises, in the LeanDojo Benchmark's format"
    parser = add_command(commands, "trace", summary, run)
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="Lean files or folders")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    add_job_options(parser)
    parser.add_argument(
        "--from-leandojo",
        action="store_true",
        help="PATH is a LeanDojo Benchmark split, or a repository that lean-dojo has traced",
    )


def trace_with_progress(
    sources: Sequence["Source"],
    folder: Path,
    jobs: int | None,
    memory: int | None = None,
    ray: str | None = None,
) -> tuple["Dataset", dict[str, int]]:
    """A file that Lean cannot check is named and left out."""
    from copilot.learn.assemble import assemble
    from copilot.learn.tracer import TRACING, keep_trace, tracing_tasks
    from copilot.project.jobs import Limits

    logs, errors = tracing_tasks(sources, folder), dict[Path, str]()

    def on_outcome(task: Task, outcome: Delivery) -> None:
        if outcome.error is None:
            keep_trace(logs[task], outcome)
        elif len(errors) + 1 == len(sources):
            raise TactfulError(outcome.error)
        else:
            errors[task.path] = outcome.error
            err.print(f"tactful: {outcome.error}")

    asyncio.run(run_with_progress(list(logs), TRACING, Limits(jobs, memory, ray), on_outcome))
    with progress() as bar:
        bar.add_task("Collecting premises", total=None)
        dataset, broken = assemble([s for s in sources if s.file not in errors], folder)
    counts = {"files": len(sources), "reused": len(sources) - len(logs), "broken": broken}
    return dataset, {**counts, "failed": len(errors)}


def run(args: argparse.Namespace) -> int:
    from copilot.learn.dataset import write_dataset
    from copilot.learn.leandojo import import_leandojo
    from copilot.learn.tracer import find_sources

    if not args.from_leandojo:
        dataset, counts = trace_with_progress(
            find_sources(args.paths), args.output, args.jobs, args.memory, args.ray
        )
    elif len(args.paths) == 1:
        dataset, counts = import_leandojo(args.paths[0]), {}
    else:
        raise TactfulError("--from-leandojo takes one PATH")
    write_dataset(dataset, args.output)
    proofs, premises = len(dataset.theorems), len(dataset.premises)
    tactics = sum(len(theorem.steps) for theorem in dataset.theorems)
    status = FAILED if counts.get("failed") else DONE
    if args.json:
        print_json({"proofs": proofs, "tactics": tactics, "premises": premises, **counts})
        return status
    out.print(f"Wrote {proofs} proofs, {tactics} tactics and {premises} premises to {args.output}")
    if counts.get("broken"):
        out.print(f"Left out {counts['broken']} with an error or a `sorry`")
    return status
