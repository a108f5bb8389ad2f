"""`tactful mcp`: the server for coding agents."""

import argparse
from pathlib import Path

from copilot.cli.command import DONE, Commands, add_command
from copilot.cli.searching import add_search_options


def register(commands: Commands) -> None:
    summary = (
        "run a Model Context Protocol server on stdin and stdout, for the files of this folder"
    )
    add_search_options(add_command(commands, "mcp", summary, run))


async def run(args: argparse.Namespace) -> int:
    from copilot.mcp import serve

    await serve(Path.cwd(), args.time, args.without)
    return DONE
