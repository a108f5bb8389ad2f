"""`tactful repair`: mends broken proofs."""

import argparse
import functools

from copilot.cli.changes import Wording, add_change_options, change_files
from copilot.cli.command import Commands, add_command
from copilot.files import lean_files


def register(commands: Commands) -> None:
    summary = "mend the proofs that Lean rejects, and print the diff"
    add_change_options(add_command(commands, "repair", summary, run), builds=True)


async def run(args: argparse.Namespace) -> int:
    from copilot.repair.job import mend

    job = functools.partial(mend, seconds=args.time)
    return await change_files(args, lean_files(args.paths), job, Wording("proofs", "mended"))
