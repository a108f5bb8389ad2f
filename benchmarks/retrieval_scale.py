"""The index at scale: indexing from cold, reopening, the time of a query, and memory.

python benchmarks/retrieval_scale.py Lean
python benchmarks/retrieval_scale.py --project FOLDER --pad 400000 Mathlib.Data.Real.Basic

Each phase is a fresh process on an index of its own. A query is timed as the proof search pays for
it, with its two calls into Lean. Needs symbolic links and `resource`, so not Windows.
"""

import argparse
import asyncio
import os
import resource
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

from copilot.lean.build import build_library
from copilot.lean.parts import PLUGIN
from copilot.lean.toolchain import Project
from copilot.lean.workspace import Workspace
from copilot.paths import cache_dir
from copilot.premises import Retriever
from copilot.premises.index import Index
from copilot.premises.modules import built_modules, packaged

GOALS = (
    "(a b c : Nat) (h : a ≤ b) : a * c ≤ b * c + 1",
    "(l m : List Nat) : (l ++ m).reverse.length = m.length + l.length",
    "(a : Array Nat) (i : Nat) (h : i < a.size) : (a.push 0)[i]? = some a[i]",
    "(p q : Prop) (h : ¬ (p ∨ q)) : ¬ p ∧ ¬ q",
    "(x y : Int) (h : 0 < y) : (x * y) / y % y < y",
    "{α β} (f : α → β) (p : β → Bool) (l : List α) : ∀ b ∈ (l.map f).filter p, ∃ a ∈ l, f a = b",
    "(x y : BitVec 8) : (x &&& y).toNat ≤ x.toNat",
    "(o : Option Nat) (h : o.isSome) : o.map (· + 1) ≠ none",
)
SEARCHES = (
    "the length of a reversed list",
    "addition is commutative",
    "lenght_append",
    "x * 0 = 0",
)
ROUNDS = 15


def _peak_megabytes(who: int) -> int:
    return resource.getrusage(who).ru_maxrss >> (20 if sys.platform == "darwin" else 10)


def index_only(
    project: Project, imports: list[str]
) -> tuple[int, float, list[tuple[str, str]], int]:
    began = time.perf_counter()
    index = Index(project, None)
    asyncio.run(index.ensure(imports))
    modules = [(module.name, module.olean) for module in index.library.modules]
    seconds = time.perf_counter() - began
    return len(index.library.table), seconds, modules, _peak_megabytes(resource.RUSAGE_CHILDREN)


async def _queries(project: Project, path: Path, header: str, imports: list[str]) -> str:
    workspace, retriever = Workspace(), Retriever(project)
    goals, searches = [], []
    try:
        for statement in GOALS:
            text = f"{header}example {statement} := by sorry"
            async with workspace.open(path, text, len(text) - len("sorry"), len(text)) as site:
                scope = replace(site.scope, imports=tuple(imports))
                goal = await site.describe(site.visits[0].goals[0].state)
                await retriever.for_goal(scope, goal, 32, wait=True)
                for _ in range(ROUNDS):
                    began = time.perf_counter()
                    await retriever.for_goal(scope, goal, 32, wait=True)
                    goals.append(1000 * (time.perf_counter() - began))
        for_goals = _peak_megabytes(resource.RUSAGE_SELF)
        async with workspace.open(path, header, len(header), len(header)) as site:
            scope = replace(site.scope, imports=tuple(imports))
            for query in SEARCHES:
                await retriever.search(scope, query, 10)
                began = time.perf_counter()
                await retriever.search(scope, query, 10)
                searches.append(f"{1000 * (time.perf_counter() - began):.0f}")
    finally:
        await retriever.close()
        await workspace.close()
    return (
        f"a goal: median {statistics.median(goals):.1f} ms, "
        f"95th percentile {statistics.quantiles(goals, n=20)[-1]:.1f} ms, peak {for_goals} MB\n"
        f"searches {SEARCHES}: {', '.join(searches)} ms, "
        f"peak {_peak_megabytes(resource.RUSAGE_SELF)} MB"
    )


def queries(project: Project, path: Path, header: str, imports: list[str]) -> str:
    return asyncio.run(_queries(project, path, header, imports))


def pad(modules: list[tuple[str, str]], copies: int, folder: Path) -> list[str]:
    """Offer the same modules again under other names."""
    names = []
    for copy in range(copies):
        for name, olean in modules:
            names.append(f"Pad{copy}.{name}")
            link = folder / f"{names[-1].replace('.', '/')}.olean"
            link.parent.mkdir(parents=True, exist_ok=True)
            for part in ("", ".server", ".private"):
                Path(f"{link}{part}").symlink_to(olean + part)
    return names


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("imports", nargs="+", metavar="MODULE")
    parser.add_argument("--project", type=Path)
    parser.add_argument("--pad", type=int, default=0, metavar="DECLARATIONS")
    args = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh,
    ):
        path = (args.project or Path(scratch)) / "Scale.lean"
        project = Project.find(path)
        for library in ("TactfulIndex", PLUGIN):
            build_library(project.toolchain, library)
        Path(scratch, "libraries").symlink_to(cache_dir() / "libraries")
        os.environ["TACTFUL_CACHE_DIR"] = scratch
        imports = ["Init", *args.imports]
        header = "".join(f"import {module}\n" for module in args.imports)
        count, seconds, modules, peak = fresh.submit(index_only, project, imports).result()
        print(
            f"cold: {count} declarations, {len(modules)} modules, {seconds:.1f} s, "
            f"{count / seconds:.0f} a second, indexer's peak {peak} MB"
        )
        print(f"reopen: {fresh.submit(index_only, project, imports).result()[1]:.2f} s", flush=True)
        if args.pad > count:
            imports += pad(modules, args.pad // count, Path(scratch, "pad"))
            roots = os.pathsep.join(map(str, (*project.olean_roots, Path(scratch, "pad"))))
            project = replace(project, environment={**project.environment, "LEAN_PATH": roots})
        # A search covers every built package, and is not to be timed while those are indexed.
        everything = [*imports, *packaged(built_modules(project.olean_roots))]
        fresh.submit(index_only, project, everything).result()
        if args.pad > count:
            count, seconds, modules, _ = fresh.submit(index_only, project, imports).result()
            print(f"padded to {count} declarations, {len(modules)} modules: reopen {seconds:.2f} s")
        print(fresh.submit(queries, project, path, header, imports).result())


if __name__ == "__main__":
    main()
