"""Short labels for declarations, of which no two are alike."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from rich.cells import cell_len, chop_cells

LONGEST_LINE = 24
PART = re.compile(r"(?:«[^»]*»|[^.])+")
UNNAMED = re.compile(r"(\w+) at .*:(\d+)")
_BETWEEN_WORDS = re.compile(r"(?<=[_. ])(?=[^_. ])")
_IN_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")


@dataclass(frozen=True)
class Named:
    name: str
    module: str


def _choices(one: Named) -> list[str]:
    """From the shortest."""
    if unnamed := UNNAMED.fullmatch(one.name):
        return [f"{unnamed[1]}, line {unnamed[2]}", one.name]
    parts = PART.findall(one.name) or [one.name]
    ends = [".".join(parts[at:]) for at in reversed(range(len(parts)))]
    # Private declarations, and files that are never imported together, may share a full name.
    return [*ends, *(f"{end} in {one.module}" for end in ends)]


def labels(declarations: Sequence[Named]) -> list[str]:
    """Each keeps only as much of its namespace as tells it from the others."""
    choices = [_choices(one) for one in declarations]
    claims = Counter(label for own in choices for label in own)
    names = Counter(one.name for one in declarations)
    chosen = []
    for number, (one, own) in enumerate(zip(declarations, choices, strict=True), 1):
        free = (x for x in own if claims[x] == 1 or (x == one.name and names[x] == 1))
        chosen.append(next(free, f"{own[-1]} ({number})"))
    return chosen


def _fill(words: Sequence[str], width: int) -> list[str]:
    filled = [""]
    for word in words:
        if filled[-1] and cell_len(filled[-1] + word) > width:
            filled.append("")
        filled[-1] += word
    return filled


def lines(label: str) -> list[str]:
    """All of the label, in few lines of about one length."""
    words = [
        piece
        for word in _BETWEEN_WORDS.split(label)
        for hump in (_IN_CAMEL_CASE.split(word) if cell_len(word) > LONGEST_LINE else [word])
        for piece in chop_cells(hump, LONGEST_LINE)
    ]
    fewest = len(_fill(words, LONGEST_LINE))
    tried = (_fill(words, width) for width in range(ceil(cell_len(label) / fewest), LONGEST_LINE))
    return next((one for one in tried if len(one) == fewest), _fill(words, LONGEST_LINE))
