"""What a run has refuted, so that no later proof of the run rests on it."""

from copilot.lean.syntax import Command, Syntax
from copilot.lean.tactics import SEQUENCES
from copilot.results import Refutation

# What these prove is a goal of their own, and no fact for the tactics after them.
_APART = ("·", ".", "case", "next", "exact", "sorry", "admit", "{")
_BINDING = ("have", "let", "haveI", "letI", "match")
AFTER_FALSE = "it follows a step that rests on a false goal"


def feeds(sorry: Syntax, offset: int) -> bool:
    """Whether a `sorry` may be the proof of a hypothesis at a later offset, as in `have`."""
    node = sorry
    while (outer := node.parent) and not outer.start <= offset < outer.stop:
        node = outer
    if outer is None or offset < node.stop:
        return False
    if outer.kind in SEQUENCES:
        return node.tokens[0].text not in _APART
    return outer.children[0].text in _BINDING or outer.kind == "Tactic.tactic_<;>_"


class Falsehoods:
    def __init__(self, lemmas: dict[str, str] | None = None) -> None:
        self.lemmas = {} if lemmas is None else lemmas
        """By full name, what is wrong with each."""
        self._sorries: list[Syntax] = []

    def note(self, command: Command, start: int, refutation: Refutation) -> None:
        """The `sorry` at `start` stands for a false goal."""
        declaration = command.declaration_at(start)
        if name := declaration and declaration.full_name:
            if refutation.theorem:
                self.lemmas[name] = "is false"
            self.lemmas.setdefault(name, "rests on a false goal")
        self._sorries += [one for one in command.sorries if one.start == start]

    def reach(self, offset: int) -> bool:
        """Whether a goal may have a hypothesis whose `sorry` is false."""
        return any(feeds(one, offset) for one in self._sorries)
