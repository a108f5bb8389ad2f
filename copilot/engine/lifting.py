"""Lifts a named `have` out of its proof, to a theorem of its own above the declaration."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from copilot.engine.confirm import CONFIRM_SECONDS
from copilot.engine.edits import check_edits
from copilot.lean.goals import Goal
from copilot.lean.names import free, identifiers, name_parts
from copilot.lean.site import Verdict
from copilot.lean.syntax import ATOM, IDENT, Command, Declaration, Syntax
from copilot.lean.workspace import Workspace
from copilot.text import Edit, applied, column, line_end, line_start

_BINDERS = tuple(f"Term.{it}Binder" for it in ("explicit", "implicit", "strictImplicit", "inst"))
_PRINTED = re.compile(r"^(\S[^:\n]*) :\s+(.*(?:\n +.*)*)", re.M)
# At the file's very start, a block comment is its header.
_COMMENT_ABOVE = re.compile(
    r"(?:^ *--(?!.*-/).*\n|(?<=\n) */-(?![-!])(?:(?!-/|/-)[\s\S])*-/ *\n)\Z", re.M
)


@dataclass(frozen=True)
class Lift:
    name: str
    edits: tuple[Edit, Edit]
    """One adds the theorem, and the other takes the `have` out or refers it to the theorem."""
    is_unproved: bool


def _bound_by(binder: Syntax) -> list[str]:
    """The names before its colon."""
    tokens = binder.tokens[1:] if binder.children else [binder]
    ends = (i for i, token in enumerate(tokens) if token.kind != IDENT)
    names = [token.text for token in tokens[: next(ends, len(tokens))]]
    is_anonymous = binder.kind == _BINDERS[-1] and tokens[len(names)].text != ":"
    return [] if is_anonymous else names


def _words(*nodes: Syntax) -> set[str]:
    return identifiers(" ".join(t.text for node in nodes for t in node.tokens if t.kind == IDENT))


@dataclass(frozen=True)
class _Have:
    command: Command
    declaration: Declaration
    node: Syntax
    name: Syntax
    binders: Sequence[Syntax]
    claim: Syntax

    @staticmethod
    def at(command: Command, offset: int) -> "_Have | None":
        """With the cursor on its keyword or its name."""
        for node in command.node.find("Tactic.tacticHave__"):
            parts = [part for part in node.children[-1].children[0].children if part.kind != ATOM]
            if len(parts) < 3 or parts[0].kind != "Term.letId" or parts[-2].kind != "Term.typeSpec":
                continue
            name, declaration = parts[0].tokens[0], command.declaration_at(offset)
            if declaration and name.kind == IDENT and node.start <= offset <= name.stop:
                return _Have(command, declaration, node, name, parts[1:-2], parts[-2])
        return None

    def source(self, node: Syntax) -> str:
        return self.command.text[node.start : node.stop]

    @property
    def place(self) -> int:
        """Above the declaration, and the comments that lead up to it."""
        text, at = self.command.text, self.command.node.start
        if text[line_start(text, at) : at].strip():
            return at
        at = line_start(text, at)
        while comment := _COMMENT_ABOVE.search(text, 0, at):
            at = comment.start()
        return at

    @property
    def stop(self) -> int:
        """After the comments that end a proof of several lines."""
        text, node = self.command.text, self.node
        deeper = column(text, node.start) + 1
        ending = re.compile(rf"(?: *--.*)?(?:\n {{{deeper},}}--.*)*").match(text, node.stop)
        return ending.end() if ending and "\n" in self.source(node) else node.stop

    def outdented(self, start: int, stop: int) -> str:
        text = self.command.text
        return text[start:stop].replace("\n" + " " * column(text, self.node.start), "\n")

    def names(self) -> list[str]:
        """One that the rest of the file has could clash, or change what a later command means."""
        text, node = self.command.text, self.command.node
        own = (self.declaration.name or "example").rpartition(".")[2]
        taken = {own, *name_parts(text[: node.start] + " " + text[node.stop :])}
        longer = free([f"{own}_{self.name.text}"], taken | _words(node))
        return (
            [longer]
            if self.name.text in taken or len(self.name.text) < 3
            else [self.name.text, longer]
        )

    def needs(self, goal: Goal) -> Iterator[list[str]]:
        """What the theorem may need of the context: first what its statement names, last all."""
        own = {name for binder in self.binders for name in _bound_by(binder)}
        stated, named = _words(*self.binders, self.claim) - own, _words(self.node) - own
        about = {h.name for h in goal.hypotheses if h.is_proof and {*h.mentions} <= named}
        near = {h.name for h in goal.hypotheses if h.is_proof and {*h.mentions} & named}
        for wanted in (
            stated,
            named,
            named | about,
            named | near,
            {h.name for h in goal.hypotheses},
        ):
            closed = {*wanted}
            for h in reversed(goal.hypotheses):
                closed.update(h.mentions if h.name in closed else ())
            yield [h.name for h in goal.hypotheses if h.name in closed]

    def parameters(
        self, needed: Sequence[str], printed: dict[str, str], at_start: set[str]
    ) -> list[str]:
        """The declaration's own binders as the user wrote them, and then what tactics have bound.

        Section variables come by themselves.
        """
        signature = self.declaration.node.find("Command.declSig", "Command.optDeclSig")
        found = []
        for binder in (
            part for one in signature[:1] for part in one.children if part.kind in _BINDERS
        ):
            bound, text = _bound_by(binder), self.source(binder)
            if binder.kind == _BINDERS[-1]:
                found += [text] * ((_words(binder) - {*bound}) & printed.keys() <= {*needed})
            elif kept := [name for name in bound if name in needed and name in at_start]:
                rest = self.command.text[binder.tokens[len(bound)].stop : binder.stop]
                found.append(f"{text[0]}{' '.join(kept)}{rest}")
        return found + [
            f"({it} : {printed[it]})" for it in needed if it in printed and it not in at_start
        ]

    def theorem(self, name: str, parameters: Sequence[str]) -> str:
        command, declaration = self.command, self.declaration
        rest = self.outdented(self.name.stop, self.node.stop)
        space, dot, _ = (declaration.name or "").rpartition(".")
        stated = identifiers(" ".join([*parameters, rest]))
        levels = [
            t.text for it in declaration.node.find("Command.declId")[:1] for t in it.tokens[1:]
        ]
        levels = [it for it in levels if it in stated]
        before = command.tokens_in(command.node.start, declaration.node.start)
        above = command.comments(self.node.start, self.name.start)
        # As in `open List in theorem …`.
        if command.node.find("Command.in"):
            above.insert(0, command.code(command.node.start, declaration.start))
        keyword = "private " * any(it.text == "private" for it in before) + "theorem"
        title = f"{space}{dot}{name}" + (f".{{{', '.join(levels)}}}" if levels else "")
        return "\n".join([*above, " ".join([keyword, title, *parameters]) + rest])

    def uses(self, name: str, needed: Sequence[str], parameters: Sequence[str]) -> list[str]:
        """What may stand in its place. `grind` and its like see a lemma only as a hypothesis."""
        explicit = [
            it for one in parameters if one[0] == "(" for it in one[1:].split(":")[0].split()
        ]
        named = [f"({it} := {it})" for it in needed if it not in explicit]
        own = [it for one in self.binders if one.kind not in _BINDERS[1:] for it in _bound_by(one)]
        head = self.command.code(self.node.start, self.claim.stop)
        head = head.replace("\n", "\n" + " " * column(self.command.text, self.node.start))
        return [
            *[""] * (name == self.name.text and not explicit),
            f"have {self.name.text} := {' '.join([name, *named, *explicit])}",
            f"{head} := {' '.join([name, *explicit, *own])}",
            f"{head} := {' '.join([name, *named, *explicit, *own])}",
        ]

    def replaced(self, new: str) -> Edit:
        """With nothing in its place, its lines go, unless they have something else."""
        text, start, stop = self.command.text, self.node.start, self.stop
        if new or text[stop : line_end(text, stop)].strip():
            return Edit(start, stop, new)
        return Edit(start, len(text) - len(text[stop:].lstrip(" \n")), "")


class _Lifter:
    def __init__(self, workspace: Workspace, path: Path, have: _Have) -> None:
        self._workspace, self._path, self._have = workspace, path, have
        self._text = have.command.text

    async def _verdict(self, text: str, offset: int) -> Verdict:
        async with self._workspace.open(self._path, text, offset, offset + 1) as site:
            return site.baseline

    async def _context(self, probe: Edit, start: int) -> tuple[Goal, dict[str, str]] | None:
        """At a hole, the goal and the printed type of each name in it."""
        text = probe.applied_to(self._text)
        async with self._workspace.open(self._path, text, start, start + len("sorry")) as site:
            if not site.scope.has_plugin or len(site.visits) != 1 or not site.visits[0].goals:
                return None
            subgoal = site.visits[0].goals[0]
            goal, shown = await site.describe(subgoal.state), await site.show(subgoal.state)
        rows = _PRINTED.findall(shown)
        printed = {name: " ".join(type_.split()) for names, type_ in rows for name in names.split()}
        hypotheses = tuple(h for h in goal.hypotheses if h.name not in subgoal.names)
        return replace(goal, hypotheses=hypotheses), printed

    async def _use(self, addition: Edit, forms: Sequence[str], before: Verdict) -> Edit | None:
        """The first form with which the declaration has no error that it did not have."""
        have, shift = self._have, len(addition.text)
        blank = have.replaced("skip")
        start, known = blank.start + shift, Counter(error.heading for error in before.errors)
        async with self._workspace.open(
            self._path, applied([addition, blank], self._text), start, start + 4
        ) as site:
            baseline = replace(site.baseline, types=before.types)
            for edit in map(have.replaced, dict.fromkeys(forms)):
                change = Edit(start, start + 4 + edit.stop - blank.stop, edit.text)
                after = await check_edits(
                    site, baseline, [((start, start + 4), change)], CONFIRM_SECONDS
                )
                if after and not Counter(error.heading for error in after.errors) - known:
                    return edit
        return None

    async def lift(self) -> Lift | None:
        have, value = self._have, self._have.declaration.value
        here = await self._context(have.replaced("sorry"), have.node.start)
        start = here and await self._context(
            Edit(value.start, value.stop, ":= sorry"), value.start + 3
        )
        if not here:
            return None
        (goal, printed), before = here, await self._verdict(self._text, have.node.start)
        # A name that a tactic has bound again, at another type, is no longer the statement's.
        at_start = {
            name
            for name, type_ in (start[1] if start else {}).items()
            if printed.get(name) == type_
        }
        place, ending = have.place, have.outdented(have.node.stop, have.stop)
        for needed in dict.fromkeys(map(tuple, have.needs(goal))):
            parameters = have.parameters(needed, printed, at_start)
            for name in have.names():
                theorem = have.theorem(name, parameters)
                addition, stop = Edit(place, place, f"{theorem}{ending}\n\n"), place + len(theorem)
                verdict = await self._verdict(addition.applied_to(self._text), stop - 1)
                node = verdict.command.node
                if verdict.errors or node.start < place or node.stop != stop:
                    if any("already been declared" in error.text for error in verdict.errors):
                        continue
                    break
                if use := await self._use(addition, have.uses(name, needed, parameters), before):
                    return Lift(
                        name,
                        (addition, use),
                        bool(have.node.find("Tactic.tacticSorry", "Term.sorry")),
                    )
        return None


async def lift(workspace: Workspace, path: Path, text: str, offset: int) -> Lift | None:
    """For the `have` at a cursor. Lean checks both the theorem and the changed declaration."""
    if "have" not in text[line_start(text, offset) : line_end(text, offset)]:
        return None
    for command in await workspace.outline(path, text, offset, offset):
        have = _Have.at(command, offset) if command.failure is None else None
        # To indent a string of several lines anew would change it.
        if have and not any("\n" in token.text for token in have.node.tokens):
            return await _Lifter(workspace, path, have).lift()
    return None
