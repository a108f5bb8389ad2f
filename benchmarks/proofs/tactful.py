"""Tactful on the same goals, through the engine that `tactful prove` uses."""

import asyncio
import contextlib
import functools
import json
import traceback
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from benchmarks.proofs.judge import judge
from benchmarks.proofs.problems import Batch, Problem, warm_up
from benchmarks.proofs.results import TACTFUL, Result
from copilot.engine import Answer, Effort, Engine
from copilot.engine.search import Search
from copilot.learn.ordering import trials_of
from copilot.system import private_memory

WARM_UP_SECONDS = 1.5


@dataclass(frozen=True)
class Setup:
    limit: float
    step_limit: float
    """For each try at the rest of an author's proof. Zero leaves that measure out."""
    without: Collection[str]
    trials: Path | None = None
    """Where to record each search, for `copilot.learn.ordering` to learn from."""

    @property
    def system(self) -> str:
        return " without ".join([TACTFUL, *sorted(self.without)])


class _Run:
    """An engine of its own for each batch, so that nothing learned in one helps in another."""

    def __init__(self, engine: Engine, batch: Batch, setup: Setup) -> None:
        self._engine, self._batch, self._setup = engine, batch, setup
        self.proofs: dict[Problem, str] = {}
        self._peak = 0

    async def watch_memory(self) -> None:
        while True:
            us = psutil.Process()
            used = sum(private_memory(p.pid) for p in [us, *us.children(recursive=True)])
            self._peak = max(self._peak, used)
            await asyncio.sleep(0.5)

    async def ask(self, posed: str, seconds: float) -> Answer:
        effort = Effort(seconds, alternatives=False)
        return await self._engine.suggest(
            self._batch.path, f"{posed}\n", len(posed), effort, wait_for_index=True
        )

    async def _prove(self, problem: Problem, given: list[str], seconds: float) -> Answer:
        posed = problem.posed(self._batch.text, "\n".join(given))
        answer = await self.ask(posed, seconds)
        if answer.proof:
            self.proofs[problem] = answer.proof.edit.applied_to(posed)[problem.proof_start :]
        return answer

    async def attack(self, problem: Problem) -> Result:
        batch, setup = self._batch, self._setup
        steps = problem.steps(batch.text)
        result = Result(
            batch.label,
            batch.identify(problem),
            setup.system,
            setup.limit,
            steps=len(steps),
            declaration=batch.text[problem.start : problem.stop],
        )
        try:
            answer = await self._prove(problem, [], setup.limit)
            if answer.proof:
                sources = list(answer.proof.sources)
                result = replace(
                    result, seconds=answer.seconds, proof=answer.proof.script, sources=sources
                )
            elif answer.refutation:
                result = replace(result, refuted=True)
            elif answer.hole is None:
                result = replace(result, error=answer.message)
            if steps and setup.step_limit:
                given = 0 if result.closed else await self._steps_needed(problem, steps)
                result = replace(result, steps_taken=len(steps) - given)
        except Exception:  # A bug in Tactful is a failure to count and to read, like any other.
            result = replace(result, error=traceback.format_exc(limit=-3))
        return replace(result, peak_megabytes=self._peak // 2**20)

    async def _steps_needed(self, problem: Problem, steps: list[str]) -> int:
        """By bisection, which can only overstate how many of the author's steps must be given."""
        too_few, enough = 0, len(steps)
        while enough - too_few > 1:
            middle = (too_few + enough + 1) // 2
            if (await self._prove(problem, steps[:middle], self._setup.step_limit)).proof:
                enough = middle
            else:
                too_few = middle
        return enough


def _record(path: Path, search: Search) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.write(json.dumps(trials_of(search)) + "\n")


async def run_tactful(
    batch: Batch, problems: Iterable[Problem], setup: Setup, written: Path
) -> list[Result]:
    async with Engine(setup.without) as engine:
        run = _Run(engine, batch, setup)
        watching = asyncio.create_task(run.watch_memory())
        try:
            with contextlib.suppress(Exception):
                await run.ask(warm_up(batch.text), WARM_UP_SECONDS)
            if setup.trials:
                engine.on_search = functools.partial(_record, setup.trials)
            results = {problem: await run.attack(problem) for problem in problems}
        finally:
            watching.cancel()
    objections = judge(batch, run.proofs, written)
    return [replace(result, rejected=objections.get(p)) for p, result in results.items()]
