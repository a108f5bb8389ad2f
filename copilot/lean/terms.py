"""What the terms of a file's constants use, be they from its `.olean` or from an audit."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from copilot.lean.scope import Json
from copilot.text import Document

SORRY = "sorryAx"


@dataclass(frozen=True)
class Constant:
    name: str
    shown: str
    """Without the prefix of a private name."""
    span: tuple[int, int] | None
    """What Lean makes by itself, such as an equation lemma, has none."""
    uses: tuple[str, ...]
    holes: tuple[int, ...]
    """Where in this file the sorries of its term were made."""

    @property
    def is_example(self) -> bool:
        return "._example_" in f".{self.shown}"


@dataclass(frozen=True)
class Terms:
    constants: tuple[Constant, ...] = ()
    unproved: Mapping[str, str] = field(default_factory=dict)
    """Constants that Lean knows to rest on a `sorry`, with the names that their authors gave."""

    @staticmethod
    def of(answer: Json, document: Document) -> "Terms":
        def offset(place: list[int]) -> int:
            # A macro may give any position.
            return document.offset(min(place[0], document.line_count - 1), place[1])

        constants = (
            Constant(
                one["name"],
                one["shown"],
                one["span"] and (offset(one["span"][0]), offset(one["span"][1])),
                tuple(one["uses"]),
                tuple(map(offset, one["holes"])),
            )
            for one in answer["constants"]
        )
        return Terms(tuple(constants), answer["unproved"])

    @property
    def holes(self) -> list[int]:
        return [hole for constant in self.constants for hole in constant.holes]
