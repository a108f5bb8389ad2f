"""How Lean spells names."""

import re

_PART = r"(?:«[^»\n]*»|[^\W\dλΠΣ][\w'!?]*)"
IDENTIFIER = re.compile(rf"{_PART}(?:\.{_PART})*")


def identifiers(text: str) -> set[str]:
    """Every identifier and keyword, and the first part of each dotted name."""
    names = IDENTIFIER.findall(text)
    return {*names, *(name.partition(".")[0] for name in names)}


def name_parts(text: str) -> set[str]:
    return {part for name in IDENTIFIER.findall(text) for part in name.split(".")}
