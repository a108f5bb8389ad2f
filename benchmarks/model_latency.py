"""Times the chosen model on real goals, with their premises, as the search asks it."""

import argparse
import asyncio
import json
import time
from pathlib import Path

import numpy as np

from benchmarks.proofs.problems import sample
from benchmarks.sampling import model_cpu_seconds
from copilot.lean.workspace import Workspace
from copilot.model import open_model
from copilot.propose import Situation
from copilot.propose.model import LanguageModel
from copilot.propose.retrievers import Retrievers


async def measure(source: Path, count: int) -> dict[str, float]:
    workspace, retrievers = Workspace(), Retrievers(None)
    if (chosen := open_model()) is None:
        raise SystemExit("no model can run here: see `tactful doctor`")
    model = LanguageModel(retrievers, chosen)
    times, cpu, tactics = [], [], []
    try:
        for batch in sample("goals", source, count, count, seed=0):
            for problem in batch.problems:
                posed = problem.posed(batch.text)
                hole = len(posed) - len("sorry"), len(posed)
                async with workspace.open(batch.path, posed, *hole) as site:
                    goal = await site.describe(site.visits[0].goals[0].state)
                    await retrievers.at(site.scope).ready(site.scope)
                    await retrievers.for_goal(site.scope, goal)
                    situation = Situation(site, goal, (), "", None)
                    started = time.perf_counter()
                    tactics.append(len(list(await model.propose(situation))))
                    times.append(1000 * (time.perf_counter() - started))
                    cpu.append(1000 * model_cpu_seconds())
    finally:
        await model.close()
        await retrievers.close()
        await workspace.close()
    return {
        "goals": len(times),
        "first_ms": round(times[0]),
        "median_ms": round(np.median(times[1:])),
        "median_cpu_ms": round(np.median(np.diff(cpu))),
        "ninetieth_percentile_cpu_ms": round(np.percentile(np.diff(cpu), 90)),
        "mean_tactics": round(float(np.mean(tactics)), 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a folder or file with theorems")
    parser.add_argument("--count", type=int, default=35)
    args = parser.parse_args()
    print(json.dumps(asyncio.run(measure(args.source, args.count))))


if __name__ == "__main__":
    main()
