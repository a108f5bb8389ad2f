"""Runs a job that changes files: the diff, `--write` and the report."""

import argparse
import difflib
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from copilot.cli.command import DONE, FAILED, GOALS_REMAIN, err, out, print_json
from copilot.cli.jobs import add_job_options, search_files
from copilot.cli.searching import add_search_options
from copilot.errors import TactfulError
from copilot.files import lean_files, rewrite
from copilot.project.searches import Job, Report
from copilot.text import Document, moved

Entry = dict[str, Any]
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def unified_diff(path: Path, old: str, new: str) -> str:
    old_lines, new_lines = (re.findall(r"[^\n]*\n|[^\n]+", text) for text in (old, new))
    lines = difflib.unified_diff(old_lines, new_lines, str(path), str(path))
    ending = "\n\\ No newline at end of file\n"
    return "".join(line if line.endswith("\n") else line + ending for line in lines)


def _show(diff: str) -> None:
    if out.file.isatty():
        for line in diff.replace("\r\n", "\n").split("\n")[:-1]:
            out.print(line, style=_COLOURS.get(line[:1]))
    else:
        out.file.write(diff)  # Untouched, so that `patch` takes it.
        out.file.flush()


def _entries(
    document: Document, report: Report, written: bool, success: str
) -> tuple[list[Entry], list[Entry]]:
    """Of the findings and of Lean's errors, at their places in the file as it now is."""
    edits = report.edits if written else []
    now = Document(document.edited(edits))

    def place(offset: int) -> Entry:
        at = moved(edits, offset)
        # A proof that moved to the next line took the space before its `sorry` with it.
        for edit in (edit for edit in edits if edit.start < offset < edit.stop):
            at += len(edit.text) - len(edit.text.lstrip())
        line, column = now.line_column(at)
        return {"line": line + 1, "column": column + 1}

    findings = [
        {**place(f.offset), success: f.result.kind == "proved", **f.result.to_json(), **f.details}
        for f in report.findings
    ]
    return findings, [{**place(offset), "message": text} for offset, text in report.errors]


def _tell(path: Path, findings: list[Entry], errors: list[Entry]) -> None:
    lines = [(entry["line"], entry["column"], entry["message"]) for entry in findings]
    told = {(entry["line"], entry["column"]) for entry in findings if "error" in entry}
    for error in (error for error in errors if (error["line"], error["column"]) not in told):
        lines.append((error["line"], error["column"], f"error: {error['message']}"))
    for line, column, message in sorted(line for line in lines if line[2]):
        err.print(f"{path}:{line}:{column}: {message}")


def _summary(kinds: Counter[str], rejected: int, things: str, success: str) -> str:
    sentences = []
    if kinds or not rejected:
        sentences.append(f"{success.capitalize()} {kinds['proved']} of {kinds.total()} {things}.")
    if count := kinds["conditional"]:
        sentences.append(f"{count} more rest{'s' * (count == 1)} on unproved lemmas.")
    if rejected:
        sentences.append(f"Lean rejects {rejected} file{'s' * (rejected != 1)}.")
    return " ".join(sentences)


def add_change_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="a Lean file or a folder"
    )
    parser.add_argument("--write", action="store_true", help="apply the diff")
    add_search_options(parser)
    add_job_options(parser)


async def change_files(
    args: argparse.Namespace,
    job: Job,
    things: str,
    success: str,
    wanted: Callable[[Path, str], object] = lambda path, text: True,
) -> int:
    """A file that is not `wanted` is known to be fine as it is."""
    files: dict[Path, Entry] = {
        path: {"path": path, things: [], "errors": [], "diff": "", "written": False, "error": None}
        for path in lean_files(args.paths)
    }
    changes: dict[Path, tuple[Document, Report]] = {}

    def conclude(path: Path, document: Document, report: Report) -> None:
        file = files[path]
        file[things], file["errors"] = _entries(document, report, file["written"], success)
        if not args.json:
            _tell(path, file[things], file["errors"])

    def on_report(path: Path, document: Document, report: Report) -> None:
        files[path]["diff"] = unified_diff(path, document.raw, document.edited(report.edits))
        if not args.json:
            _show(files[path]["diff"])
        if args.write and report.edits:
            changes[path] = document, report
        else:
            conclude(path, document, report)

    for path, problem in (await search_files(args, job, list(files), wanted, on_report)).items():
        files[path]["error"] = problem
    # Not sooner: once a file is written, those that import it do not load until it is built.
    for path, (document, report) in changes.items():
        try:
            rewrite(path, document.raw, document.edited(report.edits))
            files[path]["written"] = True
        except TactfulError as error:
            files[path]["error"] = str(error)
            err.print(f"tactful: {error}")
        conclude(path, document, report)
    kinds = Counter(entry["result"] for file in files.values() for entry in file[things])
    rejected = sum(bool(file["errors"]) for file in files.values())
    failed = any(file["error"] for file in files.values())
    if args.json:
        counts = {success: kinds["proved"], "conditional": kinds["conditional"]}
        remaining = kinds["false"] + kinds["open"]
        print_json({"files": list(files.values()), **counts, "remaining": remaining})
    elif kinds or rejected or not failed:
        unapplied = not args.write and any(file["diff"] for file in files.values())
        hint = " Pass --write to apply this." * unapplied
        err.print(_summary(kinds, rejected, things, success) + hint)
    return FAILED if failed else GOALS_REMAIN if rejected or set(kinds) - {"proved"} else DONE
