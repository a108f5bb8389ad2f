"""The premise indexes in use, and the latest answers from them, which several sources share."""

import math
import time
from collections.abc import Callable
from weakref import WeakKeyDictionary

from copilot.lean.goals import Goal
from copilot.lean.scope import Scope
from copilot.lean.toolchain import Project
from copilot.premises import Premise, Retriever

PREMISES_PER_GOAL = 48
# Each holds hundreds of megabytes when its project has Mathlib.
PROJECTS_KEPT = 2


class Retrievers:
    def __init__(self, on_progress: Callable[[int, int], None] | None) -> None:
        self._on_progress = on_progress
        self._retrievers: dict[tuple[Project, str | None], Retriever] = {}
        self._complete_since = -math.inf
        self._answers = WeakKeyDictionary[Scope, dict[int, list[Premise]]]()

    def _progressed(self, done: int, total: int) -> None:
        self._complete_since = math.inf if done < total else time.monotonic()
        if self._on_progress:
            self._on_progress(done, total)

    def indexed_lately(self, seconds: float) -> bool:
        """Whether an index was still being built within the last so many seconds."""
        return self._complete_since > time.monotonic() - seconds

    def at(self, scope: Scope) -> Retriever:
        return self.of(scope.project)

    def of(self, project: Project) -> Retriever:
        # A new dependency changes only the path.
        key = (project, project.environment.get("LEAN_PATH"))
        retriever = self._retrievers.pop(key, None) or Retriever(project, self._progressed)
        self._retrievers[key] = retriever
        if len(self._retrievers) > PROJECTS_KEPT:
            del self._retrievers[next(iter(self._retrievers))]
        return retriever

    async def for_goal(self, scope: Scope, goal: Goal) -> list[Premise]:
        """Never waits for the index: suggestions go on while it is built."""
        answers = self._answers.setdefault(scope, {})
        if goal.state not in answers:
            found = await self.at(scope).for_goal(scope, goal, PREMISES_PER_GOAL, wait=False)
            answers[goal.state] = found
        return answers[goal.state]

    def for_hole(self, scope: Scope) -> list[Premise]:
        """The first answer at this place, if there is one yet."""
        return next(iter(self._answers.get(scope, {}).values()), [])

    async def close(self) -> None:
        for retriever in self._retrievers.values():
            await retriever.close()
