"""Runs a job that changes files: the diff, `--write` and the report."""

import argparse
import asyncio
import difflib
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent
from typing import Any

from copilot.cli.command import DONE, FAILED, GOALS_REMAIN, err, out, print_json, progress
from copilot.cli.jobs import add_job_options, search_files
from copilot.cli.searching import add_search_options
from copilot.errors import TactfulError
from copilot.files import rewrite
from copilot.project.searches import Job, Report, is_filling
from copilot.text import Document, moved

Entry = dict[str, Any]
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@dataclass(frozen=True)
class Wording:
    """What a command works on, and what it calls success. Both are keys of its JSON too."""

    things: str
    success: str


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
    for entry, finding in zip(findings, report.findings, strict=True):
        if finding.goals is not None:
            entry["goals"] = [
                {**place(it.offset), **it.result.to_json(), "error": it.error}
                for it in finding.goals
            ]
    return findings, [{**place(offset), "message": text} for offset, text in report.errors]


def _said(entry: Entry) -> str:
    message, advice = entry["message"] or "", entry["advice"]
    return f"{message}\n{indent(advice['text'], '  ')}" if advice else message


def _tell(path: Path, findings: list[Entry], errors: list[Entry]) -> None:
    lines = [(it["line"], it["column"], "; ".join(it.get("changes", ()))) for it in findings]
    findings = [goal for entry in findings for goal in entry.get("goals") or [entry]]
    lines += [(entry["line"], entry["column"], _said(entry)) for entry in findings]
    told = {(entry["line"], entry["column"]) for entry in findings if entry.get("error")}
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


def add_change_options(parser: argparse.ArgumentParser, *, builds: bool = False) -> None:
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="a Lean file or a folder"
    )
    parser.add_argument("--write", action="store_true", help="apply the diff")
    parser.set_defaults(build=False)
    if builds:
        meaning = "write, and have Lake build each file before those that import it are taken on"
        parser.add_argument("--build", action="store_true", help=meaning)
    add_search_options(parser)
    add_job_options(parser)


class _Run:
    def __init__(
        self, args: argparse.Namespace, paths: list[Path], job: Job, wording: Wording
    ) -> None:
        self._args, self._job, self._wording = args, job, wording
        blank = {"diff": "", "written": False, "error": None}
        self.files: dict[Path, Entry] = {
            path: {"path": path, wording.things: [], "errors": [], **blank} for path in paths
        }

    def _conclude(self, path: Path, document: Document, report: Report) -> None:
        file, wording = self.files[path], self._wording
        findings, file["errors"] = _entries(document, report, file["written"], wording.success)
        file[wording.things] = findings
        if not self._args.json:
            _tell(path, findings, file["errors"])

    async def work_on(self, paths: list[Path], wanted: Callable[[Path, str], object]) -> None:
        args, files = self._args, self.files
        changes: dict[Path, tuple[Document, Report]] = {}

        def on_report(path: Path, document: Document, report: Report) -> None:
            files[path]["diff"] = unified_diff(path, document.raw, document.edited(report.edits))
            if not args.json:
                _show(files[path]["diff"])
            if (args.write or args.build) and report.edits:
                changes[path] = document, report
            else:
                self._conclude(path, document, report)

        for path, problem in (
            await search_files(args, self._job, paths, wanted, on_report)
        ).items():
            files[path]["error"] = problem
        # Not sooner: once a file is written, those that import it do not load until it is built.
        for path, (document, report) in changes.items():
            try:
                rewrite(path, document.raw, document.edited(report.edits))
                files[path]["written"] = True
            except TactfulError as error:
                files[path]["error"] = str(error)
                err.print(f"tactful: {error}")
            self._conclude(path, document, report)

    async def in_import_order(self, *, fills: bool) -> None:
        """In each round, Lake builds all that it can, and the files where it stops are mended."""
        from copilot.lean.toolchain import Project
        from copilot.project.building import Build

        projects: dict[Path, list[Path]] = defaultdict(list)
        for path in self.files:
            projects[Project.folder_of(path)].append(path)
        for folder, paths in projects.items():
            pending = paths
            while True:
                with progress() as display:
                    display.add_task(f"Building {folder.name}", total=None)
                    build = await asyncio.to_thread(Build, folder, paths)
                ready = [path for path in pending if not build.obstacle(path)]
                pending = [path for path in pending if path not in ready]
                todo = [path for path in ready if not build.is_clean(path, of_sorries=fills)]
                await self.work_on(todo, lambda path, text: True)
                if not any(self.files[path]["written"] for path in todo):
                    break
            for path in (path for path in paths if not self.files[path]["errors"]):
                if module := build.obstacle(path):
                    self._reject(path, f"it imports {module}, which does not build")
                elif complaint := build.complaint(path):
                    self._reject(path, complaint)

    def _reject(self, path: Path, message: str) -> None:
        self.files[path]["errors"] = [{"line": 1, "column": 1, "message": message}]
        if not self._args.json:
            _tell(path, [], self.files[path]["errors"])


async def change_files(
    args: argparse.Namespace,
    paths: list[Path],
    job: Job,
    wording: Wording,
    wanted: Callable[[Path, str], object] = lambda path, text: True,
) -> int:
    """A file that is not `wanted` is known to be fine as it is."""
    run, things, success = _Run(args, paths, job, wording), wording.things, wording.success
    await (run.in_import_order(fills=is_filling(job)) if args.build else run.work_on(paths, wanted))
    files = run.files
    kinds = Counter(entry["result"] for file in files.values() for entry in file[things])
    rejected = sum(bool(file["errors"]) for file in files.values())
    failed = any(file["error"] for file in files.values())
    if args.json:
        counts = {success: kinds["proved"], "conditional": kinds["conditional"]}
        remaining = kinds["false"] + kinds["open"]
        print_json({"files": list(files.values()), **counts, "remaining": remaining})
    elif kinds or rejected or not failed:
        unapplied = not (args.write or args.build) and any(file["diff"] for file in files.values())
        hint = " Pass --write to apply this." * unapplied
        err.print(_summary(kinds, rejected, things, success) + hint)
    return FAILED if failed else GOALS_REMAIN if rejected or set(kinds) - {"proved"} else DONE
