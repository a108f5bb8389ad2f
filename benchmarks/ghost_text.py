"""How soon ghost text comes over LSP, beside `try?` in Lean's own server and in a long file."""

import argparse
import asyncio
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.clients import Editor, lean_checks, lean_server, tactful_server
from benchmarks.proofs.problems import Batch, sample, warm_up

TRY_SECONDS = 3.0
# A fast typist, at 100 words a minute.
KEY_SECONDS = 0.12


async def _warm(editor: Editor, path: Path, text: str) -> None:
    await editor.type(path, warm_up(text))
    await editor.request("tactful/premises", path, limit=1)


async def _ours(batch: Batch, texts: list[str], key_seconds: float) -> list[float | None]:
    """The time from the last key. The statement comes at once, as when it is pasted."""
    times = []
    async with tactful_server() as editor:
        await _warm(editor, batch.path, batch.text)
        for text in texts:
            statement = text.rstrip().removesuffix("by")
            await editor.type(batch.path, statement)
            await editor.request("tactful/premiseLocation", batch.path, name="", module="")
            keys = []
            for typed in ("b", "by") if key_seconds else ():
                await asyncio.sleep(key_seconds)
                keys.append(asyncio.create_task(editor.type(batch.path, statement + typed)))
            await asyncio.sleep(key_seconds)
            seconds, proved = await editor.type(batch.path, text)
            await asyncio.gather(*keys)
            times.append(seconds if proved else None)
    return times


async def _theirs(batch: Batch) -> dict[str, float]:
    """The goals that `try?` closes in a file that is already checked, with its times."""
    texts = [problem.posed(batch.text).removesuffix("sorry") for problem in batch.problems]
    closed = {}
    async with lean_server(batch.path, warm_up(batch.text).replace("sorry", "exact?")) as lean:
        for text in texts:
            await lean_checks(lean, text + "sorry")
            try:
                seconds, messages = await asyncio.wait_for(
                    lean_checks(lean, text + "try?"), TRY_SECONDS
                )
            except TimeoutError:
                continue
            own = [m for m in messages if m["range"]["start"]["line"] >= text.count("\n") - 1]
            if own and all(
                message["severity"] > 2 and "sorry" not in message["message"] for message in own
            ):
                closed[text] = seconds
    return closed


async def against_try(projects: list[Path], count: int) -> None:
    batches = [batch for path in projects for batch in sample(path.name, path, count, 20, 0)]
    closed = [await _theirs(batch) for batch in batches]
    print(f"`try?` closes {sum(map(len, closed))} of {sum(len(it.problems) for it in batches)}.")
    for way, key_seconds in (("at once", 0.0), ("key by key", KEY_SECONDS)):
        both = [
            (theirs, ours)
            for batch, times in zip(batches, closed, strict=True)
            for theirs, ours in zip(
                times.values(), await _ours(batch, list(times), key_seconds), strict=True
            )
            if ours is not None
        ]
        theirs, ours = (1000 * statistics.median(times) for times in zip(*both, strict=True))
        print(f"With `by` and the new line {way}, ghost text closes {len(both)} of those.")
        print(f"Medians: {ours:.0f} ms against {theirs:.0f} ms, {theirs / ours:.1f} times sooner.")


def generated_file(lines: int) -> str:
    block = """def f{0} : List Nat → Nat
  | [] => {0}
  | x :: xs => x + f{0} xs

theorem f{0}_le (xs : List Nat) : {0} ≤ f{0} xs := by
  induction xs <;> grind [f{0}]

theorem f{0}_append (xs ys : List Nat) : f{0} (xs ++ ys) = xs.sum + f{0} ys := by
  induction xs <;> simp_all [f{0}, Nat.add_assoc]

"""
    return "".join(block.format(number) for number in range(lines // 10))


def goal(number: int) -> str:
    return f"theorem goal (a b : Nat) (h : a + {number} < b) : a < b := by\n  "


async def by_length(lengths: list[int]) -> None:
    print("| Lines | An edit, ms | First answer, s | Lean's own check, s |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for lines in lengths:
            path, before = Path(folder) / f"Lines{lines}.lean", generated_file(lines)
            began = time.monotonic()
            async with lean_server(path, before + goal(0) + "omega"):
                lean = time.monotonic() - began
            async with tactful_server() as editor:
                first, _ = await editor.type(path, before + goal(0))
                await editor.request("tactful/premises", path, limit=1)
                edits = [await editor.type(path, before + goal(n)) for n in range(1, 16)]
            assert all(proved for _, proved in edits)
            edit = 1000 * statistics.median(seconds for seconds, _ in edits)
            print(f"| {lines:,} | {edit:.0f} | {first:.1f} | {lean:.1f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", type=Path, help="to race `try?` on")
    parser.add_argument("--count", type=int, default=40, help="theorems from each project")
    parser.add_argument("--lines", type=int, nargs="*", default=[], help="file lengths to time")
    args = parser.parse_args()
    if args.projects:
        asyncio.run(against_try(args.projects, args.count))
    if args.lines:
        asyncio.run(by_length(args.lines))
