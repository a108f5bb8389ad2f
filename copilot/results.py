"""What came of a goal. Every interface shows this one type, in full."""

import dataclasses
from dataclasses import dataclass
from typing import Any, Literal

Kind = Literal["proved", "conditional", "false", "open"]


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


@dataclass(frozen=True)
class Result:
    """A proof, a proof that rests on unproved lemmas, a counterexample, or open with a reason."""

    proof: str | None = None
    unproved: tuple[str, ...] = ()
    """By their full names."""
    refutation: Refutation | None = None
    remark: str | None = None
    """Why the goal is open, or what else there is to say of the proof."""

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
        }
