"""What the sources share that prove parts of a goal by themselves, beside the main search."""

import time
from collections.abc import Sequence

from copilot.engine.crashers import Crashers
from copilot.engine.script import Proof
from copilot.engine.search import Search
from copilot.lean.parts import Part
from copilot.lean.site import Subgoal
from copilot.propose import Situation, Source


class Beside(Source):
    name = "lemmas"
    in_background = True
    uses_lean = True
    part: Part

    def __init__(self, crashers: Crashers, sources: Sequence[Source]) -> None:
        self._crashers, self._sources = crashers, sources

    def may_start(self, situation: Situation) -> bool:
        site = situation.site
        # Its own searches cannot tell which tactic ended Lean, so they do not get a second go.
        has_crashed = site.visits[0].goals[0].key in self._crashers.holes
        return site.scope.has(self.part) and not (
            situation.previous or situation.typed or has_crashed
        )

    async def search(self, situation: Situation, goal: Subgoal, seconds: float) -> Proof | None:
        declaration, until = situation.declaration, time.monotonic() + seconds
        search = Search(situation.site, self._sources, Crashers(), "", declaration, [goal])
        try:
            await search.run(until, until)
        finally:
            search.pause()
        return Proof.solving(search.roots[0]) if search.solved else None
