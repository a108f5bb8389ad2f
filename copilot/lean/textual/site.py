"""A site served by editing Lean's copy of the text, for toolchains where the plugin fails to build.

It uses only Lean's public protocol. A proof state is the script that leads to it, run again for
each batch of candidates.
"""

import asyncio
import dataclasses
import re
import time
from collections.abc import Collection, Sequence
from textwrap import indent

from rapidfuzz.distance import Postfix, Prefix

from copilot.lean.goals import Goal
from copilot.lean.names import IDENTIFIER
from copilot.lean.scope import Scope
from copilot.lean.site import Message, Outcome, Outside, Site, Subgoal, Unproved, Verdict, Visit
from copilot.lean.syntax import IDENT, Command, Syntax
from copilot.lean.textual.batch import (
    MOST_TACTICS,
    PARSE_ERROR,
    PRINT_GOALS,
    Batch,
    Ending,
    UnclearError,
    UnparsedError,
    goals_in,
)
from copilot.lean.textual.describe import Description
from copilot.lean.textual.goals import parse_goal, with_names
from copilot.lean.textual.guard import is_safe
from copilot.lean.textual.outline import guess_outline
from copilot.lean.textual.questions import LAST_COMMAND, Questions
from copilot.lean.textual.source import code, header
from copilot.lean.textual.terms import WITHOUT_NOTATION
from copilot.lean.worker import Worker
from copilot.text import Document, Edit

# An edit costs time before the tactic starts, which is not the tactic's to pay for.
OVERHEAD_SECONDS = 1.0
_METAVARIABLE = re.compile(r"(?<![\w\])])\?[\w_]")
# A command that runs code or asks a server, and what follows it up to the next unindented line.
_EFFECT = re.compile(
    r"(?:#guard_msgs\b[^#\n]*\s*)?"
    r"(?<![\w.])(?:#eval!?|#guard|run_cmd|run_elab|run_meta|#\w*search|#[lm]oogle)(?![\w!])\s*"
    r"(\S.*(?:\n+[ \t].*)*)"
)
_RESTS_ON_SORRY = re.compile(
    r"['`](?:_private\..*?\.0\.)?(.+?)(?:\._simp_\w+|\.eq_\d+)?['`] depends on axioms.*sorryAx",
    re.S,
)
_RESTS_ON_AXIOMS = re.compile(r"['`].+['`] (?:depends on|does not depend on any) axioms")
# By default Lean leaves out the end of a large term.
_IN_FULL = " ".join(
    f"set_option pp.{it} in" for it in ("all true", "universes false", "maxSteps 10000000")
)
# Many of the names are no constants, and Lean stops a file at 100 errors.
_AXIOMS = "\n#guard_msgs (drop error) in #print axioms "


def _without_effects(text: str) -> tuple[str, list[range]]:
    """Such commands get `0` to run. They stay, or an `open … in` would take the next command."""
    spans = []
    for found in _EFFECT.finditer(code(text)):
        start, stop = found.start(1), found.start(1) + len(found[1].rstrip())
        harmless = "0" + re.sub(r"[^\n]", " ", text[start + 1 : stop])
        text = Edit(start, stop, harmless).applied_to(text)
        spans.append(range(found.start(), stop))
    return text, spans


async def messages_in(worker: Worker, text: str) -> list[tuple[int, Message]]:
    """Each with its severity. Those of a command that would run code are left out."""
    harmless, defused = _without_effects(text)
    document, messages = Document(harmless), []
    worker.change(document.text)
    for diagnostic in await worker.diagnostics():
        span = diagnostic.get("fullRange") or diagnostic["range"]
        start, stop = (document.from_utf16(**span[end]) for end in ("start", "end"))
        severity = diagnostic.get("severity", 1)
        if not any(start in span for span in defused):
            messages.append((severity, Message(start, stop, severity == 1, diagnostic["message"])))
    return messages


class EditSite:
    is_parallel = False
    request_ms = 25.0
    overhead_ms = 1.5

    def __init__(self, worker: Worker, turn: asyncio.Lock, outside: Outside) -> None:
        self._worker, self._turn, self._outside = worker, turn, outside
        self._states: list[tuple[str, str]] = []
        """For each, the script that leads to it and its first goal."""
        self._linked: set[int] = set()
        """States whose goals cannot be copied, since their copies would share a metavariable."""
        self._goals: dict[int, Goal] = {}
        self._is_term = False
        self._in_one_list = True

    async def open(self, text: str, start: int, stop: int) -> None:
        self._text, self._hole = text, (start, stop)
        nothing = Command(text, Syntax("root", start=start), len(text), guessed=True)
        command = next(reversed(guess_outline(text, start, start)), nothing)
        self._start, self._tail = command.node.start, len(text) - command.end
        worker = self._worker
        before = text if start == len(text) else text[: self._start]
        self.scope = Scope(worker.project, worker.path, before, header(text).imports, None)
        self._harmless = self._cut(_without_effects(text)[0])
        self._questions = Questions(worker, self._turn, self._harmless[: len(before)])
        self._has_bullets = "Init" in self.scope.imports  # A `prelude` may come before them.
        self.visits: tuple[Visit, ...] = ()
        self.baseline = Verdict(command, ())
        if start == stop:
            return
        async with self._turn:
            self.baseline = await self._elaborate(text)
            position = Document(text).to_utf16(start)
            term = await worker.at("$/lean/plainTermGoal", *position)
        place = term and (term["range"]["start"]["line"], term["range"]["start"]["character"])
        self._is_term = place == position
        if self.baseline.command.failure is not None:
            return
        # The ascription fails on data, which is never filled.
        if await self._goals_after("refine (?_ : (_ : Prop))") and (
            goals := await self._goals_after("")
        ):
            # Behind `<;>` the goals come one at a time, and the same script meets each of them.
            left = await self._goals_after("sorry") if len(goals) > 1 else []
            self._in_one_list = len(left or ()) == len(goals) - 1
            self.visits = (Visit(self._is_term, self._save("", goals)),)

    def beside(self, start: int) -> Site:
        raise NotImplementedError("without the plugin, holes are opened one at a time")

    async def outline(self, start: int, stop: int) -> list[Command]:
        return guess_outline(self._text, start, stop)

    async def parse(self, source: str, name: str) -> Command | None:
        return next(iter(guess_outline(source, 0, 0)), None)

    def _cut(self, text: str) -> str:
        """Without the commands after the site's own."""
        return text[: -self._tail] + LAST_COMMAND if self._tail else text

    async def _messages(self, text: str, after: str = "") -> list[tuple[int, Message]]:
        """With their severities, from the declaration on. `after` is put in place of the rest."""
        found = await messages_in(self._worker, self._cut(text) + after)
        return [(severity, message) for severity, message in found if message.start >= self._start]

    async def _elaborate(self, text: str) -> Verdict:
        messages = tuple(
            message for severity, message in await self._messages(text) if severity < 3
        )
        failures = (m.start for m in messages if m.error and PARSE_ERROR.match(m.text))
        command = next(iter(guess_outline(text, self._start, self._start)), self.baseline.command)
        names = frozenset(token.text for token in command.tokens if token.kind == IDENT)
        command = dataclasses.replace(command, failure=min(failures, default=None))
        return Verdict(command, messages, leans=names)

    def _running(self, script: str) -> tuple[Edit, int]:
        """The edit that runs a script in the hole, and the place at which its goals are left."""
        takes_all = self._text[slice(*self._hole)] == "skip"
        # Unlike `focus`, a bullet lets Lean reuse the steps that the last edit had too.
        focusing = "(\n ·" if self._has_bullets else "(focus"
        opener = "(by" if self._is_term else "(" if takes_all else focusing
        before = f"{opener}\n{indent(script, '  ')}\n  "
        return Edit(*self._hole, before + "skip\n  all_goals sorry)"), self._hole[0] + len(before)

    async def _goals_after(self, script: str) -> list[str] | None:
        edit, end = self._running(script)
        text = edit.applied_to(self._text)
        async with self._turn:
            errors = [message for _, message in await self._messages(text) if message.error]
            if any(edit.start <= error.start < edit.start + len(edit.text) for error in errors):
                return None
            position = Document(text).to_utf16(end)
            answer = await self._worker.at("$/lean/plainGoal", *position)
        return list(answer["goals"]) if answer else None

    def _save(self, script: str, goals: list[str]) -> tuple[Subgoal, ...]:
        """A state for each goal, reached by giving up the others, unless they are linked."""
        if goals and (not self._in_one_list or any(map(_METAVARIABLE.search, goals))):
            self._linked.add(len(self._states))
            return (self._subgoal(script, goals),)
        return tuple(
            self._subgoal(
                script + "\nsorry" * i + "\nrotate_left" + "\nsorry" * (len(goals) - i - 1), [goal]
            )
            for i, goal in enumerate(goals)
        )

    def _subgoal(self, script: str, goals: list[str]) -> Subgoal:
        text, names = with_names(goals[0]) if self._in_one_list else (goals[0], ())
        self._states.append((f"{script}\nrename_i {' '.join(names)}" if names else script, text))
        goal, key = parse_goal(text), re.sub(r"\Acase .*\n", "", "\n".join([text, *goals[1:]]))
        declaration = self.baseline.command.declaration_at(self._hole[0])
        in_theorem = declaration and declaration.keyword.text in ("theorem", "lemma")
        # Outside a theorem, to unify a metavariable would be to choose a part of the value.
        may_choose = not in_theorem and _METAVARIABLE.search(text)
        provable = not (may_choose or re.search(r"sorry|^\?\S*$", goal.target))
        state = len(self._states) - 1
        return Subgoal(state, key, goal.tag, names, (), len(goals), len(key) // 2, provable)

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
        outcomes: list[Outcome] = []
        deadline = time.monotonic() + budget
        refused = {tactic for tactic, _ in scripts if not (trusted or is_safe(tactic, self._text))}
        together = MOST_TACTICS if self._has_bullets and state not in self._linked else 0
        while waiting := scripts[len(outcomes) :]:
            some = [one for one in waiting if one[0] not in refused][: together or 1]
            left = deadline - time.monotonic()
            try:
                endings = await self._run(state, some, left, first, bool(together)) if some else []
            except UnparsedError as error:
                refused.add(some[error.number][0])
                continue
            except UnclearError:
                together = 0
                continue
            for tactic, _ in waiting:
                if tactic not in refused and not endings:
                    break
                ending = Ending(None) if tactic in refused else endings.pop(0)
                outcomes.append(await self._outcome(state, tactic, ending, inspect))
                if first and ending.goals == []:
                    return outcomes
            if time.monotonic() > deadline:
                break
        return outcomes

    async def _run(
        self,
        state: int,
        scripts: Sequence[tuple[str, float]],
        budget: float,
        first: bool,
        together: bool,
    ) -> list[Ending]:
        before, began = self._states[state][0], time.monotonic()
        if together:
            batch = Batch(scripts)
            edit, end = self._running(f"{before}\n{batch.script}")
            text = edit.applied_to(self._harmless)
            line = Document(text).to_utf16(end)[0] - batch.script.count("\n") - 1
            async with self._turn:
                return await batch.run(self._worker, text, line, budget, first)
        ((tactic, seconds),) = scripts
        try:
            # The next edit cancels whatever Lean is still running.
            running = self._goals_after(f"{before}\n{tactic}")
            goals = await asyncio.wait_for(running, seconds + OVERHEAD_SECONDS)
        except TimeoutError:
            return [Ending(None, time.monotonic() - began, timed_out=True)]
        return [Ending(goals, time.monotonic() - began)]

    async def _outcome(self, state: int, tactic: str, ending: Ending, inspect: bool) -> Outcome:
        if ending.goals is None:
            return Outcome(None, ending.seconds, ending.timed_out)
        left = self._save(f"{self._states[state][0]}\n{tactic}", ending.goals)
        leans = await self._leans(state, tactic, not left) if inspect else None
        return Outcome(left, ending.seconds, used=leans or frozenset(), leans=leans)

    async def _leans(self, state: int, tactic: str, closes: bool) -> frozenset[str]:
        """The names in a tactic's term, and in its auxiliary lemmas that rest on a `sorry`."""
        # A large term is slow to print, and a lemma's axioms may show that there is no need.
        wrapped = f"first\n| as_aux_lemma =>\n{indent(tactic, '    ')}\n|\n{indent(tactic, '  ')}"
        script = indent(wrapped if closes else tactic, "  ")
        shown = f"{self._states[state][0]}\n{_IN_FULL} show_term\n{script}"
        text = self._running(shown)[0].applied_to(self._text)
        declaration = self.baseline.command.declaration_at(self._hole[0])
        if declaration and (keyword := declaration.keyword).text == "example":
            # An example would take those lemmas away with it.
            text = Edit(keyword.start, keyword.stop, "def tactful").applied_to(text)
        async with self._turn:
            names, read = _names_in(await self._messages(text)), set[str]()
            while made := sorted(name for name in names - read if "._proof_" in name):
                read.update(made)
                if not _show_no_sorry(await self._axioms(text, made), len(made)):
                    asking = "".join(f"\n{_IN_FULL} #print {name}" for name in made)
                    names |= _names_in(await self._messages(text, asking))
        return frozenset(names | set(IDENTIFIER.findall(tactic)))

    async def describe(self, state: int) -> Goal:
        if state not in self._goals:
            script, printed = self._states[state]
            edit, _ = self._running(f"{script}\n{WITHOUT_NOTATION} {PRINT_GOALS}")
            async with self._turn:
                messages = await self._messages(edit.applied_to(self._text))
            goals = [goal for _, message in messages for goal in goals_in(message.text) or ()]
            description = Description(goals[0] if goals else printed, self._questions.constants)
            while names := description.missing:
                await self._questions.learn(names)
            self._goals[state] = description.goal(state)
        return self._goals[state]

    async def show(self, state: int) -> str:
        return self._states[state][1]

    async def counterexample(
        self, claim: int | str, samples: int, seconds: float, ignore: Sequence[str] = ()
    ) -> dict[str, str] | None:
        return None  # Only the plugin can enumerate values.

    async def _axioms(self, text: str, names: Sequence[str]) -> list[str]:
        """What `#print axioms` says of those that are constants."""
        messages = await self._messages(text, "".join(_AXIOMS + name for name in names))
        return [message.text for _, message in messages if _RESTS_ON_AXIOMS.match(message.text)]

    async def unproved(self, names: Collection[str], seconds: float) -> list[Unproved]:
        asked = [name for name in names if "._proof_" not in name]
        async with self._turn:
            answers = await self._axioms(self._text, [*asked, "sorryAx"])
        found = {one[1] for answer in answers if (one := _RESTS_ON_SORRY.match(answer))}
        if not answers and (start := header(self._text)).is_module:
            found = await self._outside(self._cut(self._text)[start.stop :], asked)
        own = {declaration.full_name for declaration in self.baseline.command.declarations}
        return [Unproved(name, name) for name in sorted(found) if name not in {*own, "sorryAx"}]

    async def parsing(self, scripts: Sequence[str]) -> set[str]:
        return await self._questions.parsing(scripts)

    async def check(
        self, text: str, seconds: float, *, audit: bool = False, trusted: bool = False
    ) -> Verdict | None:
        same = Prefix.similarity(self._text, text)
        end = len(text) - Postfix.similarity(self._text[same:], text[same:])
        brought = text[text.rfind(" ", 0, same) + 1 : end] + text[end:].partition("\n")[0]
        if not (trusted or is_safe(re.sub(r"\bsorry\b", "", brought), self._text)):
            return None
        async with self._turn:
            try:
                return await asyncio.wait_for(self._elaborate(text), seconds + OVERHEAD_SECONDS)
            except TimeoutError:
                return None


def _show_no_sorry(axioms: list[str], count: int) -> bool:
    return len(axioms) == count and not any(map(_RESTS_ON_SORRY.match, axioms))


def _names_in(messages: list[tuple[int, Message]]) -> set[str]:
    printed = " ".join(message.text for severity, message in messages if severity > 2)
    return set(IDENTIFIER.findall(printed))
