"""The tactics that need a given lemma at a goal, for the buttons of the premise panel.

The proof term cannot tell. A lemma proved by `rfl` leaves no trace in it, and one that rewrites
both sides of `a + b = a + b` is in it for nothing. So each tactic is compared with what Lean does
without the lemma.
"""

from dataclasses import dataclass

from copilot.engine.attempt import Attempt
from copilot.engine.confirm import Place, Suggestion
from copilot.engine.crashers import Crashers
from copilot.lean.site import Site, Subgoal
from copilot.premises.patterns import states_goal
from copilot.premises.retriever import as_written
from copilot.propose import Candidate
from copilot.propose.premises import Named, uses_of

SECONDS = 1.0
_PLAIN = ("simp only", "rw []", "assumption")


@dataclass(frozen=True)
class _Control:
    """What becomes of a goal without any lemma."""

    site: Site
    goal: Subgoal
    simplified: list[str] | None
    plain: bool
    """It holds as it stands, so there is no need to rewrite it."""
    computed: bool
    """It holds by unfolding, by which Lean would take almost any equation for its proof."""

    @staticmethod
    async def of(site: Site, goal: Subgoal) -> "_Control":
        scripts = [(script, SECONDS) for script in (*_PLAIN, "rfl", "(intros; rfl)")]
        left = [outcome.goals for outcome in await site.screen(goal.state, scripts, first=False)]
        closed = [_closes(goals, goal) for goals in left]
        return _Control(site, goal, _keys(left[0]), any(closed[: len(_PLAIN)]), any(closed))

    async def _left_by(self, tactic: str) -> tuple[Subgoal, ...] | None:
        return (await self.site.screen(self.goal.state, [(tactic, SECONDS)]))[0].goals

    async def _is_stated_by(self, lemma: str) -> bool:
        """Even without unfolding, Lean computes with numerals: `0 + n = n` proves `2 + 2 = 4`."""
        scope, goal = self.site.scope, await self.site.describe(self.goal.state)
        return not scope.has_queries or await states_goal(scope, goal, lemma)

    async def needs(self, lemma: str, use: Candidate) -> bool:
        if use.tactic.startswith(("exact", "apply")):
            return not self.computed or (
                _closes(await self._left_by(f"with_reducible {use.tactic}"), self.goal)
                and await self._is_stated_by(lemma)
            )
        if self.plain:
            return False
        if use.tactic.startswith("simp") and self.simplified:
            return _keys(await self._left_by(use.tactic)) != self.simplified
        return True


def _keys(goals: tuple[Subgoal, ...] | None) -> list[str] | None:
    return None if goals is None else [goal.key for goal in goals]


def _closes(left: tuple[Subgoal, ...] | None, goal: Subgoal) -> bool:
    return left is not None and sum(one.count for one in left) < goal.count


async def tactics_using(
    place: Place, names: list[str], crashers: Crashers
) -> dict[str, Suggestion]:
    """For each of some full names, the best tactic that needs it, if there is one."""
    site, found = place.site, {}
    first = site.visits[0].goals[0]
    control = await _Control.of(site, first)
    # A hypothesis, or a lemma of the current namespace, may have taken the full name.
    spellings = await as_written(site.scope, names, await site.describe(first.state))
    for name, spelling in zip(names, spellings, strict=True):
        if spelling is None:
            continue
        if uses := [use for use in uses_of(spelling) if await control.needs(spelling, use)]:
            suggestion = await Attempt(place, [Named(uses)], crashers).single_step()
            if isinstance(suggestion, Suggestion):
                found[name] = suggestion
    return found
