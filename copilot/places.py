"""Places as people and agents give and read them: lines and columns from 1, in characters."""

from pathlib import Path

from copilot.errors import TactfulError
from copilot.text import Document


def place_of(document: Document, offset: int) -> dict[str, int]:
    line, column = document.line_column(offset)
    return {"line": line + 1, "column": column + 1}


def offset_at(document: Document, path: Path | str, line: int, column: int) -> int:
    if not 1 <= line <= document.line_count:
        last = document.line_count - document.text.endswith("\n")
        raise TactfulError(f"{path} has no line {line}: its lines are 1 to {last}")
    width = len(document.line(line - 1))
    if column > width + 1:
        raise TactfulError(f"line {line} of {path} has no column {column}: it ends at {width + 1}")
    # Lean's own messages count columns from 0.
    return document.offset(line - 1, max(column - 1, 0))
