"""The AND-OR graph of a search: a goal needs one of its steps, and a step all of its goals."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from copilot.lean.goals import Goal
from copilot.lean.site import Subgoal
from copilot.propose import Candidate


@dataclass(eq=False)
class Node:
    subgoal: Subgoal
    path: tuple["Step", ...] = ()
    """The steps by which the goal was first reached."""
    weight: float = 0.0
    """How likely it is that solving this goal is the way to a proof. Zero until it is its turn."""
    goal: Goal | None = None
    steps: list["Step"] = field(default_factory=list)
    parents: list["Step"] = field(default_factory=list)
    solved_by: "Step | None" = None
    refuted: bool = False
    samples: int = 0
    """On how many values it has been tested."""

    def is_wanted(self, seen: set["Node"] | None = None) -> bool:
        """Whether a proof of this goal could still help."""
        seen = set() if seen is None else seen
        if self.solved_by or self in seen:
            return False
        seen.add(self)
        useful = (step for step in self.parents if not step.is_refuted)
        return not self.path or any(step.parent.is_wanted(seen) for step in useful)


@dataclass(eq=False)
class Step:
    parent: Node
    candidate: Candidate
    subgoals: tuple[Subgoal, ...]
    leans: frozenset[str] | None = None
    """As for an outcome."""
    children: tuple[Node, ...] = ()

    @property
    def open_children(self) -> list[Node]:
        return [child for child in self.children if not child.solved_by]

    @property
    def is_refuted(self) -> bool:
        """Whether it leaves a false goal."""
        return any(child.refuted for child in self.open_children)

    @property
    def promise(self) -> float:
        """How likely the step is to be the right one, now that its goals are known."""
        left = self.open_children
        if not left or self.is_refuted:
            return float(not left)
        value = self.candidate.promise / (1 + 0.1 * max(0, len(left) - 2))
        if self.parent.subgoal.count < max(child.subgoal.count for child in left):
            value *= 0.3  # It left something to be guessed.
        if not self.candidate.kind.opens:
            shrinkage = self.parent.subgoal.size / max(1, *(child.subgoal.size for child in left))
            value *= min(1.6, max(0.3, shrinkage))
        return min(0.95, value * (3 - 2 * len(left) / len(self.children)))

    def proof(self) -> Iterator["Step"]:
        """This step, and the steps that solve its goals."""
        yield self
        for child in self.children:
            if child.solved_by:
                yield from child.solved_by.proof()


def sources_of(steps: Iterable[Step]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(step.candidate.source for step in steps))


class Graph:
    def __init__(self) -> None:
        self._nodes: dict[str, Node] = {}

    def node(self, subgoal: Subgoal, path: tuple[Step, ...] = ()) -> Node:
        """Equal goals share one node, and so one proof."""
        return self._nodes.setdefault(subgoal.key, Node(subgoal, path))

    def add(
        self,
        parent: Node,
        candidate: Candidate,
        subgoals: tuple[Subgoal, ...],
        leans: frozenset[str] | None = None,
    ) -> Step | None:
        """None for a step that goes in a circle, or leaves the same goals as an earlier one."""
        keys = [subgoal.key for subgoal in subgoals]
        above = {parent.subgoal.key, *(step.parent.subgoal.key for step in parent.path)}
        if above.intersection(keys) or not all(subgoal.provable for subgoal in subgoals):
            return None
        if keys and any(keys == [goal.key for goal in step.subgoals] for step in parent.steps):
            return None
        step = Step(parent, candidate, subgoals, leans)
        step.children = tuple(self.node(subgoal, (*parent.path, step)) for subgoal in subgoals)
        parent.steps.append(step)
        for child in step.children:
            child.parents.append(step)
        return step

    def settle(self, step: Step) -> list[Step]:
        """Pass a solution upwards. Gives the steps that it reached and that still have goals."""
        if step.open_children:
            return [step]
        if step.parent.solved_by:
            return []
        step.parent.solved_by = step
        return [waiting for above in step.parent.parents for waiting in self.settle(above)]

    @property
    def steps(self) -> list[Step]:
        return [step for node in self._nodes.values() for step in node.steps]

    def remove(self, steps: list[Step]) -> list[Node]:
        """Take steps back. Gives the goals that are open again."""
        for step in set(steps):
            step.parent.steps.remove(step)
            for child in step.children:
                child.parents.remove(step)
        solved = [node for node in self._nodes.values() if node.solved_by]
        for node in solved:
            node.solved_by = None
        for node in solved:
            for step in node.steps:
                self.settle(step)
        return [node for node in solved if not node.solved_by]
