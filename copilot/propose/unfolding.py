"""A look at what the definitions in a goal stand for, without a step that unfolds them."""

from copilot.lean.goals import Goal
from copilot.propose import Situation
from copilot.propose.notation import ORDERS
from copilot.propose.rules import listed

SECONDS = 0.3
_PLAIN = (*ORDERS, "Ne", "Not")


async def unfolded(situation: Situation, heads: set[str]) -> Goal:
    """The goal with those of the heads that are definitions replaced by their bodies."""
    goal, site = situation.goal, situation.site
    names = [it.name for it in goal.definitions if it.constant in heads.difference(_PLAIN)]
    if not names:
        return goal
    (outcome,) = await site.screen(goal.state, [(f"{listed('dsimp only', names)} at *", SECONDS)])
    return await site.describe(outcome.goals[0].state) if outcome.goals else goal
