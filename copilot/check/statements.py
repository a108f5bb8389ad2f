"""Makes a theorem of a caller's text, or of the statement of one in a file.

A caller's text is parsed before anything is elaborated. Only its signature is kept, and that has to
pass the guard, so it can neither begin another command nor run code.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent, indent

from copilot.engine.holes import Hole
from copilot.errors import TactfulError
from copilot.lean.names import IDENTIFIER
from copilot.lean.site import SORRY_WARNING, Verdict
from copilot.lean.syntax import Command, Declaration
from copilot.lean.workspace import Workspace
from copilot.text import Document

MAX_CHARACTERS = 20_000
READ_SECONDS = 60.0
_HEADING = re.compile(
    r"(?:(?>/-.*?-/)\s*+|--[^\n]*+\s*+|@\[[^\]]*\]\s*|(?:private|protected|public|nonrec)\s+)*"
    rf"(?:(?:theorem|lemma)\s+(?P<name>{IDENTIFIER.pattern})|example(?![\w'.]))",
    re.S,
)
_OTHER_COMMAND = re.compile(
    r"(import|open|variable|universe|namespace|section|set_option|def|abbrev|inductive|structure)"
    r"\s.*\s(?:theorem|lemma|example)\s",
    re.S,
)
_OUR_NAME = re.compile(r"(?:type of )?theorem [`']\S*_(?:checked|other)[`']")
# Otherwise the linter would reject just those proofs that show a hypothesis to be needless.
_LENIENT = "set_option warningAsError false\n"
_REFUSED = (
    "the statement has something that would run code, read a file or weaken Lean's check, "
    f"or Lean took more than {READ_SECONDS:g} s to read it"
)


def _renamed(name: str | None, label: str) -> str:
    """It stays in its namespace. The underscore keeps it out of the premises of later searches."""
    return re.sub(r"(«[^»]*»|[^.«»]*)$", f"_{label}", name or "", count=1)


@dataclass(frozen=True)
class Statement:
    before: str
    """The file above it."""
    name: str
    signature: str

    def posed(self, steps: Sequence[str] = ()) -> tuple[str, Hole]:
        """As a theorem whose proof has some steps and then a `sorry`."""
        proof = indent("".join(f"{step}\n" for step in steps) + "sorry", "  ")
        text = f"{self.before}theorem {self.name}{self.signature}\n  := by\n{proof}"
        return f"{text}\n", Hole(len(text) - len("sorry"), len(text), "sorry")

    def followed_by(self, label: str, signature: str) -> "Statement":
        return Statement(self.posed()[0], _renamed(self.name, label), signature)


def errors_of(verdict: Verdict) -> tuple[str, ...]:
    """They do not speak of the name and the proof that were added here."""
    end = verdict.command.text.rfind(":= by")
    return tuple(
        error.text.replace("token ':='", "end of the statement")
        if error.stop > end and error.text.startswith("unexpected")
        else _OUR_NAME.sub("the statement", error.text)
        for error in verdict.errors
        if SORRY_WARNING not in error.text
    )


def _signature(command: Command, declaration: Declaration) -> str:
    names = [part for part in declaration.node.children if part.kind == "Command.declId"]
    start = (names[0].tokens[0] if names else declaration.keyword).stop
    return command.text[start : declaration.value.start].rstrip()


def statement_of(command: Command, declaration: Declaration) -> Statement:
    """Of a theorem in the user's file, which is theirs to write as they like."""
    text, start = command.text, command.node.start
    # Such as `open Nat in`.
    preamble = "" if command.node.find("Command.mutual") else text[start : declaration.start]
    name = _renamed(declaration.name, "checked")
    return Statement(text[:start] + _LENIENT + preamble, name, _signature(command, declaration))


async def _parsed(workspace: Workspace, path: Path, draft: Statement) -> Statement | int:
    """Without the proof that the text may bring along, or else how far Lean could parse it."""
    text, start = draft.posed()[0], len(draft.before)
    end = start + len(f"theorem {draft.name}{draft.signature}")
    # Lean elaborates the commands above this offset, and only parses the one at it.
    command = next(reversed(await workspace.outline(path, text, start, start)), None)
    if not command or not command.tokens_in(start, start + 1):
        raise TactfulError(f"nothing can be stated at the end of {path.name}: mend its last lines")
    ours = [one for one in command.declarations if one.keyword.start == start]
    if command.failure is not None and not (
        ours and ours[0].value.start < min(command.failure, end)
    ):
        return command.failure - end
    if not ours:
        return start - end
    if command.end < end and command.failure is None:
        raise TactfulError("give one statement: this one is followed by another command")
    return Statement(draft.before, draft.name, _signature(command, ours[0]))


async def read_statement(
    workspace: Workspace, path: Path, above: str, written: str, label: str
) -> tuple[Statement, Verdict]:
    """`written` is a proposition, binders with a colon and a proposition, or a whole theorem."""
    if not (written := dedent(Document(written).text).strip()):
        raise TactfulError("the statement is empty")
    if len(written) > MAX_CHARACTERS:
        raise TactfulError(f"the statement has more than {MAX_CHARACTERS:,} characters")
    if other := _OTHER_COMMAND.match(written):
        raise TactfulError(
            f"give only the theorem: put `{other[1]}` and what else it needs in a file, "
            "and give that file too"
        )
    before, heading = above + _LENIENT, _HEADING.match(written)
    name = _renamed(heading and heading["name"], label)
    forms = [written[heading.end() :]] if heading else [f" :\n{written}", f"\n{written}"]
    harmless, hole = Statement(before, name, " : True").posed()
    async with workspace.open(path, harmless, *hole.marked) as site:
        if not site.scope.has_plugin:
            raise TactfulError("a check needs the plugin, which is off: `tactful doctor` says why")
        drafts = [Statement(before, name, form) for form in forms]
        readings = [await _parsed(workspace, path, draft) for draft in drafts]
        parsed = [one for one in readings if isinstance(one, Statement)]
        reached = {one: at for one, at in zip(drafts, readings, strict=True) if isinstance(at, int)}
        statement = parsed[0] if parsed else max(reached, key=reached.__getitem__)
        verdict = await site.check(statement.posed()[0], READ_SECONDS)
    if verdict is None:
        raise TactfulError(_REFUSED)
    is_whole = parsed and verdict.command.end == len(verdict.command.text)
    if not is_whole and verdict.command.failure is None:
        raise TactfulError("Lean cannot parse the statement")
    is_term = any(error.startswith("type expected") for error in errors_of(verdict))
    if is_term and IDENTIFIER.fullmatch(written):  # It may be the name of an imported theorem.
        return await read_statement(workspace, path, above, f"type_of% @{written}", label)
    return statement, verdict
