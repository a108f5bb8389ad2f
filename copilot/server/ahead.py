"""The proof that a user is about to open. Its search can begin while `by` is still being typed."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from copilot.engine.confirm import Suggestion
from copilot.propose import Candidate, Situation, Source, rules
from copilot.text import line_end, line_start

_OPENING = re.compile(r"\s*(b|by\s*)?")
RERUN_SECONDS = 2.0


@dataclass(frozen=True)
class Opening:
    before: str
    """The text up to the statement's `:=`."""
    after: str
    """What follows the cursor."""

    @staticmethod
    def at(text: str, offset: int) -> "Opening | None":
        """It is only a guess that this `:=` ends a statement. Lean finds no goal if it does not."""
        start = text.rfind(":=", 0, offset) + 2
        typing = start > 1 and _OPENING.fullmatch(text, start, offset)
        is_last = not text[offset : line_end(text, offset)].strip()
        return Opening(text[:start], text[offset:]) if typing and is_last else None

    def leads_to(self, text: str) -> bool:
        return Opening.at(text, len(text) - len(self.after)) == self

    @property
    def foreseen(self) -> str:
        """The text up to the cursor, as it is likeliest to be when the user stops."""
        line = self.before[line_start(self.before, len(self.before)) :]
        nested = re.match(r"[\s·]*(?=have )", line)
        return f"{self.before} by\n{' ' * (2 + (nested.end() if nested else 0))}"


class Recalled(Source):
    """A proof that was found for the same goal in another layout."""

    def __init__(self, proof: Suggestion) -> None:
        self._script, self.name = proof.script, proof.sources[0]

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        again = Candidate(self._script, rules.REPLAY, 1.0, 0.0, 0.01, RERUN_SECONDS)
        return [] if situation.previous else [again]
