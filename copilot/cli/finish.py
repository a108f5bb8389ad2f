"""`tactful finish`: mends errors and fills sorries together."""

import argparse
import functools

from copilot.cli.changes import Wording, add_change_options, change_files
from copilot.cli.command import Commands, add_command
from copilot.cli.selecting import add_selection_options, selection_of
from copilot.project.searches import finish


def register(commands: Commands) -> None:
    summary = "mend the errors and fill the sorries of drafts, and print the diff"
    parser = add_command(commands, "finish", summary, run)
    add_change_options(parser, builds=True)
    add_selection_options(parser)
    parser.add_argument(
        "--partial",
        action="store_true",
        help="turn what stays broken into a sorry, with the old text in a comment",
    )


async def run(args: argparse.Namespace) -> int:
    paths, selection = selection_of(args)
    job = functools.partial(
        finish,
        seconds=args.time,
        selection=selection,
        using=tuple(args.using),
        partial=args.partial,
    )
    return await change_files(args, paths, job, Wording("declarations", "finished"))
