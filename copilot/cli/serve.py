"""`tactful serve`: the language server."""

import argparse
import logging
import os

from copilot.cli.command import DONE, Commands, add_command
from copilot.system import lower_priority


def register(commands: Commands) -> None:
    parser = add_command(commands, "serve", "run the language server on stdin and stdout", run)
    parser.add_argument("--stdio", action="store_true", help="the default; some clients pass it")
    parser.add_argument("--verbose", action="store_true", help="log every candidate to stderr")


def run(args: argparse.Namespace) -> int:
    from pygls.exceptions import JsonRpcException

    from copilot.server import serve

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("copilot").setLevel(logging.DEBUG if args.verbose else logging.INFO)
    # The client is told why a request was refused, and a traceback would add nothing.
    logging.getLogger("pygls.protocol.json_rpc").addFilter(
        lambda record: not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))
    )
    lower_priority(os.getpid())
    serve()
    return DONE
