"""Runs a caller's tactics at a place in a proof, and tells what Lean makes of each."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from textwrap import dedent, indent

from copilot.engine.confirm import Place
from copilot.engine.core import Engine, NoGoalError
from copilot.engine.holes import Hole, holes_at, surroundings
from copilot.engine.leaning import leaning_of
from copilot.engine.objections import NO_GOAL
from copilot.engine.script import Proof
from copilot.lean.site import SORRY_WARNING, Message, Outcome
from copilot.lean.syntax import Command
from copilot.lean.tactics import blocks_in
from copilot.lean.worker import WorkerLostError
from copilot.system import usable_cores
from copilot.text import Document, Edit, column, line_end, line_start

SECONDS = 5.0
CHECK_SECONDS = 60.0
_TOO_SLOW = f"it took more than {SECONDS:g} s"
_LEFT = "the goals that are left"
_TELL_GOALS = f'first | done | fail "{_LEFT}"'
_LEAVES_SORRY = "the tactic leaves a `sorry`"


@dataclass(frozen=True)
class Tryout:
    tactic: str
    goals: tuple[str, ...] | None = None
    """Those that are left. None if the tactic fails."""
    error: str | None = None
    unproved: tuple[str, ...] = ()


def _holes(commands: Sequence[Command], offset: int) -> list[Hole]:
    """A `sorry` on the line, else the tactic at the cursor, else the place after the line."""
    holes = [hole for hole in holes_at(commands, offset, nearby=True) if hole.kind != "typed"]
    if not commands or any(hole.kind == "sorry" for hole in holes):
        return holes
    text = commands[0].text
    begin, end = line_start(text, offset), line_end(text, offset)
    tactics = [
        tactic
        for command in commands
        for block in blocks_in(command, command.node.start, end)
        for tactic in block.tactics
        if begin <= tactic.start < end and tactic.stop > offset and tactic.keyword not in "·."
    ]
    around = [tactic for tactic in tactics if tactic.start <= offset]
    # Of a tactic that Lean cannot parse, only the line is known.
    failed = any(one.failure is not None and begin <= one.failure <= end for one in commands)
    if tactic := max(around, key=lambda it: it.start, default=next(iter(tactics), None)):
        return [Hole(tactic.start, max(tactic.stop, end * failed), "blank")]
    rest = text[offset:end].lstrip(" ·")
    return [Hole(end - len(rest), end, "blank")] if failed and rest else holes


def _bracketed(opening: str, tactic: str, margin: int) -> str:
    """On lines of its own, since it may end in a comment, and to the right of what opens it."""
    space = " " * (margin + len(opening) + 2)
    return f"{opening}(\n{indent(dedent(Document(tactic).text), space)}\n{space})"


def _goals_in(message: str) -> tuple[str, ...]:
    return tuple(re.split(r"\n\n(?=\S)", message.removeprefix(_LEFT).strip()))


class _Bench:
    def __init__(self, place: Place) -> None:
        self._place, self._site = place, place.site
        self._goal, *others = (goal for visit in self._site.visits for goal in visit.goals)
        # A saved state has one goal, and names for the hypotheses that the proof cannot refer to.
        is_plain = not (others or self._goal.names or self._goal.count > 1)
        self._is_faithful = is_plain and self._site.scope.has_plugin

    async def goals(self) -> tuple[str, ...]:
        if self._is_faithful:
            return (await self._site.show(self._goal.state),)
        return (await self._in_place("skip")).goals or ()

    async def _screen(self, scripts: Mapping[str, str]) -> dict[str, Outcome]:
        timed, budget = [(it, SECONDS) for it in scripts.values()], 2 * SECONDS * len(scripts)
        screening = partial(self._site.screen, budget=budget, first=False, inspect=True)
        outcomes = await screening(self._goal.state, timed) if scripts else []
        late = dict.fromkeys(scripts, Outcome(None, 0, timed_out=True))
        return late | dict(zip(scripts, outcomes, strict=False))

    async def run(self, tactics: Sequence[str]) -> list[Tryout]:
        if not self._site.scope.has_plugin:
            return [await self._in_place(tactic) for tactic in tactics]
        # Of alternatives, Lean parses and guards all, and runs only the first.
        opening = "" if self._is_faithful else "first | skip | "
        scripts = {tactic: _bracketed(opening, tactic, 0) for tactic in tactics}
        outcomes = await self._screen(scripts)
        # Only the first run tells of an error that a tactic logs and goes on from.
        steps = [tactic for tactic in tactics if self._is_faithful and outcomes[tactic].goals]
        outcomes |= await self._screen({it: f"{scripts[it]}; {_TELL_GOALS}" for it in steps})
        return [await self._told(tactic, outcomes[tactic]) for tactic in tactics]

    async def _told(self, tactic: str, outcome: Outcome) -> Tryout:
        if outcome.goals is not None:
            return await self._in_place(tactic, outcome.leans if self._is_faithful else None)
        if outcome.message.startswith(_LEFT):
            return Tryout(tactic, _goals_in(outcome.message))
        reason = re.sub(r"^<input>:\d+:\d+: ", "Lean cannot parse it: ", outcome.message)
        return Tryout(tactic, error=_TOO_SLOW if outcome.timed_out else reason)

    async def _in_place(self, tactic: str, leans: frozenset[str] | None = None) -> Tryout:
        """Lean elaborates the whole declaration, so the kernel and termination have their say."""
        site, (start, stop) = self._site, self._place.hole.marked
        is_term, is_sorry = site.visits[0].is_term, self._place.hole.kind == "sorry"
        opening = f"({'by ' * is_term}{'focus ' * is_sorry}("
        script = _bracketed(opening, tactic, column(site.baseline.command.text, start))
        script += f"; {_TELL_GOALS}))"
        text = Edit(start, stop, script).applied_to(site.baseline.command.text)
        verdict = await site.check(text, CHECK_SECONDS, audit=leans is None)
        if verdict is None:
            return Tryout(tactic, error="it is not allowed, or took too long")
        known = {error.heading for error in site.baseline.errors}

        def is_ours(error: Message) -> bool:
            is_new = error.start < start and error.heading not in known and not error.is_unsolved
            return is_new or start <= error.start < start + len(script)

        errors = [error.text for error in verdict.errors if is_ours(error)]
        if failures := [error for error in errors if not error.startswith(_LEFT)]:
            return Tryout(tactic, error=failures[0])
        if errors:
            return Tryout(tactic, tuple(goal for error in errors for goal in _goals_in(error)))
        sorries = verdict.command.sorries
        if any(start <= one.start < start + len(script) for one in sorries) or (
            not (sorries or verdict.errors)
            and any(SORRY_WARNING in message.text for message in verdict.messages)
        ):
            return Tryout(tactic, error=_LEAVES_SORRY)
        proof = Proof(self._goal, tactic, leans=verdict.leans if leans is None else leans)
        leaning = await leaning_of(site, [proof], {})
        if leaning.objection:
            return Tryout(tactic, error=f"it uses {leaning.objection}")
        return Tryout(tactic, (), unproved=leaning.names)


async def try_tactics(
    engine: Engine, path: Path, text: str, offset: int, tactics: Sequence[str]
) -> tuple[tuple[str, ...], list[Tryout]]:
    """The goals at the place, and what came of each tactic. One that ends Lean costs no other."""
    commands = await engine.workspace.outline(path, text, *surroundings(text, offset))
    holes, goals = _holes(commands, offset), tuple[str, ...]()

    async def run(batches: Sequence[Sequence[str]]) -> list[Tryout]:
        nonlocal goals
        async with engine.goal_at(path, text, holes, only_open=False) as place:
            bench = _Bench(place)
            goals = goals or await bench.goals()
            return [one for some in await asyncio.gather(*map(bench.run, batches)) for one in some]

    async def alone(tactic: str) -> Tryout:
        try:
            return (await run([[tactic]]))[0]
        except WorkerLostError as loss:
            if not goals:
                raise  # The file's own text does it.
            return Tryout(tactic, error=str(loss))

    distinct, lanes = list(dict.fromkeys(tactics)), usable_cores()
    try:
        tried = await run([distinct[lane::lanes] for lane in range(lanes)])
    except NoGoalError as error:
        hint = ": point at a tactic, at a `sorry`, or at the end of a line where a goal is left"
        raise NoGoalError(f"{error}{hint * (str(error) == NO_GOAL)}") from error
    except WorkerLostError:
        tried = [await alone(tactic) for tactic in distinct]
    done = {one.tactic: one for one in tried}
    return goals, [done[tactic] for tactic in tactics]
