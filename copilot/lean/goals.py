"""Goals, as the rest of Tactful sees them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal


@dataclass(frozen=True, eq=False)
class Term:
    """Equal subterms of one goal are one object."""

    kind: Literal["constant", "variable", "number", "match", "∀", "→", "fun", "sort", "other"]
    name: str = ""
    """Of the constant, of the variable or of what is bound; the digits of a number."""
    parts: tuple["Term", ...] = ()
    """The explicit arguments, or a binder's domain and body."""
    printed: str = ""
    """Only without the plugin, where terms are read from their text."""
    heads: frozenset[str] = field(init=False)
    """Its own, and those of all terms in it."""

    def __post_init__(self) -> None:
        heads = frozenset([self.head]).union(*(part.heads for part in self.parts))
        object.__setattr__(self, "heads", heads)

    @property
    def head(self) -> str:
        """A constant such as `And` or `List`, or the kind. Empty where it could be anything."""
        if self.kind == "constant":
            return self.name
        return "" if self.kind in ("variable", "other") else self.kind

    @property
    def number(self) -> int | None:
        return int(self.name) if self.kind == "number" else None

    @property
    def conclusion(self) -> "Term":
        term = self
        while term.kind in ("∀", "→") and term.parts:
            term = term.parts[1]
        return term

    def subterms(self) -> Iterator["Term"]:
        seen, pending = set(), [self]
        while pending:
            if (term := pending.pop()) not in seen:
                seen.add(term)
                yield term
                pending += reversed(term.parts)


@dataclass(frozen=True)
class Hypothesis:
    name: str
    type: Term
    is_proof: bool
    unfolds_to: str | None = None
    """The inductive type that the type is, or unfolds to."""
    constructors: int | None = None
    """How many that type has."""
    recursive: bool = False
    mentions: tuple[str, ...] = ()
    """The variables that occur in the type."""

    @property
    def head(self) -> str:
        return self.type.head


@dataclass(frozen=True)
class Definition:
    """A definition that occurs in a goal."""

    name: str
    """As it is written at this place."""
    constant: str
    origin: Literal["file", "project", "library"]
    recursive: bool = False
    in_target: bool = True
    calls: tuple[tuple[str, ...], ...] = ()
    """The explicit arguments of each full application."""
    depth: int = 0
    """0 if the goal itself mentions it, 1 if only the bodies of the user's definitions do."""
    loops: bool = False
    """Its body has a `for` or a fold."""

    @property
    def is_own(self) -> bool:
        return self.origin != "library"


@dataclass(frozen=True)
class Goal:
    """Terms that are given as text elaborate in the goal's context."""

    state: int
    """Handle of the proof state inside Lean that has this goal first."""
    hypotheses: tuple[Hypothesis, ...]
    target: Term
    constructors: tuple[str, ...] = ()
    """Those of the target, if it is an inductive proposition."""
    binders: tuple[tuple[str, bool], ...] = ()
    """What `intro` would introduce: each name, and whether it is a proof."""
    definitions: tuple[Definition, ...] = ()
    mentions: tuple[str, ...] = ()
    """The variables that occur in the target."""
    witnesses: tuple[str, ...] = ()
    """For an existential target, the goal's terms of the witness's type."""
    witnessing: tuple[str, ...] = field(default=(), kw_only=True)
    """For an existential target, the constructors of what it claims."""
    conditions: tuple[str, ...] = ()
    """Those of `if`, in the goal and one step inside the user's definitions."""
    discriminants: tuple[str, ...] = ()
    """Likewise those of `match`, where they are more than a variable."""

    @property
    def head(self) -> str:
        return self.target.head

    @property
    def facts(self) -> list[Hypothesis]:
        return [h for h in self.hypotheses if h.is_proof]

    @property
    def own_definitions(self) -> list[Definition]:
        """The user's, also those behind the goal."""
        return [definition for definition in self.definitions if definition.is_own]

    @cached_property
    def relevant(self) -> frozenset[str]:
        """The variables that occur in the target or in a fact."""
        return frozenset(self.mentions).union(*(h.mentions for h in self.facts))

    @cached_property
    def heads(self) -> frozenset[str]:
        """Those of all terms in the target and the hypotheses."""
        return self.target.heads.union(*(h.type.heads for h in self.hypotheses))
