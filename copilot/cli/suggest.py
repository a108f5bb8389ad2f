"""`tactful suggest`: what the editor would show at a position."""

import argparse
import re
from dataclasses import replace
from pathlib import Path
from textwrap import indent

from copilot.cli.command import DONE, GOALS_REMAIN, Commands, add_command, out, print_json
from copilot.cli.searching import add_search_options, running_engine
from copilot.errors import TactfulError
from copilot.files import read_document
from copilot.places import offset_at
from copilot.text import Document


def register(commands: Commands) -> None:
    parser = add_command(
        commands, "suggest", "show verified tactics for the goal at a position", run
    )
    parser.add_argument(
        "position",
        metavar="FILE:LINE:COL",
        help="lines and columns count from 1, columns in characters",
    )
    add_search_options(parser)


def _locate(position: str) -> tuple[Path, Document, int]:
    found = re.fullmatch(r"(.+):(\d+):(\d+)", position)
    if not found:
        raise TactfulError(f"{position} is not of the form FILE:LINE:COL")
    path, line, column = Path(found[1]), int(found[2]), int(found[3])
    document = read_document(path)
    return path, document, offset_at(document, path, line, column)


async def run(args: argparse.Namespace) -> int:
    path, document, offset = _locate(args.position)
    from copilot.engine import Effort

    async with running_engine(args.without) as (engine, display, task):
        answer = await engine.suggest(
            path,
            document.text,
            offset,
            Effort(args.time, advises=True),
            wait_for_index=True,
            on_answer=lambda _: display.update(task, description="Searching"),
        )

    if args.json:
        print_json(answer.to_json(document))
    else:
        for goal in answer.goals:
            out.print(goal + "\n", style="dim")
        for suggestion in answer.suggestions:
            count = len(suggestion.goals)
            heading = (
                "closes the goal"
                if suggestion.closes
                else f"leaves {count} goal{'s' * (count != 1)}"
            )
            heading += f" ({suggestion.note})" if suggestion.note else ""
            out.print(
                heading + ":",
                style="green" if suggestion.closes and not suggestion.unproved else "yellow",
            )
            out.print(indent(suggestion.script, "  "), style="bold")
            for goal in suggestion.goals:
                out.print(indent(goal[goal.rfind("⊢") :], "    "), style="dim")
        if answer.message:
            out.print(f"{answer.message[0].upper()}{answer.message[1:]}.")
        if answer.advice:
            # The goal and the first steps have been shown.
            partial = answer.advice.partial
            closing = partial if partial and partial.closed else None
            out.print(str(replace(answer.advice, goals=(), partial=closing)))
    return DONE if answer.result.kind == "proved" else GOALS_REMAIN
