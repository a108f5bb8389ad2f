"""Where a declaration stands in a file that may have been edited since it was built."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from copilot.lean.names import IDENTIFIER
from copilot.premises.library import Library
from copilot.premises.source import blank_comments, header_at, named_headings
from copilot.text import Document

Position = tuple[int, int]
"""A line and a column in code points."""
Location = tuple[Path, int, int]
"""A file, and a line and a character in it as an editor counts them."""


def relocated(document: Document, name: str, built: Mapping[str, Position]) -> int:
    """The offset of `name`. `built` has the position of each of the module's names at its build.

    The text is read and Lean is not asked, since an edited project often has imports that are out
    of date, and then Lean cannot open the file.
    """
    code = blank_comments(document.text)
    headings = {found: (at, heading) for found, at, heading in named_headings(code)[0]}
    if name in headings:
        return headings[name][0]
    # A field, a constructor or what an attribute made has moved as its neighbour did.
    line, column = built[name]
    parent = name.rpartition(".")[0]
    known = [other for other in built if other in headings]
    nearest = min(
        known, key=lambda other: (other != parent, abs(built[other][0] - line)), default=None
    )
    if nearest:
        line += document.line_column(headings[nearest][0])[0] - built[nearest][0]
    line = max(0, min(line, document.line_count - 1))
    guess = document.offset(line, min(column, len(document.line(line))))
    if nearest != parent:
        return guess
    at, heading = headings[parent]
    words = IDENTIFIER.finditer(code, at, heading.stop)
    spelt = [word.start() for word in words if word[0] == name[len(parent) + 1 :]]
    return guess if guess in spelt else next(iter(spelt), guess)


@dataclass(frozen=True)
class ModuleSource:
    """A built module's text as it is now."""

    path: Path
    document: Document
    built: Mapping[str, Position]

    @staticmethod
    def read(
        path: Path, library: Library, module: str, opened: Mapping[Path, Document]
    ) -> "ModuleSource":
        """The `opened` texts, by resolved path, stand in for their files."""
        rows = library.rows_of(module)
        names, facts = library.table.names, library.table.facts[rows.start : rows.stop]
        positions = zip(facts["line"].tolist(), facts["column"].tolist(), strict=True)
        document = opened.get(path.resolve()) or Document(path.read_text("utf-8-sig", "replace"))
        built = dict(zip(names[rows.start : rows.stop], positions, strict=True))
        return ModuleSource(path, document, built)

    def location(self, name: str) -> Location:
        return self.path, *self.document.to_utf16(relocated(self.document, name, self.built))

    def signature(self, name: str) -> str | None:
        """Most modules are as they were built, and are not scanned."""
        text = self.document.text
        return header_at(text, *self.built[name], name) or header_at(
            text, *self.document.line_column(relocated(self.document, name, self.built)), name
        )
