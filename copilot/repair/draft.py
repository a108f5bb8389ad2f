"""A proof under repair, what Lean says of it, and where it first goes wrong."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from copilot.engine.amended import Amended, joined
from copilot.engine.edits import Span
from copilot.lean.site import Message, Verdict
from copilot.lean.syntax import Command
from copilot.lean.tactics import Block, Tactic, blocks_in
from copilot.results import Result
from copilot.text import Edit, line_end

Kind = Literal[
    "slip",
    "translation",
    "name",
    "arguments",
    "removal",
    "lemmas",
    "step",
    "case",
    "pattern",
    "proof",
    "option",
    "termination",
]

_UNKNOWN = re.compile(
    r"[Uu]nknown (identifier|constant)|[Ii]nvalid (field|dotted identifier|alternative name)"
)
_MISSING_CASE = re.compile(r"Alternative `(\S+)` has not been provided")
MISFIT = re.compile(r"ype mismatch|[Ff]unction expected")
_LOST_TAG = re.compile(r"Case tag [`'](\S+?)[`'] not found")
_IDLE = re.compile(r"[Nn]o goals|made no progress|Unused alternative")


@dataclass(frozen=True)
class Change:
    edit: Edit
    kind: Kind
    summary: str
    likely: bool = False
    """Worth keeping even if Lean then stops at a later step."""
    others: tuple[str, ...] = ()
    """What else may be meant by the foreign tactic that it replaces."""
    is_certain: bool = False
    """It is the same name in Lean's own library, so it is kept even if its step still fails."""
    pieces: tuple[Edit, ...] = ()
    """If the edit spans text that it leaves as it is, the parts that it changes."""

    @staticmethod
    def of(pieces: Sequence[Edit], text: str, kind: Kind, summary: str) -> "Change":
        return Change(joined(pieces, text), kind, summary, True, pieces=tuple(pieces))


@dataclass(frozen=True)
class Gap:
    """A `sorry` that stands for what could not be mended, so that Lean goes on to the rest."""

    old: str
    """The author's text in its place."""
    hole: str
    """`sorry`, or `all_goals sorry`."""
    origin: int
    """Where the error was before any change."""
    error: str
    result: Result
    is_false_claim: bool = False


@dataclass(frozen=True)
class Fault:
    message: Message
    at: int
    """Where Lean stopped. For goals that are left, that is the end of their block."""
    step: Tactic | None
    """The step that fails or, if `unfinished`, the last of its block. None in a term proof."""
    unfinished: bool = False

    @property
    def heading(self) -> str:
        return self.message.heading

    @property
    def gist(self) -> str:
        """Its message without the numbers of metavariables, which any change shifts."""
        return re.sub(r"\d+", "", self.message.text)

    @property
    def is_unknown_name(self) -> bool:
        return bool(_UNKNOWN.match(self.heading))

    @property
    def missing_case(self) -> str | None:
        found = _MISSING_CASE.match(self.heading)
        return found[1] if found else None

    @property
    def lost_tag(self) -> str | None:
        found = _LOST_TAG.match(self.heading)
        return found[1] if found else None

    @property
    def is_misfit(self) -> bool:
        """A term does not have the type that its place asks for."""
        return bool(MISFIT.search(self.heading))

    @property
    def has_spare_names(self) -> bool:
        return self.heading.lower().startswith("too many variable names")

    @property
    def is_idle(self) -> bool:
        """The step has nothing to do."""
        return bool(_IDLE.search(self.heading))


def brief(text: str) -> str:
    first, more, _ = text.strip().partition("\n")
    return f"`{first[:60]}{' …' * bool(more or first[60:])}`"


def is_deprecation(message: Message) -> bool:
    return not message.error and "has been deprecated" in message.text


@dataclass(frozen=True)
class Draft:
    name: str | None
    verdict: Verdict
    start: int
    stop: int
    """Only the proof, from `start` to here, is ever changed."""
    own: tuple[int, int]
    """Errors in this range are the proof's. Lean reports some at the declaration's name."""
    is_term: bool
    """Whether the proof is one term, which another can replace."""
    standing: tuple[tuple[Change, Span], ...] = ()
    """The changes that no later one has undone, each with the range that it now has."""
    gaps: tuple[tuple[Gap, Span], ...] = ()
    history: Amended | None = None
    unproved: tuple[str, ...] = ()
    """The author's unproved lemmas, as far as the changed proof is known to use them."""
    seconds: float = 0.0
    """What Lean took to check it, if it has been changed."""

    @property
    def command(self) -> Command:
        return self.verdict.command

    @property
    def text(self) -> str:
        """Of the whole file."""
        return self.command.text

    @property
    def amended(self) -> Amended:
        return self.history or Amended(self.text)

    @property
    def changes(self) -> list[Change]:
        return [change for change, _ in self.standing]

    @cached_property
    def blocks(self) -> list[Block]:
        return blocks_in(self.command, self.start, self.stop)

    @cached_property
    def steps(self) -> list[Tactic]:
        return [step for block in self.blocks for step in block.tactics]

    def owns(self, message: Message) -> bool:
        return self.own[0] <= message.start <= self.own[1]

    @cached_property
    def faults(self) -> list[Fault]:
        if (at := self.command.failure) is not None:
            stray = Message(at, at, True, "Lean cannot tell where this declaration ends")
            return [Fault(next((e for e in self.verdict.errors if e.start == at), stray), at, None)]
        errors = filter(self.owns, self.verdict.errors)
        faults = sorted(map(self._fault, errors), key=lambda fault: fault.at)
        # An unknown name is the cause of whatever else is wrong with its step.
        cause = (f for f in faults if f.is_unknown_name and f.step and f.step is faults[0].step)
        return list(dict.fromkeys([*itertools.islice(cause, 1), *faults]))

    @property
    def misstated(self) -> Message | None:
        """An error in the statement. Those at the name are about the declaration as a whole."""
        names = (
            it.stop for it in self.command.node.find("Command.declId") if it.start < self.start
        )
        first = max(names, default=self.start)
        return next((it for it in self.verdict.errors if first < it.start < self.start), None)

    @property
    def deprecations(self) -> list[Message]:
        inside = (m for m in self.verdict.messages if self.start <= m.start < self.stop)
        return list(filter(is_deprecation, inside))

    def _fault(self, error: Message) -> Fault:
        opened = (b for b in self.blocks if b.closes and error.start <= b.opener.start < error.stop)
        if error.is_unsolved and (block := next(opened, None)):
            return Fault(error, block.stop, block.tactics[-1], unfinished=True)
        if error.start < self.start or (error.is_unsolved and self.command.guessed):
            return Fault(error, self.stop, None)
        around = [step for step in self.steps if step.start <= error.start < step.stop]
        step = max(around, key=lambda step: step.start, default=None)
        # The case may be there under its old name, and that error should come first.
        is_late = step and _MISSING_CASE.match(error.text)
        return Fault(error, step.stop if step and is_late else error.start, step)

    def absorbs(self, edit: Edit) -> bool:
        """Whether a `sorry` may take the goals that an edit leaves, so that any edit would pass."""
        tokens = self.command.tokens_in(edit.start, edit.stop)
        if len(tokens) == 1 and tokens[0].is_in("Tactic.inductionAltLHS"):
            return False
        first, last = (tokens[0].start, tokens[-1].stop) if tokens else (edit.start, edit.start)
        around = [b for b in self.blocks if b.closes and b.start <= first and last <= b.stop]
        start, stop = self.start, self.stop
        if around:
            stop = around[-1].stop
            start = max(step.start for step in around[-1].tactics if step.start <= first)
        spans = [(edit.start, edit.stop), *(span for _, span in self.gaps)]
        kept = (it for it in self.command.sorries if not any(a <= it.start < b for a, b in spans))
        return any(start <= one.start < stop for one in kept)

    def hides_false_claim(self, edit: Edit) -> bool:
        return any(overlaps(edit, span) for gap, span in self.gaps if gap.is_false_claim)

    def is_settled(self, after: "Draft", edit: Edit) -> bool:
        """The first error's block checks, and the errors that are left were there before."""
        step = self.faults[0].step
        end = step.block.stop if step else self.faults[0].message.stop
        # An error in another branch that this block holds is that branch's own.
        known = Counter(
            (edit.moved(fault.message.start), fault.gist)
            for fault in self.faults[1:]
            if fault.at > end
            or fault.missing_case
            or (step and fault.step and fault.step.block is not step.block)
        )
        return not Counter((fault.message.start, fault.gist) for fault in after.faults) - known

    def is_past(self, after: "Draft", edit: Edit) -> bool:
        """Whether Lean has no complaint up to the end of an edit that closes goals."""
        end = edit.start + len(edit.text)
        is_settled = bool(self.faults) and self.is_settled(after, edit)
        return not after.faults or is_settled or after.faults[0].at > end

    def after(self, change: Change, verdict: Verdict, gap: Gap | None = None) -> "Draft":
        growth, command = len(verdict.command.text) - len(self.text), verdict.command
        stop, end = self.stop + growth, self.own[1] + growth
        if command.failure is not None:
            stop = line_end(command.text, command.failure)
            end = max(end, stop)
        elif (self.command.failure is not None or change.kind == "slip") and (
            parsed := command.declaration_at(self.start)
        ):
            stop = end = parsed.value.stop
        edit, standing, gaps = change.edit, self.standing, self.gaps
        for piece in reversed(change.pieces or [edit]):
            standing = tuple(
                (it, _moved(at, piece)) for it, at in standing if not _covers(piece, at)
            )
            gaps = tuple((it, _moved(at, piece)) for it, at in gaps if not overlaps(piece, at))
        span = edit.start, edit.start + len(edit.text)
        return replace(
            self,
            verdict=verdict,
            stop=stop,
            own=(self.own[0], end),
            standing=standing if gap else (*standing, (change, span)),
            gaps=(*gaps, (gap, span)) if gap else gaps,
            history=self.amended.then(*change.pieces or [edit]),
        )


def overlaps(edit: Edit, span: Span) -> bool:
    return edit.start < span[1] and span[0] < edit.stop


def _covers(edit: Edit, span: Span) -> bool:
    return overlaps(edit, span) and edit.start <= span[0] and span[1] <= edit.stop


def _moved(span: Span, edit: Edit) -> Span:
    """What is put in at either end of a range stays outside it."""
    growth = len(edit.text) - (edit.stop - edit.start)
    return span[0] + growth if edit.stop <= span[0] else edit.moved(span[0]), edit.moved(span[1])
