"""First drafts: how many of those that Lean rejects `tactful finish` gets through.

python -m benchmarks.finish benchmarks/drafts/report [--time 10] [--out FOLDER]
"""

import argparse
import asyncio
import re
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from copilot.engine import Engine
from copilot.files import lean_files, read_document
from copilot.lean.site import SORRY_WARNING
from copilot.lean.textual.source import code, headings, without_body
from copilot.lean.toolchain import Toolchain
from copilot.repair.finishing import finish_document


def _is_accepted(toolchain: Toolchain, text: str) -> bool:
    done = subprocess.run(
        [toolchain.lean, "--stdin"],
        input=text,
        env=toolchain.environment,
        capture_output=True,
        encoding="utf-8",
    )
    return done.returncode == 0 and SORRY_WARNING not in done.stdout


def statements(text: str) -> list[str]:
    """They are read without Lean, so that this judge shares no mistake with the edits."""
    blanked = code(text)
    stated = (without_body(blanked[one.start : one.stop]) for one in headings(text))
    return [" ".join(re.sub(r"^lemma\b", "theorem", one).split()) for one in stated]


def _is_faithful(old: str, new: str) -> bool:
    comments = re.findall("--.*", old)
    return statements(old) == statements(new) and all(comment in new for comment in comments)


async def _outcome(engine: Engine, path: Path, seconds: float, out: Path) -> tuple[str, str]:
    document, toolchain = read_document(path), Toolchain.find(path.parent)
    if await asyncio.to_thread(_is_accepted, toolchain, document.text):
        return "compiled as written", ""
    (copy := out / path.name).write_text(document.text, "utf-8")
    done = await finish_document(engine, copy, document, seconds=seconds)
    copy.write_text(done.text, "utf-8")
    if not _is_faithful(document.text, done.text):
        return "damaged", ""
    if await asyncio.to_thread(_is_accepted, toolchain, done.text):
        return "finished", ""
    left = [it.result.message for it in done.report.findings if it.result.kind != "proved"]
    return (
        ("left", "; ".join(map(str, left))) if left or done.report.errors else ("misreported", "")
    )


async def run(paths: list[Path], seconds: float, out: Path) -> None:
    counts = Counter[str]()
    async with Engine() as engine:
        for path in lean_files(paths):
            began = time.monotonic()
            outcome, reason = await _outcome(engine, path, seconds, out)
            counts[outcome] += 1
            print(f"{path.stem}: {outcome} ({time.monotonic() - began:.0f} s) {reason}", flush=True)
    rejected = counts.total() - counts["compiled as written"]
    print(f"Finished {counts['finished']} of {rejected} drafts that Lean rejects: {dict(counts)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="drafts, or folders of them")
    parser.add_argument("--time", type=float, default=10.0, help="for each error")
    parser.add_argument("--out", type=Path, help="keeps the results in this folder")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        out = args.out or Path(scratch)
        out.mkdir(parents=True, exist_ok=True)
        asyncio.run(run(args.paths, args.time, out))


if __name__ == "__main__":
    main()
