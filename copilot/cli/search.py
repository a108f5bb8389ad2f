"""`tactful search`: find a lemma by words, by a name or by a pattern."""

import argparse
from dataclasses import asdict
from pathlib import Path

from copilot.cli.command import DONE, Commands, add_command, err, out, print_json
from copilot.cli.searching import running_engine
from copilot.errors import TactfulError
from copilot.propose import SOURCE_NAMES


def register(commands: Commands) -> None:
    parser = add_command(
        commands, "search", "find a lemma by words, by a name (typos allowed) or by a pattern", run
    )
    parser.add_argument(
        "query", metavar="QUERY", help="'length of a reversed list', 'lenght_rev' or 'x * 0 = 0'"
    )
    parser.add_argument(
        "--file",
        type=Path,
        help="search from the end of this file: with its declarations, notation and imports",
    )
    parser.add_argument("--limit", type=int, default=10, help="results to show (default: 10)")


async def run(args: argparse.Namespace) -> int:
    from copilot.engine.standalone import find_lemmas

    if args.limit < 1:
        raise TactfulError("--limit must be at least 1")
    async with running_engine(list(SOURCE_NAMES)) as (engine, _, _):
        found = await find_lemmas(engine, args.query, args.file, Path(), args.limit)
    if args.json:
        print_json([asdict(premise) for premise in found])
        return DONE
    for premise in found:
        out.print(premise.signature or premise.name, style="bold")
        if premise.imported:
            out.print(f"    {premise.module}", style="dim")
        elif args.file:
            out.print(f"    not imported yet: import {premise.module}", style="yellow")
        else:
            out.print(f"    import {premise.module}", style="dim")
        if premise.doc:
            out.print("    " + " ".join(premise.doc.split("\n\n")[0].split()))
    if not found:
        err.print("Nothing was found.")
    return DONE
