"""The syntax trees that Lean's parser makes, and what they say of a command."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from copilot.text import column

IDENT, ATOM = "ident", "atom"
THEOREMS = ("theorem", "lemma", "example")
_SORRIES = ("Term.sorry", "Tactic.tacticSorry", "Tactic.tacticAdmit")
_QUOTATIONS = ("quot", "quotSeq", "Quot", "Command.notation", "Command.mixfix", "notation3")
_VALUES = ("Command.declValSimple", "Command.declValEqns", "Command.whereStructInst")

Row = tuple[str, int] | tuple[int, int, bool]
"""A node's kind and its number of children, or a token's range and whether it is an identifier."""


@dataclass(eq=False, slots=True)
class Syntax:
    kind: str
    """Lean's name for it, less `Lean.Parser.`; `IDENT` or `ATOM` for a token."""
    parent: "Syntax | None" = field(default=None, repr=False)
    children: list["Syntax"] = field(default_factory=list)
    """Without the empty ones, and with the items of a list in the list's place."""
    start: int = 0
    stop: int = 0
    text: str = ""
    """Of a token."""

    @staticmethod
    def build(rows: Iterable[Row], text: str) -> "Syntax":
        """From its rows in preorder."""
        root = Syntax("root")
        places, nodes = [root], [root]
        for row in rows:
            parent = places.pop()
            if len(row) == 3:
                kind, content = IDENT if row[2] else ATOM, text[row[0] : row[1]]
                parent.children.append(Syntax(kind, parent, [], row[0], row[1], content))
            elif row[0] in ("null", "group"):
                places += [parent] * row[1]
            else:
                nodes.append(Syntax(row[0].removeprefix("Lean.Parser."), parent))
                parent.children.append(nodes[-1])
                places += [nodes[-1]] * row[1]
        for node in reversed(nodes):
            node.children = [child for child in node.children if child.stop]
            if node.children:
                node.start, node.stop = node.children[0].start, node.children[-1].stop
        return root

    def walk(self) -> Iterator["Syntax"]:
        """This node and all in it, in the order of the text. A quotation is only data."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            if not node.kind.endswith(_QUOTATIONS):
                pending += reversed(node.children)

    def is_in(self, kind: str) -> bool:
        node = self.parent
        while node and node.kind != kind:
            node = node.parent
        return node is not None

    def find(self, *kinds: str) -> list["Syntax"]:
        return [node for node in self.walk() if node.kind in kinds]

    @property
    def tokens(self) -> list["Syntax"]:
        found, pending = [], [self]
        while pending:
            if (node := pending.pop()).text:
                found.append(node)
            pending += reversed(node.children)
        return found


@dataclass(frozen=True)
class Declaration:
    """A theorem, a definition or the like: a statement with a value."""

    value: Syntax
    """From the `:=`, the `where` or the first equation."""
    namespace: str

    @property
    def node(self) -> Syntax:
        assert self.value.parent
        return self.value.parent

    @property
    def keyword(self) -> Syntax:
        return next((part for part in self.node.children if part.kind == ATOM), self.node)

    @property
    def start(self) -> int:
        """With its documentation and attributes."""
        outer = self.node.parent
        return outer.start if outer and outer.kind == "Command.declaration" else self.node.start

    @property
    def name(self) -> str | None:
        """As it is written."""
        names = (part for part in self.node.children if part.kind == "Command.declId")
        return next((name.tokens[0].text for name in names), None)

    @property
    def full_name(self) -> str | None:
        return self.name and f"{self.namespace}.{self.name}".split("_root_.")[-1].lstrip(".")

    @property
    def term(self) -> Syntax | None:
        """What follows the `:=`."""
        simple = self.value.kind == _VALUES[0] and len(self.value.children) > 1
        return self.value.children[1] if simple else None


@dataclass(frozen=True, eq=False)
class Command:
    text: str = field(repr=False)
    """Of the whole file."""
    node: Syntax = field(repr=False)
    end: int
    """Where the parser stopped, after the white space and the comments that follow."""
    namespace: str = ""
    failure: int | None = None
    """Where parsing failed. Such a command has no known end."""
    guessed: bool = False
    """Read off the text without Lean. It has tokens and declarations, and no further structure."""

    @cached_property
    def tokens(self) -> list[Syntax]:
        return self.node.tokens

    def tokens_in(self, start: int, stop: int) -> list[Syntax]:
        """Those that a range covers or cuts."""
        first = bisect_right(self.tokens, start, key=lambda token: token.stop)
        return self.tokens[first : bisect_left(self.tokens, stop, key=lambda token: token.start)]

    @cached_property
    def declarations(self) -> list[Declaration]:
        """There are several in a `mutual` block."""
        return [Declaration(value, self.namespace) for value in self.node.find(*_VALUES)]

    def declaration_at(self, offset: int) -> Declaration | None:
        return next((one for one in reversed(self.declarations) if one.start <= offset), None)

    @cached_property
    def sorries(self) -> list[Syntax]:
        return self.node.find(*_SORRIES)

    def gaps(self, start: int, stop: int) -> list[tuple[int, int]]:
        """The parts of a range between its tokens: white space and comments."""
        edges = [
            start,
            *(at for t in self.tokens_in(start, stop) for at in (t.start, t.stop)),
            stop,
        ]
        return [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]

    def comments(self, start: int, stop: int) -> list[str]:
        """Those in a row count as one."""
        return [found for a, b in self.gaps(start, stop) if (found := self.text[a:b].strip())]

    def code(self, start: int, stop: int) -> str:
        """A range without its comments, and with its first line's column taken off the others."""
        lines, margin = [""], column(self.text, start)
        for token in self.tokens_in(start, stop):
            if "\n" in self.text[start : token.start]:
                lines.append(" " * (column(self.text, token.start) - margin))
            elif start < token.start:
                lines[-1] += " " * (token.start - start)
            lines[-1] += token.text
            start = token.stop
        return "\n".join(lines)

    def is_unclosed_at(self, offset: int) -> bool:
        """Whether the token at an offset is in a bracket that is never closed."""
        node = next(iter(self.tokens_in(offset, offset + 1)), None)
        while node and (node := node.parent):
            own = (part for part in node.children if part.kind in (ATOM, "Term.hygienicLParen"))
            marks = [self.text[part.stop - 1] for part in own]
            if {*marks} & {*"([{⟨"} and not {*marks} & {*")]}⟩"}:
                return True
        return False
