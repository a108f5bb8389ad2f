"""Lemmas that the user names with `--using`, as a source of candidates."""

from collections.abc import Iterable, Sequence

from copilot.errors import TactfulError
from copilot.lean.names import IDENTIFIER
from copilot.propose import Candidate, Situation, Source, guess

_USES = ("exact {}", "apply {}", "rw [{}]", "rw [← {}]", "have := @{}; grind")


class Given(Source):
    name = "using"

    def __init__(self, lemmas: Sequence[str]) -> None:
        for lemma in (lemma for lemma in lemmas if not IDENTIFIER.fullmatch(lemma)):
            raise TactfulError(f"{lemma!r} is not the name of a lemma")
        self.lemmas = tuple(lemmas)
        self._known: set[str] | None = None

    @property
    def unknown(self) -> list[str]:
        """Those that Lean knew at none of the goals."""
        return [] if self._known is None else [n for n in self.lemmas if n not in self._known]

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        # One that is declared further down would fail every list that it is in.
        probes = [(f"have := @{lemma}", 1.0) for lemma in self.lemmas]
        outcomes = await situation.site.screen(situation.goal.state, probes, first=False)
        lemmas = [n for n, it in zip(self.lemmas, outcomes, strict=False) if it.goals is not None]
        self._known = {*(self._known or ()), *lemmas}
        groups = [lemmas, *([one] for one in lemmas), [*lemmas, *situation.own_definitions]]
        tactics = [
            *(use.format(lemma) for lemma in lemmas for use in _USES),
            *(
                f"{t} [{', '.join(g)}]"
                for g in groups
                if lemmas
                for t in ("simp", "simp_all", "grind +lax")
            ),
        ]
        return [guess(tactic, 0.5) for tactic in dict.fromkeys(tactics)]
