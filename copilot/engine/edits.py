"""The one check that every change to a proof passes, whichever command or request makes it."""

from collections.abc import Sequence

from copilot.lean.names import IDENTIFIER
from copilot.lean.site import SORRY_WARNING, Site, Verdict
from copilot.lean.strays import stands_apart, strays
from copilot.lean.syntax import Command
from copilot.text import Edit, applied, line_end, line_start

Span = tuple[int, int]
_PLACEHOLDERS = ("sorry", "admit", "skip")


def may_change(command: Command, proof: Span, edit: Edit) -> bool:
    """Whether an edit keeps to a proof, as far as that can be told before Lean reads the result."""
    text, removed = command.text, command.text[edit.start : edit.stop]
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
        first, last = line_start(text, command.failure), line_end(text, command.failure)
        is_local = first <= edit.start <= edit.stop <= last
        has_comment = "--" in removed or "/-" in removed
        if not is_local or has_comment or stands_apart(command, last):
            return False
    is_name = IDENTIFIER.fullmatch(removed) and IDENTIFIER.fullmatch(edit.text)
    return not command.guessed or bool(is_name)


def _comments(command: Command) -> list[str]:
    return " ".join(command.comments(command.node.start, command.end)).split()


def _lines_after_failure(command: Command) -> int:
    return -1 if command.failure is None else command.text.count("\n", command.failure)


def _is_in_place(old: Command, new: Command, edits: Sequence[Edit]) -> bool:
    """Whether the command ends where it did, so that those after it are the same ones."""
    same_end = len(new.text) - new.end == len(old.text) - old.end
    if old.failure is None:
        return new.failure is None and same_end and _comments(new) == _comments(old)
    if all(old.text[edit.start : edit.stop].strip() in _PLACEHOLDERS for edit in edits):
        return same_end and _lines_after_failure(new) == _lines_after_failure(old)
    # The change was to the failing line, and Lean has to get past that.
    return _lines_after_failure(new) < _lines_after_failure(old)


async def check_edits(
    site: Site,
    before: Verdict,
    changes: Sequence[tuple[Span, Edit]],
    seconds: float,
    *,
    audit: bool = False,
) -> Verdict | None:
    """What Lean says of the exact text after some edits, each given with the proof that it is in.

    None if they change anything but those proofs: a statement, a comment, the type of a definition
    or the commands that follow. None too if Lean finds a `sorry` that the text does not show.
    """
    old, edits = before.command, [edit for _, edit in changes]
    if not all(may_change(old, proof, edit) for proof, edit in changes):
        return None
    after = await site.check(applied(edits, old.text), seconds, audit=audit)
    if after is None or not _is_in_place(old, after.command, edits):
        return None
    if any(after.types.get(name) != key for name, key in before.types.items()):
        return None
    hides = not after.command.sorries and any(SORRY_WARNING in m.text for m in after.messages)
    return None if hides and not after.errors else after
