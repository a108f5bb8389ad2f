"""What `#print` tells of a constant."""

import re
from dataclasses import dataclass
from typing import Literal

from copilot.lean.goals import Term
from copilot.lean.names import IDENTIFIER
from copilot.lean.textual.terms import TermReader

_HEADING = re.compile(
    r"(?:@\[.*?\]\s*)?(?:\w+\s+)*?(def|inductive|structure|class|theorem|axiom|opaque|constructor)"
    r"\s+(?:inductive\s+)?\S+(?:, [^\s,]+)*(.*?)(?::=\n|\nnumber of parameters|\Z)(.*)",
    re.S,
)
_RECURSION = re.compile(r"\.brecOn\b|\bWellFounded\.|\._(?:unary|mutual)\b|\bOrder\.fix\b")
_PROJECTION = re.compile(r"\bself\.\d+\s*\Z")


@dataclass(frozen=True)
class Constant:
    is_predicate: bool = False
    """Applied in full, it is a proposition."""
    body: Term | None = None
    """Of a definition that is worth unfolding, without the `fun` for its parameters."""
    constructors: tuple[str, ...] | None = None
    recursive: bool = False
    origin: Literal["file", "project", "library"] = "library"


def read_constant(name: str, printed: str) -> Constant:
    if not (found := _HEADING.match(printed)):
        return Constant()
    keyword, is_predicate, rest = found[1], found[2].split()[-1:] == ["Prop"], found[3]
    if keyword == "def" and not _PROJECTION.search(rest):
        body = TermReader().read(rest)
        while body.kind == "fun":
            body = body.parts[1]
        return Constant(is_predicate, body, recursive=bool(_RECURSION.search(rest)))
    if not (listed := re.search(r"^constructors?:\s*(.*)", rest, re.M | re.S)):
        return Constant(is_predicate)
    entries = re.split(r"\n(?=\S)", listed[1]) if keyword == "inductive" else [listed[1]]
    names = [found[0] for entry in entries if (found := IDENTIFIER.match(entry))]
    mention = re.compile(rf"(?<![\w.]){re.escape(name)}(?![\w.'])")
    recursive = any(len(mention.findall(entry)) > 1 for entry in entries)
    return Constant(is_predicate, None, tuple(names), recursive)
