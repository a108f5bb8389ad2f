"""`tactful search`: find a lemma by words, by a name or by a pattern."""

import argparse
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from copilot.cli.command import DONE, Commands, add_command, err, out, print_json
from copilot.cli.searching import running_engine
from copilot.errors import TactfulError
from copilot.files import read_document
from copilot.propose import SOURCE_NAMES

if TYPE_CHECKING:
    from copilot.lean.toolchain import Project
    from copilot.premises import Premise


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


def header_for(project: "Project") -> str:
    """Imports of whole libraries, so that a pattern may use their notation and definitions."""
    roots = [olean.stem for folder in project.olean_roots[:-1] for olean in folder.glob("*.olean")]
    own = [name for name in roots if project.root and (project.root / name).is_dir()]
    libraries = dict.fromkeys(["Std", *({"Batteries", "Mathlib"} & set(roots)), *own])
    return "".join(f"import {name}\n" for name in libraries)


async def _search(query: str, file: Path | None, limit: int) -> list["Premise"]:
    text = read_document(file).text + "\n" if file else ""
    path = (file or Path("TactfulSearch.lean")).resolve()
    async with running_engine(list(SOURCE_NAMES)) as (engine, _, _):
        if file:
            return await engine.premises(path, text, len(text), query, limit)
        try:
            header = header_for(await engine.workspace.project(path))
            found = await engine.premises(path, header, len(header), query, limit)
        except TactfulError:
            # The libraries are half built or clash. Any other error will come again.
            found = await engine.premises(path, "", 0, query, limit)
    return [replace(p, imported=p.module.partition(".")[0] == "Init") for p in found]


async def run(args: argparse.Namespace) -> int:
    if not args.query.strip():
        raise TactfulError("the query is empty: give some words, a name or a pattern")
    if args.limit < 1:
        raise TactfulError("--limit must be at least 1")
    found = await _search(args.query, args.file, args.limit)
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
