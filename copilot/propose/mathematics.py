"""The moves of a first course in mathematics that take some calculation."""

import contextlib
import functools
from collections.abc import Iterable

from copilot.lean.goals import Goal, Term
from copilot.propose import Candidate, Situation, Source
from copilot.propose.equations import combinations
from copilot.propose.limits import limits
from copilot.propose.notation import FIELDS
from copilot.propose.polynomials import TooLargeError
from copilot.propose.residues import residues
from copilot.propose.solutions import solutions
from copilot.propose.unfolding import unfolded

# Terms are walked as trees here, and shared subterms can make a tree of any size.
LARGEST_TREE = 3000


def _tree_size(goal: Goal) -> int:
    @functools.cache
    def size(term: Term) -> int:
        return 1 + sum(map(size, term.parts))

    return size(goal.target) + sum(size(h.type) for h in goal.facts)


class Mathematics(Source):
    name = "structure"
    cost_ms = 3.0

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        goal = situation.goal
        if not situation.site.scope.has_plugin:
            return []
        heads = {goal.head} if goal.constructors == ("Exists.intro",) else set()
        if goal.heads.intersection(FIELDS):
            heads |= {h.head for h in goal.facts if h.unfolds_to is None}
        opened = await unfolded(situation, heads)
        if _tree_size(opened) > LARGEST_TREE:
            return []
        found: list[Candidate] = []
        for candidates in (
            solutions(situation, opened),
            limits(situation, opened),
            residues(situation),
            combinations(situation),
        ):
            with contextlib.suppress(TooLargeError, RecursionError):
                found += candidates
        return found
