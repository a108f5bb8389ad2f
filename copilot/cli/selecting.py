"""`FILE:LINE`, `--only` and `--using`, which `prove` and `finish` share."""

import argparse
import re
from pathlib import Path

from copilot.errors import TactfulError
from copilot.files import lean_files, read_document
from copilot.lean.names import IDENTIFIER
from copilot.lean.textual.outline import guess_outline
from copilot.project.selection import Selection


def _name(text: str) -> str:
    if IDENTIFIER.fullmatch(text):
        return text
    raise argparse.ArgumentTypeError(f"{text!r} is not a name")


def add_selection_options(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "A PATH of the form FILE:LINE stands for the declaration at that line."
    for flag, metavar, meaning in (
        ("--only", "NAME", "work on this theorem or definition alone"),
        ("--using", "LEMMA", "try this lemma at every goal"),
    ):
        meaning += "; may be repeated"
        parser.add_argument(
            flag, action="append", default=[], type=_name, metavar=metavar, help=meaning
        )


def selection_of(args: argparse.Namespace) -> tuple[list[Path], Selection]:
    """The files to work on, and what in them."""
    paths, lines = [], []
    for path in args.paths:
        # Lean's own messages give a column too.
        found = None if path.exists() else re.fullmatch(r"(.+?):(\d+)(:\d+)?", str(path))
        paths.append(Path(found[1]) if found else path)
        if found:
            if paths[-1].is_dir():
                raise TactfulError(f"{found[1]} is a folder, and has no line {found[2]}")
            lines.append((paths[-1].resolve(), int(found[2])))
    files, placed = lean_files(paths), {file for file, _ in lines}
    whole = {file.resolve() for file in lean_files(path for path in args.paths if path.exists())}
    kept = tuple(line for line in lines if args.only or line[0] not in whole)
    selection = Selection(tuple(args.only), kept)
    if not args.only:
        return files, selection
    # To start Lean on every file of a project would take far longer than the work itself.
    lacking = {file: selection.unknown(guess_outline(read_document(file).text)) for file in files}
    for name in (name for name in args.only if all(name in it for it in lacking.values())):
        raise TactfulError(f"there is no theorem or definition named {name} in these files")
    has_some = (it for it in files if len(lacking[it]) < len(args.only) or it.resolve() in placed)
    return list(has_some), selection
