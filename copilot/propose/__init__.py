"""Sources of candidate tactics. They guess; whether a guess holds is for Lean to say."""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from copilot.errors import TactfulError
from copilot.lean.goals import Goal
from copilot.lean.site import Site
from copilot.lean.syntax import Declaration
from copilot.lean.worker import RefusedError, WorkerLostError
from copilot.propose.rules import INTRO, SPECIFICATION, Kind, Rule, Slots, table

logger = logging.getLogger(__name__)

SOURCE_NAMES = ("automation", "structure", "inequalities", "premises", "memory", "lemmas", "model")


@dataclass(frozen=True)
class Candidate:
    tactic: str
    kind: Kind
    chance: float
    """That running it gets the proof further."""
    promise: float = 0.0
    """That the goals it leaves can be solved. Zero if it is of use only when it closes."""
    cost_ms: float = 1.0
    seconds: float = 0.3
    """The clock limit. A candidate that hits it may get another, longer turn."""
    source: str = ""

    @staticmethod
    def of(
        rule: Rule, slots: Slots, weight: float = 1.0, previous: Sequence[Kind] = ()
    ) -> "Candidate":
        tactic = rule.written(slots)
        kind = Kind.of(rule.kind or tactic.partition(" ")[0])
        repeats = [kind.repeats(earlier) for earlier in previous]
        chance = rule.chance * weight**rule.chance_power * rule.after ** sum(repeats[-1:])
        promise = rule.promise * weight**rule.promise_power * rule.again ** sum(repeats)
        return Candidate(tactic, kind, chance, promise, rule.ms, rule.seconds)


@dataclass(frozen=True)
class Situation:
    site: Site
    goal: Goal
    previous: tuple[Candidate, ...]
    """The steps from the hole to this goal."""
    typed: str
    """What the user has typed of this tactic."""
    declaration: Declaration | None
    seconds_left: float = 0.0

    def follows(self, kind: Kind) -> bool:
        return bool(self.previous) and self.previous[-1].kind.repeats(kind)

    def offer(
        self, occasion: str, weight: float = 1.0, /, **slots: str | Iterable[str]
    ) -> list[Candidate]:
        """What the table of rules has for an occasion. The slot `own` is always filled."""
        slots, kinds = {"own": self.own_definitions, **slots}, [it.kind for it in self.previous]
        return [Candidate.of(rule, slots, weight, kinds) for rule in table()[occasion]]

    @property
    def is_at_the_start(self) -> bool:
        """Whether nothing has led here but `intro` and the unfolding of a specification."""
        return all(step.kind in (INTRO, SPECIFICATION) for step in self.previous)

    @cached_property
    def own_definitions(self) -> list[str]:
        """The goal's definitions that are the user's, and so have few lemmas to simplify them."""
        return [d.name for d in self.goal.definitions if d.is_own and not d.depth]


class Source:
    name: str
    cost_ms = 0.0
    """A source that takes time is asked only when the search finds it worth that, at `chance`."""
    chance = 1.0
    in_background = False
    """Lean screens other candidates meanwhile."""
    uses_lean = False
    """In the background, it keeps one of Lean's cores busy."""
    waits_seconds = 0.0
    """It starts only after this long, or when Lean has nothing left to do."""
    needs_index = False
    on_problem: Callable[[str], None] | None = None
    """Hears of its first failure."""

    async def ask(self, situation: Situation) -> Iterable[Candidate]:
        """A source that fails costs only its own candidates."""
        try:
            return await self.propose(situation)
        except (WorkerLostError, RefusedError):
            raise
        except RecursionError:
            return []  # A term is too deep for it, as a literal list of a thousand items is.
        except Exception as error:
            if isinstance(error, TactfulError | OSError):
                logger.info("the %s source failed: %s", self.name, error)
            else:
                logger.exception("the %s source has a bug", self.name)
            if tell := self.on_problem:
                self.on_problem = None
                tell(f"the {self.name} source failed, and the search goes on without it: {error}")
            return []

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        raise NotImplementedError

    async def close(self) -> None:
        return


_COSTS_MS = {"grind": 35.0, "aesop": 70.0, "nlinarith": 100.0, "linarith": 20.0, "simp": 6.0}


def guess(tactic: str, weight: float) -> Candidate:
    """A candidate from text that someone else wrote, priced by the tactics in it."""
    cost = sum(ms * len(re.findall(rf"\b{name}", tactic)) for name, ms in _COSTS_MS.items())
    kind = Kind.of(re.split(r"[^\w]", tactic, maxsplit=1)[0])
    return Candidate(tactic, kind, weight, weight, max(cost, 2.0), 0.3 + cost / 100)
