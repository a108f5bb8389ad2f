"""`tactful status`: what is left to prove, and what waits for it."""

import argparse
import functools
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
    progress,
)
from copilot.cli.jobs import add_job_options, limits_of, search_files
from copilot.cli.searching import add_search_options
from copilot.errors import TactfulError
from copilot.project.searches import Report, fill
from copilot.results import Result, caveat
from copilot.text import Document

if TYPE_CHECKING:
    from copilot.project.survey import Sorry, Survey

NAMED_DEPENDENTS = 3
NAMED_REASONS = 10
WIDE_TERMINAL = 160
_STYLES = {
    "closable": "green",
    "conditional": "cyan",
    "false": "bold red",
    "data": "yellow",
    "open": "",
}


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


def _where(entry: Mapping[str, Any]) -> str:
    return f"{entry['path']}:{entry['line']}:{entry['column']}"


def _detail(entry: Mapping[str, Any]) -> str:
    advice = entry["advice"]
    return f"{entry['detail']} ({advice['summary']})" if advice else entry["detail"] or ""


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
        if not entry["dependentsComplete"]:
            needed = f"{needed}, and unknown others" if needed else "unknown"
        cells = [
            Text(_where(entry), "dim"),
            Text(entry["declaration"], "bold"),
            Text(
                f"needed by: {needed}" if needed and len(columns) < len(titles) else needed, "dim"
            ),
            Text(entry["state"], _STYLES[entry["state"]]),
            Text(_detail(entry)),
        ]
        table.add_row(
            *(Text("\n").join(cells[n] for n in column if cells[n]) for column in columns)
        )
    out.print(table)


async def _search(
    args: argparse.Namespace, found: "Survey"
) -> tuple[dict["Sorry", Result], dict[Path, str]]:
    texts = {s.file.path: s.file.document.text for s in found.sorries if s.start < s.stop}
    at: dict[tuple[Path, int], Result] = {}

    def on_report(path: Path, document: Document, report: Report) -> None:
        if document.text == texts[path]:
            at.update({(path, finding.offset): finding.result for finding in report.findings})

    errors = {file.path: file.unknown or "" for file in found.asked if not file.loaded}
    paths, job = [p for p in texts if p not in errors], functools.partial(fill, seconds=args.time)
    errors |= await search_files(args, job, paths, lambda *_: True, on_report)
    failed = {path: Result(remark=error) for path, error in errors.items()}
    return {
        sorry: at.get((sorry.file.path, sorry.start)) or failed.get(sorry.file.path, sorry.untried)
        for sorry in found.sorries
    }, errors


def _tell(args: argparse.Namespace, found: "Survey", report: Mapping[str, Any]) -> None:
    if entries := report["sorries"]:
        _print_table(entries, searched=not args.no_search)
    for one in report["resting"]:
        out.print(f"{_where(one)}: {one['declaration']} {caveat(tuple(one['unproved']))}")
    for one in report["rejected"]:
        err.print(f"{_where(one)}: error: {one['message']}")
    for reason in list(dict.fromkeys(one["reason"] for one in report["unchecked"]))[:NAMED_REASONS]:
        err.print(f"tactful: {reason}")
    sentences = []
    if entries:
        waiting = {d for sorry in found.sorries for d in sorry.dependents if not d.sorries}
        least = "" if all(sorry.complete for sorry in found.sorries) else "at least "
        kinds = ", ".join(f"{count} {state}" for state, count in report["counts"].items() if count)
        sentences.append(f"Sorries: {len(entries)} ({kinds}).")
        sentences.append(f"Declarations that wait: {least}{len(waiting)}.")
    tallies = {
        "Declarations that use unproved imports": len(report["resting"]),
        "Files that Lean rejects": len({one["path"] for one in report["rejected"]}),
        "Files that could not be checked": len(
            {one["path"] for one in report["unchecked"] + report["errors"]}
        ),
    }
    if sentences := sentences + [f"{what}: {count}." for what, count in tallies.items() if count]:
        err.print(" ".join(sentences))
    else:
        out.print("No sorry is left.")
    if report["counts"]["closable"]:
        err.print(f"`tactful prove {args.path} --write` fills those that are closable.")


async def run(args: argparse.Namespace) -> int:
    from copilot.project.overview import overview
    from copilot.project.page import page
    from copilot.project.survey import Surveyor

    if not args.path.exists():
        raise TactfulError(f"{args.path} does not exist")
    if args.html and (args.html.suffix == ".lean" or args.html.is_dir()):
        raise TactfulError(f"--html would overwrite {args.html}: name a file such as status.html")
    if args.html and not args.html.parent.is_dir():
        raise TactfulError(f"cannot write {args.html}: its folder does not exist")
    with progress() as display:
        task = display.add_task("Asking Lake what is built", total=None)
        found = await Surveyor(
            lambda path, done, total: display.update(
                task, description=f"Checking {path.name}", completed=done, total=total
            ),
            limits_of(args),
        ).survey(args.path)
    for error in found.unreadable.values():
        err.print(f"tactful: {error}")
    untried = {sorry: sorry.untried for sorry in found.sorries}
    results, errors = (untried, {}) if args.no_search else await _search(args, found)
    report = overview(found, results, {**errors, **found.unreadable}, Path.cwd())
    if args.json:
        print_json(report)
    else:
        _tell(args, found, report)
    if args.html:
        args.html.write_text(page(found, results), "utf-8")
    if not report["errors"] and any(report[key] for key in ("sorries", "resting", "rejected")):
        return GOALS_REMAIN
    return FAILED if report["errors"] or report["unchecked"] else DONE
