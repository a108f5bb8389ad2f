"""Finds the broken proofs of a command, and tells them from statements and data."""

from dataclasses import dataclass
from pathlib import Path

from copilot.lean.site import Message, Verdict
from copilot.lean.syntax import IDENT, THEOREMS, Command, Declaration
from copilot.lean.tactics import blocks_in
from copilot.lean.workspace import Workspace
from copilot.repair.draft import Draft, is_deprecation
from copilot.repair.indenting import unindented
from copilot.text import Edit, line_end

NOT_IN_A_PROOF = "the error is not in a proof"
_NUMBERS = {"ℕ": "Nat", "ℤ": "Int", "ℚ": "Rat"}
UNINDENTED = "the lines below `by` are not indented"


@dataclass(frozen=True)
class Untouchable:
    """An error that no change to a proof can end."""

    name: str | None
    error: Message


def not_in_a_proof(command: Command, error: Message) -> str:
    """Without Mathlib, Lean takes `ℕ` for a variable, and complains of something else."""
    said = f"{NOT_IN_A_PROOF}: {error.heading}"
    for sign, name in _NUMBERS.items():
        is_used = any(token.kind == IDENT and token.text == sign for token in command.tokens)
        if is_used and not command.guessed:
            return f"{said} ({sign} is Mathlib's notation, and Lean's own name is {name})"
    return said


async def _is_proof(
    workspace: Workspace, path: Path, text: str, start: int, stop: int
) -> tuple[bool, Verdict]:
    probe = Edit(start, stop, "sorry").applied_to(text)
    async with workspace.open(path, probe, start, start + len("sorry")) as site:
        goals = [goal for visit in site.visits for goal in visit.goals]
        return bool(goals) and all(goal.provable for goal in goals), site.baseline


async def survey(workspace: Workspace, path: Path, command: Command) -> list[Draft | Untouchable]:
    if not command.declarations:
        return []
    start = command.node.start
    async with workspace.open(path, command.text, start, start + 1) as site:
        verdict = site.baseline
    declarations, found = verdict.command.declarations, []
    edges = [start, *(one.start for one in declarations[1:]), verdict.command.end + 1]
    for number, declaration in enumerate(declarations):
        own = (edges[number], edges[number + 1] - 1)
        found += await _survey(workspace, path, verdict, declaration, own)
    return found


async def _survey(
    workspace: Workspace,
    path: Path,
    verdict: Verdict,
    declaration: Declaration,
    own: tuple[int, int],
) -> list[Draft | Untouchable]:
    text, name, term = verdict.command.text, declaration.name, declaration.term
    start, stop = (term or declaration.value).start, declaration.value.stop
    replaceable = term is not None and not declaration.value.find("Term.whereDecls")
    whole = Draft(name, verdict, start, stop, own, replaceable)
    if (failure := verdict.command.failure) is not None:
        if not own[0] <= failure <= own[1]:
            return []
        in_tactics = any(t.text.endswith("by") for t in verdict.command.tokens_in(start, failure))
        if failure < start or not (declaration.keyword.text in THEOREMS or in_tactics):
            return [Untouchable(name, whole.faults[0].message)]
        return [Draft(name, verdict, start, line_end(text, failure), own, replaceable)]
    is_last = declaration is verdict.command.declarations[-1]
    if is_last and await unindented(workspace, path, verdict.command):
        return [Untouchable(name, Message(start, stop, True, UNINDENTED))]
    messages = (m for m in verdict.messages if own[0] <= m.start <= own[1])
    if not (noted := [m for m in messages if m.error or is_deprecation(m)]):
        return []
    stated = [m for m in noted if m.error and m.start < start]
    is_proof = declaration.keyword.text in ("theorem", "lemma")
    if term:
        is_proof, without_proof = await _is_proof(workspace, path, text, start, stop)
        if is_proof:
            stated = [m for m in without_proof.errors if own[0] <= m.start < start]
    if stated:
        return [Untouchable(name, stated[0])]
    drafts = [whole] if is_proof else await proofs_in_data(workspace, path, whole)
    others = [m for m in noted if m.error and not any(draft.owns(m) for draft in drafts)]
    return [
        *(draft for draft in drafts if draft.faults or draft.deprecations),
        *(Untouchable(name, error) for error in others[:1]),
    ]


async def proofs_in_data(workspace: Workspace, path: Path, whole: Draft) -> list[Draft]:
    """The `by` blocks that prove a proposition, and that have an error or have been changed."""
    drafts: list[Draft] = []
    for block in blocks_in(whole.command, whole.start, whole.stop):
        span = (block.opener.start, block.stop)
        if block.opener.text not in ("by", "decreasing_by") or (
            drafts and span[0] < drafts[-1].stop
        ):
            continue
        draft = Draft(whole.name, whole.verdict, *span, span, False)
        is_changed = any(span[0] <= start <= span[1] for _, (start, _) in whole.standing)
        if (draft.faults or draft.deprecations or is_changed) and (
            await _is_proof(workspace, path, draft.text, block.start, block.stop)
        )[0]:
            drafts.append(draft)
    return drafts
