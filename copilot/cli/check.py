"""`tactful check`: what is worth knowing of a statement before anyone works on its proof."""

import argparse
from pathlib import Path
from textwrap import indent

from copilot.cli.command import DONE, GOALS_REMAIN, Commands, add_command, out, print_json
from copilot.cli.searching import add_search_options, running_engine


def register(commands: Commands) -> None:
    summary = "say whether a statement elaborates, is false, is vacuous or is already proved"
    parser = add_command(commands, "check", summary, run)
    parser.add_argument(
        "statement",
        metavar="STATEMENT",
        help="a proposition, a theorem with or without its proof, or the name of a theorem in FILE",
    )
    parser.add_argument(
        "--file",
        type=Path,
        help="read it at the end of this file: with its declarations, notation and imports",
    )
    parser.add_argument(
        "--same-as", metavar="STATEMENT", help="another wording, which should be equivalent"
    )
    add_search_options(parser, seconds=5)


async def run(args: argparse.Namespace) -> int:
    from copilot.check import check_statement
    from copilot.engine.standalone import setting

    async with running_engine(args.without) as (engine, display, task):
        review = await check_statement(
            engine,
            *await setting(engine, args.file, Path()),
            args.statement,
            args.same_as,
            args.time,
            lambda doing: display.update(task, description=doing),
        )
    if args.json:
        print_json(review.to_json())
    else:
        if review.goal:
            out.print(review.goal + "\n", style="dim")
        for remark in review.remarks:
            out.print(remark.text, style="red" if remark.problem else None)
            if remark.evidence:
                out.print(indent(remark.evidence, "  "), style="dim")
    return DONE if review.is_sound else GOALS_REMAIN
