"""Text that Lean reads as part of a proof, though its author may have meant something else.

A slip need not stop the parser. Two stray quotes make one string of all between them, and a
mistyped keyword or comment sign makes its line go on with the term above.
"""

import re
from collections.abc import Iterator

from rapidfuzz.distance import OSA

from copilot.lean.syntax import ATOM, IDENT, Command, Syntax
from copilot.lean.textual.source import code
from copilot.text import column, line_start

_COMMANDS = """abbrev attribute axiom class def end example export import include inductive instance
    lemma macro mutual namespace noncomputable notation omit opaque open private protected section
    set_option structure theorem universe variable""".split()


def resembles(word: str, keyword: str) -> bool:
    return OSA.distance(word, keyword) <= (1 if len(keyword) < 7 else 2)


def resembles_command(word: str) -> bool:
    return any(resembles(word, keyword) for keyword in _COMMANDS)


def indent(text: str, offset: int) -> int:
    before = text[line_start(text, offset) : offset]
    return len(before) - len(before.lstrip())


def stands_apart(command: Command, offset: int) -> bool:
    """Whether the line at an offset is set off as a new command would be."""
    text, begin = command.text, line_start(command.text, offset)
    above = text[line_start(text, max(begin - 1, 0)) : begin]
    outdented = indent(text, offset) <= column(text, command.node.start)
    return begin > command.node.start and (outdented or not above.strip())


def is_within_proof(command: Command, start: int, stop: int) -> bool:
    """Whether text that Lean could not parse is laid out as a part of the command.

    It must also close each comment and string that it opens, since those reach further.
    """
    text, margin = command.text, indent(command.text, command.node.start)
    if not code(f"{text[start:stop]}\n.").endswith("\n."):
        return False
    blanked = code(text[:stop])
    for line in re.compile(r"^( *)(\S[\w']*)", re.M).finditer(blanked, line_start(text, start)):
        word = line[2]
        # `open` and `set_option` are tactics too, but may as well begin the next command.
        is_slip = len(word) > 3 and word != "induction" and resembles_command(word)
        is_command = is_slip or word in _COMMANDS or word[0] in "#@"
        if line.start(2) >= start and (is_command or len(line[1]) <= margin):
            return False
    return True


def continuations(command: Command) -> Iterator[tuple[Syntax, Syntax]]:
    """Each token that begins a line with an argument or an operator, and the term it extends."""
    for token in (t for declaration in command.declarations for t in declaration.value.tokens):
        if indent(command.text, token.start) == column(command.text, token.start):
            term = token
            while term.parent and term.start == token.start:
                term = term.parent
            if term.kind == "Term.app" or (term.kind.startswith("term_") and token.kind == ATOM):
                yield token, term


def strays(command: Command) -> Iterator[tuple[int, int]]:
    """The ranges that no edit may touch."""
    for token in command.tokens:
        assert token.parent
        is_name = token.kind == IDENT
        if (
            ("\n" in token.text and (is_name or token.parent.kind == "str"))
            or token.text == "/--"
            or (is_name and _is_helper(token))
        ):
            yield token.start, token.stop
    ends = {declaration.value.stop for declaration in command.declarations}
    for token, term in continuations(command):
        level = indent(command.text, token.start) <= indent(command.text, term.start)
        odd = level or term.kind != "Term.app" or resembles_command(token.text)
        if stands_apart(command, token.start) or (odd and term.stop in ends):
            yield token.start, term.stop


def _is_helper(name: Syntax) -> bool:
    node = name.parent
    while node and node.start == name.start and node.kind != "Term.letRecDecl":
        node = node.parent
    return node is not None and node.kind == "Term.letRecDecl"
