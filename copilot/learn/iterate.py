"""Expert iteration: `python -m copilot.learn.iterate FOLDER`.

Each round takes in the next harder part of the model-written exercises, searches with the latest
weights, keeps the shortest proof of each, and trains on those beside a sample of the first data.
"""

import argparse
import asyncio
import math
from pathlib import Path
from random import Random

from copilot.engine import Engine
from copilot.learn import corpus
from copilot.learn.examples import examples_of, reweighted
from copilot.learn.exercises import WRITTEN
from copilot.learn.network import load_network, save_network
from copilot.learn.rehearsal import rehearsals
from copilot.learn.statements import Exercise, Found, search, statements_in, write_found
from copilot.learn.tracer import find_sources
from copilot.learn.training import Recipe, best_device, score, train, writable
from copilot.model import Model, store
from copilot.model.catalogue import SLOTS
from copilot.paths import shipped_models
from copilot.propose.model import LanguageModel

FOUND_SHARE = 0.35
_OLD_EXAMPLES, _VALIDATION_STEPS, _BATCH, _LEARNING_RATE = 6000, 300, 16, 1e-4


async def _search(
    weights: Path, statements: list[Exercise], seconds: float, best: dict[Exercise, Found]
) -> None:
    async with Engine(without=["model"]) as engine:
        model = Model(store.Entry(weights.stem, SLOTS, weights))
        engine.sources = [*engine.sources, LanguageModel(engine.retrievers, model)]
        await search(engine, statements, seconds, best)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for traces, proofs and each round's weights")
    parser.add_argument("--start", type=Path, default=shipped_models() / "tactic.gguf")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--time", type=float, default=2, help="seconds for each theorem")
    parser.add_argument("--examples", type=int, default=1000, help="to train on in each round")
    args = parser.parse_args()

    device, toolchain = best_device(), corpus.traced_toolchain(args.folder)
    old = Random(0).sample(corpus.library_examples(toolchain), _OLD_EXAMPLES)
    library = rehearsals(toolchain, reweighted(old, 1 - FOUND_SHARE), device)
    unseen = Random(0).sample(corpus.validation_examples(toolchain), _VALIDATION_STEPS)
    validation = writable(rehearsals(toolchain, unseen, device))
    weights, network = args.start, load_network(args.start, device)
    statements = statements_in(sorted(WRITTEN.glob("*.lean")))
    best: dict[Exercise, Found] = {}
    print("| Round | Exercises | Proved | With a step by the model | Steps | Validation loss |")
    print(f"|---|---|---|---|---|---|\n| 0 | | | | | {score(network, validation).loss:.2f} |")
    for number in range(1, args.rounds + 1):
        reached = statements[: len(statements) * number // args.rounds]
        # A proof of one line has nothing to lose.
        wanted = [one for one in reached if one not in best or best[one].proof.count("\n") > 1]
        asyncio.run(_search(weights, wanted, args.time, best))
        write_found(statements, best, args.folder / "found")
        found = corpus.traced(find_sources([args.folder / "found"]), args.folder / "found-traced")
        steps = rehearsals(found, reweighted(examples_of(found.theorems), FOUND_SHARE), device)
        recipe = Recipe(args.examples, _BATCH, _LEARNING_RATE, math.inf, seed=number)
        train(network, library + steps, recipe, lambda done, seen: None)
        save_network(network, weights := args.folder / f"round-{number}.gguf")
        by_model = sum(proof.by_model for proof in best.values())
        counts = " | ".join(map(str, (number, len(reached), len(best), by_model, len(steps))))
        print(f"| {counts} | {score(network, validation).loss:.2f} |", flush=True)


if __name__ == "__main__":
    main()
