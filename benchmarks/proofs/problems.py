"""Finds the tactic proofs of a project and draws a sample of them."""

import itertools
import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from copilot.lean.names import identifiers
from copilot.lean.textual.source import Heading, code, header, headings, split_declaration
from copilot.lean.toolchain import Project
from copilot.model import proof_steps
from copilot.text import Document

# Then the first `:=` belongs to a field or to one case, and is not that of the whole proof.
_OTHER_BODY = re.compile(r"\bwhere\b|\n *\| .*=>")
PROOF_END = re.compile(r"\n(?!termination_by|decreasing_by|by\b|where\b|\|)\S|\Z")
# The files of outside projects whose failures may be read. No figure is reported on them.
TUNING_FILES = tuple(Path(__file__).with_name("tuning.txt").read_text("utf-8").split())


@dataclass(frozen=True)
class Problem:
    name: str
    start: int
    """Of the declaration. Its proof runs from `proof_start`, just after `:=`, to `stop`."""
    proof_start: int
    stop: int

    def posed(self, text: str, given: str = "") -> str:
        """The file as it was before this proof was written: nothing of it, and nothing after it.

        The text ends where the next tactic goes. `given` are steps that are already there.
        """
        lines = f"{given}\n" if given else "sorry"
        return text[: self.proof_start] + f" by\n{lines}".replace("\n", "\n  ")

    def steps(self, text: str) -> list[str]:
        """The author's top-level tactics. There are none when the statement was left open."""
        proof = code(text)[self.proof_start : self.stop]
        if {"sorry", "admit"} & identifiers(proof):
            return []
        before, _, block = proof.partition("by")
        column = self.proof_start + len(before) + 2 - text.rfind("\n", 0, self.proof_start) - 1
        lines = [line.rstrip() for line in (" " * column + block).split("\n") if line.strip()]
        depths = [len(line) - len(line.lstrip()) for line in lines]
        if min(depths) < depths[0]:
            return ["\n".join(lines).strip()]
        return proof_steps("\n".join(line[depths[0] :] for line in lines))


@dataclass(frozen=True)
class Batch:
    """Problems from one file, which is loaded and judged once for all of them."""

    label: str
    project: Project
    path: Path
    file: str
    text: str
    problems: tuple[Problem, ...]

    def identify(self, problem: Problem) -> str:
        return f"{self.file}:{problem.name}"


def warm_up(text: str) -> str:
    """A goal with neither proof nor counterexample. Each system fails on it before it is timed."""
    goal = "opaque Unknown : Nat → Prop\n\nexample (a b : Nat) : Unknown (a + b) := by\n  sorry"
    return f"{text[: header(text).stop]}\n\n{goal}"


def declarations(text: str) -> list[Heading]:
    """Benchmarks read the text themselves, so that a sample does not depend on the plugin."""
    with_proofs = ("theorem", "lemma", "example", "def", "abbrev", "instance", "opaque")
    return [heading for heading in headings(text) if heading.keyword in with_proofs]


def find_problems(text: str) -> list[Problem]:
    """Every theorem and example that is proved by `:= by`, and declares no lemma of its own."""
    blanked, problems, seen = code(text), [], Counter[str]()
    in_mutual = False
    for command in headings(text):
        in_mutual = command.keyword == "mutual" or (in_mutual and command.keyword != "end")
        # A file cannot end inside `mutual`, and an indented command may be part of the proof.
        whole = not in_mutual and not text.startswith(" ", command.stop)
        if command.keyword not in ("theorem", "lemma", "example") or not whole:
            continue
        statement, body = split_declaration(blanked[command.start : command.stop])
        if not re.match(r"\s*by\b", body) or _OTHER_BODY.search(statement):
            continue
        proof = PROOF_END.split(body, maxsplit=1)[0].rstrip()
        if re.search(r"\bwhere\b|\A\s*by\Z", proof):
            continue
        seen[name := command.name or "example"] += 1
        name = name if seen[name] == 1 else f"{name}#{seen[name]}"
        proof_start = command.stop - len(body)
        problems.append(Problem(name, command.start, proof_start, proof_start + len(proof)))
    return problems


def _lean_files(source: Path, project: Project, tuning: bool) -> Iterator[Path]:
    for path in sorted(source.rglob("*.lean")) if source.is_dir() else [source]:
        if any(part.startswith(".") for part in path.relative_to(source).parts):
            continue
        if path.as_posix().endswith(TUNING_FILES) != tuning:
            continue
        # In a Lake project, what is not built may not have its imports either.
        if project.root is None or project.olean_of(project.module_name(path) or ""):
            yield path


def sample(
    label: str, source: Path, count: int, per_file: int, seed: int, *, tuning: bool = False
) -> list[Batch]:
    """Every proof is as likely to be drawn as any other, also when only the first batches run."""
    source = source.resolve()
    project, chance = Project.find(source), random.Random(seed)
    groups = []
    for path in _lean_files(source, project, tuning):
        text = Document(path.read_text(encoding="utf-8")).text
        problems = find_problems(text)
        chance.shuffle(problems)
        parts = -(-len(problems) // per_file)
        groups += [(path, text, problems[part::parts]) for part in range(parts)]
    chance.shuffle(groups)
    batches = []
    for path, text, problems in groups:
        if count > 0:
            drawn = tuple(sorted(problems[:count], key=lambda problem: problem.start))
            file = path.relative_to(source if source.is_dir() else source.parent).as_posix()
            batches.append(Batch(label, project, path, file, text, drawn))
            count -= len(drawn)
    return batches


def interleaved(samples: list[list[Batch]]) -> list[Batch]:
    """An order in which each project is about equally far through its sample at any time."""
    placed = []
    for batches in samples:
        ends = list(itertools.accumulate(len(batch.problems) for batch in batches))
        placed += [
            ((end - len(batch.problems)) / ends[-1], batch)
            for end, batch in zip(ends, batches, strict=True)
        ]
    return [batch for _, batch in sorted(placed, key=lambda pair: pair[0])]
