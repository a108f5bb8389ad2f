"""Damaged proofs: how many `tactful repair` mends, and how many `try?` at the error does.

python -m benchmarks.repair FOLDER [--count 100] [--tuning] [--time 10]
"""

import argparse
import asyncio
import contextlib
import json
import random
import sys
import tempfile
import time
from collections import Counter
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from statistics import median

from rapidfuzz.distance import Levenshtein

from benchmarks.proofs.judge import judge
from benchmarks.proofs.problems import Batch, Problem, find_problems, sample, warm_up
from benchmarks.repair_damage import DAMAGES
from copilot.engine import Effort, Engine
from copilot.errors import TactfulError
from copilot.repair import broken_proofs, repair_command
from copilot.repair.draft import Draft
from copilot.repair.layout import separator
from copilot.text import Edit

TRIES_PER_DAMAGE = 2


@dataclass(frozen=True)
class Trial:
    problem: str
    damage: str
    original: str
    damaged: str
    tactful: str | None
    """The mended proof."""
    peer: str | None
    seconds: float | None
    message: str


async def _broken(engine: Engine, batch: Batch, problem: Problem, proof: str) -> Draft | None:
    text = batch.text[: problem.proof_start] + proof + "\n"
    drafts = await broken_proofs(engine, batch.path, text, problem.proof_start)
    return next((draft for draft in drafts if draft.faults), None)


async def _damage(
    engine: Engine, batch: Batch, problem: Problem, counts: Counter[str], seed: int
) -> tuple[str, Draft] | None:
    """Of the kinds of damage that are behind their share, the rarest that breaks this proof."""
    text, chance = batch.text, random.Random(f"{seed} {batch.identify(problem)}")
    parts = text[: problem.start], text[problem.start : problem.proof_start]
    proof = text[problem.proof_start : problem.stop]
    for name in sorted(DAMAGES, key=counts.__getitem__):
        if counts[name] > counts.total() / len(DAMAGES):
            break
        damaged = [d for d in DAMAGES[name](*parts, proof, chance) if d != proof]
        for one in chance.sample(damaged, min(len(damaged), TRIES_PER_DAMAGE)):
            if draft := await _broken(engine, batch, problem, one):
                return name, draft
    return None


async def _with_try(engine: Engine, batch: Batch, draft: Draft, limit: float) -> str | None:
    """`try?` for the failing step and the rest of its block, or for that step alone."""
    step, text = draft.faults[0].step, draft.text
    if step is None:
        edits = [Edit(draft.start, draft.stop, "by try?")]
    else:
        edits = [Edit(step.start, stop, "try?") for stop in (step.block.stop, step.stop)]
        if draft.faults[0].unfinished:
            edits.insert(0, Edit(step.stop, step.stop, separator(draft.command, step) + "try?"))
    for edit in dict.fromkeys(edits):
        with contextlib.suppress(TactfulError):
            opening = engine.workspace.open(batch.path, text, draft.start - 1, draft.start)
            async with opening as site:
                verdict = await site.check(edit.applied_to(text), limit, trusted=True)
            if verdict and not verdict.errors:
                return edit.applied_to(text)
    return None


async def _trial(
    engine: Engine, batch: Batch, problem: Problem, damage: str, draft: Draft, limit: float
) -> Trial:
    (repair,) = await repair_command(engine, batch.path, draft.text, draft.start, limit, wait=True)
    texts = (
        batch.text[: problem.stop],
        draft.text,
        repair.edit.applied_to(draft.text) if repair.edit else None,
        await _with_try(engine, batch, draft, limit),
    )
    original, damaged, ours, peer = (t and t[problem.proof_start :].rstrip() for t in texts)
    assert original and damaged
    name = batch.identify(problem)
    return Trial(
        name, damage, original, damaged, ours, peer, repair.seconds, repair.result.message or ""
    )


def _judged(batch: Batch, trials: dict[Problem, Trial]) -> list[Trial]:
    # The file's other proofs would take most of the judge's time.
    text = batch.text
    for other in find_problems(text):
        blank = " sorry".ljust(other.stop - other.proof_start)
        text = Edit(other.proof_start, other.stop, blank).applied_to(text)
    batch = replace(batch, text=text)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / batch.path.name
        ours = judge(batch, {p: t.tactful for p, t in trials.items() if t.tactful}, path)
        peer = judge(batch, {p: t.peer for p, t in trials.items() if t.peer}, path)
    for problem, objection in ours.items():
        trials[problem] = replace(trials[problem], tactful=None, message=f"REJECTED {objection}")
    return [replace(t, peer=None) if problem in peer else t for problem, t in trials.items()]


def report(trials: list[Trial]) -> str:
    rows = ["| Damage | Proofs | Tactful | `try?` |", "|---|---|---|---|"]
    for name in [*DAMAGES, "all"]:
        some = [trial for trial in trials if name in (trial.damage, "all")]
        counts = sum(bool(t.tactful) for t in some), sum(bool(t.peer) for t in some)
        rows.append(f"| {name} | {len(some)} | {counts[0]} | {counts[1]} |")
    if mended := [trial for trial in trials if trial.tactful]:
        exact = sum(trial.tactful == trial.original for trial in mended)
        size = median(Levenshtein.distance(t.damaged, t.tactful or "") for t in mended)
        rows.append(
            f"\nThe author's text was restored exactly in {exact}. The median repair changed "
            f"{size:.0f} characters and took {median(t.seconds or 0 for t in mended):.1f} s."
        )
    rejected = sum(trial.message.startswith("REJECTED") for trial in trials)
    return "\n".join([*rows, f"Plain `lean` rejected {rejected} of Tactful's repairs."])


async def run(args: argparse.Namespace) -> None:
    batches = sample("", args.folder, sys.maxsize, args.per_file, args.seed, tuning=args.tuning)
    trials: list[Trial] = []
    counts, began = Counter[str](), time.monotonic()

    def is_done() -> bool:
        return bool(counts.total() >= args.count or time.monotonic() - began > 60 * args.minutes)

    async with Engine() as engine:
        for batch in batches:
            if is_done():
                break
            start = warm_up(batch.text)
            await engine.suggest(batch.path, start, len(start), Effort(0.5), wait_for_index=True)
            found = {}
            for problem in batch.problems:
                if is_done():
                    break
                if damaged := await _damage(engine, batch, problem, counts, args.seed):
                    counts[damaged[0]] += 1
                    found[problem] = await _trial(engine, batch, problem, *damaged, args.time)
            for trial in await asyncio.to_thread(_judged, batch, found):
                trials.append(trial)
                print(json.dumps(asdict(trial), ensure_ascii=False), file=sys.stderr, flush=True)
    print(report(trials))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the sources of a built project")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--per-file", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--time", type=float, default=10.0)
    parser.add_argument("--minutes", type=float, default=600.0, help="start no proof after this")
    parser.add_argument("--tuning", action="store_true", help="draw from proofs/tuning.txt's files")
    asyncio.run(run(parser.parse_args()))


if __name__ == "__main__":
    main()
