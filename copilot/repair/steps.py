"""Steps that have become needless, and steps that are now missing."""

import asyncio
import contextlib
import itertools
from collections.abc import Iterator

from copilot.engine.edits import FORMER_WAYS
from copilot.engine.script import Proof, Style, renamed
from copilot.lean.tactics import Tactic
from copilot.lean.worker import RefusedError
from copilot.propose import Candidate, Situation
from copilot.repair.draft import Change, Draft, Fault, brief
from copilot.repair.layout import removing, replacing, separator
from copilot.repair.names import names_in, written
from copilot.repair.spots import Spot
from copilot.text import Edit

STEPS_BACK = 3
SLOW_SOURCE_SECONDS = 0.6
MOST_NEW_STEPS = 60


def removals(draft: Draft, fault: Fault) -> Iterator[Change]:
    if not (step := fault.step):
        return
    last = step.block.tactics[-1]
    spans = [(step, step), (step, last)]
    if fault.is_idle and step.block.parent:
        spans.append((step.block.parent, step.block.parent))
    spans += [(other, other) for other in itertools.islice(step.earlier, STEPS_BACK)]
    for first, final in dict.fromkeys(spans):
        if edit := removing(draft.command, first, final):
            summary = f"remove {brief(draft.amended.was(first.start, final.stop))}"
            yield Change(edit, "removal", summary, fault.is_idle and first is step)
    for start, stop in _parts(draft, step):
        if start <= fault.at < stop:
            summary = f"remove {brief(draft.amended.was(start, stop))}"
            yield Change(Edit(start, stop, ""), "removal", summary, fault.is_idle)


def _parts(draft: Draft, step: Tactic) -> Iterator[tuple[int, int]]:
    """The links of a chain and the cases, each from the end of what comes before it."""
    for node in [*step.parts(), *(step.block.parent.parts() if step.block.parent else ())]:
        if [part.text for part in node.children[1:2]] == ["<;>"]:
            yield node.children[0].stop, node.stop
        elif node.kind in ("Tactic.inductionAlt", "Term.matchAlt"):
            yield draft.command.tokens_in(0, node.start)[-1].stop, node.stop


def _bindings(draft: Draft, fault: Fault, step: Tactic, spot: Spot) -> Iterator[str]:
    """Steps that bring in the names that the rest of the proof uses."""
    if not (fault.is_unknown_name and (place := written(draft, fault.message))):
        return
    unknown, hidden = place[1], len(spot.subgoal.names)
    yield from (f"rename_i {unknown}{' _' * later}" for later in range(hidden))
    heads = (name.text.partition(".")[0] for name in names_in(draft, step.start, step.block.stop))
    free = [n for n in heads if len(n) <= 3 and n.islower() and n not in spot.hypotheses]
    others = [name for name in dict.fromkeys(free) if name not in (unknown, "rfl", "id")][:2]
    for count in range(1, 5):
        for names in dict.fromkeys(itertools.permutations([unknown, *others, "_", "_"], count)):
            if unknown in names and count <= len(spot.goal.binders):
                yield f"intro {' '.join(names)}"
    yield from (f"{tactic} {unknown}" for tactic in ("intro", "ext", "funext", "by_contra"))


async def new_steps(draft: Draft, fault: Fault, step: Tactic, spot: Spot) -> list[Change]:
    """One step before `step`, or in its place, from the engine's sources."""
    declaration = draft.command.declaration_at(step.start)
    situation = Situation(spot.site, spot.goal, (), "", declaration)
    candidates: list[Candidate] = []
    for source in spot.engine.sources:
        with contextlib.suppress(TimeoutError, RefusedError):
            async with asyncio.timeout(SLOW_SOURCE_SECONDS if source.in_background else None):
                candidates += await source.ask(situation)
    candidates.sort(key=lambda c: c.chance * c.promise / (5 + c.cost_ms), reverse=True)
    proposed = [
        renamed(Proof(spot.subgoal, c.tactic), Style.BULLETS) for c in candidates if c.promise
    ]
    tactics = [*_bindings(draft, fault, step, spot), *proposed[:MOST_NEW_STEPS], "symm"]
    gap = separator(draft.command, step)
    tactics = [tactic.replace("\n", gap) for tactic in dict.fromkeys(tactics)]
    changes = [
        Change(Edit(step.start, step.start, tactic + gap), "step", f"add {brief(tactic)}")
        for tactic in tactics
    ]
    if step is fault.step and step is not step.block.tactics[-1]:
        old = brief(draft.amended.was(step.start, step.stop))
        changes += [
            Change(
                replacing(draft.command, step.start, step.stop, t),
                "step",
                f"replace {old} with {brief(t)}",
            )
            for t in tactics
        ]
    return changes


def generalizations(induction: Tactic, spot: Spot) -> Iterator[Change]:
    """An induction hypothesis that is too weak, because other variables stay fixed in it."""
    own = [part for part in induction.parts() if part.text]
    head = list(itertools.takewhile(lambda it: it.text not in ("with", "<;>"), own))
    words = [it.text for it in head]
    data = (it for it in spot.goal.hypotheses if not it.is_proof and it.head not in ("sort", "→"))
    names = [it.name for it in data if it.name in spot.hypotheses and it.name not in words]
    for chosen in dict.fromkeys([" ".join(names), *names] if names else []):
        added = " generalizing" * ("generalizing" not in words) + f" {chosen}"
        edit = Edit(head[-1].stop, head[-1].stop, added)
        yield Change(edit, "step", f"generalize {chosen} in the induction")


def as_before(draft: Draft) -> Iterator[Change]:
    """Has the failing step, or else the whole proof, run as it did in an older Lean."""
    fault = draft.faults[0]
    is_old = all(change.kind not in ("translation", "slip") for change in draft.changes)
    if not fault.step or fault.is_unknown_name or not is_old:
        return
    for step in dict.fromkeys([fault.step, [fault.step, *fault.step.earlier][-1]]):
        gap = separator(draft.command, step).replace("; ", " ")
        for option in FORMER_WAYS:
            edit = Edit(step.start, step.start, option + gap)
            if not draft.absorbs(edit):
                yield Change(edit, "option", f"add `{option}`")


def tolerance(draft: Draft, fault: Fault) -> Iterator[Change]:
    """A last tactic for many goals gets a `try`, so that each where it fails is left for later."""
    step = fault.step
    while step and not step.block.closes:
        step = step.block.parent
    if not step or fault.unfinished or step is not step.block.tactics[-1]:
        return
    parts = step.node.children
    if parts[1:] and (parts[0].text == "all_goals" or parts[1].text == "<;>"):
        last, text = parts[-1], draft.text
        if last.start <= fault.at and "\n" not in text[last.start : last.stop]:
            summary = f"let {brief(draft.amended.was(last.start, last.stop))} fail at some goals"
            yield Change(Edit(last.start, last.start, "try "), "step", summary, True)
