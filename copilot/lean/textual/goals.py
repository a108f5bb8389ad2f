"""Reads a goal as Lean prints it."""

import itertools
import re
from dataclasses import dataclass


@dataclass(frozen=True)
class PrintedGoal:
    tag: str
    hypotheses: tuple[tuple[str, str], ...]
    """Each name with its type."""
    target: str


def parse_goal(text: str) -> PrintedGoal:
    entries = re.sub(r"\n +", " ", text).split("\n")
    tag = entries.pop(0).removeprefix("case ") if entries[0].startswith("case ") else ""
    groups = (entry.partition(" :") for entry in entries[:-1])
    hypotheses = ((name, type_.strip()) for names, _, type_ in groups for name in names.split())
    return PrintedGoal(tag, tuple(hypotheses), entries[-1].removeprefix("⊢ "))


def _is_proof(name: str, type_: str) -> bool:
    return name.startswith("h") or any(symbol in type_ for symbol in "=≠<≤>≥∈∉∧∨↔¬∣∃⊆")


def with_names(text: str) -> tuple[str, tuple[str, ...]]:
    """A printed goal after a `rename_i` that names all that is inaccessible, and its arguments."""
    taken, names = set(re.findall(r"[\w']+(?![\w'✝])", text)), list[str]()
    for name, type_ in parse_goal(text).hypotheses:
        base, hidden, _ = name.partition("✝")
        if hidden and base == "inst":
            names += ["_"] * bool(names)
        elif hidden:
            base = "ih" if "ih" in base else "h" if _is_proof(name, type_) else base
            options = (f"{base}{number or ''}" for number in itertools.count())
            names.append(next(option for option in options if option not in taken))
            taken.add(names[-1])
            text = re.sub(rf"(?<![\w']){re.escape(name)}(?![⁰¹²³⁴-⁹])", names[-1], text)
    return text, tuple(names)
