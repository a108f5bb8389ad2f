"""A text cut into its commands, with digests that tell what kind of change an edit was."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass

from copilot.lean.textual.source import Heading, code, headings, without_body

_TOKEN = re.compile(r"""[\w']+|"+|\S""")
_THEOREMS = ("theorem", "lemma", "example")
_SORRY = re.compile(r"\b(?:sorry|admit|stop)\b")
# Before `in`, some of these are tactics.
_COMMAND = (
    r"(?:open|set_option|variable|include|omit|export|attribute|universe|local|scoped|notation"
    r"|infix[lr]?|prefix|postfix|macro|macro_rules|syntax|elab|deriving)\s(?!.*\bin\b)"
)


@dataclass(frozen=True)
class Theorem:
    name: str
    """The last part, as it is written."""
    statement: str
    whole: str
    finished: bool
    """Its text shows no `sorry`."""


@dataclass(frozen=True)
class Passage:
    """A declaration, a `mutual` block, or the other commands between two of those."""

    start: int
    stop: int
    reach: int
    """Where the code before the next known command ends. Lean may read this far as one command."""
    named: int
    """Where its name ends."""
    statement: str
    """Without its name."""
    meaning: str = ""
    """All of it that can change what a later command means. Most theorems have nothing such."""
    theorem: Theorem | None = None


class Passages:
    def __init__(self, text: str) -> None:
        self.text, self.code = text, code(text)
        blocks = list(self._blocks())
        first = blocks[0][0].start if blocks else len(text)
        self.all = [self._other(0, first), *(one for it in blocks for one in self._cut(it))]

    def digest(self, start: int, stop: int) -> str:
        """Of a range's tokens. Comments and white space do not count."""
        tokens = (self.text[slice(*it.span())] for it in _TOKEN.finditer(self.code, start, stop))
        return hashlib.sha256(ascii([*tokens]).encode()).hexdigest()

    def _blocks(self) -> Iterator[list[Heading]]:
        block: list[Heading] = []
        for heading in headings(self.text):
            block.append(heading)
            if block[0].keyword != "mutual" or heading.keyword == "end":
                yield block
                block = []
        yield from filter(None, [block])

    def _end(self, start: int, stop: int) -> int:
        return start + len(self.code[start:stop].rstrip())

    def _other(self, start: int, stop: int) -> Passage:
        whole, stop = self.digest(start, stop), self._end(start, stop)
        return Passage(start, stop, stop, start, whole, whole if start < stop else "")

    def _statement(self, heading: Heading) -> tuple[int, int, int]:
        """Where its keyword begins, where its name ends, and where its value begins."""
        name = heading.name if heading.name and heading.keyword != "example" else ""
        pattern = re.compile(rf"{re.escape(heading.keyword)} *{re.escape(name)}")
        found = pattern.search(self.code, heading.start)
        assert found
        rest = self.code[found.end() : heading.stop]
        value = heading.stop - len(rest.lstrip()) + len(without_body(rest))
        return found.start(), found.end(), value

    def _cut(self, block: list[Heading]) -> list[Passage]:
        heading, start = block[0], block[0].start
        reach, heads = self._end(start, block[-1].stop), [*map(self._statement, block)]
        keyword, named, value = heads[0]
        statement = "".join(self.digest(*head[1:]) for head in heads)
        if heading.keyword not in _THEOREMS:
            return [Passage(start, reach, reach, named, statement, self.digest(start, reach))]
        # A line that is indented no further than the theorem may be a command, such as `open`.
        indent = len(re.split(r"[^ ]", self.text[start:keyword], maxsplit=1)[0])
        after = re.compile(rf"\n(?: {{0,{indent}}}[^\s|]|\s*{_COMMAND})").search(
            self.code, value, reach
        )
        stop = self._end(start, after.start()) if after else reach
        theorem = Theorem(
            (heading.name or "").rpartition(".")[2],
            self.digest(keyword, value),
            self.digest(start, stop),
            not _SORRY.search(self.code, value, stop),
        )
        # An attribute makes tactics use a theorem that they are not told of.
        meaning = self.digest(start, value) if "@[" in self.code[start:keyword] else ""
        kept = None if heading.keyword == "example" else theorem
        own = Passage(start, stop, reach, named, statement, meaning, kept)
        return [own, self._other(stop, reach)] if after else [own]
