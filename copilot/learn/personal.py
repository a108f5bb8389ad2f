"""Fine-tunes the tactic model on a user's own proofs, and keeps it only if it got better."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

from copilot.errors import TactfulError
from copilot.learn import learned
from copilot.learn.dataset import Dataset
from copilot.learn.examples import examples_of, reweighted
from copilot.learn.network import load_network, save_network
from copilot.learn.rehearsal import rehearsals
from copilot.learn.training import Recipe, Score, best_device, score, train, writable

_MIN_TRAINING_STEPS, _MIN_HELD_OUT_STEPS, _MAX_HELD_OUT_STEPS = 20, 5, 300
_PASSES, _BATCH, _LEARNING_RATE = 3, 8, 1.5e-4


@dataclass(frozen=True)
class Lesson:
    steps: int
    before: Score
    after: Score
    kept: bool
    in_use: bool


def learn(dataset: Dataset, seconds: float, report: Callable[[str, float], None]) -> Lesson:
    """Go on from what was learned before, or else from the built-in model."""
    device = best_device()
    examples = examples_of(dataset.theorems)
    report("Preparing examples", 0)
    steps = rehearsals(dataset, reweighted(examples, 1), device) if examples else []
    training = writable([step for step in steps if step.example.theorem.split == "train"])
    held_out = writable([step for step in steps if step.example.theorem.split != "train"])
    if len(training) < _MIN_TRAINING_STEPS or len(held_out) < _MIN_HELD_OUT_STEPS:
        raise TactfulError(
            f"Too few proofs to learn from: {len(training)} steps to train on and {len(held_out)} "
            f"to check on, of the {_MIN_TRAINING_STEPS} and {_MIN_HELD_OUT_STEPS} needed"
        )
    held_out = Random(0).sample(held_out, min(len(held_out), _MAX_HELD_OUT_STEPS))

    report("Scoring the model in use", 0)
    network = load_network(learned.starting_point(), device)
    before = score(network, held_out)
    recipe = Recipe(_PASSES * len(training), _BATCH, _LEARNING_RATE, seconds)
    train(network, training, recipe, lambda done, _: report("Training", done))

    report("Scoring the new model", 1)
    with tempfile.TemporaryDirectory() as scratch:
        # What counts is the file that would be used, after its rounding to 8 bits.
        candidate = Path(scratch) / "candidate.gguf"
        save_network(network, candidate)
        after = score(load_network(candidate, device), held_out)
        kept = after.loss < before.loss
        return Lesson(len(training), before, after, kept, kept and learned.keep(candidate))
