"""What can be read off Lean source text without Lean: comments, the header, declarations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from copilot.lean.names import IDENTIFIER

_OPENER = re.compile(
    r"""--[^\n]*|/-|«[^»\n]*»|(?<![\w'])r(\#*)".*?(?:"\1|\Z)|"(?:[^"\\]|\\.)*"?|(?<![\w'\])])'(?:[^'\\\n]|\\[^\n][0-9a-fA-F]*)'""",
    re.S,
)
_NESTING = re.compile(r"/-|-/")
_HIDDEN = "\0"


def _settled(text: str) -> str:
    """The text up to its last empty line outside a comment, which typing below it leaves alone.

    What is worked out for that part is remembered, so an edit at the end of a long file is cheap.
    """
    start = text[: text.rfind("\n\n") + 1]
    return start if _mask(start).endswith("\n") else ""


def _masked(text: str) -> str:
    """The text with each character of a comment replaced by `_HIDDEN`, and of a literal by `"`."""
    start = _settled(text)
    return _mask(start) + _mask(text[len(start) :])


@lru_cache(maxsize=16)
def _mask(text: str) -> str:
    parts, done = [], 0
    while found := _OPENER.search(text, done):
        start, stop = found.span()
        if found[0] == "/-":
            depth = 1
            for mark in _NESTING.finditer(text, stop):
                depth += 1 if mark[0] == "/-" else -1
                if depth == 0:
                    stop = mark.end()
                    break
            else:
                stop = len(text)
        filler = _HIDDEN if found[0][0] in "-/" else '"'
        piece = text[start:stop]
        parts += [text[done:start], piece if piece[0] == "«" else filler * len(piece)]
        done = stop
    return "".join([*parts, text[done:]])


def code(text: str) -> str:
    """The text with its comments blanked, line ends too. Offsets stay, line numbers do not."""
    return _masked(text).replace(_HIDDEN, " ")


@dataclass(frozen=True)
class Header:
    stop: int
    imports: tuple[str, ...]
    is_module: bool


_HEADER_ENTRY = re.compile(
    rf"\s*(?:(module|prelude)\b|(?:public\s+)?(?:meta\s+)?import\s+(?:all\s+)?({IDENTIFIER.pattern}))"
)


def header(text: str) -> Header:
    blanked, stop, imports = code(text), 0, ["Init"]
    while found := _HEADER_ENTRY.match(blanked, stop):
        stop = found.end()
        if found[1] == "prelude":
            imports.remove("Init")
        elif found[2]:
            imports.append(found[2])
    return Header(stop, tuple(dict.fromkeys(imports)), blanked[:stop].split()[:1] == ["module"])


_MODIFIERS = (
    r"(?:(?:@\[(?:[^\[\]]|\[[^\[\]]*\])*\]|private|protected|public|noncomputable|nonrec|partial"
    r"|unsafe|meta|local|scoped)\s+)*"
)
# A declaration may follow `open … in` on its line.
_BEGINNING = rf"(?:^[ ]*|(?<= in )(?={_MODIFIERS}(?:theorem|lemma|def|instance|example)\s))"
_COMMAND = re.compile(
    rf"{_BEGINNING}{_MODIFIERS}"
    r"(theorem|lemma|def|abbrev|instance|example|structure|class|inductive|axiom"
    r"|opaque|namespace|section|end|mutual|variable|attribute|macro|syntax|notation|elab|run_cmd"
    rf"|run_elab|run_meta|\#[a-z_]{{4,}}!?)(?![\w'!?])[ ]*({IDENTIFIER.pattern})?",
    re.M,
)


@dataclass(frozen=True)
class Heading:
    """The first words of a command."""

    keyword: str
    name: str | None
    """As written after the keyword, without the namespace."""
    start: int
    stop: int
    """Where the next known command starts, so what lies between may hold others, such as `open`."""


@lru_cache(maxsize=16)
def _beginnings(text: str, offset: int) -> list[tuple[str, str | None, int]]:
    return [(one[1], one[2], offset + one.start()) for one in _COMMAND.finditer(code(text))]


@lru_cache(maxsize=8)
def headings(text: str) -> tuple[Heading, ...]:
    start = _settled(text)
    found = _beginnings(start, 0) + _beginnings(text[len(start) :], len(start))
    stops = [*(later[2] for later in found[1:]), len(text)]
    return tuple(Heading(*one, stop) for one, stop in zip(found, stops, strict=False))


def outside_brackets(pattern: str, text: str, start: int = 0) -> Iterator[re.Match[str]]:
    """The matches in no bracket that opens after `start`, and each bracket that closes no such."""
    depth = 0
    for found in re.compile(rf"([(\[{{⟨⦃])|([)\]}}⟩⦄])|{pattern}").finditer(text, start):
        if depth == 0 and not found[1]:
            yield found
        depth = max(0, depth + bool(found[1]) - bool(found[2]))


def split_declaration(text: str) -> tuple[str, str]:
    """What stands before the `:=` that begins a declaration's body, and what follows it."""
    lets = 0
    for found in outside_brackets(r":=|\b(?:let|have)I?\b", text):
        if found[0] == ":=" and not lets:
            return text[: found.start()], text[found.end() :]
        lets += (found[0][0] in "lh") - (found[0] == ":=")
    return text, ""


def without_body(declaration: str) -> str:
    """A declaration's comment-free text up to its body, be that a term, fields or equations."""
    statement = split_declaration(declaration)[0]
    for found in outside_brackets(r"\bwhere\b|\n\s*\| ", statement):
        if len(found[0]) > 1:
            return statement[: found.start()].strip()
    return statement.strip().split("\n\n")[0]
