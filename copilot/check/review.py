"""What came of checking a statement. Every interface shows this one type."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from copilot.results import Lemma, Result, caveat, for_values


@dataclass(frozen=True)
class UnknownName:
    name: str
    type: str | None
    """If Lean has bound the name automatically, the type that it gave it."""
    meant: str | None
    """A name in scope that is spelt much like it."""
    suspect: bool


@dataclass(frozen=True)
class Needless:
    hypothesis: str
    reason: Literal["unused", "implied"]
    proof: str
    """Of the statement without it, or of the hypothesis from the others."""


@dataclass(frozen=True)
class Comparison:
    verdict: Literal["equivalent", "both true", "both false", "different", "unknown", "broken"]
    proof: str | None = None
    values: dict[str, str] | None = None
    """For which one wording holds and the other does not, or the second is false as well."""
    errors: tuple[str, ...] = ()


@dataclass(frozen=True)
class Remark:
    text: str
    problem: bool = False
    evidence: str | None = None
    """Lean's text that goes with it."""


_COMPARISONS = {
    "equivalent": "The two wordings are equivalent.",
    "both true": "The two wordings are equivalent, but only in that both are true.",
    "both false": "The other wording is false too{}.",
    "different": "The two wordings differ{}.",
    "unknown": "The two wordings were neither shown to be equivalent nor to differ.",
    "broken": "The other wording does not elaborate.",
}


@dataclass(frozen=True)
class Review:
    errors: tuple[str, ...] = ()
    unknown: tuple[UnknownName, ...] = ()
    goal: str | None = None
    """The statement as Lean has read it."""
    result: Result | None = None
    contradiction: str | None = None
    """A proof of the statement that derives `False` from its hypotheses."""
    instance: dict[str, str] | None = None
    """Values for which all hypotheses hold."""
    needless: tuple[Needless, ...] = ()
    library: tuple[Lemma, ...] = ()
    comparison: Comparison | None = None

    @property
    def is_sound(self) -> bool:
        return not any(remark.problem for remark in self.remarks)

    @property
    def remarks(self) -> list[Remark]:
        """The problems come first."""
        errors = "\n".join(self.errors)
        found = [Remark("The statement does not elaborate.", True, errors)] if errors else []
        found += map(_on_name, self.unknown)
        if self.contradiction:
            vacuous = "The hypotheses contradict each other, so the statement says nothing."
            found.append(Remark(vacuous, True, self.contradiction))
        elif self.result:
            found.append(_on_truth(self.result))
        for one in self.needless:
            why = "is not needed" if one.reason == "unused" else "follows without being assumed"
            found.append(Remark(f"The hypothesis `{one.hypothesis}` {why}.", True, one.proof))
        for lemma in self.library:
            where = f"It is already proved, as `{lemma.name}` in {lemma.module}."
            found.append(Remark(where, evidence=lemma.signature))
        if self.instance is not None:
            found.append(Remark(f"The hypotheses can be met{for_values(self.instance)}."))
        if same := self.comparison:
            text = _COMPARISONS[same.verdict].format(for_values(same.values or {}))
            problem = same.verdict not in ("equivalent", "both true")
            found.append(Remark(text, problem, same.proof or "\n".join(same.errors) or None))
        return sorted(found, key=lambda remark: not remark.problem)

    @property
    def summary(self) -> str:
        errors = (error.partition("\n")[0] for error in self.errors)
        return " ".join([*(remark.text for remark in self.remarks), *errors])

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": self.is_sound,
            "summary": self.summary,
            "elaborates": not self.errors,
            "errors": list(self.errors),
            "goal": self.goal,
            **(self.result or Result(remark="the statement does not elaborate")).to_json(),
            "unknownNames": [asdict(one) for one in self.unknown],
            "contradiction": self.contradiction,
            "hypothesesHoldFor": self.instance,
            "needless": [asdict(one) for one in self.needless],
            "library": [asdict(one) for one in self.library],
            "sameAs": self.comparison and asdict(self.comparison),
        }


def _on_name(one: UnknownName) -> Remark:
    bound = f", so Lean binds it as a variable of type `{one.type}`" if one.type else ""
    guess = f" Did you mean `{one.meant}`?" if one.meant else ""
    return Remark(f"`{one.name}` is not declared{bound}.{guess}", one.suspect)


def _on_truth(result: Result) -> Remark:
    if result.refutation:
        return Remark(f"The statement is false{for_values(result.refutation.values)}.", True)
    if result.unproved:
        return Remark(f"It has a proof that {caveat(result.unproved)}.", evidence=result.proof)
    if result.proof:
        return Remark("The statement is true.", evidence=result.proof)
    testing = result.advice.on_testing if result.advice else ""
    return Remark(f"The statement elaborates, and no proof was found. {testing}".strip())
