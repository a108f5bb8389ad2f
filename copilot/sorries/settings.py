"""All that the result at a `sorry` may depend on, read off the text to keep up with typing.

This decides only what is shown until Lean has looked again. It errs towards showing nothing.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from copilot.engine.attempt import NO_PROOF
from copilot.errors import NOT_A_PROOF
from copilot.lean.names import name_parts
from copilot.lean.textual.passages import Passage, Passages, Theorem
from copilot.lean.textual.source import header
from copilot.project.fingerprint import Imports, digest
from copilot.results import Result


def _layout(code: str) -> list[str]:
    """Indentation decides which block a line is in, as in `do` and `match`."""
    return re.findall(r"\n( *)\S", code)


@dataclass(frozen=True, eq=False)
class _Part:
    """An import, or the text above a declaration."""

    passages: Sequence[Passage]
    code: str

    @cached_property
    def meaning(self) -> str:
        return digest(
            [
                (one.meaning, [] if one.theorem else _layout(self.code[one.start : one.stop]))
                for one in self.passages
                if one.meaning
            ]
        )

    @cached_property
    def theorems(self) -> list[Theorem]:
        return [one.theorem for one in self.passages if one.theorem]

    @cached_property
    def digests(self) -> set[str]:
        return {it for one in self.theorems for it in (one.statement, one.whole)}


class _Reading:
    def __init__(self, text: str) -> None:
        self.passages, self.digest = Passages(text), digest(text)
        self.whole = _Part(self.passages.all, self.passages.code)
        self.imports = header(text).imports


_readings: dict[Path, _Reading] = {}


def _reading(path: Path, text: str) -> _Reading:
    known = _readings.get(path)
    if known is None or known.passages.text != text:
        known = _readings[path] = _Reading(text)
    return known


@dataclass(frozen=True, eq=False)
class Setting:
    """Of one `sorry`. It has no path, so it is the same after its file is renamed."""

    exact: str
    """Every character that Lean reads up to the end of the declaration, imports included."""
    statement: str
    before: str
    after: str
    """The rest of the declaration, on either side of the `sorry`."""
    frame: str
    """The declaration, and all the definitions, instances, notations and options in scope."""
    words: frozenset[str]
    parts: tuple[_Part, ...]

    def carries(self, result: Result, later: "Setting") -> bool:
        """Whether nothing that a result found here can depend on is different in `later`."""
        if self.frame != later.frame:
            return False
        uses_lemmas = not result.refutation and result.remark not in (NO_PROOF, NOT_A_PROOF)
        gaps = {name.rpartition(".")[2] for name in result.unproved}
        unfinished = (one.name for it in self.parts for one in it.theorems if not one.finished)
        # A lemma that shows no `sorry` of its own, or that stood in the way, may rest on any.
        uses_any = uses_lemmas and (result.proof is None or bool(gaps and gaps - {*unfinished}))

        def needed(theorems: Iterable[Theorem]) -> Iterable[str]:
            for one in theorems:
                if uses_any or one.name in gaps or (uses_lemmas and one.finished):
                    yield one.whole
                elif one.name in self.words:
                    yield one.statement

        pairs = zip(self.parts, later.parts, strict=True)
        return all(old is new or new.digests.issuperset(needed(old.theorems)) for old, new in pairs)


def settings_at(
    imports: Imports, path: Path, text: str, offsets: Iterable[int]
) -> Mapping[int, Setting]:
    exact, frame, parts = [imports.settings], [imports.settings], []
    for name, module in sorted(imports.reached(_reading(path, text).imports).items()):
        if module.source and module.text is not None:
            reading = _reading(module.source, module.text)
            parts.append(reading.whole)
            exact.append(f"{name} {reading.digest} {module.built}")
            frame.append(f"{name} {reading.whole.meaning}")
        else:
            exact.append(f"{name} {module.written} {module.built}")
            frame.append(exact[-1])
    passages, exact_imports, frame_imports = (
        _reading(path, text).passages,
        digest(exact),
        digest(frame),
    )

    def at(offset: int) -> Setting:
        number = bisect_right(passages.all, offset, key=lambda one: one.start) - 1
        own, above = passages.all[number], _Part(passages.all[:number], passages.code)
        source = passages.code[own.named : own.stop]
        before, after = passages.digest(own.named, offset), passages.digest(offset, own.stop)
        # `theorem A.t` reads its statement in the namespace `A`.
        namespace = re.findall(r"(\S+)\.[^\s.]+$", passages.code[own.start : own.named])
        layout = _layout(source)
        return Setting(
            digest(exact_imports, text[: own.reach], offset),
            own.statement,
            before,
            after,
            digest(frame_imports, above.meaning, own.meaning, namespace, before, after, layout),
            frozenset(name_parts(source)),
            (*parts, above),
        )

    return {offset: at(offset) for offset in offsets}
