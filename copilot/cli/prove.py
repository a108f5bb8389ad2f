"""`tactful prove`: fills sorries."""

import argparse
import asyncio
import contextlib
import functools
from collections import defaultdict
from pathlib import Path

from copilot.cli.changes import Wording, add_change_options, change_files
from copilot.cli.command import Commands, add_command
from copilot.cli.selecting import add_selection_options, selection_of
from copilot.errors import TactfulError
from copilot.files import read_document
from copilot.project.searches import fill
from copilot.text import Document


def register(commands: Commands) -> None:
    summary = "fill the sorries of files, and print the diff"
    parser = add_command(commands, "prove", summary, run)
    add_change_options(parser)
    add_selection_options(parser)


def _finished(paths: list[Path]) -> set[tuple[Path, str]]:
    """The files that Lake has built as they are and that have no `sorry`, each with its text."""
    from copilot.engine.fill import may_have_sorries
    from copilot.lean.toolchain import Project, project_of
    from copilot.project.built import Builds

    folders: dict[Path, dict[Path, Document]] = defaultdict(dict)
    finished = set()
    # What fails here is told when the file's turn comes.
    for path in paths:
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
    paths, selection = selection_of(args)
    job = functools.partial(fill, seconds=args.time, selection=selection, using=tuple(args.using))
    finished = await asyncio.to_thread(_finished, paths)
    wording = Wording("sorries", "closed")
    return await change_files(args, paths, job, wording, lambda *file: file not in finished)
