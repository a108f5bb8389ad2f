"""The libraries that our Lean sources make, and the parts that the plugin can do without."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

PLUGIN, INDEXER, TRACER = "TactfulPlugin", "TactfulIndex", "TactfulTrace"
_IMPORT = re.compile(r"^(?:\w+ )*import (?:all )?(Tactful\S*)", re.M)


@dataclass(frozen=True)
class Part:
    name: str
    module: str
    loss: str
    """What happens while it is off."""


LIBRARIES = (
    Part("plugin", PLUGIN, "suggestions go on without it, several times slower"),
    Part("indexer", INDEXER, "premises are read from source text instead, less exactly"),
    Part("tracer", TRACER, "proofs cannot be traced for training"),
)
GOALS = Part("goals", "Tactful.Describe", "goals are read from their text, and fewer are proved")
COUNTEREXAMPLES = Part("counterexamples", "Tactful.Refute", "fewer false goals are noticed")
QUERIES = Part(
    "queries", "Tactful.Premises.Queries", "lemmas are found by text, and not by pattern"
)
AUDIT = Part("audit", "Tactful.Audit", "whole files are checked without reading their proof terms")
CONJECTURES = Part("conjectures", "Tactful.Conjecture", "no lemmas are invented")
LOOPS = Part("loops", "Tactful.Loop", "no invariants are guessed")
MATCHING = Part("matching", "Tactful.Matching", "lemmas are tried without their arguments")
PARTS = {
    PLUGIN: (GOALS, COUNTEREXAMPLES, QUERIES, AUDIT, CONJECTURES, LOOPS, MATCHING),
    INDEXER: (),
    TRACER: (),
}


@dataclass(frozen=True)
class Fault:
    """Why a library does not work."""

    reason: str
    lasting: bool
    """It is sure to happen again. A crash or a long wait may be the doing of other programs."""
    part: Part | None = None
    """The part to blame, if that is known."""


def file_of(module: str, suffix: str = ".lean") -> str:
    return module.replace(".", "/") + suffix


def read_sources(module: str, without: Collection[Part] = ()) -> dict[str, str]:
    """The text of `module` and of every module of ours that it imports."""
    root = Path(os.environ.get("TACTFUL_LEAN_SOURCES") or Path(__file__).parent / "src")
    found: dict[str, str] = {}
    waiting = [module]
    for name in waiting:
        if name not in found:
            text = (root / file_of(name)).read_text("utf-8")
            for part in without:
                text = text.replace(f"import {part.module}\n", "")
            found[name] = text
            waiting += _IMPORT.findall(text)
    return found
