"""Turns the tracer's logs into a data set: proofs, and a corpus of all that their files import."""

import json
import re
import textwrap
import zlib
from collections.abc import Iterator, Mapping, Sequence
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from copilot.lean.textual.source import header, without_body
from copilot.lean.toolchain import Project
from copilot.learn.dataset import Dataset, Mention, Position, Premise, Theorem, TracedStep
from copilot.learn.heldout import Split, split_of
from copilot.learn.tracer import Source

_KEYWORD = re.compile(r"\b(theorem|lemma|def|abbrev|instance|structure|class|inductive|axiom)\b")


def assemble(sources: Sequence[Source], folder: Path) -> tuple[Dataset, int]:
    """The data set, and how many proofs were left out for an error or a `sorry`."""
    theorems: list[Theorem] = []
    described: dict[str, dict[str, Mapping[str, Any]]] = {}
    broken = 0
    for source in sources:
        log, text = json.loads(source.log_in(folder).read_bytes()), source.text()
        for command in log["commands"]:
            start, end = command["range"]
            if any(start <= fault <= end for fault in log["faults"]):
                broken += bool(command["steps"] or command["term"])
            elif command["steps"] or command["term"]:
                theorems.append(_theorem(source, text, command))
            for constant in command["constants"]:
                module = re.sub("[«»]", "", constant["module"])
                described.setdefault(module, {}).setdefault(constant["name"], constant)
    files = _import_closure(sources)
    order = list(
        TopologicalSorter({m: imports for m, (_, _, imports) in files.items()}).static_order()
    )
    premises = [
        premise
        for module in order
        for premise in _premises(module, *files[module][:2], described.get(module, {}))
    ]
    imports = {_path(module): tuple(map(_path, files[module][2])) for module in order}
    return Dataset(tuple(theorems), tuple(premises), imports), broken


def split_by_name(name: str) -> Split:
    """Outside the toolchain, a tenth each for tuning and testing, the same ones every time."""
    held_out: dict[int, Split] = {0: "test", 1: "val"}
    return held_out.get(zlib.crc32(name.encode()) % 10, "train")


def _path(module: str) -> str:
    return f"{module.replace('.', '/')}.lean"


def _theorem(source: Source, text: bytes, command: Mapping[str, Any]) -> Theorem:
    start, end = map(tuple, command["range"])
    name = next(iter(command["declared"]), f"{source.module}.example_{start[0]}")
    split = split_of(source.module) if source.in_toolchain else split_by_name(name)
    written = sorted(command["steps"], key=lambda step: (step["start"], -step["stop"]))
    steps = tuple(_step(text, step, command["mentions"]) for step in written)
    term = command["term"] and _step(text, command["term"], command["mentions"], "exact ")
    return Theorem(name, _path(source.module), start, end, split, steps, term)


def _step(
    text: bytes, step: Mapping[str, Any], named: Sequence[tuple[int, int, str]], tactic: str = ""
) -> TracedStep:
    done, mentions = step["start"], []
    # Lean may report `xs.length` both whole and as its field, and several constants for one name,
    # of which the last is the one it settled on.
    narrowest = {b: (a, b, name) for a, b, name in sorted(named, key=lambda mention: mention[0])}
    for start, stop, name in sorted(narrowest.values()):
        if done <= start and stop <= step["stop"]:
            tactic += text[done:start].decode()
            written = text[start:stop].decode()
            mentions.append(Mention(len(tactic), len(tactic) + len(written), name))
            tactic, done = tactic + written, stop
    tactic += text[done : step["stop"]].decode()
    before, after, definitions = (tuple(step[key]) for key in ("before", "after", "definitions"))
    return TracedStep(tactic, before, after, tuple(mentions), definitions)


def _import_closure(sources: Sequence[Source]) -> dict[str, tuple[Project, str, list[str]]]:
    """Each module's project, text and direct imports."""
    found: dict[str, tuple[Project, str, list[str]]] = {}
    traced = {source.module: source for source in sources}
    pending = [(source.project, source.module) for source in sources]
    while pending:
        project, module = pending.pop()
        if module not in found:
            file = project.source_of(module)
            source = traced.get(module) or (file and Source(project, file, module))
            text = source.text().decode() if source else ""
            imports = [re.sub("[«»]", "", name) for name in header(text).imports] if source else []
            found[module] = project, text, imports
            pending += [(project, name) for name in imports]
    return found


def _premises(
    module: str, project: Project, text: str, described: Mapping[str, Mapping[str, Any]]
) -> Iterator[Premise]:
    lines = text.split("\n")
    spans = dict(_declared(project, module))
    for name, constant in described.items():
        # Generated lemmas, such as `f.eq_1`, have no place of their own in the file.
        (line, column), (end_line, end_column) = constant["range"] or ([1, 1], [1, 1])
        spans[name] = (line, column), (end_line, end_column)
    for name, (start, end) in sorted(spans.items(), key=lambda item: item[1]):
        whole = "\n".join(lines[start[0] - 1 : end[0]]) if start != end else ""
        code = textwrap.dedent(re.sub(r"/--.*?-/\s*", "", whole, flags=re.DOTALL))
        constant = described.get(name, {})
        kind = keyword[1] if (keyword := _KEYWORD.search(code)) else "generated"
        if constant.get("theorem") or kind in ("theorem", "lemma"):
            kind, code = "theorem", without_body(code)
        yield Premise(name, _path(module), start, end, kind, code, constant.get("signature"))


def _declared(project: Project, module: str) -> Iterator[tuple[str, tuple[Position, Position]]]:
    """A built module's declarations, from the index that Lean keeps for go-to-definition."""
    olean = project.olean_of(module)
    if olean and (index := olean.with_suffix(".ilean")).is_file():
        for name, at in json.loads(index.read_bytes()).get("decls", {}).items():
            if not name.startswith("_private."):
                yield name, ((at[0] + 1, at[1] + 1), (at[2] + 1, at[3] + 1))
