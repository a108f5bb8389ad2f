"""Fits the search's ordering to recorded trials.

python -m copilot.learn.ordering TRIALS OUT [EARLIER]

With an earlier ordering, it fits only what that one has never seen.
"""

import json
import math
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from copilot.engine.ordering import UNTRAINED, WEIGHT, Features, features
from copilot.engine.search import Search
from copilot.propose import Source

# How firmly a coefficient is held at its untrained value.
STIFFNESS = 2.0
SMALLEST_KEPT = 0.02


def trials_of(search: Search) -> list[tuple[Features, bool]]:
    """Each piece of work of a search, and whether the proof needed it."""
    needed = {step.parent: step.candidate for step in search.proof_steps} if search.solved else {}
    trials = []
    for node, weight, work in search.trials:
        used = needed.get(node)
        if used and isinstance(work, Source):
            useful = used.source == work.name
        else:
            useful = used is not None and (work is None or work.tactic == used.tactic)  # type: ignore[union-attr]
        trials.append(({**features(node, work), WEIGHT: math.log(weight)}, useful))
    return trials


def fit(trials: list[tuple[Features, bool]], kept: Features | None = None) -> Features:
    """Poisson regression, drawn towards the sources' own estimates. `kept` stays as it is."""
    kept = kept or {}
    names = ["", *sorted({name for row, _ in trials for name in row} - kept.keys())]
    given = np.array([sum(kept.get(name, 0) * x for name, x in row.items()) for row, _ in trials])
    column = {name: number for number, name in enumerate(names)}
    cells = [
        (i, column[name], x)
        for i, (row, _) in enumerate(trials)
        for name, x in {"": 1, **row}.items()
        if name in column
    ]
    rows, columns, values = zip(*cells, strict=True)
    design = sparse.csr_array((values, (rows, columns)), dtype=float)
    useful = np.array([label for _, label in trials], float)
    prior = np.array([UNTRAINED.get(name, 0.0) for name in names])
    stiffness = np.array([STIFFNESS * bool(name) for name in names])

    def loss(coefficients: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores, pull = given + design @ coefficients, stiffness * (coefficients - prior)
        rates = np.exp(np.minimum(scores, 10))
        value = rates.sum() - useful @ scores + pull @ (coefficients - prior) / 2
        return value, design.T @ (rates - useful) + pull

    fitted = optimize.minimize(
        loss, prior, jac=True, method="L-BFGS-B", options={"maxiter": 1000}
    ).x
    new = zip(names[1:], fitted[1:], strict=True)
    return kept | {name: round(float(x), 3) for name, x in new if abs(x) >= SMALLEST_KEPT}


if __name__ == "__main__":
    with Path(sys.argv[1]).open(encoding="utf-8") as lines:
        recorded = [trial for line in lines for trial in json.loads(line)]
    earlier = json.loads(Path(sys.argv[3]).read_bytes()) if sys.argv[3:] else None
    Path(sys.argv[2]).write_text(
        json.dumps(fit(recorded, earlier), indent=0, ensure_ascii=False) + "\n", "utf-8"
    )
