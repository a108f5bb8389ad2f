"""`tactful status`: what is left to prove, and what waits for it."""

import argparse
import functools
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from copilot.cli.command import (
    DONE,
    FAILED,
    GOALS_REMAIN,
    Commands,
    add_command,
    err,
    out,
    print_json,
)
from copilot.cli.jobs import add_job_options, search_files
from copilot.cli.searching import add_search_options
from copilot.errors import TactfulError
from copilot.project.searches import fill
from copilot.text import Document

if TYPE_CHECKING:
    from copilot.project.survey import Sorry, Verdict

NAMED_DEPENDENTS = 3
WIDE_TERMINAL = 160
_STYLES = {"closable": "green", "false": "bold red", "data": "yellow", "open": ""}


def register(commands: Commands) -> None:
    summary = "list the sorries of a project, what depends on them, and which can be closed"
    parser = add_command(commands, "status", summary, run)
    parser.add_argument(
        "path", nargs="?", type=Path, default=Path(), metavar="PATH", help="default: this folder"
    )
    parser.add_argument("--html", type=Path, metavar="FILE", help="write the dependency graph")
    parser.add_argument("--no-search", action="store_true", help="only list; try no proof")
    add_search_options(parser)
    add_job_options(parser)


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _entry(sorry: "Sorry", verdict: "Verdict") -> dict[str, Any]:
    line, column = sorry.file.document.line_column(sorry.start)
    return {
        "path": _shown(sorry.file.path),
        "line": line + 1,
        "column": column + 1,
        "declaration": sorry.declaration.name,
        "module": sorry.file.module,
        "dependents": [dependent.name for dependent in sorry.dependents],
        "state": verdict.state,
        "detail": verdict.detail,
    }


def _print_table(entries: Sequence[Mapping[str, Any]], searched: bool) -> None:
    from rich import box
    from rich.table import Table
    from rich.text import Text

    if not out.is_terminal:
        out.width = 10_000  # A pipe has no width, and `grep` wants each name in one piece.
    titles = ["Place", "Declaration", "Needed by", *(["State", "Detail"] if searched else [])]
    narrow = out.width < WIDE_TERMINAL
    # Two cells share a column where five would break every name.
    columns = [[1, 0], [3], [4, 2]] if narrow and searched else [[n] for n in range(len(titles))]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in columns:
        table.add_column(titles[column[0]], overflow="fold")
    for entry in entries:
        names, more = entry["dependents"], len(entry["dependents"]) - NAMED_DEPENDENTS
        needed = ", ".join(names[:NAMED_DEPENDENTS]) + (f" and {more} more" if more > 0 else "")
        cells = [
            Text(f"{entry['path']}:{entry['line']}:{entry['column']}", "dim"),
            Text(entry["declaration"], "bold"),
            Text(f"needed by {needed}" if needed and len(columns) < len(titles) else needed, "dim"),
            Text(entry["state"], _STYLES[entry["state"]]),
            Text(entry["detail"] or ""),
        ]
        table.add_row(
            *(Text("\n").join(cells[n] for n in column if cells[n]) for column in columns)
        )
    out.print(table)


async def _search(
    args: argparse.Namespace, sorries: Sequence["Sorry"]
) -> tuple[dict["Sorry", "Verdict"], dict[Path, str]]:
    from copilot.project.survey import Verdict

    by_path: dict[Path, list[Sorry]] = {}
    for sorry in sorries:
        by_path.setdefault(sorry.file.path, []).append(sorry)
    verdicts: dict[Sorry, Verdict] = {}

    def on_results(path: Path, document: Document, results) -> None:
        if document.text == by_path[path][0].file.document.text:
            entries = (Verdict.of(entry) for _, entry in results)
            verdicts.update(zip(by_path[path], entries, strict=True))

    job = functools.partial(fill, seconds=args.time)
    errors = await search_files(args, job, list(by_path), bool, on_results)
    for path, error in errors.items():
        verdicts.update(dict.fromkeys(by_path[path], Verdict("open", error)))
    return verdicts, errors


async def run(args: argparse.Namespace) -> int:
    from copilot.project.page import page
    from copilot.project.survey import Verdict, survey

    if not args.path.exists():
        raise TactfulError(f"{args.path} does not exist")
    if args.html and (args.html.suffix == ".lean" or args.html.is_dir()):
        raise TactfulError(f"--html would overwrite {args.html}: name a file such as status.html")
    if args.html and not args.html.parent.is_dir():
        raise TactfulError(f"cannot write {args.html}: its folder does not exist")
    found, asked = survey(args.path, proved_too=bool(args.html)), args.path.resolve()
    sorries = [sorry for sorry in found.sorries if sorry.file.path.is_relative_to(asked)]
    for error in found.unreadable.values():
        err.print(f"tactful: {error}")
    tried, errors = ({}, {}) if args.no_search else await _search(args, sorries)
    errors |= found.unreadable
    verdicts = {sorry: tried.get(sorry, Verdict()) for sorry in sorries}
    entries = [_entry(sorry, verdict) for sorry, verdict in verdicts.items()]
    states = Counter(entry["state"] for entry in entries)
    counts = {state: states[state] for state in _STYLES}
    if args.json:
        failures = [{"path": _shown(path), "error": error} for path, error in errors.items()]
        print_json({"sorries": entries, "counts": counts, "errors": failures})
    elif entries:
        _print_table(entries, searched=not args.no_search)
        waiting = {d for sorry in sorries for d in sorry.dependents if not d.sorries}
        kinds = ", ".join(f"{count} {state}" for state, count in counts.items() if count)
        err.print(f"Sorries: {len(entries)} ({kinds}). Declarations that wait: {len(waiting)}.")
        if counts["closable"]:
            err.print(f"`tactful prove {args.path} --write` fills those that are closable.")
    elif not errors:
        out.print("No sorry is left.")
    if args.html:
        args.html.write_text(page(found, verdicts), "utf-8")
    return FAILED if errors else GOALS_REMAIN if entries else DONE
