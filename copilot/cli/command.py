"""What every command shares: `--json`, the exit status and the two consoles."""

import argparse
import io
import json
import logging
import re
import sys
from collections.abc import Awaitable, Callable, Iterator
from typing import TypeAlias

from rich.console import Console, ConsoleOptions, RenderableType
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.segment import Segment

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
Run = Callable[[argparse.Namespace], int | Awaitable[int]]

DONE, GOALS_REMAIN, FAILED = 0, 1, 2

# What a terminal would obey, what reverses the text after it, and the bytes of a file name that
# is not UTF-8.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)


class _Console(Console):
    """Every line, table and progress display passes `render`, where Rich's own codes are apart."""

    def render(
        self, renderable: RenderableType, options: ConsoleOptions | None = None
    ) -> Iterator[Segment]:
        for segment in super().render(renderable, options):
            yield segment if segment.control else Segment(printable(segment.text), segment.style)


# Markup is off because Lean text is full of square brackets.
out = _Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = _Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        err.print(f"tactful: {self.format(record)}")


def prepare_output() -> None:
    logging.lastResort = _Warnings(logging.WARNING)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A diff must keep the bytes of its file's name and line ends.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", newline="\n")


def add_command(commands: Commands, name: str, help: str, run: Run) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=help, description=help)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.set_defaults(run=run)
    return parser


def print_json(value: object) -> None:
    text = json.dumps(value, indent=2, ensure_ascii=False, default=str)
    print(_UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text))


def progress() -> Progress:
    """Progress on stderr that leaves nothing behind, and is silent when that is no terminal."""
    return Progress(
        SpinnerColumn(),
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TimeElapsedColumn(),
        console=err,
        transient=True,
        redirect_stdout=False,
        disable=not err.is_terminal,
    )
