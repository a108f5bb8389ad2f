"""The learned ranker: a small network from a candidate's evidence to its score."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count, takewhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from copilot.paths import shipped_models
from copilot.premises.library import best
from copilot.premises.signals import Evidence
from copilot.premises.table import Rows, Scores

Layer = tuple[NDArray[np.float32], NDArray[np.float32]]


@dataclass(frozen=True)
class Ranker:
    layers: Sequence[Layer]

    @staticmethod
    def load(path: Path) -> "Ranker":
        tensors = load_file(path)
        depths = takewhile(lambda depth: f"{depth}.weight" in tensors, count())
        return Ranker([(tensors[f"{i}.weight"], tensors[f"{i}.bias"]) for i in depths])

    def save(self, path: Path) -> None:
        tensors: dict[str, NDArray[np.float32]] = {}
        for depth, (weight, bias) in enumerate(self.layers):
            tensors |= {f"{depth}.weight": np.ascontiguousarray(weight), f"{depth}.bias": bias}
        save_file(tensors, path)

    def logits(self, signals: NDArray[np.float32]) -> Scores:
        for weight, bias in self.layers[:-1]:
            signals = np.maximum(signals @ weight + bias, 0)
        weight, bias = self.layers[-1]
        return (signals @ weight + bias)[:, 0]

    def rank(self, evidence: Evidence, limit: int) -> tuple[Rows, Scores]:
        """The best rows, and each one's share of the probability of being cited."""
        if not len(evidence.rows):
            return evidence.rows, np.zeros(0)
        logits = self.logits(evidence.matrix)
        odds = np.exp(logits - logits.max())
        order = best(logits, limit)
        return evidence.rows[order], odds[order] / odds.sum()


@cache
def shipped_ranker(name: str) -> Ranker:
    return Ranker.load(shipped_models() / f"{name}.safetensors")
