"""What came of a goal. Every interface shows this one type, in full."""

import dataclasses
from dataclasses import dataclass, field
from textwrap import indent
from typing import Any, Literal

Kind = Literal["proved", "conditional", "false", "open"]
Testing = Literal["passed", "passed in part", "no values", "cannot evaluate", "not run"]

_TESTINGS: dict[Testing, str] = {
    "passed": "A counterexample search ran and found none.",
    "passed in part": "A counterexample search found none, but Lean cannot evaluate what remains.",
    "no values": "A counterexample search could not run: no values were found for the hypotheses.",
    "cannot evaluate": "A counterexample search could not run: Lean cannot evaluate the goal.",
    "not run": "No counterexample search was run.",
}
_ENDINGS = {
    "time": "The time ran out, so a longer search may find more.",
    "ideas": "The ideas ran out, so more time would not help.",
}


def for_values(values: dict[str, str]) -> str:
    listed = ", ".join(f"{name} := {value}" for name, value in values.items())
    return f" for {listed}" if listed else ""


@dataclass(frozen=True)
class Refutation:
    values: dict[str, str]
    theorem: bool
    """The declaration's own statement is false, and not only this goal."""

    def __str__(self) -> str:
        subject = "the theorem" if self.theorem else "this goal"
        doubt = "" if self.theorem else " (the theorem may hold: look at the steps before it)"
        return f"{subject} is false{for_values(self.values)}{doubt}"


def caveat(unproved: tuple[str, ...]) -> str:
    return f"uses {', '.join(unproved)}, which {'is' if len(unproved) == 1 else 'are'} not proved"


def section(heading: str, *blocks: str) -> str:
    return "\n".join([f"{heading}:", *(indent(block, "  ") for block in blocks)])


@dataclass(frozen=True)
class Partial:
    """A proof that Lean has accepted with a `sorry` for each of its `goals`."""

    proof: str
    closed: int
    goals: tuple[str, ...]
    unproved: tuple[str, ...] = ()

    @property
    def cases(self) -> int:
        return self.closed + len(self.goals)

    def __str__(self) -> str:
        doubt = f"; {caveat(self.unproved)}" if self.unproved else ""
        share = f"{self.closed} of {self.cases} cases closed" if self.closed else "a first step"
        return share + doubt


@dataclass(frozen=True)
class Lemma:
    name: str
    """As it is written at the goal."""
    signature: str
    module: str


@dataclass(frozen=True)
class Advice:
    """What a search that failed has learnt."""

    goals: tuple[str, ...]
    partial: Partial | None
    lemmas: tuple[Lemma, ...]
    """The nearest to what remains. Each is in scope and proved."""
    testing: Testing
    ran_out: Literal["time", "ideas"]

    @property
    def summary(self) -> str:
        progress = f"{self.partial}; " if self.partial and self.partial.closed else ""
        return f"{progress}out of {self.ran_out}"

    @property
    def on_testing(self) -> str:
        return _TESTINGS[self.testing]

    def __str__(self) -> str:
        parts = [section("Goal", goal) for goal in self.goals]
        if self.partial:
            parts.append(section(f"Best partial proof ({self.partial})", self.partial.proof))
            parts += [section("Remaining goal", goal) for goal in self.partial.goals]
        if self.lemmas:
            parts.append(section("Nearest lemmas", *(lemma.signature for lemma in self.lemmas)))
        return "\n".join([*parts, self.on_testing, _ENDINGS[self.ran_out]])

    def to_json(self) -> dict[str, Any]:
        partial = self.partial
        return {
            "goals": list(self.goals),
            "partial": partial and dataclasses.asdict(partial) | {"cases": partial.cases},
            "lemmas": [dataclasses.asdict(lemma) for lemma in self.lemmas],
            "counterexampleSearch": self.testing,
            "ranOut": self.ran_out,
            "summary": self.summary,
            "text": str(self),
        }


@dataclass(frozen=True)
class Result:
    """A proof, a proof that rests on unproved lemmas, a counterexample, or open with a reason."""

    proof: str | None = None
    unproved: tuple[str, ...] = ()
    """By their full names."""
    refutation: Refutation | None = None
    remark: str | None = None
    """Why the goal is open, or what else there is to say of the proof."""
    advice: Advice | None = field(default=None, compare=False)
    """For an open goal at which a search has run."""

    @property
    def kind(self) -> Kind:
        if self.proof is not None:
            return "conditional" if self.unproved else "proved"
        return "false" if self.refutation else "open"

    @property
    def message(self) -> str | None:
        parts = (self.remark, self.unproved and caveat(self.unproved), self.refutation)
        return "; ".join(str(part) for part in parts if part) or None

    def to_json(self) -> dict[str, Any]:
        return {
            "result": self.kind,
            "proof": self.proof,
            "unproved": list(self.unproved),
            "counterexample": self.refutation and dataclasses.asdict(self.refutation),
            "message": self.message,
            "advice": self.advice and self.advice.to_json(),
        }
