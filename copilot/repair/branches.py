"""The parts of a proof around an error that can be proved apart, or left as a `sorry`."""

from collections.abc import Iterator
from dataclasses import dataclass

from copilot.lean.syntax import Syntax
from copilot.lean.tactics import Tactic
from copilot.repair.draft import Draft, Fault

_BLOCKS = ("Tactic.tacticSeq", "Term.byTactic")


@dataclass(frozen=True)
class Branch:
    start: int
    stop: int
    step: Tactic | None
    """It runs from this step to the end of its block. Otherwise it is a term."""


def values_around(draft: Draft, fault: Fault) -> Iterator[Syntax]:
    """What stands after a `:=` or a `=>` and holds the error, from the inside out."""
    error = fault.message
    node = next(iter(draft.command.tokens_in(error.start, error.start + 1)), None)
    while node and node.parent and node.start > draft.start:
        before = node.parent.children[: node.parent.children.index(node)][-1:]
        if before and before[0].text in (":=", "=>") and node.stop >= min(error.stop, draft.stop):
            yield node
        node = node.parent


def branches(draft: Draft, fault: Fault) -> list[Branch]:
    """Ever larger ones."""
    step, error = fault.step, fault.message
    steps = [step, step.block.tactics[0]] if step else []
    while step and (step := step.block.parent):
        steps.append(step.block.tactics[0])
    found = [Branch(first.start, first.block.stop, first) for first in dict.fromkeys(steps)]
    terms = [(it.start, it.stop) for it in values_around(draft, fault) if it.kind not in _BLOCKS]
    if not steps and draft.start <= error.start < error.stop <= draft.stop:
        terms.append((error.start, error.stop))
    if draft.is_term and not (steps and steps[-1].block.opener.start == draft.start):
        terms.append((draft.start, draft.stop))
    found += [Branch(start, stop, None) for start, stop in dict.fromkeys(terms)]
    return sorted(found, key=lambda branch: branch.stop - branch.start)
