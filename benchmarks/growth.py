"""How the time to an answer over LSP grows when a file, a goal or a query is ten times as large."""

import asyncio
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from statistics import median

from benchmarks.clients import Editor, tactful_server
from benchmarks.ghost_text import generated_file, goal

RUNS = 7
_WORDS = "the length of a reversed list is at most the sum of two sorted arrays".split()


async def _proved(editor: Editor, path: Path, text: str) -> float:
    began = time.monotonic()
    seconds, proved = await editor.type(path, text)
    if proved:
        return seconds
    # Typing got steps first, so the time runs until the search has ended.
    assert (await editor.request("tactful/suggest", path)).result == "proved"
    return time.monotonic() - began


async def _opening(editor: Editor, path: Path, lines: int, run: int) -> float:
    return await _proved(editor, path, f"-- {run}\n{generated_file(lines)}{goal(run)}")


async def _editing(editor: Editor, path: Path, lines: int, run: int) -> float:
    return await _proved(editor, path, generated_file(lines) + goal(run))


async def _goal(editor: Editor, path: Path, hypotheses: int, run: int) -> float:
    facts = " ".join(f"(h{i} : f {i} < f {i + 1})" for i in range(hypotheses))
    text = f"theorem t (f : Nat → Nat) {facts} : f 0 < f {hypotheses} + {run} := by\n  "
    return await _proved(editor, path, text)


async def _sorries(editor: Editor, path: Path, count: int, run: int) -> float:
    steps = "".join(f"  have : a + {run} ≤ b + {run + n} := by sorry\n" for n in range(count))
    editor.write(path, f"theorem t (a b : Nat) (h : a < b) : True := by\n{steps}  trivial\n")
    began = time.monotonic()
    assert (await editor.request("tactful/fillSorries", path)).closed == count
    return time.monotonic() - began


async def _query(editor: Editor, path: Path, words: int, run: int) -> float:
    editor.write(path, "")
    query, began = " ".join((_WORDS * 9)[run : run + words]), time.monotonic()
    await editor.request("tactful/premises", path, query=query, limit=20)
    return time.monotonic() - began


_MEASURES: list[tuple[str, int, Callable[[Editor, Path, int, int], Awaitable[float]]]] = [
    ("lines of a file, first answer", 500, _opening),
    ("lines of a file, after an edit", 500, _editing),
    ("hypotheses that the proof needs", 8, _goal),
    ("sorries in one declaration, all filled", 10, _sorries),
    ("words in a query", 6, _query),
]


async def main() -> None:
    print("| Input | Usual size | ms | Ten times the size, ms | Growth |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "Growth.lean"
        async with tactful_server() as editor:
            await _query(editor, path, 1, 0)  # Waits for the index.
            for name, size, measure in _MEASURES:
                usual, large = [
                    1000 * median([await measure(editor, path, n, run) for run in range(RUNS)])
                    for n in (size, 10 * size)
                ]
                print(f"| {name} | {size} | {usual:.0f} | {large:.0f} | {large / usual:.1f} |")


if __name__ == "__main__":
    asyncio.run(main())
