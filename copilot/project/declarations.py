"""The declarations of one file, and the names that each uses."""

import json
import re
from bisect import bisect_right
from dataclasses import dataclass, field
from pathlib import Path

from copilot.text import Document

_DECLARING = {
    *("theorem", "lemma", "def", "abbrev", "instance", "example"),
    *("structure", "class", "inductive", "axiom", "opaque"),
}
# Commands that `commands` does not know, and so leaves at the end of the one before.
_TRAILER = re.compile(
    r"^(?:(?:open|export|set_option|universe|include|omit|alias|irreducible_def|infix[lr]?|prefix"
    r"|postfix|macro_rules|elab_rules|deriving instance)\b|@\[)",
    re.M,
)
_OPEN = re.compile(r"(?<![\w.])open[ ]+([^\n(]*)")
_PRIVATE = re.compile(r"^_private\..*?\.0\.")


@dataclass(eq=False)
class Declaration:
    module: str
    keyword: str
    name: str
    start: int
    stop: int
    namespace: tuple[str, ...] = ()
    anonymous: bool = False
    private: bool = False
    visible_from: int = 0
    """Where in its own file it can first be named."""
    sorries: list[tuple[int, int]] = field(default_factory=list)
    defines: set[str] = field(default_factory=set)
    """With an index, also its constructors, fields and `where` helpers."""
    references: set[tuple[str, str]] = field(default_factory=set)
    """The module and full name of each constant that it uses, from the index."""
    mentions: set[str] = field(default_factory=set)
    """Without an index, the names in it as they are written."""
    opened: frozenset[str] = frozenset()


def _written(module: str, document: Document) -> list[Declaration]:
    text, found = mask(document.text), []
    scopes: list[tuple[str, str | None, int]] = []
    for command in commands(document.text):
        keyword, name = command.keyword, command.name
        parts: list[str | None] = [*name.split(".")] if name else [None]
        if keyword in ("namespace", "section", "mutual"):
            scopes += [(keyword, part, command.start) for part in parts]
        elif keyword == "end":
            del scopes[-len(parts) :]
        elif keyword in _DECLARING:
            head = text.index(keyword, command.start) + len(keyword)
            if keyword == "example":
                name = None
            elif keyword == "class" and name in ("inductive", "abbrev"):
                second = IDENTIFIER.search(text, text.index(name, head) + len(name))
                name = second[0] if second else None
            outer = [part for kind, part, _ in scopes if kind == "namespace" and part]
            line = document.line_column(head)[0] + 1
            full = ".".join([*outer, name]) if name else f"{keyword} at {module}:{line}"
            _, rooted, full = full.rpartition("_root_.")
            trailer = _TRAILER.search(text, head, command.stop)
            declaration = Declaration(
                module,
                keyword,
                full,
                command.start,
                trailer.start() if trailer else command.stop,
                tuple(full.split(".")[:-1] if name and not rooted else outer),
                anonymous=name is None,
                private="private" in text[command.start : head].split(),
                visible_from=next(
                    (at for kind, _, at in scopes if kind == "mutual"), command.start
                ),
                defines={full} if name else set(),
            )
            found.append(declaration)
    return found


def _around(declarations: list[Declaration], offset: int) -> Declaration | None:
    index = bisect_right(declarations, offset, key=lambda declaration: declaration.start)
    return declarations[index - 1] if index and offset < declarations[index - 1].stop else None


def _indexed(module: str, document: Document, index: Path) -> list[Declaration]:
    """With what Lean recorded for go-to-definition."""
    found, record = _written(module, document), json.loads(index.read_bytes())
    unconfirmed = {one for one in found if one.keyword in ("theorem", "lemma")}
    for name, at in sorted(record["decls"].items(), key=lambda item: item[1][:2]):
        name, place = _PRIVATE.sub("", name), document.from_utf16(*at[4:6])
        if (declaration := _around(found, place)) is None:
            span = document.from_utf16(*at[:2]), document.from_utf16(*at[2:4])
            found.append(declaration := Declaration(module, "declaration", name, *span))
            found.sort(key=lambda one: one.start)
        elif declaration.anonymous and declaration.keyword == "instance":
            declaration.name, declaration.anonymous = name, False
        declaration.defines.add(name)
    for key, places in record["references"].items():
        if not (constant := json.loads(key).get("c")):
            continue
        name, defined = _PRIVATE.sub("", constant["n"]), places["definition"]
        if defined and (owner := _around(found, document.from_utf16(*defined[:2]))):
            owner.defines.add(name)
            if name == owner.name:
                unconfirmed.discard(owner)
        for usage in places["usages"]:
            if user := _around(found, document.from_utf16(*usage[:2])):
                user.references.add((constant["m"], name))
    if unconfirmed:
        raise ValueError("the index is of another text, whatever its date says")
    return found


def _mentioning(module: str, document: Document) -> list[Declaration]:
    text, found = mask(document.text), _written(module, document)
    opens = [(one.start(), IDENTIFIER.findall(one[1])) for one in _OPEN.finditer(text)]
    for declaration in found:
        names = IDENTIFIER.finditer(text, declaration.start, declaration.stop)
        # The dot of `(f x).symm` is kept: it says that the namespace comes from a type.
        declaration.mentions = {
            "." * (text[n.start() - 1 : n.start()] == ".") + n[0] for n in names
        }
        declaration.opened = frozenset(
            name for at, opened in opens if at < declaration.stop for name in opened
        )
    return found


def declarations(module: str, document: Document, index: Path | None) -> list[Declaration]:
    """In the order of the file. `index` is the `.ilean` file that was built from this very text."""
    try:
        found = _indexed(module, document, index) if index else _mentioning(module, document)
    except (OSError, ValueError, KeyError, TypeError):  # Other versions of Lean, other formats.
        found = _mentioning(module, document)
    for start, stop in sorries(document.text):
        if (owner := _around(found, start)) is None:
            name = f"command at {module}:{document.line_column(start)[0] + 1}"
            found.append(owner := Declaration(module, "command", name, start, stop, anonymous=True))
            found.sort(key=lambda one: one.start)
        owner.sorries.append((start, stop))
    return found
