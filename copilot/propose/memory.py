"""Replays the proofs of similar theorems, from the source of this file and of its imports."""

import asyncio
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import Path
from weakref import WeakKeyDictionary

from copilot.lean.names import IDENTIFIER
from copilot.lean.scope import Scope
from copilot.lean.site import Site
from copilot.lean.syntax import THEOREMS, Command, Declaration, Syntax
from copilot.lean.tactics import blocks_in
from copilot.propose import Candidate, Situation, Source, guess, rules
from copilot.propose.retrievers import Retrievers
from copilot.text import Document

SIMILAR = 8
RECENT = 3
RECENT_CHARACTERS = 2500
LONGEST_PROOF = 1500
LONGEST_THEOREM = 3000

_WORD = re.compile(r"[^\W\d][\w'!?]*|\S")
_STRUCTURE = ("·", ".", "case", "next", "all_goals")


@dataclass(frozen=True)
class Theorem:
    name: str
    statement: str
    script: str
    tactics: tuple[str, ...]
    """The script's single tactics, without its bullets and case headings."""

    def changed(self, change: Callable[[re.Match[str]], str]) -> "Theorem":
        tactics = tuple(_WORD.sub(change, tactic) for tactic in self.tactics)
        return replace(self, script=_WORD.sub(change, self.script), tactics=tactics)


def _statement(declaration: Declaration) -> str:
    start = declaration.keyword.stop
    tokens = [t.text for t in declaration.node.tokens if start <= t.start < declaration.value.start]
    return " ".join(tokens[bool(declaration.name) :])


def _single(command: Command, node: Syntax) -> Iterator[str]:
    """Each link of a chain, up to its cases. One that only opens a block is left out."""
    words = [part.text for part in node.children]
    if "<;>" in words:
        for link in (part for part in node.children if part.children):
            yield from _single(command, link)
    elif node.tokens[0].text not in _STRUCTURE:
        cases = [part.start for part in node.children if part.kind == "Tactic.inductionAlts"]
        tactic = command.code(node.start, min(cases, default=node.stop))
        if "\n" not in tactic or not node.find("Tactic.tacticSeq"):
            yield " ".join(tactic.split())


def theorems(command: Command) -> Iterator[Theorem]:
    """Those with a proof that is worth replaying."""
    for declaration in command.declarations if command.failure is None else ():
        term = declaration.term
        if declaration.keyword.text not in THEOREMS or not term:
            continue
        first, *rest = term.tokens
        if first.text == "by" and rest:
            script = command.code(rest[0].start, term.stop)
            steps = [
                t for block in blocks_in(command, term.start, term.stop) for t in block.tactics
            ]
            steps.sort(key=lambda step: step.start)
            singles = [single for step in steps for single in _single(command, step.node)]
            tactics = singles or [line.strip(" ·") for line in script.split("\n")]
        else:
            tactics = [script := "exact " + " ".join(command.code(term.start, term.stop).split())]
        if len(script) < LONGEST_PROOF and not command.sorries:
            yield Theorem(declaration.name or "", _statement(declaration), script, tuple(tactics))


@lru_cache(maxsize=32)
def _read(path: Path, modified: int) -> Document:
    return Document(path.read_text("utf-8", "replace"))


def _replacements(old: list[str], new: list[str]) -> dict[str, str]:
    """The words that stand in the same place in two similar sequences."""
    pairs: dict[str, str] = {}
    for kind, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind == "replace" and b - a == d - c:
            for one, other in zip(old[a:b], new[c:d], strict=True):
                if IDENTIFIER.fullmatch(one) and IDENTIFIER.fullmatch(other):
                    pairs.setdefault(one, other)
    return pairs


def adapted(theorem: Theorem, name: str, statement: str) -> list[Theorem]:
    """The theorem's proof for another statement: with its names changed alike, and as it is."""
    words = _replacements(_WORD.findall(theorem.statement), _WORD.findall(statement))
    parts = _replacements(*(re.split(r"[_.]", text) for text in (theorem.name, name)))

    def by_word(found: re.Match[str]) -> str:
        return words.get(found[0], found[0])

    def by_part(found: re.Match[str]) -> str:
        if found[0] in words or "_" not in found[0]:
            return by_word(found)
        return "_".join((words | parts).get(part, part) for part in found[0].split("_"))

    return list(dict.fromkeys([theorem.changed(by_part), theorem.changed(by_word), theorem]))


def _weighted(similar: list[Theorem], name: str, statement: str) -> list[tuple[Theorem, float]]:
    return [
        (proof, 0.8**variant / (1 + rank / 2))
        for rank, theorem in enumerate(similar)
        for variant, proof in enumerate(adapted(theorem, name, statement))
    ]


def _sources(scope: Scope, places: list[tuple[str, Path, int]]) -> list[tuple[str, str]]:
    """The text that starts at each theorem's line, with its name."""
    own, sources = Document(scope.text_before), []
    for name, path, line in places:
        document = own if path.resolve() == scope.path else _read(path, path.stat().st_mtime_ns)
        start = document.offset(min(line, document.line_count - 1), 0)
        sources.append((document.text[start : start + LONGEST_THEOREM], name))
    return sources


async def _theorem_in(site: Site, source: str, name: str) -> list[Theorem]:
    """Lean parses it, with the notation that is known at the hole."""
    command = await site.parse(source, name)
    found = theorems(command) if command else ()
    return [
        t for t in found if t.name and f".{name}".endswith(f".{t.name.removeprefix('_root_.')}")
    ]


class Memory(Source):
    name = "memory"
    cost_ms = 10.0
    chance = 0.3
    needs_index = True

    def __init__(self, retrievers: Retrievers) -> None:
        self._retrievers = retrievers
        self._recalled = WeakKeyDictionary[Scope, list[tuple[Theorem, float]]]()

    async def _similar(self, situation: Situation) -> list[Theorem]:
        site, scope = situation.site, situation.site.scope
        retriever = self._retrievers.at(scope)
        similar = await retriever.similar_theorems(scope, situation.goal, SIMILAR)
        sources = await asyncio.to_thread(_sources, scope, similar)
        found = [theorem for source in sources for theorem in await _theorem_in(site, *source)]
        # What the user proved last counts whether it looks similar or not.
        end = len(scope.text_before)
        above = await site.outline(max(end - RECENT_CHARACTERS, 0), max(end - 1, 0))
        own = (t for command in reversed(above) if command.end <= end for t in theorems(command))
        recent = [theorem for _, theorem in zip(range(RECENT), own, strict=False)]
        return list(dict.fromkeys([*found[:2], *recent, *found[2:]]))

    async def _proofs(self, situation: Situation) -> list[tuple[Theorem, float]]:
        """Recalled once for a hole: the goals below it go on with the same proofs."""
        scope, current = situation.site.scope, situation.declaration
        if scope not in self._recalled:
            name, statement = (current.name or "", _statement(current)) if current else ("", "")
            similar = await self._similar(situation)
            self._recalled[scope] = await asyncio.to_thread(_weighted, similar, name, statement)
        return self._recalled[scope]

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        weights: dict[str, float] = {}
        candidates = []
        last = situation.previous[-1].tactic if situation.previous else None
        for proof, weight in await self._proofs(situation):
            if len(proof.tactics) > 1 and len(situation.previous) <= 1:
                replay = guess(proof.script, 0.6 * weight)
                candidates.append(replace(replay, kind=rules.REPLAY, promise=0.2))
            for before, tactic in zip([None, *proof.tactics], proof.tactics, strict=False):
                share = 0.5 if before == last else 0.12
                weights[tactic] = max(weights.get(tactic, 0), share * weight)
        return candidates + [guess(tactic, weight) for tactic, weight in weights.items()]
