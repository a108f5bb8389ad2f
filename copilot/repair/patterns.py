"""Patterns and lists of names that no longer fit what Lean hands them."""

import itertools
import re
from collections.abc import Iterator

from copilot.lean.syntax import ATOM, IDENT, Syntax
from copilot.lean.tactics import Tactic
from copilot.repair.draft import Change, Draft, Fault, brief
from copilot.text import Edit

MOST_PARTS = 4
MOST_SHIFT = 4
_SIDES = {"fst": "snd", "snd": "fst", "1": "2", "2": "1"}
_NAMING = ("rename_i", "case", "next")


def _tuples(step: Tactic) -> Iterator[list[Syntax]]:
    """The parts of each tuple that a function in the step takes apart."""
    for node in step.parts():
        if node.kind in ("Term.anonymousCtor", "Term.tuple"):
            parts = [it for it in node.children if it.kind in (IDENT, "Term.hole")]
            rest = node.parent.children[node.parent.children.index(node) :] if node.parent else []
            is_bound = any(it.text in ("=>", "↦") for it in rest) or node.is_in(
                "Term.anonymousCtor"
            )
            is_flat = len(parts) == sum(
                it.kind != ATOM and "Paren" not in it.kind for it in node.children
            )
            if is_bound and is_flat and 1 < len(parts) <= MOST_PARTS:
                yield parts


def reorderings(draft: Draft, fault: Fault) -> Iterator[Change]:
    """The state of a `do` loop is a tuple whose order is Lean's choice, and has changed before."""
    text = draft.text
    for step in [fault.step, *fault.step.earlier] if fault.step else ():
        if step.keyword != "mvcgen":
            continue
        alike: dict[tuple[str, ...], list[list[Syntax]]] = {}
        for parts in _tuples(step):
            alike.setdefault(tuple(text[it.start : it.stop] for it in parts), []).append(parts)
        for names, places in alike.items():
            for order in [*itertools.permutations(names)][:0:-1]:
                pairs = (pair for parts in places for pair in zip(parts, order, strict=True))
                edits = [Edit(part.start, part.stop, name) for part, name in pairs]
                yield Change.of(edits, text, "pattern", f"put {', '.join(order)} in this order")
        own = (it for it in step.parts() if it.text)
        sides = [
            Edit(token.start + found.start(), token.start + found.end(), _SIDES[found[0]])
            for token in own
            for found in re.finditer(r"\b(fst|snd|1|2)$", token.text)
            if text[token.start + found.start() - 1] == "."
        ]
        if sides:
            yield Change.of(
                sides, text, "pattern", "exchange the first and the second part of a pair"
            )


def explicit_cases(draft: Draft, fault: Fault) -> Iterator[Change]:
    """A case that names its implicit fields too needs an `@`."""
    tokens = draft.command.tokens_in(fault.message.start, fault.message.stop)
    if fault.has_spare_names and tokens[1:] and tokens[0].text == "|" and tokens[1].kind == IDENT:
        tag = tokens[1]
        yield Change(Edit(tag.start, tag.start, "@"), "pattern", f"write @{tag.text}", True)


def _names(step: Tactic) -> list[Syntax]:
    tokens = itertools.takewhile(lambda token: token.text != "=>", step.node.tokens)
    return [*tokens][2 if step.keyword == "case" else 1 :]


def renumberings(draft: Draft, fault: Fault) -> Iterator[Change]:
    """`rename_i`, `case` and `next` count from the last hypothesis, so any new one shifts them."""
    if not (fault.step and (fault.is_misfit or fault.is_unknown_name or fault.has_spare_names)):
        return
    steps = (step for step in [fault.step, *fault.step.earlier] if step.keyword in _NAMING)
    if not (tokens := next(filter(None, map(_names, steps)), None)):
        return
    start, stop, names = tokens[0].start, tokens[-1].stop, [token.text for token in tokens]
    shifts = range(1, MOST_SHIFT + 1)
    lists = [names[count:] for count in shifts] if fault.has_spare_names else []
    for count in shifts:
        lists += [names[:-count]] * (set(names[-count:]) == {"_"}) + [names + ["_"] * count]
    for i in reversed(range(len(names))):
        lists += [[*names[:i], *names[i + 1 :]], [*names[:i], "_", *names[i:]]]
    for new in dict.fromkeys(" ".join(one) for one in lists if one):
        summary = f"replace {brief(draft.text[start:stop])} with {brief(new)}"
        yield Change(Edit(start, stop, new), "pattern", summary, True)
