"""A place in an open file, and the questions that can be put to Lean there."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from copilot.lean.goals import Goal
from copilot.lean.parts import QUERIES, Part
from copilot.lean.toolchain import Project

Json = Any


@dataclass(frozen=True, eq=False)
class Scope:
    """Each hole has its own, by which the sources keep what they know of that hole."""

    project: Project
    path: Path
    text_before: str
    """The source before the current declaration."""
    imports: tuple[str, ...]
    """The header's imports, with `Init` unless the file is a prelude."""
    query: Callable[[str, Json, int | None], Awaitable[Json]] | None
    off: frozenset[Part] = frozenset()
    """The parts of the plugin that do not work with this Lean."""

    @property
    def module(self) -> str:
        """A lone file goes by its own name."""
        return self.project.module_name(self.path) or self.path.stem

    @property
    def has_plugin(self) -> bool:
        return self.query is not None

    @property
    def has_queries(self) -> bool:
        """Whether the plugin answers what retrieval asks."""
        return self.has(QUERIES)

    def has(self, part: Part) -> bool:
        return self.has_plugin and part not in self.off

    async def call(self, name: str, params: Json, goal: Goal | None = None) -> Json:
        """Run a procedure that the plugin registered with `Tactful.registerQuery`."""
        assert self.query is not None, "check `has_plugin` first"
        return await self.query(name, params, None if goal is None else goal.state)
