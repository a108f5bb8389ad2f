"""The commands of a text as Lean would give them, but with only their tokens and declarations."""

import re

from copilot.lean.names import IDENTIFIER
from copilot.lean.syntax import Command, Row, Syntax
from copilot.lean.textual.source import Heading, code, headings, without_body

_TOKEN = re.compile(rf'({IDENTIFIER.pattern})|"+|:=|=>|<;>|\S')
_WITH_VALUES = ("theorem", "lemma", "example", "def", "abbrev", "instance", "opaque")


def _node(kind: str, parts: list[list[Row]]) -> list[Row]:
    return [(kind, len(parts)), *(row for part in parts for row in part)]


def _rows(blanked: str, heading: Heading, stop: int) -> list[Row]:
    source = re.sub("«.*?»", lambda name: "_" * len(name[0]), blanked[heading.start : stop])
    value_start = heading.start + len(source) - len(source.lstrip()) + len(without_body(source))
    statement: list[list[Row]] = []
    value: list[list[Row]] = []
    named = heading.keyword == "example"
    for found in _TOKEN.finditer(blanked, heading.start, stop):
        rows: list[Row] = [(*found.span(), bool(found[1]) and found[0] != heading.keyword)]
        if found[0] in ("sorry", "admit") and blanked[found.start() - 1] not in ".`":
            rows = _node("Term.sorry", [rows])
        elif found[0] == heading.name and not named:
            rows, named = _node("Command.declId", [rows]), True
        elif not found[1] and not named:
            rows = _node("modifier", [rows])
        has_value = heading.keyword in _WITH_VALUES and found.start() >= value_start
        (value if has_value else statement).append(rows)
    if value:
        simple = blanked[value_start:stop].lstrip().startswith(":=")
        kind = "Command.declValSimple" if simple else "Command.declValEqns"
        statement.append(_node(kind, [value[0], _node("term", value[1:])]))
    return _node(heading.keyword, statement)


def guess_outline(text: str, start: int = 0, stop: int | None = None) -> list[Command]:
    """Those that a range touches. `mutual` and `#guard_msgs` take in what they stand around."""
    blanked, commands = code(text), []
    scopes: list[str] = []
    block: list[Heading] = []
    for heading in headings(text):
        if heading.keyword == "#exit" or (not block and stop is not None and heading.start > stop):
            break
        block.append(heading)
        in_mutual = any(one.keyword == "mutual" for one in block[:2]) and heading.keyword != "end"
        if in_mutual or (heading.keyword == "#guard_msgs" and heading.stop < len(text)):
            continue
        namespace = ".".join(filter(None, scopes))
        if heading.stop > start or heading.stop == len(text):
            rows = _node("command", [_rows(blanked, one, one.stop) for one in block])
            commands.append(
                Command(text, Syntax.build(rows, text), heading.stop, namespace, None, True)
            )
        if heading.keyword in ("namespace", "section"):
            scopes.append((heading.keyword == "namespace" and heading.name) or "")
        elif block[0].keyword == "end":
            del scopes[-1:]
        block = []
    return commands
