"""The learned estimate of how likely a piece of work is to end up in the proof.

It is log-linear, so that it splits into a factor for the goal and one for the candidate.
`copilot.learn.ordering` fits it to the trials of earlier searches.
"""

import json
import math
import re
from dataclasses import dataclass
from functools import cache

from copilot.engine.graph import Node
from copilot.paths import shipped_models
from copilot.propose import Candidate, Source

Work = Candidate | Source | None
"""Screening a candidate, asking a source, or (None) reading a goal for the first time."""

Features = dict[str, float]
WEIGHT = "log weight"
UNTRAINED: Features = {WEIGHT: 1.0, "log chance": 1.0, "log promise": 0.5}

_MARKS = re.compile(r"\[|←| at | using | generalizing |\+lax|\n|\.symm|rfl⟩")


def features(node: Node, work: Work) -> Features:
    """Everything but the goal's weight, which changes as the search goes on."""
    after = node.path[-1].candidate.kind.name if node.path else "start"
    numbers = {}
    if isinstance(work, Candidate):
        kind = f"{work.source} {work.kind.name} {''.join(sorted(set(_MARKS.findall(work.tactic))))}"
        numbers = {"log chance": math.log(work.chance), f"from {work.source}": 1.0}
        numbers["log promise"] = math.log(work.promise or 1)
    elif work:
        kind, numbers = f"ask {work.name}", {"log chance": math.log(work.chance)}
    else:
        kind = "read"
    head = node.goal.head if node.goal and work else ""
    contexts = (kind, f"{kind} after {after}", f"{kind} on {head}", f"after {after}")
    return {**numbers, **dict.fromkeys((*contexts, f"depth {min(len(node.path), 5)}"), 1.0)}


@dataclass(frozen=True)
class Ordering:
    coefficients: Features

    def of_work(self, node: Node, work: Work) -> float:
        known = self.coefficients
        return math.exp(sum(known.get(name, 0) * x for name, x in features(node, work).items()))

    def of_goal(self, node: Node) -> float:
        return float(node.weight ** self.coefficients[WEIGHT])


@cache
def shipped_ordering() -> Ordering:
    path = shipped_models() / "ordering.json"
    return Ordering(json.loads(path.read_bytes()) if path.exists() else UNTRAINED)
