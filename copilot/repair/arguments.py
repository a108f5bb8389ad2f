"""Arguments that a lemma now takes in another order, or of which it takes more or fewer."""

import itertools
from collections.abc import Iterator, Sequence

from copilot.lean.syntax import IDENT, Syntax
from copilot.repair.draft import MISFIT, Change, Draft, Fault, brief
from copilot.repair.spots import Spot
from copilot.text import Edit

MOST_ARGUMENTS = 9
MOST_ORDERS = 24
SCREEN_SECONDS = 0.5


def _applications(draft: Draft, fault: Fault) -> Iterator[tuple[Syntax, list[Syntax]]]:
    """The functions that an error is about, each with its arguments."""
    if not fault.is_misfit:
        return
    error = fault.message
    tokens = draft.command.tokens_in(error.start, error.stop)
    node = next((token for token in tokens if token.text not in ("exact", "refine")), None)
    if node and node.kind == IDENT and node.stop == error.stop and "Application" not in error.text:
        yield node, []
    while node and not node.kind.startswith("Tactic.tacticSeq") and node.start >= draft.start:
        if node.kind == "Term.app" and len(node.children) <= MOST_ARGUMENTS + 1:
            yield node.children[0], node.children[1:]
            if node.stop >= error.stop:
                return
        node = node.parent


async def _fitting_orders(spot: Spot, function: str, given: Sequence[str]) -> list[list[str]]:
    """Lean tells of each beginning whether its types fit, which spares most orders."""
    orders: list[tuple[int, ...]] = [()]
    for _ in given:
        longer = [(*o, i) for o in orders for i in range(len(given)) if i not in o]
        calls = [" ".join([function, *(given[i] for i in order)]) for order in longer]
        probes = [(f"have := {call}", SCREEN_SECONDS) for call in calls]
        outcomes = await spot.site.screen(spot.subgoal.state, probes, first=False, inspect=True)
        fits = zip(longer, outcomes, strict=False)
        orders = [order for order, it in fits if not MISFIT.search(it.message)][:MOST_ORDERS]
    return [[given[i] for i in order] for order in orders]


def _other_counts(given: list[str], facts: list[str]) -> Iterator[list[str]]:
    """Arguments become implicit or explicit from the front, and hypotheses come and go anywhere."""
    places = range(len(given) + 1)
    yield from (given[count:] for count in places[1:])
    yield from ([*given[:i], *given[i + 1 :]] for i in places[:-1])
    yield from ([*given[:i], *["_"] * n, *given[i:]] for n in (1, 2, 3) for i in places)
    yield from ([*given[:i], fact, *given[i:]] for fact in facts for i in reversed(places))
    for fact, i in itertools.product(facts, reversed(places[:-1])):
        yield [*given[:i], f"({given[i]} {fact})", *given[i + 1 :]]


def shorter_tuples(draft: Draft, fault: Fault) -> Iterator[Change]:
    """An earlier step may have simplified away a part that a `⟨…⟩` still provides."""
    error = fault.message
    for node in fault.step.parts() if fault.step else ():
        parts = node.children[1:-1:2]
        if (
            node.kind == "Term.anonymousCtor"
            and node.start <= error.start < node.stop
            and parts[1:]
        ):
            spans = [(a.stop, b.stop) for a, b in itertools.pairwise(parts)][::-1]
            for start, stop in [*spans, (parts[0].start, parts[1].start)]:
                summary = f"remove {brief(draft.text[start:stop].strip(', '))}"
                yield Change(Edit(start, stop, ""), "arguments", summary)


async def rearrangements(draft: Draft, fault: Fault, spot: Spot | None) -> list[Change]:
    changes, text = [], draft.text
    facts = [*(spot.facts[:4] if spot else ()), "(by omega)"]
    for function, arguments in _applications(draft, fault):
        start, stop = function.start, [function, *arguments][-1].stop
        name, given = text[start : function.stop], [text[a.start : a.stop] for a in arguments]
        orders = await _fitting_orders(spot, name, given) if spot and len(given) > 1 else []
        if not spot or len(orders) == MOST_ORDERS:
            for i, j in itertools.combinations(range(len(given)), 2):
                swapped = {i: j, j: i}
                orders.append([given[swapped.get(k, k)] for k in range(len(given))])
        calls = [" ".join([name, *order]) for order in [*orders, *_other_counts(given, facts)]]
        whole = f"({text[start:stop]})" if given else name
        calls += [f"{whole}.symm", *(" ".join([f"{name}.{way}", *given]) for way in ("mp", "mpr"))]
        for call in dict.fromkeys(calls):
            summary = f"replace {brief(text[start:stop])} with {brief(call)}"
            is_bare = call == name and text[start - 1] + text[stop : stop + 1] == "()"
            edit = Edit(start - is_bare, stop + is_bare, call)
            changes.append(Change(edit, "arguments", summary, True))
    return changes
