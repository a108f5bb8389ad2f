"""Real breakage: how many of the theorems that a newer Lean rejects Tactful mends.

python -m benchmarks.repair PROJECT [--time 10] [--out FOLDER] [--minutes 600]

PROJECT is a Lake project that was written for an older Lean. The work is done on a copy. Lake says
what is broken, before and after. A file that still does not build hides those that import it, so
the report names them too.
"""

import argparse
import asyncio
import re
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.finish import statements
from copilot.engine import Engine
from copilot.errors import TactfulError
from copilot.files import lean_files, read_document, rewrite
from copilot.lean.textual.source import headings
from copilot.project.building import Build
from copilot.repair import repair_file
from copilot.text import Document

_THEOREMS = ("theorem", "lemma")
Key = tuple[int, str, str | None]
"""A command's number in its file, its keyword and its name."""


def _rejected(build: Build, path: Path, document: Document) -> set[Key]:
    lines = re.findall(r"^error: .*?\.lean:(\d+):\d+:", build.log(path), re.M)
    places = [document.offset(int(line) - 1, 0) for line in lines]
    commands = enumerate(headings(document.text))
    return {
        (number, it.keyword, it.name)
        for number, it in commands
        if any(it.start <= place < it.stop for place in places)
    }


async def _mend(engine: Engine, path: Path, seconds: float) -> None:
    """As `tactful repair --write` does."""
    document = read_document(path)
    repairs = await repair_file(engine, path, document.text, seconds)
    mended = document.edited(repair.edit for repair in repairs if repair.edit)
    if statements(Document(mended).text) != statements(document.text):
        raise TactfulError("A STATEMENT WAS CHANGED, so the file counts as not mended")
    rewrite(path, document.raw, mended)


async def run(root: Path, seconds: float, minutes: float) -> None:
    paths, broken = lean_files([root]), dict[Path, set[Key]]()
    deadline = time.monotonic() + 60 * minutes
    async with Engine() as engine:
        while True:
            build = await asyncio.to_thread(Build, root, paths)
            failing = [it for it in paths if build.complaint(it) and it not in broken]
            if not failing or time.monotonic() > deadline:
                break
            for path in (path for path in failing if time.monotonic() < deadline):
                broken[path] = _rejected(build, path, read_document(path))
                try:
                    await _mend(engine, path, seconds)
                except TactfulError as error:
                    print(f"{path.name}: {error}", flush=True)
    counts = Counter[tuple[bool, bool]]()
    for path, keys in broken.items():
        left = _rejected(build, path, read_document(path))
        for key in sorted(keys):
            is_mended = key not in left and not build.obstacle(path)
            counts[key[1] in _THEOREMS, is_mended] += 1
            print(f"{path.name}: {key[1]} {key[2] or ''}: {'mended' if is_mended else 'left'}")
    for is_theorem, kind in ((True, "theorems"), (False, "other commands")):
        mended = counts[is_theorem, True]
        print(f"Mended {mended} of {mended + counts[is_theorem, False]} {kind}.")
    whole = sum(not build.complaint(path) and not build.obstacle(path) for path in broken)
    hidden = [path.stem for path in paths if build.obstacle(path)]
    print(f"{whole} of {len(broken)} broken files build now. Never reached: {hidden or 'none'}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--time", type=float, default=10.0, help="for each error")
    parser.add_argument("--out", type=Path, help="keeps the mended copy in this new folder")
    parser.add_argument("--minutes", type=float, default=600.0, help="start no file after this")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = (args.out or Path(scratch) / "project").resolve()
        shutil.copytree(args.project, root, symlinks=True)
        asyncio.run(run(root, args.time, args.minutes))


if __name__ == "__main__":
    main()
