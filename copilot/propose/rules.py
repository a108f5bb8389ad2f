"""The rules: which tactics to try on which occasion, and with what chances.

A source finds the occasions in a goal, and `rules.tsv` has the rest. Its columns are the fields of
`Rule`, and an empty cell has the default. A row without a tactic is a factor, which a source passes
as the weight of another occasion.
"""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cattrs

Slots = Mapping[str, str | Iterable[str]]

_LEMMAS = re.compile(r" \[([^][]*)\]")


@dataclass(frozen=True)
class Kind:
    """Candidates of one kind take about the same time, which the search learns as it goes."""

    name: str
    """By which the learned ordering knows it."""
    opens: bool = False
    """Its goals are larger by their nature."""
    guesses: bool = False
    """It can turn a true goal into a false one."""
    like: str = ""
    """Another kind, of which it counts as a repetition."""

    @staticmethod
    def of(tactic: str) -> "Kind":
        """For a tactic's name. One that is not listed below has no traits."""
        return _KINDS.get(tactic) or Kind(tactic)

    @property
    def goes_first(self) -> bool:
        """Whether it is of use while the target is still a specification."""
        return self in (SPECIFICATION, LEMMA, Kind.of("split")) or self.repeats(INDUCTION)

    def repeats(self, other: "Kind") -> bool:
        return (self.like or self.name) == (other.like or other.name)


INDUCTION = Kind("induction", opens=True)
FUN_INDUCTION = Kind("fun_induction", opens=True, like="induction")
LEMMA = Kind("lemma", opens=True)
INTRO = Kind("intro")
SPECIFICATION = Kind("specification", opens=True)
SIMP = Kind("simp")
REPLAY = Kind("replay")
RETRY = Kind("retry")
WHOLE_PROOF = Kind("whole proof")

_OPENING = "cases fun_cases by_cases loop rcases obtain split unfold"
_GUESSING = "apply congr gcongr constructor have refine side witness"
_KINDS = {
    kind.name: kind
    for kind in (
        *(INDUCTION, FUN_INDUCTION, LEMMA, SPECIFICATION, Kind("simp_all", like="simp")),
        *(Kind(name, opens=True) for name in _OPENING.split()),
        *(Kind(name, guesses=True) for name in _GUESSING.split()),
    )
}


def listed(tactic: str, items: Iterable[str]) -> str:
    arguments = ", ".join(dict.fromkeys(items))
    return f"{tactic} [{arguments}]" if arguments else tactic


@dataclass(frozen=True)
class Rule:
    occasion: str
    chance: float
    """That running it gets the proof further."""
    tactic: str = ""
    """With `{slots}`, and `\\n` for a new line. In square brackets a slot may hold many items."""
    kind: str = ""
    """By default, the tactic's first word."""
    promise: float = 0.0
    """That the goals it leaves can be solved. Zero if it is of use only when it closes."""
    ms: float = 1.0
    seconds: float = 0.3
    again: float = 1.0
    """Multiplies the promise once for each step of its kind on the way to the goal."""
    after: float = 1.0
    """Multiplies the chance straight after a step of its kind."""
    chance_power: float = 1.0
    """The occasion's weight multiplies the chance to this power."""
    promise_power: float = 1.0

    def written(self, slots: Slots) -> str:
        def items(item: str) -> Iterable[str]:
            many = slots.get(item[1:-1], "")
            return [item.format_map(slots)] if isinstance(many, str) else many

        return "".join(
            listed("", (one for item in piece.split(", ") for one in items(item)))
            if number % 2
            else piece.format_map(slots)
            for number, piece in enumerate(_LEMMAS.split(self.tactic.replace(r"\n", "\n")))
        )


@cache
def table() -> Mapping[str, list[Rule]]:
    """By occasion."""
    rules = defaultdict[str, list[Rule]](list)
    text = Path(__file__).with_suffix(".tsv").read_text("utf-8")
    lines = (line for line in text.splitlines() if not line.startswith("#"))
    for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
        rule = cattrs.structure({column: cell for column, cell in row.items() if cell}, Rule)
        rules[rule.occasion].append(rule)
    return dict(rules)


def factor(occasion: str, holds: bool = True) -> float:
    (rule,) = table()[occasion]
    return rule.chance if holds else 1.0
