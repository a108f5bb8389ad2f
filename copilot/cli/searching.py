"""What the commands that search for proofs share."""

import argparse
import contextlib
import math
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from rich.progress import Progress, TaskID

from copilot.cli.command import err, progress
from copilot.propose import SOURCE_NAMES

if TYPE_CHECKING:
    from copilot.engine import Engine


def _seconds(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < (value := float(text)) < math.inf:
            return value
    raise argparse.ArgumentTypeError(f"{text!r} is not a positive number of seconds")


def add_search_options(parser: argparse.ArgumentParser, seconds: int = 10) -> None:
    parser.add_argument(
        "--time",
        type=_seconds,
        default=float(seconds),
        metavar="SECONDS",
        help=f"for each goal (default: {seconds})",
    )
    parser.add_argument(
        "--without",
        action="append",
        default=[],
        choices=SOURCE_NAMES,
        metavar="SOURCE",
        help=f"switch off a source of candidates: {', '.join(SOURCE_NAMES)}; may be repeated",
    )


@contextlib.asynccontextmanager
async def running_engine(without: list[str]) -> AsyncIterator[tuple["Engine", Progress, TaskID]]:
    """An engine, and the progress display with the line on which it says what it is doing."""
    from copilot.engine import Engine

    with progress() as display:
        task = display.add_task("Starting Lean", total=None)
        indexing = display.add_task("Indexing premises", visible=False)

        def on_index(done: int, total: int) -> None:
            display.update(indexing, completed=done, total=total, visible=done < total)

        def on_status(text: str | None) -> None:
            display.update(task, description=text or "Reading the file")

        def on_problem(text: str) -> None:
            err.print(f"tactful: {text}")

        async with Engine(without, on_status, on_index, on_problem=on_problem) as engine:
            yield engine, display, task
