"""A site served by the plugin, which keeps proof states inside Lean."""

import copy
import re
from collections.abc import Collection, Sequence

from copilot.lean import plugin
from copilot.lean.goals import Definition, Goal, Hypothesis, Term
from copilot.lean.parts import GOALS
from copilot.lean.scope import Json, Scope
from copilot.lean.site import Outcome, Site, Subgoal, Unproved, Verdict, Visit
from copilot.lean.syntax import Command, Syntax
from copilot.lean.textual.batch import PRINT_GOALS, goals_in
from copilot.lean.textual.constants import Constant
from copilot.lean.textual.describe import Description
from copilot.lean.textual.source import header, headings
from copilot.lean.textual.terms import WITHOUT_NOTATION
from copilot.lean.worker import RefusedError, WorkerLostError
from copilot.text import from_utf8, from_utf8_in_order, to_utf8

_GRIND = re.compile(r"(?:^|(?<=<;> )|(?<=by ))grind(?=$| \+| \[| only|⟩)", re.M)
QUERY_SECONDS = 30.0


def _subgoals(goals: Json) -> tuple[Subgoal, ...]:
    return tuple(
        Subgoal(**{**goal, "names": tuple(goal["names"]), "implicit": tuple(goal["implicit"])})
        for goal in goals
    )


def _verdict(text: str, answer: Json) -> Verdict:
    command = plugin.command_of(text, answer["command"], from_utf8_in_order(text))
    messages = plugin.messages_of(text, answer["messages"])
    return Verdict(command, messages, answer["types"], frozenset(answer["leans"]))


def _goal(answer: Json, state: int) -> Goal:
    terms: list[Term] = []
    for kind, name, parts in answer["terms"]:
        terms.append(Term(kind, name, tuple([terms[part] for part in parts])))
    lists = ("constructors", "mentions", "witnesses", "witnessing", "conditions", "discriminants")
    return Goal(
        state,
        tuple(
            Hypothesis(**{**h, "type": terms[h["type"]], "mentions": tuple(h["mentions"])})
            for h in answer["hypotheses"]
        ),
        terms[answer["target"]],
        binders=tuple((name, is_proof) for name, is_proof in answer["binders"]),
        definitions=tuple(
            Definition(**{**d, "calls": tuple(map(tuple, d["calls"]))})
            for d in answer["definitions"]
        ),
        **{name: tuple(answer[name]) for name in lists},
    )


def _quiet(script: str) -> str:
    """A failing `grind` spends much of its time on a report that nobody would read."""
    return _GRIND.sub("grind -verbose", script)


class PluginSite:
    is_parallel = True
    request_ms = 0.0
    overhead_ms = 0.5

    def __init__(self, lean: plugin.Plugin, number: int) -> None:
        self._lean, self._request, self._number = lean, lean.request, number
        self._goals: dict[int, Goal] = {}
        self._visits: dict[int, list[Visit]] = {}
        self._tested: dict[str, dict[str, str] | None] = {}

    async def open(self, text: str, start: int, stop: int, others: Sequence[int] = ()) -> None:
        answer = await self._lean.read(
            "open",
            text,
            site=self._number,
            start=to_utf8(text, start),
            holes=[to_utf8(text, hole) for hole in [start, *others] if start < stop],
            solvers="bv_" in text,  # Spares most files the search for one.
        )
        self._text, self._state = text, answer["state"]
        before, worker = text[: from_utf8(text, answer["start"])], self._lean.worker
        self.scope = Scope(
            worker.project, worker.path, before, header(text).imports, self._query, self._lean.off
        )
        for visit in answer.get("visits", ()):
            found = Visit(visit["term"], _subgoals(visit["goals"]))
            self._visits.setdefault(from_utf8(text, visit["hole"]), []).append(found)
        self.visits = tuple(self._visits.get(start, ()))
        nothing = Verdict(Command(text, Syntax("root"), stop), ())
        self.baseline = _verdict(text, answer["verdict"]) if start < stop else nothing

    def beside(self, start: int) -> Site:
        site = copy.copy(self)
        site.scope, site.visits = copy.copy(self.scope), tuple(self._visits.get(start, ()))
        return site

    async def _query(self, name: str, params: Json, state: int | None) -> Json:
        state = self._state if state is None else state
        return await self._request("query", QUERY_SECONDS, name=name, params=params, state=state)

    async def outline(self, start: int, stop: int) -> list[Command]:
        return await self._lean.outline(self._text, start, stop)

    async def parse(self, source: str, name: str) -> Command | None:
        answer = await self._query("parse", [source, name], None)
        return plugin.command_of(source, answer, from_utf8_in_order(source))

    async def screen(
        self,
        state: int,
        scripts: Sequence[tuple[str, float]],
        *,
        budget: float = 60.0,
        first: bool = True,
        inspect: bool = False,
        trusted: bool = False,
    ) -> list[Outcome]:
        limits = [seconds for _, seconds in scripts]
        answers = await self._request(
            "screen",
            min(budget, sum(limits)),
            max(limits, default=0),
            state=state,
            scripts=[(_quiet(it), max(0, round(1000 * seconds))) for it, seconds in scripts],
            first=first,
            inspect=inspect,
            trusted=trusted,
        )
        return [
            Outcome(
                _subgoals(answer["goals"]) if "goals" in answer else None,
                answer["us"] / 1e6,
                answer.get("timeout", False),
                frozenset(answer.get("used", ())),
                answer.get("message", ""),
                frozenset(answer.get("leans", ())),
            )
            for answer in answers
        ]

    async def describe(self, state: int) -> Goal:
        if GOALS in self._lean.off:
            return await self._describe_by_text(state)
        if state not in self._goals:
            self._goals[state] = _goal(await self._query("goal", None, state), state)
        return self._goals[state]

    async def _describe_by_text(self, state: int) -> Goal:
        printing = (f"{WITHOUT_NOTATION} {PRINT_GOALS}", QUERY_SECONDS)
        (outcome,) = await self.screen(state, [printing], inspect=True, trusted=True)
        printed = next(iter(goals_in(outcome.message) or ()), None) or await self.show(state)
        own = {it.name for it in headings(self.scope.text_before) if it.keyword == "def"}
        constants: dict[str, Constant] = {}
        description = Description(printed, constants)
        for name in description.missing:
            if any(f".{name}".endswith(f".{written}") for written in own):
                constants[name] = Constant(body=Term("other"), recursive=True, origin="file")
        return description.goal(state)

    async def show(self, state: int) -> str:
        return str(await self._query("show", None, state))

    async def counterexample(
        self, claim: int | str, samples: int, seconds: float, ignore: Sequence[str] = ()
    ) -> dict[str, str] | None:
        if claim in self._tested:
            return self._tested[claim]
        if hash(self._text) in self._lean.untestable:
            return None
        state, lemma = (self._state, claim) if isinstance(claim, str) else (claim, None)
        params = {"samples": samples, "ignore": list(ignore), "lemma": lemma}
        try:
            found = await self._request("query", seconds, name="refute", params=params, state=state)
        except RefusedError:
            found = None
        except WorkerLostError:
            # Nothing interrupts the kernel on a tower of powers.
            self._lean.untestable.add(hash(self._text))
            raise
        values = None if found is None else dict(found)
        if lemma:
            self._tested[lemma] = values
        return values

    async def unproved(self, names: Collection[str], seconds: float) -> list[Unproved]:
        told: set[str] = set()
        while True:
            answer = await self._request("unproved", seconds, site=self._number, names=list(names))
            if told.issuperset(answer["unseen"]):
                return [Unproved(**one) for one in answer["unproved"]]
            await self._lean.proved_among(answer["unseen"])
            told.update(answer["unseen"])

    async def parsing(self, scripts: Sequence[str]) -> set[str]:
        return set(await self._query("parses", list(scripts), None))

    async def check(
        self, text: str, seconds: float, *, audit: bool = False, trusted: bool = False
    ) -> Verdict | None:
        try:
            answer = await self._request(
                "confirm", seconds, site=self._number, text=text, audit=audit, trusted=trusted
            )
        except RefusedError:
            return None
        return _verdict(text, answer)
