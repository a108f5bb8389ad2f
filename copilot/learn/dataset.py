"""Traced proofs, and their files in the LeanDojo Benchmark's format.

A data set is a folder with `train.json`, `val.json`, `test.json` and `corpus.jsonl`. Three keys are
added to LeanDojo's, and may be absent: `definitions` on a tactic, `term_proof` on a theorem, and
`signature` on a premise.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO, get_args

from copilot.errors import TactfulError
from copilot.learn.heldout import Split

SPLITS: tuple[Split, ...] = get_args(Split)
NO_GOALS = "no goals"

Position = tuple[int, int]
"""Line and column, both from 1."""


@dataclass(frozen=True)
class Premise:
    name: str
    path: str
    start: Position
    end: Position
    kind: str
    code: str
    signature: str | None = None


@dataclass(frozen=True)
class Mention:
    """A constant named at `tactic[start:stop]`."""

    start: int
    stop: int
    name: str


@dataclass(frozen=True)
class TracedStep:
    tactic: str
    before: tuple[str, ...]
    after: tuple[str, ...]
    mentions: tuple[Mention, ...]
    definitions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Theorem:
    name: str
    path: str
    start: Position
    end: Position
    split: Split
    steps: tuple[TracedStep, ...]
    term_proof: TracedStep | None = None
    """A proof by a term, as one `exact` step."""


@dataclass(frozen=True)
class Dataset:
    theorems: tuple[Theorem, ...]
    premises: tuple[Premise, ...]
    imports: Mapping[str, tuple[str, ...]]
    """Each file's direct imports. A file comes after all that it imports."""


def module_of(path: str) -> str:
    return path.removesuffix(".lean").rpartition("src/lean/")[2].replace("/", ".")


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Write a file whole or not at all, so that an interruption leaves nothing half done."""
    partial = path.with_name(f"{path.name}.partial")
    with partial.open("w", encoding="utf-8") as file:
        yield file
    partial.replace(path)


def write_dataset(dataset: Dataset, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    by_name = {premise.name: premise for premise in dataset.premises}
    for split in SPLITS:
        records = [_theorem_json(t, by_name) for t in dataset.theorems if t.split == split]
        with replacing(folder / f"{split}.json") as file:
            file.write(json.dumps(records, ensure_ascii=False))
    by_path: dict[str, list[dict[str, Any]]] = {path: [] for path in dataset.imports}
    for premise in dataset.premises:
        by_path.setdefault(premise.path, []).append(_premise_json(premise))
    with replacing(folder / "corpus.jsonl") as file:
        for path, premises in by_path.items():
            entry = {"path": path, "imports": dataset.imports.get(path, ()), "premises": premises}
            print(json.dumps(entry, ensure_ascii=False), file=file)


def read_dataset(folder: Path) -> Dataset:
    """Read our own output, or a LeanDojo Benchmark split such as `random/`."""
    corpora = [place / "corpus.jsonl" for place in (folder, folder.resolve().parent)]
    corpus = next(filter(Path.is_file, corpora), None)
    if corpus is None or not (folder / "train.json").is_file():
        raise TactfulError(f"{folder} is no data set: it needs train.json and corpus.jsonl")
    theorems: list[Theorem] = []
    for split in SPLITS:
        if (path := folder / f"{split}.json").is_file():
            with _reading(path):
                theorems += [theorem_from(each, split) for each in json.loads(path.read_bytes())]
    with _reading(corpus):
        files = [json.loads(line) for line in corpus.read_bytes().splitlines()]
        premises = [premise_from(each, file["path"]) for file in files for each in file["premises"]]
        imports = {file["path"]: tuple(file["imports"]) for file in files}
    return Dataset(tuple(theorems), tuple(premises), imports)


def premise_from(record: Mapping[str, Any], path: str) -> Premise:
    start, end = _span(record)
    kind, code = record["kind"], record["code"]
    return Premise(record["full_name"], path, start, end, kind, code, record.get("signature"))


def theorem_from(record: Mapping[str, Any], split: Split) -> Theorem:
    steps = tuple(map(_step_from, record["traced_tactics"]))
    term = _step_from(record["term_proof"]) if "term_proof" in record else None
    return Theorem(record["full_name"], record["file_path"], *_span(record), split, steps, term)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError) as error:
        raise TactfulError(
            f"{path} is not in the LeanDojo Benchmark's format: {error!r}"
        ) from error


def _span(record: Mapping[str, Any]) -> tuple[Position, Position]:
    (line, column), (end_line, end_column) = record["start"], record["end"]
    return (line, column), (end_line, end_column)


def _step_from(record: Mapping[str, Any]) -> TracedStep:
    annotated, provenances = record["annotated_tactic"]
    tactic, mentions = "", []
    for index, piece in enumerate(re.split(r"<a>(.*?)</a>", annotated, flags=re.DOTALL)):
        if index % 2:
            name = provenances[index // 2]["full_name"]
            mentions.append(Mention(len(tactic), len(tactic) + len(piece), name))
        tactic += piece
    before, after = (_goals(record[key]) for key in ("state_before", "state_after"))
    return TracedStep(tactic, before, after, tuple(mentions), tuple(record.get("definitions", ())))


def _goals(state: str) -> tuple[str, ...]:
    return () if state == NO_GOALS else tuple(state.split("\n\n"))


def _premise_json(premise: Premise) -> dict[str, Any]:
    record = {"full_name": premise.name, "code": premise.code, "kind": premise.kind}
    signature = {} if premise.signature is None else {"signature": premise.signature}
    return {**record, "start": premise.start, "end": premise.end, **signature}


def _theorem_json(theorem: Theorem, premises: Mapping[str, Premise]) -> dict[str, Any]:
    record: dict[str, Any] = {
        "url": "",
        "commit": "",
        "file_path": theorem.path,
        "full_name": theorem.name,
        "start": theorem.start,
        "end": theorem.end,
        "traced_tactics": [_step_json(step, premises) for step in theorem.steps],
    }
    if theorem.term_proof:
        record["term_proof"] = _step_json(theorem.term_proof, premises)
    return record


def _step_json(step: TracedStep, premises: Mapping[str, Premise]) -> dict[str, Any]:
    mentions = [mention for mention in step.mentions if mention.name in premises]
    named = [premises[mention.name] for mention in mentions]
    provenances = [
        {"full_name": p.name, "def_path": p.path, "def_pos": p.start, "def_end_pos": p.end}
        for p in named
    ]
    return {
        "tactic": step.tactic,
        "annotated_tactic": ["".join(_annotate(step.tactic, mentions)), provenances],
        "state_before": "\n\n".join(step.before) or NO_GOALS,
        "state_after": "\n\n".join(step.after) or NO_GOALS,
        "definitions": step.definitions,
    }


def _annotate(tactic: str, mentions: Iterable[Mention]) -> Iterator[str]:
    done = 0
    for mention in mentions:
        yield f"{tactic[done : mention.start]}<a>{tactic[mention.start : mention.stop]}</a>"
        done = mention.stop
    yield tactic[done:]
