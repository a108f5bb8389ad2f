"""Gives a recursive definition the `termination_by` and `decreasing_by` that it lacks."""

import itertools
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from copilot.engine import Effort, Engine
from copilot.engine.edits import check_edits
from copilot.engine.holes import Hole
from copilot.engine.leaning import unproved_among
from copilot.lean.site import Message, Site, Verdict
from copilot.lean.strays import indent
from copilot.lean.syntax import IDENT, Command, Syntax
from copilot.propose import Source
from copilot.repair.layout import replacing, sorries
from copilot.text import Edit, line_end

CHECK_SECONDS = 60.0
MOST_MEASURES = 16
_COMPLAINT = re.compile(
    r"fail(ed)? to (show|prove) termination|Could not find a decreasing|.*bound in `termination_by"
)
_MEASURE, _PROOF = "Termination.terminationBy", "Termination.decreasingBy"
# For each comparison, the side that a loop counts towards, and whether it may reach that.
_BOUNDS = {"<": (2, ""), "≤": (2, " + 1"), "<=": (2, " + 1"), ">": (0, ""), "≥": (0, " + 1")}


def is_about_termination(error: Message) -> bool:
    return bool(_COMPLAINT.match(error.text))


@dataclass(frozen=True)
class _Function:
    command: Command
    node: Syntax
    """A declaration, or a helper after `where` or `let rec`."""
    body: Syntax

    @staticmethod
    def at(command: Command, offset: int) -> "_Function | None":
        helpers = [
            it for it in command.node.find("Term.letRecDecl") if it.start <= offset < it.stop
        ]
        if helpers:
            return _Function(command, helpers[-1], helpers[-1].find("Term.letDecl")[0])
        declaration = command.declaration_at(offset) or next(iter(command.declarations), None)
        if not declaration:
            return None
        body = declaration.term or next(iter(declaration.value.find("Term.matchAlts")), None)
        return _Function(command, declaration.node, body) if body else None

    def hint(self, kind: str) -> Syntax | None:
        own = (it for it in self.node.find("Termination.suffix") if it.start >= self.body.stop)
        first = next(own, None)
        adjoins = first and not self.command.tokens_in(self.body.stop, first.start)
        return next(iter(first.find(kind)), None) if first and adjoins else None

    @property
    def parameters(self) -> list[str]:
        binders = (it for it in self.node.find("Term.explicitBinder") if it.stop <= self.body.stop)
        names = (itertools.takewhile(lambda t: t.kind == IDENT, it.children[1:]) for it in binders)
        return [name.text for name in itertools.chain(*names)]

    @property
    def patterns(self) -> list[str]:
        """A name for each argument that its equations match on."""
        alternatives = next(iter(self.body.find("Term.matchAlts")), None)
        if not alternatives or (alternatives.parent and alternatives.parent.kind == "Term.match"):
            return []
        rows = (
            itertools.takewhile(lambda it: it.text != "=>", a.children)
            for a in alternatives.children
        )
        columns = zip(
            *([it for it in row if it.text not in ("|", ",")] for row in rows), strict=False
        )
        return [
            next((it.text for it in column if it.kind == IDENT), f"x{number}")
            for number, column in enumerate(columns, 1)
        ]

    def measures(self) -> Iterator[str]:
        code, patterns = self.command.code, self.patterns
        names = [*self.parameters, *patterns]
        gaps = []
        for node in self.body.walk():
            if len(node.children) == 3 and node.children[1].text in _BOUNDS:
                side, reach = _BOUNDS[node.children[1].text]
                limit, counter = node.children[side], node.children[2 - side]
                counted = [token.text for token in counter.tokens if token.text in names]
                bound = code(limit.start, limit.stop)
                gaps += [f"{bound}{more} - {n}" for n in counted for more in (reach, " + 1")]
        pairs = list(itertools.combinations(names, 2))
        measures = [
            *reversed(names),
            *gaps,
            *(f"{name}.length" for name in names),
            *(f"({gap} : Int).toNat" for gap in gaps),
            *(
                form.format(*pair)
                for form in ("{} + {}", "{}.length + {}.length")
                for pair in pairs
            ),
            *(f"({a}, {b})" for pair in pairs for a, b in (pair, pair[::-1])),
        ]
        binding = f"{' '.join(patterns)} => " if patterns else ""
        return (f"termination_by {binding}{measure}" for measure in dict.fromkeys(measures))

    def with_hints(self, measure: str | None, proof: str | None) -> Edit:
        """Without a measure, the author's stays, or Lean guesses one."""
        text, old = self.command.text, self.hint(_MEASURE)
        below = "\n" + " " * indent(text, self.node.start)
        end = old.stop if old else self.body.stop
        if not self.command.tokens_in(end, line_end(text, end)):
            end = len(text[: line_end(text, end)].rstrip())
        added = "".join(f"\n{hint}" for hint in (not old and measure, proof) if hint)
        edit = Edit(end, end, added.replace("\n", below))
        if not (old and measure):
            return edit
        new = replacing(self.command, old.start, old.stop, measure)
        return Edit(old.start, end, new.text + text[old.stop : end] + edit.text)


@dataclass
class Terminator:
    engine: Engine
    path: Path
    site: Site
    seconds: float
    also: Sequence[Source] = ()

    async def hints(self, error: Message) -> Edit | None:
        function = _Function.at(self.site.baseline.command, error.start)
        if not function or function.hint(_PROOF):
            return None
        deadline, hopeful = time.monotonic() + self.seconds, []
        for measure in [*[None] * bool(function.hint(_MEASURE)), *function.measures()]:
            verdict = await self._checked(function, edit := function.with_hints(measure, None))
            if verdict and self._is_better(verdict):
                return edit
            # Any other error says that it is no measure at all.
            known = {it.heading for it in self.site.baseline.errors}
            if verdict and all(
                is_about_termination(e) or e.heading in known for e in verdict.errors
            ):
                hopeful.append(measure)
            if time.monotonic() > deadline:
                break
        deadline = time.monotonic() + self.seconds
        for measure in hopeful[:MOST_MEASURES]:
            if (left := deadline - time.monotonic()) <= 0:
                break
            if proved := await self._proved(function, measure, left / 2):
                verdict = await self._checked(function, proved)
                if verdict and self._is_better(verdict) and not await self._leans(verdict):
                    return proved
        return None

    async def admitted(self, error: Message) -> Edit | None:
        """The hints with a `sorry`, with which the definition can at least be used."""
        function = _Function.at(self.site.baseline.command, error.start)
        if not function or function.hint(_PROOF):
            return None
        for measure in [None, *itertools.islice(function.measures(), MOST_MEASURES)]:
            edit = function.with_hints(measure, "decreasing_by all_goals sorry")
            if (verdict := await self._checked(function, edit)) and self._is_better(verdict):
                return edit
        return None

    async def _leans(self, verdict: Verdict) -> bool:
        """Whether the hints bring in an unproved lemma."""
        before = await self.site.check(self.site.baseline.command.text, CHECK_SECONDS, audit=True)
        new = verdict.leans - (before.leans if before else frozenset())
        return bool(await unproved_among(self.site, new))

    def _is_better(self, verdict: Verdict) -> bool:
        return len(verdict.errors) < len(self.site.baseline.errors) and not any(
            map(is_about_termination, verdict.errors)
        )

    async def _checked(self, function: _Function, edit: Edit) -> Verdict | None:
        changes = [((function.body.stop, max(function.body.stop, edit.stop)), edit)]
        return await check_edits(self.site, self.site.baseline, changes, CHECK_SECONDS, audit=True)

    async def _proved(
        self, function: _Function, measure: str | None, seconds: float
    ) -> Edit | None:
        old = function.command.text
        probe = function.with_hints(measure, "decreasing_by skip")
        end = probe.start + len(probe.text)
        opening = self.engine.workspace.open(self.path, probe.applied_to(old), end - 4, end)
        async with opening as site:
            count = sum(goal.count for visit in site.visits for goal in visit.goals)
        gap = " " if count == 1 else "\n  "
        holes = function.with_hints(measure, f"decreasing_by{gap}{sorries(count, 2)}")
        text = holes.applied_to(old)
        # The last one first, so that the others stay where they are.
        for found in reversed(list(re.finditer(r"\bsorry$", holes.text, re.M))):
            hole = Hole(holes.start + found.start(), holes.start + found.end(), "sorry")
            effort = Effort(seconds, alternatives=False)
            answer = await self.engine.suggest(self.path, text, [hole], effort, also=self.also)
            if not answer.proof:
                return None
            text = answer.proof.edit.applied_to(text)
        return Edit(holes.start, holes.stop, text[holes.start : holes.stop + len(text) - len(old)])
