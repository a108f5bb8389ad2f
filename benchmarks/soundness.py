"""Cuts real proofs at random points, accepts every suggestion, and has plain `lean` judge."""

import argparse
import asyncio
import json
import random
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from benchmarks.proofs.judge import plain_lean
from benchmarks.proofs.problems import PROOF_END, Batch, declarations, interleaved, sample
from copilot.engine import Effort, Engine, Suggestion
from copilot.lean.textual.source import Heading, code, outside_brackets, split_declaration
from copilot.text import Document, Edit, line_end, line_start

PER_FILE = 80
_STEP = re.compile(r"\n( *(?:· )?)(?=[a-z])|(?<![\w'])by (?=[a-z])|=> (?=[a-z])")
_CONTEXTS = {
    "definition or instance": r"\b(def|instance|abbrev) ",
    "`where`": r"\bwhere\b",
    "match arm or case": r"\n *\| ",
    "`calc`": r"\bcalc\b",
    "`conv`": r"\bconv(_[lr]hs)?\b",
    "`decreasing_by`": r"\bdecreasing_by\b",
}


@dataclass(frozen=True)
class Cut:
    start: int
    """Of the declaration, as is `stop`."""
    stop: int
    cursor: int


def _enclosed(blanked: str, start: int, stop: int) -> int:
    """Where a bracket that was open at `start` closes."""
    return next((found.start() for found in outside_brackets("(?!)", blanked[:stop], start)), stop)


def _cut(text: str, command: Heading, chance: random.Random) -> Edit | None:
    """Drops a block's tactics from a random one on, or now and then a whole proof by a term."""
    blanked = code(text)
    end = command.start + len(PROOF_END.split(blanked[command.start : command.stop], 1)[0].rstrip())
    block = re.compile(r"\bby\b|\bdecreasing_by\b").search(blanked, command.start, end)
    steps = list(_STEP.finditer(blanked, block.start(), end)) if block else []
    if not steps:
        term = split_declaration(blanked[command.start : end])[1].lstrip()
        wanted = term and command.keyword in ("theorem", "lemma") and chance.random() < 0.2
        return Edit(end - len(term), end, "sorry") if wanted else None
    step = chance.choice(steps)
    start, stop = step.end(), line_end(text, step.end())
    line = blanked[line_start(text, start) : start]
    column = len(line) if step[1] else len(line) - len(line.lstrip()) + 1
    while stop < end and blanked[stop + 1 : stop + 1 + column].isspace():
        stop = line_end(text, stop + 1)
    # Editors close brackets, so most cuts keep them. The others leave a text that does not parse.
    stop = _enclosed(blanked, start, min(stop, end)) if chance.random() < 0.8 else min(stop, end)
    word = re.compile(r"\w+").match(text, start)
    assert word
    return Edit(start, stop, chance.choice(["sorry", "sorry", "", word[0][:3]]))


def _prepare(original: str, chance: random.Random) -> tuple[str, list[Cut]]:
    text, done, cuts = "", 0, list[Cut]()
    for command in declarations(original):
        if len(cuts) < PER_FILE and (edit := _cut(original, command, chance)):
            start = len(text) + command.start - done
            text += original[done : edit.start] + edit.text
            cuts.append(Cut(start, len(text) + command.stop - edit.stop, len(text)))
            done = edit.stop
    return (text + original[done:])[: cuts[-1].stop if len(cuts) == PER_FILE else None], cuts


def _errors(batch: Batch, text: str, cuts: list[Cut], edits: list[Edit]) -> list[Counter[str]]:
    """The first line of each error from each cut declaration up to the next, after some edits."""
    starts = [cut.start for cut in cuts]
    for edit in reversed(edits):
        text, starts = edit.applied_to(text), [edit.moved(start) for start in starts]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / batch.path.name
        path.write_text(text, "utf-8")
        lines = plain_lean(batch, path, "-DmaxErrors=0").stdout.splitlines()
    document, found = Document(text), [Counter[str]() for _ in cuts]
    for message in (json.loads(line) for line in lines if line.startswith(b"{")):
        offset = document.offset(message["pos"]["line"] - 1, message["pos"]["column"])
        owners = [number for number, start in enumerate(starts) if start <= offset]
        if message["severity"] == "error" and owners:
            found[owners[-1]][re.sub(r"\?\w+\.\d+", "?", message["data"].partition("\n")[0])] += 1
    return found


def _added(
    text: str, cut: Cut, found: Suggestion, old: Counter[str], new: Counter[str]
) -> list[str]:
    added = new - old
    if not found.closes and not text.endswith("sorry", 0, cut.cursor):
        added["unsolved goals"] -= 1  # Those that the step says it leaves.
    return list(+added)


async def _sweep(batch: Batch, chance: random.Random, seconds: float, totals: Counter[str]) -> None:
    text, cuts = _prepare(batch.text, chance)
    async with Engine() as engine:
        shown: list[tuple[Suggestion, ...]] = [
            (
                await engine.suggest(batch.path, text, cut.cursor, Effort(seconds), nearby=False)
            ).suggestions
            for cut in cuts
        ]
    totals.update(files=1, positions=len(cuts), answered=sum(map(bool, shown)))
    for cut in cuts:
        before = code(text)[cut.start : cut.cursor]
        totals.update(name for name, pattern in _CONTEXTS.items() if re.search(pattern, before))
    clean = _errors(batch, text, cuts, []) if any(shown) else []
    # One run of Lean judges a suggestion for each declaration. A doubt is settled by a run alone.
    for rank in range(max(map(len, shown), default=0)):
        ranked = {i: found[rank] for i, found in enumerate(shown) if rank < len(found)}
        together = _errors(batch, text, cuts, [found.edit for found in ranked.values()])
        for i, found in ranked.items():
            cut = cuts[i]
            added = _added(text, cut, found, clean[i], together[i]) and _added(
                text, cut, found, clean[i], _errors(batch, text, cuts, [found.edit])[i]
            )
            totals.update({"proofs" if found.closes else "steps": 1, "rejected": bool(added)})
            if added:
                print(f"{batch.file}: {added} after {found.edit.text!r} in")
                print(text[cut.start : cut.cursor] + "‸" + text[cut.cursor : cut.stop], flush=True)


async def main(args: argparse.Namespace) -> int:
    totals = Counter[str]()
    drawn = [
        sample(path.name, path, sys.maxsize, sys.maxsize, args.seed, tuning=args.tuning)[
            : args.files
        ]
        for path in args.projects
    ]
    shard, shards = map(int, args.shard.split("/"))
    for batch in interleaved(drawn)[shard - 1 :: shards]:
        await _sweep(batch, random.Random(f"{args.seed} {batch.file}"), args.time, totals)
        print(batch.file, dict(totals), file=sys.stderr, flush=True)
    print(*(f"{name}: {count}" for name, count in totals.items()), sep="\n")
    return int(totals["rejected"] > 0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path)
    parser.add_argument("--files", type=int, default=30, help="from each project")
    parser.add_argument("--time", type=float, default=0.3, help="seconds for each position")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tuning", action="store_true", help="draw from proofs/tuning.txt's files")
    parser.add_argument(
        "--shard", default="1/1", metavar="I/N", help="every Nth file, from the Ith"
    )
    raise SystemExit(asyncio.run(main(parser.parse_args())))
