"""Writes a proof tree as a script that a person would keep."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from textwrap import indent

from copilot.engine.graph import Node, Step
from copilot.lean.names import identifiers
from copilot.lean.site import Subgoal

_TAKES_ALTERNATIVES = re.compile(
    r"(induction|cases|fun_induction|fun_cases) (?!.*(<;>|;|\n| with))"
)


@dataclass(frozen=True)
class Proof:
    subgoal: Subgoal
    tactic: str
    branches: tuple["Proof", ...] = ()
    leans: frozenset[str] | None = field(default=None, compare=False)
    """Of its tactic alone, as for an outcome."""

    @staticmethod
    def of(subgoal: Subgoal, step: Step | None) -> "Proof":
        """The proof that begins with a step, with `sorry` for the goals that are still open."""
        if step is None:
            return Proof(subgoal, "sorry")
        below = zip(step.subgoals, step.children, strict=True)
        branches = tuple(Proof.of(goal, child.solved_by) for goal, child in below)
        return Proof(subgoal, step.candidate.tactic, branches, step.leans)

    @staticmethod
    def solving(node: Node) -> "Proof":
        return Proof.of(node.subgoal, node.solved_by)

    @property
    def tactics(self) -> list[str]:
        return [self.tactic, *(tactic for branch in self.branches for tactic in branch.tactics)]

    @property
    def takes_alternatives(self) -> bool:
        return bool(_TAKES_ALTERNATIVES.match(self.tactic))


class Style(Enum):
    """From the most readable, which may not check, to the one that repeats the search's steps."""

    ALTERNATIVES = auto()
    BULLETS = auto()
    LITERAL = auto()


def _used_names(proof: Proof, names: Sequence[str]) -> list[str]:
    used = identifiers(" ".join(proof.tactics))
    return [name if name in used else "_" for name in names]


def renamed(proof: Proof, style: Style) -> str:
    """The script for a goal as Lean left it, with its hypotheses still unnamed."""
    names = list(proof.subgoal.names)
    if style is not Style.LITERAL:
        names = list(itertools.dropwhile("_".__eq__, _used_names(proof, names)))
    script = write(proof, style)
    return f"rename_i {' '.join(names)}\n{script}" if names else script


def as_bullet(script: str) -> str:
    return "· " + indent(script, "  ")[2:]


def bulleted(scripts: list[str]) -> str:
    return scripts[0] if len(scripts) == 1 else "\n".join(map(as_bullet, scripts))


def _pattern(proof: Proof) -> str:
    """A finished proof binds only the names that it uses."""
    goal = proof.subgoal
    tag, names = goal.tag.rpartition(".")[2], list(goal.names)
    if set(_used_names(proof, goal.implicit)) - {"_"}:
        tag = "@" + tag
    else:
        names = [name for name in names if name not in goal.implicit]
    if "sorry" not in proof.tactics:
        names = [*itertools.dropwhile("_".__eq__, _used_names(proof, names)[::-1])][::-1]
    return " ".join(["|", tag, *names])


def _alternatives(branches: Sequence[Proof]) -> Iterator[str]:
    """Arms that bind nothing and have the same proof are merged."""
    arms: dict[tuple[str, str], list[str]] = {}
    for branch in branches:
        pattern, script = _pattern(branch), write(branch, Style.ALTERNATIVES)
        apart = pattern.count(" ") > 1 or "sorry" in branch.tactics
        arms.setdefault((script, pattern * apart), []).append(pattern)
    for (script, _), patterns in arms.items():
        head = " ".join([*patterns, "=>"])
        short = "\n" not in script and len(head) + len(script) < 80
        yield f"{head} {script}" if short else f"{head}\n{indent(script, '  ')}"


def write(proof: Proof, style: Style) -> str:
    branches = proof.branches
    scripts = [renamed(branch, style) for branch in branches]
    if not branches:
        return proof.tactic
    if style is not Style.LITERAL and "\n" not in proof.tactic:
        shared = len(set(scripts)) == 1 and "\n" not in scripts[0] and scripts[0] != "sorry"
        if shared and len(branches) > 1 and len(proof.tactic) + len(scripts[0]) < 80:
            return f"{proof.tactic} <;> {scripts[0]}"
    apart = all(branch.subgoal.count == 1 for branch in branches)
    if style is Style.ALTERNATIVES and proof.takes_alternatives and apart:
        return "\n".join([f"{proof.tactic} with", *_alternatives(branches)])
    return f"{proof.tactic}\n{bulleted(scripts)}"


def wrapped(script: str, width: int) -> str:
    """Break long lines after the commas of their lemma lists."""
    lines: list[str] = []
    for line in script.split("\n"):
        margin = " " * (len(line) - len(line.lstrip(" ·")) + 2)
        while len(line) > width and "[" in script and "=>" not in line:
            cut = line.rfind(", ", len(margin), width)
            above = "".join([*lines, line[:cut]])
            if cut < 0 or above.count("[") <= above.count("]"):
                break
            lines.append(line[: cut + 1])
            line = margin + line[cut + 2 :]
        lines.append(line)
    return "\n".join(lines)
