"""The unproved lemmas that a proof leans on, and whether any of them is false."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from copilot.engine.refute import SAMPLES, SECONDS
from copilot.engine.script import Proof
from copilot.lean.site import Site, Unproved
from copilot.results import for_values

EARLIER_PROOFS_SECONDS = 60.0
RERUN_SECONDS = 10.0


@dataclass(frozen=True)
class Leaning:
    lemmas: tuple[Unproved, ...] = ()
    """If one is false or rests on a false one, only those."""
    objection: str | None = None
    """Why they must not be used."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(sorted({lemma.name for lemma in self.lemmas}))


async def _constants_in(site: Site, proofs: Iterable[Proof]) -> set[str]:
    """The term tells, since `simp` may use a lemma that the script does not name."""
    found: set[str] = set()
    for proof in proofs:
        if proof.leans is None and proof.tactic != "sorry":
            script = (proof.tactic, RERUN_SECONDS)
            (outcome,) = await site.screen(proof.subgoal.state, [script], inspect=True)
            found |= outcome.leans or set()
        found |= (proof.leans or set()) | await _constants_in(site, proof.branches)
    return found


async def unproved_among(site: Site, constants: Collection[str]) -> list[Unproved]:
    found = await site.unproved(constants, EARLIER_PROOFS_SECONDS) if constants else []
    return [lemma for lemma in found if lemma.direct]


async def leaning_of(site: Site, proofs: Iterable[Proof], refuted: Mapping[str, str]) -> Leaning:
    """Tests each unproved lemma that the proofs use, and every unproved one that it rests on."""
    lemmas = await unproved_among(site, await _constants_in(site, proofs))
    for lemma in lemmas:
        supports = await site.unproved([lemma.constant], EARLIER_PROOFS_SECONDS)
        for one in sorted(supports, key=lambda one: one.direct):
            values = await site.counterexample(one.constant, SAMPLES, SECONDS)
            if values is not None or one.name in refuted:
                name = lemma.name if one.name == lemma.name else f"{lemma.name} and so {one.name}"
                fault = refuted[one.name] if values is None else f"is false{for_values(values)}"
                return Leaning((lemma,), f"{name}, which {fault}")
    return Leaning(tuple(lemmas))
