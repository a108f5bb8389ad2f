"""What the interfaces ask for: suggestions at a cursor, and premises."""

import asyncio
import contextlib
import dataclasses
import time
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from copilot.engine.advice import advise
from copilot.engine.attempt import NO_PROOF, Attempt, Effort
from copilot.engine.confirm import Place, Suggestion
from copilot.engine.crashers import Crashers
from copilot.engine.holes import Hole, holes_at, surroundings
from copilot.engine.invariants import Invariants
from copilot.engine.lemmas import Lemmas
from copilot.engine.objections import NO_GOAL, objection
from copilot.engine.search import Search
from copilot.engine.uses import tactics_using
from copilot.errors import TactfulError
from copilot.lean.names import identifiers
from copilot.lean.parts import GOALS
from copilot.lean.site import Site
from copilot.lean.worker import WorkerLostError
from copilot.lean.workspace import Workspace
from copilot.places import place_of
from copilot.premises import Premise
from copilot.premises.locations import Location
from copilot.propose import Source
from copilot.propose.retrievers import Retrievers
from copilot.propose.sources import open_sources
from copilot.results import Advice, Refutation, Result
from copilot.text import Document

MOST_RESTARTS = 3
MAX_QUERY_CHARACTERS = 2_000


@dataclass(frozen=True)
class Answer:
    hole: Hole | None = None
    """None when there is no goal to prove here; `message` says why."""
    goals: tuple[str, ...] = ()
    suggestions: tuple[Suggestion, ...] = ()
    message: str | None = None
    seconds: float | None = None
    """From the goal being known until the first proof was confirmed."""
    refutation: Refutation | None = None
    advice: Advice | None = None

    @property
    def proof(self) -> Suggestion | None:
        return next((suggestion for suggestion in self.suggestions if suggestion.closes), None)

    @property
    def result(self) -> Result:
        if self.proof:
            return self.proof.result
        if self.refutation:
            return Result(refutation=self.refutation)
        return Result(remark=self.message or NO_PROOF, advice=self.advice)

    def to_json(self, document: Document) -> dict[str, Any]:
        suggestions = [
            {
                "text": one.script,
                "closes": one.closes,
                "goals": one.goals,
                "sources": one.sources,
                "note": one.note,
                "unproved": one.unproved,
                "edit": {
                    "start": place_of(document, one.edit.start),
                    "end": place_of(document, one.edit.stop),
                    "text": document.raw_text(one.edit),
                },
            }
            for one in self.suggestions
        ]
        found = {"goals": self.goals, "suggestions": suggestions}
        return found | self.result.to_json() | {"message": self.message}


class NoGoalError(TactfulError):
    pass


class Engine:
    def __init__(
        self,
        without: Collection[str] = (),
        on_status: Callable[[str | None], None] = lambda _: None,
        on_index: Callable[[int, int], None] | None = None,
        sources: Sequence[Source] | None = None,
        on_problem: Callable[[str], None] | None = None,
    ) -> None:
        self.workspace = Workspace(on_status)
        self.retrievers = Retrievers(on_index)
        self._crashers = Crashers()
        self._underived: set[tuple[Path, str]] = set()
        invariants = Invariants(self._crashers, None if "premises" in without else self.retrievers)
        self.sources = sources or [
            *open_sources(self.retrievers, without),
            *([] if Lemmas.name in without else [Lemmas(self._crashers), invariants]),
        ]
        for source in self.sources:
            source.on_problem = on_problem
        self.on_search: Callable[[Search], None] = lambda _: None
        """Sees each finished search, for learning how to order the next ones."""

    async def __aenter__(self) -> "Engine":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self.workspace.close()
        await self.retrievers.close()
        for source in self.sources:
            await source.close()

    async def warm_up(self, path: Path, text: str) -> None:
        """Load a file's imports and declarations, and start on its index."""
        async with self.workspace.open(path, text, len(text), len(text)) as site:
            scope = site.scope
        await asyncio.gather(
            self.retrievers.at(scope).ready(scope), self.derive(path, text, len(text))
        )

    async def derive(self, path: Path, text: str, offset: int) -> None:
        """Has Lean make the equations and induction principles that a proof here may soon need."""
        # Nobody has asked for this, so a failure is nobody's problem.
        with contextlib.suppress(TactfulError):
            async with self.workspace.open(path, text, offset, offset) as site:
                scope = site.scope
                if scope.has(GOALS):
                    words = identifiers(text[len(scope.text_before) : offset])
                    for name in await scope.call("derivable", sorted(words)):
                        # Nothing interrupts this. One that has ended Lean is not asked for again.
                        if (path, name) not in self._underived:
                            self._underived.add((path, name))
                            await scope.call("derive", name)
                            self._underived.discard((path, name))

    async def holes(self, path: Path, text: str, offset: int, *, nearby: bool) -> list[Hole]:
        commands = await self.workspace.outline(path, text, *surroundings(text, offset))
        return holes_at(commands, offset, nearby=nearby)

    @contextlib.asynccontextmanager
    async def goal_at(
        self, path: Path, text: str, holes: Sequence[Hole], only_open: bool = True
    ) -> AsyncIterator[Place]:
        reason: str | None = NO_GOAL
        for hole in holes:
            async with self.workspace.open(path, hole.probe(text), *hole.marked) as site:
                if not (reason := await objection(site, text, hole, only_open)):
                    yield Place(self.workspace, site, text, hole)
                    return
        raise NoGoalError(reason)

    def attempt(self, place: Place, also: Sequence[Source] = ()) -> Attempt:
        return Attempt(place, [*also, *self.sources], self._crashers)

    async def advice(self, attempt: Attempt, effort: Effort) -> Advice | None:
        """After an attempt has run. There is none for a goal that is settled, or was given up."""
        settled = attempt.refutation or any(wording.closes for wording in attempt.wordings)
        if not effort.advises or settled or (attempt.met_unproved and not effort.past_unproved):
            return None
        retrievers = self.retrievers if self._uses_index else None
        return await advise(attempt, self.sources, self._crashers, retrievers, effort.seconds)

    @property
    def _uses_index(self) -> bool:
        return any(source.needs_index for source in self.sources)

    async def await_index(self, site: Site) -> None:
        if self._uses_index:
            await self.retrievers.at(site.scope).ready(site.scope)

    async def suggest(
        self,
        path: Path,
        text: str,
        where: int | Sequence[Hole],
        effort: Effort,
        *,
        nearby: bool = True,
        wait_for_index: bool = False,
        also: Sequence[Source] = (),
        refuted: Mapping[str, str] | None = None,
        on_answer: Callable[[Answer], None] = lambda _: None,
    ) -> Answer:
        """Search at a cursor, or at the first of some holes that has a goal.

        `on_answer` hears of the goal, and then of each improvement.
        """
        holes = (
            await self.holes(path, text, where, nearby=nearby) if isinstance(where, int) else where
        )
        answer, began = Answer(), None

        def report() -> None:
            nonlocal answer
            assert began is not None
            confirmed = tuple(it for it in attempt.wordings if isinstance(it, Suggestion))
            answer = dataclasses.replace(
                answer, suggestions=confirmed, refutation=attempt.refutation
            )
            if answer.proof and answer.seconds is None:
                answer = dataclasses.replace(answer, seconds=time.monotonic() - began)
            on_answer(answer)

        for restarts in range(MOST_RESTARTS + 1):
            try:
                async with self.goal_at(path, text, holes) as place:
                    if wait_for_index:
                        await self.await_index(place.site)
                    began = began or time.monotonic()
                    place = dataclasses.replace(place, refuted=refuted or {})
                    attempt = self.attempt(place, also)
                    roots = attempt.search.roots
                    goals = [await place.site.show(root.subgoal.state) for root in roots]
                    on_answer(answer := Answer(place.hole, tuple(goals)))
                    left = effort.seconds - (time.monotonic() - began)
                    await attempt.run(dataclasses.replace(effort, seconds=left), report)
                    report()
                    self.on_search(attempt.search)
                    answer = dataclasses.replace(answer, advice=await self.advice(attempt, effort))
                    break
            except NoGoalError as reason:
                return Answer(message=str(reason))
            except WorkerLostError:
                if answer.proof:
                    break
                # If Lean ends twice before the search has begun, the file's own text does it.
                if restarts == (MOST_RESTARTS if began else 1):
                    raise
        return (
            answer if answer.suggestions else dataclasses.replace(answer, message=attempt.failure)
        )

    async def premises(
        self, path: Path, text: str, offset: int, query: str | None, limit: int
    ) -> list[Premise]:
        """The results of a search or, without a query, the premises for the goal at the cursor."""
        if query and len(query) > MAX_QUERY_CHARACTERS:
            raise TactfulError(f"the query has more than {MAX_QUERY_CHARACTERS:,} characters")
        if not query:
            holes = await self.holes(path, text, offset, nearby=True)
            try:
                async with self.goal_at(path, text, holes, only_open=False) as place:
                    site = place.site
                    goal = await site.describe(site.visits[0].goals[0].state)
                    retriever = self.retrievers.at(site.scope)
                    found = await retriever.for_goal(site.scope, goal, limit, wait=True)
                    return await retriever.describe(site.scope, found)
            except NoGoalError:
                return []
        async with (
            self.workspace.open(path, text, offset, offset) as site,
            self.workspace.open(path, text, len(text), len(text)) as end,
        ):
            retriever = self.retrievers.at(site.scope)
            found = await retriever.search(site.scope, query, limit, end.scope)
            return await retriever.describe(end.scope, found)

    async def location(
        self, path: Path, text: str, name: str, module: str, opened: Mapping[Path, Document]
    ) -> Location | None:
        """`opened` has the editor's texts, by their resolved paths."""
        project = await self.workspace.project(path)
        retriever = self.retrievers.of(project)
        # Lean cannot open a file whose import was edited and not built, so it is not asked.
        if module != (project.module_name(path.resolve()) or path.stem) and project.source_of(
            module
        ):
            return await retriever.built_location(name, module, opened)
        async with self.workspace.open(path, text, len(text), len(text)) as site:
            return await retriever.location(site.scope, name, module)

    async def premise_tactics(
        self, path: Path, text: str, offset: int, names: list[str]
    ) -> dict[str, Suggestion]:
        """For each lemma that applies at the cursor, the best tactic that needs it."""
        holes = await self.holes(path, text, offset, nearby=True)
        with contextlib.suppress(NoGoalError):
            async with self.goal_at(path, text, holes) as place:
                return await tactics_using(place, names, self._crashers)
        return {}
