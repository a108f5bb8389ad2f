"""Gives a recursive definition the `termination_by` and `decreasing_by` that it lacks."""

import itertools
import re
import time
from collections.abc import AsyncIterator, Iterator, Sequence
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
_USUAL = ("grind", "(simp; grind)")

Plan = Sequence[str | None]
"""A `termination_by` for each function of a group, or None where the author's stays."""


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

    @property
    def arguments(self) -> list[str]:
        return [*self.parameters, *self.patterns]

    def worded(self, measure: str, theirs: Sequence[str]) -> str:
        """Another function's measure. The arguments go by their names, or else by their places."""
        places = zip(reversed(theirs), reversed(self.arguments), strict=False)
        new = {old: own for old, own in places if old not in self.arguments}
        return re.sub(r"(?<![\w.])[\w']+", lambda name: new.get(name[0], name[0]), measure)

    def termination_by(self, measure: str) -> str:
        binding = f"{' '.join(self.patterns)} => " if self.patterns else ""
        return f"termination_by {binding}{measure}"

    def measures(self) -> list[str]:
        code, names = self.command.code, self.arguments
        gaps = []
        for node in self.body.walk():
            if len(node.children) == 3 and node.children[1].text in _BOUNDS:
                side, reach = _BOUNDS[node.children[1].text]
                limit, counter = node.children[side], node.children[2 - side]
                counted = [token.text for token in counter.tokens if token.text in names]
                bound = code(limit.start, limit.stop)
                gaps += [f"{bound}{more} - {n}" for n in counted for more in (reach, " + 1")]
        pairs = list(itertools.combinations(names, 2))
        return [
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


def _group(command: Command, offset: int) -> list[_Function]:
    """The function at an offset, or all of its `mutual` block."""
    if not (function := _Function.at(command, offset)):
        return []
    declarations = command.declarations
    others = [_Function.at(command, it.start) for it in declarations]
    is_mutual = any(function.node is it.node for it in declarations)
    group = [it for it in others if it] if is_mutual else [function]
    return [] if any(it.hint(_PROOF) for it in group) else group


def _shared(group: Sequence[_Function]) -> Iterator[Sequence[str]]:
    """For each function of a group, a measure of the same form, in its own arguments."""
    for model in group:
        for measure in model.measures():
            yield [one.worded(measure, model.arguments) for one in group]
    yield from itertools.product(*(one.arguments for one in group))


def _plans(group: Sequence[_Function]) -> Iterator[Plan]:
    for measures in dict.fromkeys(map(tuple, _shared(group))):
        yield [one.termination_by(it) for one, it in zip(group, measures, strict=True)]
        # A call that passes its arguments on as they are goes to a function of lower rank.
        for step in (-1, 1) if group[1:] else ():
            ranked = zip(group, measures, range(len(group))[::step], strict=True)
            yield [one.termination_by(f"({it}, {rank})") for one, it, rank in ranked]


def _hinted(group: Sequence[_Function], plan: Plan, proof: str | None) -> list[Edit]:
    return [one.with_hints(it, proof) for one, it in zip(group, plan, strict=True)]


@dataclass
class Terminator:
    engine: Engine
    path: Path
    site: Site
    seconds: float
    also: Sequence[Source] = ()

    async def hints(self, error: Message) -> list[Edit]:
        if not (group := _group(self.site.baseline.command, error.start)):
            return []
        deadline, hopeful = time.monotonic() + self.seconds, []
        own: list[Plan] = [[None] * len(group)] * any(it.hint(_MEASURE) for it in group)
        for plan in itertools.chain(own, _plans(group)):
            verdict = await self._checked(group, edits := _hinted(group, plan, None))
            if verdict and self._is_better(verdict):
                return edits
            # Any other error says that it is no measure at all.
            known = {it.heading for it in self.site.baseline.errors}
            if verdict and all(
                is_about_termination(e) or e.heading in known for e in verdict.errors
            ):
                hopeful.append(plan)
            if time.monotonic() > deadline:
                break
        async for edits in self._with_proofs(group, hopeful[:MOST_MEASURES]):
            verdict = await self._checked(group, edits)
            if verdict and self._is_better(verdict) and not await self._leans(verdict):
                return edits
        return []

    async def _with_proofs(
        self, group: Sequence[_Function], plans: Sequence[Plan]
    ) -> AsyncIterator[list[Edit]]:
        """The usual proofs go first, so that no search for a wrong measure takes their time."""
        deadline = time.monotonic() + self.seconds
        for plan, tactic in itertools.product(plans, _USUAL):
            if time.monotonic() < deadline:
                yield _hinted(group, plan, f"decreasing_by all_goals {tactic}")
        deadline = time.monotonic() + self.seconds
        for plan in () if group[1:] else plans:
            left = deadline - time.monotonic()
            if left > 0 and (proved := await self._proved(group[0], plan[0], left / 2)):
                yield [proved]

    async def admitted(self, error: Message) -> list[Edit]:
        """The hints with a `sorry`, with which the definition can at least be used."""
        if not (group := _group(self.site.baseline.command, error.start)):
            return []
        plans: list[Plan] = [[None] * len(group), *itertools.islice(_plans(group), MOST_MEASURES)]
        for plan in plans:
            edits = _hinted(group, plan, "decreasing_by all_goals sorry")
            if (verdict := await self._checked(group, edits)) and self._is_better(verdict):
                return edits
        return []

    async def _leans(self, verdict: Verdict) -> bool:
        """Whether the hints bring in an unproved lemma."""
        before = await self.site.check(self.site.baseline.command.text, CHECK_SECONDS, audit=True)
        new = verdict.leans - (before.leans if before else frozenset())
        return bool(await unproved_among(self.site, new))

    def _is_better(self, verdict: Verdict) -> bool:
        return len(verdict.errors) < len(self.site.baseline.errors) and not any(
            map(is_about_termination, verdict.errors)
        )

    async def _checked(self, group: Sequence[_Function], edits: Sequence[Edit]) -> Verdict | None:
        pairs = zip(group, edits, strict=True)
        changes = [((it.body.stop, max(it.body.stop, edit.stop)), edit) for it, edit in pairs]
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
