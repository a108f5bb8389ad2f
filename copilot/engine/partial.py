"""The best partial proof in a search that failed.

The search works only on a step's first open goal, since the others are no use without it. To a
person they are, so they get a short search of their own here.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from copilot.engine.graph import Node, Step
from copilot.engine.inductions import Inductions
from copilot.engine.refute import SAMPLES, SECONDS
from copilot.engine.script import Proof
from copilot.engine.search import Search
from copilot.engine.steps import gaps_of, outlook
from copilot.lean.site import Subgoal

MOST_SPLITS = 4
MOST_STEPS_BEFORE = 2
TURNS_SECONDS = (0.1, 0.4)

Path = tuple[Step, ...]


@dataclass(frozen=True)
class Outline:
    proof: Proof
    closed: int
    promise: float = 0.0

    @property
    def rank(self) -> float:
        """A split that nobody would think of may close many cases, and leave the goal as it was."""
        return self.promise * self.closed / (self.closed + len(gaps_of(self.proof)))


def _paths(node: Node, inside: Inductions, depth: int) -> Iterator[tuple[float, Path]]:
    """Each has steps that leave one goal, and then one that leaves several."""
    for step in node.steps:
        if not step.promise or inside.repeats(step):
            continue
        if len(step.children) > 1:
            # What an applied lemma leaves are its premises, which are no cases of the goal.
            yield outlook(step) * (0.3 if step.candidate.source == "premises" else 1), (step,)
        elif depth and step.open_children:
            for promise, path in _paths(step.children[0], inside.below(step), depth - 1):
                yield step.promise * promise, (step, *path)


class Outliner:
    def __init__(
        self, search: Search, search_at: Callable[[Subgoal], Search], seconds: float
    ) -> None:
        self._search, self._search_at = search, search_at
        self._deadline = time.monotonic() + seconds
        self._searches: dict[str, Search] = {}
        self._turns: set[tuple[str, float]] = set()

    async def outlines(self, inside: Inductions) -> list[Outline]:
        """Those that close a case, the best first."""
        found = []
        paths = _paths(self._search.roots[0], inside, MOST_STEPS_BEFORE)
        for promise, (*before, split) in sorted(paths, key=lambda it: -it[0])[:MOST_SPLITS]:
            if await self._search.refutes(split, SAMPLES, SECONDS / MOST_SPLITS):
                continue
            outline = await self._split(split)
            proof = outline.proof
            for step in reversed(before):
                below = replace(proof, subgoal=step.subgoals[0])
                proof = Proof(step.parent.subgoal, step.candidate.tactic, (below,), step.leans)
            if outline.closed:
                found.append(Outline(proof, outline.closed, promise))
        return sorted(found, key=lambda outline: -outline.rank)

    async def _split(self, step: Step) -> Outline:
        """The first open goal has had its chance, so an outline always has a gap."""
        searched = await self._searched(step.open_children[1:])
        cases = [
            await self._case(goal, searched.get(child, child))
            for goal, child in zip(step.subgoals, step.children, strict=True)
        ]
        branches = tuple(case.proof for case in cases)
        proof = Proof(step.parent.subgoal, step.candidate.tactic, branches, step.leans)
        return Outline(proof, sum(case.closed for case in cases))

    async def _case(self, goal: Subgoal, node: Node) -> Outline:
        if not node.solved_by and node.goal and node.goal.head in ("And", "Iff"):
            parts = (it for it in node.steps if it.candidate.tactic == "constructor")
            if step := next(parts, None):
                outline = await self._split(step)
                if outline.closed:
                    return Outline(replace(outline.proof, subgoal=goal), outline.closed)
        return Outline(Proof.of(goal, node.solved_by), int(bool(node.solved_by)))

    async def _searched(self, nodes: Sequence[Node]) -> dict[Node, Node]:
        """Each goal as the root of its own search. All get a short turn before a long one."""
        for node in nodes:
            if node.subgoal.key not in self._searches:
                self._searches[node.subgoal.key] = self._search_at(node.subgoal)
        for seconds in TURNS_SECONDS:
            for key in (node.subgoal.key for node in nodes):
                if (key, seconds) not in self._turns:
                    self._turns.add((key, seconds))
                    until = min(self._deadline, time.monotonic() + seconds)
                    try:
                        await self._searches[key].run(until, self._deadline)
                    finally:
                        self._searches[key].pause()
        return {node: self._searches[node.subgoal.key].roots[0] for node in nodes}
