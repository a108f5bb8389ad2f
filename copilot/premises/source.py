"""What can be told from source text alone, without Lean."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from copilot.lean.names import IDENTIFIER
from copilot.lean.textual import source
from copilot.lean.textual.source import Heading, without_body
from copilot.premises.statement import Declaration, Statement, Term, constants_in
from copilot.premises.words import CONSTANT_OF_NOTATION, TOKEN
from copilot.text import Document

_KINDS = {
    "theorem": "theorem",
    "lemma": "theorem",
    "axiom": "axiom",
    "def": "definition",
    "abbrev": "definition",
    "opaque": "definition",
    "inductive": "inductive",
    "structure": "inductive",
    "class": "inductive",
}
_OPEN = re.compile(r"^\s*open[ \t]+([^\n(]*)", re.M)


def blank_comments(text: str) -> str:
    """Without its comments and literals, but with every line and column in place."""
    code, lines, start = source.code(text), [], 0
    for line in text.split("\n"):
        lines.append(code[start : start + len(line)])
        start += len(line) + 1
    return "\n".join(lines)


def prefixes_of(name: str) -> list[str]:
    """`A.B` gives `A.B`, `A` and the root."""
    parts = name.split(".") if name else []
    return [".".join(parts[:length]) for length in range(len(parts), -1, -1)]


def opened_namespaces(code: str) -> list[str]:
    names = (name for line in _OPEN.findall(code) for name in IDENTIFIER.findall(line))
    return [name for name in dict.fromkeys(names) if name not in ("in", "scoped", "hiding")]


def header_at(text: str, line: int, column: int, name: str) -> str | None:
    """The signature of `name` as it was written, unless it was generated from something else."""
    rest = source.code("\n".join(text.split("\n")[line : line + 40])[column:])
    written = IDENTIFIER.match(rest)
    if written is None or not f".{name}".endswith(written[0].removeprefix("_root_")):
        return None
    return " ".join(without_body(name + rest[written.end() :]).split())


def possible_names(code: str, namespaces: Iterable[str]) -> set[str]:
    """Every full name that an identifier in `code` might stand for. Most will not exist."""
    written: set[str] = set()
    for identifier in set(IDENTIFIER.findall(code)):
        # `h.trans` and `foo.mp` each hide a name behind dot notation.
        parts = identifier.split(".")
        written.update(parts[1:], prefixes_of(identifier)[:-1])
    return {f"{space}.{name}" if space else name for space in namespaces for name in written}


def guess_statement(context: str, conclusion: str, constants: Iterable[str]) -> Statement:
    """A statement with no structure: its notation and `constants`, under the likely relation."""
    tokens = TOKEN.findall(f"{context} {conclusion}".replace("∉", "¬ ∈"))
    symbols = [CONSTANT_OF_NOTATION[token] for token in tokens if token in CONSTANT_OF_NOTATION]
    relation = "Iff" if "↔" in conclusion else "Eq" if " = " in conclusion else "@"
    return flat_statement(relation, [*symbols, *constants])


def flat_statement(relation: str, constants: Iterable[str]) -> Statement:
    leaves: list[Term] = [[name] for name in dict.fromkeys(constants)]
    return Statement([], [], [relation, ["@", *leaves]])


def guess_from_text(context: str, conclusion: str, namespaces: Iterable[str]) -> Statement:
    text = f"{context} {conclusion}"
    types = [name for name in IDENTIFIER.findall(text) if name[0].isupper()]
    names = possible_names(text, {*namespaces, *types, ""})
    return guess_statement(context, conclusion, sorted(names))


def written_doc(text: str) -> str:
    """The first docstring in `text`. Verso's roles, as in {name}`x`, are left out."""
    doc = re.search(r"/--(.*?)-/", text, re.S)
    return re.sub(r"(?<![\w`])\{[a-z][^{}`\n]*\}(?=`\S)", "", doc[1]).strip() if doc else ""


def named_headings(code: str) -> tuple[list[tuple[str, int, Heading]], str]:
    """Each full name that comment-free `code` declares, with its offset, and the last namespace."""
    scopes: list[str] = []
    named = []
    for command in source.headings(code):
        if command.keyword == "end":
            del scopes[-1:]
        elif command.keyword in ("namespace", "section", "mutual"):
            scopes.append(command.name or "" if command.keyword == "namespace" else "")
        elif command.name and command.keyword in (*_KINDS, "instance"):
            keyword = re.compile(rf"\b{command.keyword} +(?={re.escape(command.name)})")
            if found := keyword.search(code, command.start, command.stop):
                name = ".".join([*filter(None, scopes), command.name]).rpartition("_root_.")[2]
                named.append((name, found.end(), command))
    return named, ".".join(filter(None, scopes))


def scan_declarations(text: str) -> tuple[list[Declaration], str]:
    """The named declarations in `text`, and the namespace at its end."""
    code = blank_comments(text)
    named, namespace = named_headings(code)
    opened, document, declarations = opened_namespaces(code), Document(code), []
    for name, start, command in named:
        if command.keyword in _KINDS:
            modifiers = code[command.start : start]
            context, _, conclusion = without_body(code[start : command.stop]).rpartition(" : ")
            # The comments between the last command's code and this one's.
            above = command.start
            while above and code[above - 1].isspace():
                above -= 1
            declarations.append(
                Declaration(
                    name,
                    _KINDS[command.keyword],
                    *document.line_column(start),
                    guess_from_text(context, conclusion, [*prefixes_of(name)[1:], *opened]),
                    written_doc(text[above:start]),
                    private="private" in modifiers,
                    deprecated="deprecated" in modifiers,
                    simp="simp" in modifiers,
                )
            )
    return declarations, namespace


def with_citations(declarations: Sequence[Declaration], code: str) -> list[Declaration]:
    """A file's declarations in order, each with the names that its own text might cite."""
    lines, opened = code.split("\n"), opened_namespaces(code)
    starts = sorted({declaration.line for declaration in declarations})
    ends = dict(pairwise([*starts, len(lines)]))
    cited = []
    for declaration in sorted(declarations, key=lambda d: (d.line, d.column)):
        text = "\n".join(lines[declaration.line : ends[declaration.line]])
        subjects = constants_in(["@", *declaration.statement.terms])
        namespaces = {*prefixes_of(declaration.name)[1:], *opened}
        body = text[len(without_body(text)) :]
        fields = " ".join(re.findall(r"(?<=[\w)\]'])\.(\w[\w'?!]*)", body))
        names = possible_names(body, namespaces) | possible_names(fields, subjects[:20])
        cited.append(replace(declaration, named=tuple(names), used=()))
    return cited
