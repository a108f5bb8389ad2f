"""The exercises that expert iteration searches on, and the shortest proof found for each."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from copilot.engine import Effort, Engine
from copilot.lean.textual.source import code, headings, split_declaration
from copilot.text import Edit


@dataclass(frozen=True, order=True)
class Exercise:
    path: Path
    start: int
    stop: int
    """Where its reference proof is, from just after `:=`. The longer that is, the harder."""


@dataclass(frozen=True)
class Found:
    proof: str
    by_model: bool


def statements_in(paths: Iterable[Path]) -> list[Exercise]:
    """The theorems that are proved by tactics, easiest first."""
    found = []
    for path in paths:
        text = path.read_text("utf-8")
        for command in headings(text):
            body = split_declaration(code(text)[command.start : command.stop])[1]
            if command.keyword == "theorem" and (proof := re.match(r" by\b.*(?:\n .*)*", body)):
                start = command.stop - len(body)
                found.append(Exercise(path, start, start + proof.end()))
    return sorted(found, key=lambda statement: statement.stop - statement.start)


async def search(
    engine: Engine, statements: Iterable[Exercise], seconds: float, best: dict[Exercise, Found]
) -> None:
    """Each file ends at the statement, so the search cannot see the reference proof."""
    for statement in sorted(statements):
        posed = statement.path.read_text("utf-8")[: statement.start] + " by\n  sorry"
        effort = Effort(seconds, alternatives=False)
        answer = await engine.suggest(
            statement.path, posed, len(posed), effort, wait_for_index=True
        )
        if answer.proof:
            proof = answer.proof.edit.applied_to(posed)[statement.start :]
            if statement not in best or len(proof) < len(best[statement].proof):
                best[statement] = Found(proof, "model" in answer.proof.sources)


def write_found(
    statements: Iterable[Exercise], best: Mapping[Exercise, Found], folder: Path
) -> None:
    """Copies of the files with the found proofs. The others are `sorry`, and are not traced."""
    folder.mkdir(parents=True, exist_ok=True)
    for path, its_own in groupby(sorted(statements, reverse=True), lambda one: one.path):
        text = path.read_text("utf-8")
        for one in its_own:
            proof = best[one].proof if one in best else " sorry"
            text = Edit(one.start, one.stop, proof).applied_to(text)
        (folder / path.name).write_text(text, "utf-8")
