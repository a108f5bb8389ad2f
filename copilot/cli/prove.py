"""`tactful prove`: fills sorries."""

import argparse
import asyncio
import contextlib
import functools
from collections import defaultdict
from pathlib import Path

from copilot.cli.changes import add_change_options, change_files
from copilot.cli.command import Commands, add_command
from copilot.errors import TactfulError
from copilot.files import lean_files, read_document
from copilot.project.searches import fill
from copilot.text import Document


def register(commands: Commands) -> None:
    summary = "fill the sorries of files, and print the diff"
    add_change_options(add_command(commands, "prove", summary, run))


def _finished(paths: list[Path]) -> set[tuple[Path, str]]:
    """The files that Lake has built as they are and that have no `sorry`, each with its text."""
    from copilot.engine.fill import may_have_sorries
    from copilot.lean.toolchain import Project, project_of
    from copilot.project.built import Builds

    folders: dict[Path, dict[Path, Document]] = defaultdict(dict)
    finished = set()
    # What fails here is told when the file's turn comes.
    for path in lean_files(paths):
        with contextlib.suppress(TactfulError):
            if not may_have_sorries((document := read_document(path)).text):
                folders[Project.folder_of(path)][path] = document
    for folder, documents in folders.items():
        with contextlib.suppress(TactfulError, OSError):
            for path, built in Builds(project_of(folder), documents).read(documents).items():
                if built.is_clean:
                    finished.add((path, documents[path].text))
    return finished


async def run(args: argparse.Namespace) -> int:
    job = functools.partial(fill, seconds=args.time)
    finished = await asyncio.to_thread(_finished, args.paths)
    return await change_files(args, job, "sorries", "closed", lambda *file: file not in finished)
