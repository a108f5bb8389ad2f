"""The one check that every change to a proof passes, whichever command or request makes it."""

import re
from collections.abc import Sequence
from pathlib import Path

from copilot.lean.names import IDENTIFIER
from copilot.lean.site import SORRY_WARNING, Site, Verdict
from copilot.lean.strays import indent, is_within_proof, stands_apart, strays
from copilot.lean.syntax import Command
from copilot.lean.textual.source import code, headings
from copilot.lean.workspace import Workspace
from copilot.text import Edit, applied, column, line_end, line_start, moved

Span = tuple[int, int]
_PLACEHOLDERS = ("sorry", "admit", "skip")
_LACKING = re.compile("unsolved goals|Alternative .* has not been provided|Missing cases")
FORMER_WAYS = (
    "set_option backward.isDefEq.respectTransparency false in",
    "set_option backward.defeqAttrib.useBackward true in",
)
"""The only options that an edit may set. They change what tactics unfold, and not the kernel."""


def commented(text: str, margin: int) -> str:
    """Each line behind a `--`, where nothing that it holds has any effect."""
    first, *others = text.split("\n")
    lines = [first, *(re.sub(f"^ {{0,{margin}}}", "", line) for line in others)]
    return ("\n" + " " * margin).join(f"-- {line}".rstrip(" ") for line in lines)


def retiring(text: str, start: int, stop: int) -> Edit:
    """Puts a `sorry` in place of the last code on some lines, and that code in a comment."""
    margin = column(text, start)
    return Edit(start, stop, f"{commented(text[start:stop], margin)}\n{' ' * margin}sorry")


def _retires(command: Command, proof: Span, edit: Edit) -> bool:
    """It loses nothing, so it may go past the line at which parsing failed."""
    is_retiring = edit == retiring(command.text, edit.start, edit.stop)
    return (
        is_retiring and proof[0] <= edit.start and is_within_proof(command, edit.start, edit.stop)
    )


def _respells(command: Command, proof: Span, edit: Edit) -> bool:
    """It changes nothing but the `begin` and `end` around a proof."""
    old = re.fullmatch(r"begin\b(.*)\bend", command.text[edit.start : edit.stop], re.S)
    if not old or edit.start != proof[0] or edit.text != "by" + old[1].rstrip():
        return False
    return not any(
        edit.start < it.start < edit.stop and it.keyword != "end" for it in headings(command.text)
    )


def may_change(command: Command, proof: Span, edit: Edit, *, translates: bool = False) -> bool:
    """Whether an edit keeps to a proof, as far as that can be told before Lean reads the result.

    What it `translates` is known to be a tactic, wherever its line begins.
    """
    text, removed = command.text, command.text[edit.start : edit.stop]
    if not command.guessed and _respells(command, proof, edit):
        return True
    touched = command.tokens_in(min(edit.start, proof[1]), max(edit.stop, proof[0]))
    if any(not proof[0] <= token.start < proof[1] for token in touched):
        return False
    if removed.strip() in _PLACEHOLDERS and (
        command.failure is None or edit.stop <= command.failure
    ):
        return True
    if any(start < edit.stop and edit.start < stop for start, stop in strays(command)):
        return False
    if command.failure is not None:
        # What follows the failure may be anything: a comment, or the next declaration.
        if _retires(command, proof, edit):
            return True
        first, last = line_start(text, command.failure), line_end(text, command.failure)
        # A tactic may go on below, in lines that are indented further.
        below = [
            line_start(text, at.end()) for at in re.compile("\n").finditer(text, last, edit.stop)
        ]
        is_local = first <= edit.start <= last and all(
            indent(text, line_end(text, at)) > indent(text, last) for at in below
        )
        if below and not is_within_proof(command, edit.start, edit.stop):
            return False
        has_comment = "--" in removed or "/-" in removed
        if not is_local or has_comment or (stands_apart(command, last) and not translates):
            return False
    is_name = IDENTIFIER.fullmatch(removed) and IDENTIFIER.fullmatch(edit.text)
    return not command.guessed or bool(is_name)


def _comments(command: Command) -> list[str]:
    return " ".join(command.comments(command.node.start, command.end)).split()


def lines_after_failure(command: Command) -> int:
    return -1 if command.failure is None else command.text.count("\n", command.failure)


def _unread(command: Command) -> int:
    return -1 if command.failure is None else len(command.text) - command.failure


def _is_in_place(old: Command, new: Command, edits: Sequence[Edit], noting: bool) -> bool:
    """Whether the command ends where it did, so that those after it are the same ones."""
    same_end = len(new.text) - new.end == len(old.text) - old.end
    if old.failure is None:
        later = iter(_comments(new))
        kept = all(w in later for w in _comments(old)) if noting else _comments(old) == [*later]
        return new.failure is None and same_end and kept
    if all(old.text[edit.start : edit.stop].strip() in _PLACEHOLDERS for edit in edits):
        return same_end and lines_after_failure(new) == lines_after_failure(old)
    # The change was to the failing line, and Lean has to get past the failure.
    return _unread(new) < _unread(old)


async def check_edits(
    site: Site,
    before: Verdict,
    changes: Sequence[tuple[Span, Edit]],
    seconds: float,
    *,
    audit: bool = False,
    noting: bool = False,
    translates: bool = False,
) -> Verdict | None:
    """What Lean says of the exact text after some edits, each given with the proof that it is in.

    None if they change anything but those proofs: a statement, a comment, the type of a definition
    or the commands that follow. None too if Lean finds a `sorry` that the text does not show.
    With `noting`, they may add comments.
    """
    old, edits = before.command, [edit for _, edit in changes]
    if not all(may_change(old, proof, edit, translates=translates) for proof, edit in changes):
        return None
    trusted = all(edit.start == edit.stop and edit.text.strip() in FORMER_WAYS for edit in edits)
    after = await site.check(applied(edits, old.text), seconds, audit=audit, trusted=trusted)
    if after is None:
        return None
    if all(_respells(old, proof, edit) for proof, edit in changes):
        return after  # Lean had taken the `end` for a command, and had not looked for tactics.
    if not _is_in_place(old, after.command, edits, noting):
        return None
    if any(after.types.get(name) != key for name, key in before.types.items()):
        return None
    hides = not after.command.sorries and any(SORRY_WARNING in m.text for m in after.messages)
    return None if hides and not after.errors else after


def breaks_only(before: Verdict, after: Verdict, spans: Sequence[Span]) -> bool:
    """Whether all that is wrong with a text is in the parts that have the author's words back.

    `before` is of the text with a `sorry` for each part, which Lean has accepted.
    """
    old, new = before.command, after.command
    known = {error.heading for error in before.errors}
    for error in after.errors:
        is_inside = any(error.start <= stop and start <= error.stop for start, stop in spans)
        is_expected = error.heading in known or _LACKING.match(error.text)
        if not (is_inside or is_expected or error.start == new.failure):
            return False
    if new.failure is not None:
        # The parser may notice what a part lacks only at the next token.
        blanked = code(new.text)
        return any(a <= new.failure and not blanked[b : new.failure].strip() for a, b in spans)
    has_types = all(after.types.get(name, key) == key for name, key in before.types.items())
    return has_types and len(new.text) - new.end == len(old.text) - old.end


async def as_theorems(
    workspace: Workspace, path: Path, text: str, starts: Sequence[int]
) -> list[Edit]:
    """For each `lemma` at these offsets, `theorem`, if Lean then reads a declaration there."""
    edits = [
        Edit(at, at + len("lemma"), "theorem") for at in starts if text.startswith("lemma", at)
    ]
    commands = await workspace.outline(path, applied(edits, text)) if edits else []
    keywords = {one.keyword.start for it in commands if not it.guessed for one in it.declarations}
    return [edit for edit in edits if moved(edits, edit.start) in keywords]
