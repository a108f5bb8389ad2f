"""Edits that put tactics into a block or take them out, and keep every comment."""

from copilot.lean.syntax import Command
from copilot.lean.tactics import Tactic
from copilot.text import Edit, column, line_end, line_start


def separator(command: Command, step: Tactic) -> str:
    """What goes between a step and a new one beside it."""
    text = command.text
    before = command.tokens_in(line_start(text, step.start), step.start)
    alone = not command.tokens_in(step.stop, line_end(text, step.stop))
    leads = all(token.text == "·" for token in before)
    return "\n" + " " * column(text, step.block.start) if alone and leads else "; "


def appending(command: Command, last: Tactic, new: str) -> Edit:
    """Adds steps to a block. A comment at the end of the line stays with its step."""
    text, gap = command.text, separator(command, last)
    if "\n" in new:
        gap = "\n" + " " * column(text, last.block.start)
    is_last = gap != "; " and not command.tokens_in(last.stop, line_end(text, last.stop))
    end = len(text[: line_end(text, last.stop)].rstrip()) if is_last else last.stop
    return Edit(end, end, gap + new)


def replacing(command: Command, start: int, stop: int, new: str) -> Edit:
    """Replace the code of a range. Its comments stay, each on a line above the new text."""
    below = "\n" + " " * column(command.text, start)
    return Edit(start, stop, below.join([*command.comments(start, stop), new]))


def removing(command: Command, first: Tactic, last: Tactic) -> Edit | None:
    """Remove some steps of a block, but not all of them."""
    text, steps = command.text, first.block.tactics
    before, after = steps[: steps.index(first)], steps[steps.index(last) + 1 :]
    # Of two separators, a line end is the one to keep.
    joined = before and command.tokens_in(before[-1].stop, first.start)
    if after and (not joined or command.tokens_in(last.stop, after[0].start)):
        return replacing(command, first.start, after[0].start, "")
    if not before:
        return None
    if command.comments(before[-1].stop, last.stop):
        kept = command.comments(first.start, last.stop)
        gap = text[before[-1].stop : first.start]
        below = "\n" + " " * column(text, first.block.start)
        return Edit(before[-1].stop, last.stop, below.join([gap.rstrip(), *kept]))
    return Edit(before[-1].stop, last.stop, "")


def sorries(count: int, margin: int) -> str:
    """One for each of so many goals."""
    return "sorry" if count == 1 else ("\n" + " " * margin).join(["· sorry"] * count)
