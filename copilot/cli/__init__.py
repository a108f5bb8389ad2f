"""The `tactful` command. Each module here with a `register` function is a subcommand."""

import argparse
import asyncio
import importlib
import inspect
import os
import pkgutil
import sys
from importlib.metadata import version
from typing import NoReturn

from copilot.cli.command import FAILED, err, prepare_output, print_json, printable
from copilot.errors import TactfulError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))  # It may quote a file name.


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="tactful",
        description="A local copilot for Lean 4 proofs that shows only what Lean has verified.",
        epilog="Exit status: 0 when all was done, 1 when goals remain, 2 on an error.",
    )
    parser.add_argument("--version", action="version", version=f"tactful {version('tactful')}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f"{__name__}.{found.name}")
        if hasattr(module, "register"):
            module.register(commands)
    return parser


def main(argv: list[str] | None = None) -> int:
    prepare_output()
    args = _parser().parse_args(argv)
    try:
        status = args.run(args)
        return int(asyncio.run(status) if inspect.iscoroutine(status) else status)
    except BrokenPipeError:
        # The reader has gone, and Python must not complain of that again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except (TactfulError, OSError) as error:
        if args.json:
            print_json({"error": str(error)})
        err.print(f"tactful: {error}")
        return FAILED
    except KeyboardInterrupt:
        return 130
