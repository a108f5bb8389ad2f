"""`tactful prove`: fills sorries."""

import argparse
import functools

from copilot.cli.changes import add_change_options, change_files
from copilot.cli.command import Commands, add_command
from copilot.project.searches import fill


def register(commands: Commands) -> None:
    summary = "fill the sorries of files, and print the diff"
    add_change_options(add_command(commands, "prove", summary, run))


async def run(args: argparse.Namespace) -> int:
    job = functools.partial(fill, seconds=args.time)
    return await change_files(args, job, "sorries", "closed")
