"""How Lean spells names."""

import itertools
import re
from collections.abc import Collection, Mapping, Sequence

_PART = r"(?:«[^»\n]*»|[^\W\dλΠΣ][\w'!?]*)"
IDENTIFIER = re.compile(rf"{_PART}(?:\.{_PART})*")


def identifiers(text: str) -> set[str]:
    """Every identifier and keyword, and the first part of each dotted name."""
    names = IDENTIFIER.findall(text)
    return {*names, *(name.partition(".")[0] for name in names)}


def substituted(text: str, terms: Mapping[str, str]) -> str:
    """All at once, and only whole names. `xs.length` has the name `xs`, and `x.xs` has not."""
    old = "|".join(map(re.escape, sorted(terms, key=len, reverse=True)))
    return re.sub(rf"(?<![\w.'])(?:{old})(?![\w'])", lambda found: terms.get(found[0], ""), text)


def name_parts(text: str) -> set[str]:
    return {part for name in IDENTIFIER.findall(text) for part in name.split(".")}


def free(wanted: Sequence[str], taken: Collection[str]) -> str:
    """The first of some names that is not taken, with primes if they all are."""
    options = (name + "'" * marks for marks in itertools.count() for name in wanted)
    return next(option for option in options if option not in taken)
