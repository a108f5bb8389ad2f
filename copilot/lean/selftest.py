"""Gives a library that was just built some work whose right answers are known."""

import asyncio
import json
import os
import subprocess
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from copilot.errors import TactfulError
from copilot.lean.build import Compiled, stop_if_interrupted
from copilot.lean.clauses import Literal, Variable
from copilot.lean.goals import Goal, Term
from copilot.lean.loops import Loop
from copilot.lean.parts import (
    AUDIT,
    CONJECTURES,
    COUNTEREXAMPLES,
    GOALS,
    INDEXER,
    LOOPS,
    MATCHING,
    PLUGIN,
    QUERIES,
    Fault,
    Part,
)
from copilot.lean.plugin import Plugin
from copilot.lean.plugin_site import PluginSite
from copilot.lean.signature import Signature
from copilot.lean.terms import Terms
from copilot.lean.toolchain import Project, Toolchain
from copilot.lean.worker import RefusedError, Worker
from copilot.system import is_starved
from copilot.text import Document

# A test takes about a second. It hangs when it has had a free core for the first of these.
QUIET_SECONDS, MOST_SECONDS = 20, 300

_TEXT = """def double (n : Nat) : Nat := n + n
theorem small (n : Nat) : n ≤ 2 := sorry
theorem large (n : Nat) (h : 2 < n) : 4 < double n := by
  sorry
"""
_HOLE = _TEXT.rindex("sorry")
_PROOF = "unfold double; omega"


class _WrongError(Exception):
    """The library answered, but not as it should."""


def _expect(what: str, found: object, right: object) -> None:
    if found != right:
        raise _WrongError(f"{what} is {str(found)[:200]}, and should be {right}")


@dataclass
class _Test:
    toolchain: Toolchain
    library: Compiled
    part: Part | None = field(default=None, init=False)
    """The one whose turn it is."""

    async def plugin(self, parts: Sequence[Part]) -> None:
        path = self.library.shared.with_name("SelfTest.lean")
        worker = Worker(Project.lone(self.toolchain), path, self.library)
        try:
            await worker.start("\n")
            await worker.diagnostics()
            self._lean = Plugin(worker, [])
            self._site = PluginSite(self._lean, 0)
            await self._core()
            checks = {
                GOALS: self._goals,
                COUNTEREXAMPLES: self._counterexamples,
                QUERIES: self._queries,
                AUDIT: self._audit,
                CONJECTURES: self._conjectures,
                LOOPS: self._loops,
                MATCHING: self._matching,
            }
            for part in parts:
                self.part = part
                await checks[part]()
        finally:
            await worker.close()
            stop_if_interrupted(worker.status)

    async def _core(self) -> None:
        site = self._site
        await site.open(_TEXT, _HOLE, _HOLE + len("sorry"))
        _expect("the number of commands", len(await site.outline(0, _HOLE)), 3)
        _expect("the number of goals", [len(visit.goals) for visit in site.visits], [1])
        self._state = site.visits[0].goals[0].state
        _expect("the goal", (await site.show(self._state)).split("\n")[-1], "⊢ 4 < double n")
        scripts = {"exact h": None, "admit": None, _PROOF: ()}
        outcomes = await site.screen(self._state, [(it, MOST_SECONDS) for it in scripts])
        _expect("what tactics leave", [it.goals for it in outcomes], list(scripts.values()))
        for script, holds in [(_PROOF, True), ("exact h", False)]:
            verdict = await site.check(_TEXT[:_HOLE] + script, MOST_SECONDS)
            _expect(f"that `{script}` is a proof", verdict and not verdict.messages, holds)
        unproved = await site.unproved(["double", "small", "Nat.le_refl"], MOST_SECONDS)
        _expect("what is unproved", [it.name for it in unproved if it.direct], ["small"])

    async def _goals(self) -> None:
        goal = await self._site.describe(self._state)
        _expect("the context", [it.name for it in goal.hypotheses], ["n", "h"])
        _expect("what the goal can unfold", [it.name for it in goal.definitions], ["double"])

    async def _counterexamples(self) -> None:
        values = await self._site.counterexample("small", 100, MOST_SECONDS)
        _expect("that n ≤ 2 is refuted", values is not None and int(values["n"]) > 2, True)
        values = await self._site.counterexample(self._state, 20, MOST_SECONDS)
        _expect("the counterexample to a true goal", values, None)

    async def _queries(self) -> None:
        call = self._site.scope.call
        own = (await call("premises/file", {}))["declarations"]
        _expect("what the file declares", [it["name"] for it in own], ["double", "small"])
        names = {"names": ["Nat.le_refl", "Nat.add_comm"]}
        _expect("how names are written", await call("premises/names", names), names["names"])
        question = {"pattern": "_ + _ = _", "types": [], **names}
        _expect("what matches a pattern", await call("premises/match", question), [0, 2])

    async def _audit(self) -> None:
        text = _TEXT[:_HOLE] + "exact h\n"
        answer = await self._lean.read("audit", text, terms=True)
        _expect("which messages are errors", [m["error"] for m in answer["messages"]], [0, 1])
        holes = Terms.of(answer, Document(text)).holes
        _expect("the first sorry", min(holes, default=None), text.index("sorry"))

    async def _conjectures(self) -> None:
        signature = await Signature.of(self._site.scope, self._state)
        symbols = {symbol.constant: symbol for symbol in signature.symbols}
        n = Variable(symbols["double"].result, 0)
        sides = symbols["double"](n), symbols["HAdd.hAdd"](n, n)
        left, right, alone = await signature.values([*sides, n], range(9))
        _expect("which terms have equal values", (left == right, left == alone), (True, False))
        written = await signature.texts([Literal(sides)], {n: "k"})
        _expect("a conjecture", written, ["double k = k + k"])
        _expect(
            "the goal's variables", [*(await signature.read(self._state)).names.values()], ["n"]
        )

    async def _loops(self) -> None:
        claim = f"suffices ∀ xs : List Nat, n ≤ xs.foldl (· + ·) n by {_PROOF}\nintro xs"
        (outcome,) = await self._site.screen(self._state, [(claim, MOST_SECONDS)])
        goal = Goal((outcome.goals or ())[0].state, (), Term("other"))
        (loop,) = [it async for it in Loop.all_of(self._site.scope, goal)]
        _expect("a loop's variables", [it.name for it in loop.variables], ["rest", "acc"])
        _expect("its invariants", await loop.holding(["n ≤ acc", "n = acc"]), ["n ≤ acc"])

    async def _matching(self) -> None:
        goal, call = Goal(self._state, (), Term("other")), self._site.scope.call
        question = {"lemmas": ["Nat.le_of_lt"], "most": 4, "steps": 1}
        found = [it["arguments"] for it in await call("instances", question, goal)]
        _expect("that a lemma gets its hypothesis", [["h", False]] in found, True)
        _expect("the chain for an inequality", await call("chain", question, goal), None)
        found = [it["name"] for it in await call("lookup", {"most": 5000}, goal)]
        _expect("that a lemma about `<` is looked up", "Nat.lt_trans" in found, True)

    async def _output(self, given: str, *options: str, **environment: str) -> str:
        process = await asyncio.create_subprocess_exec(
            self.toolchain.lean,
            f"--plugin={self.library.shared}",
            *options,
            env=self.toolchain.environment | environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        try:
            output, errors = await process.communicate(given.encode())
        finally:
            if process.returncode is None:
                process.kill()
                await process.wait()
        stop_if_interrupted(process.returncode)
        if process.returncode:
            words = (errors or output).decode(errors="replace").split()
            raise TactfulError(" ".join(words)[:200] or f"Lean ended with {process.returncode}")
        return output.decode(errors="replace")

    async def indexer(self) -> None:
        question = json.dumps(["declarations", ["Init", "SimpLemmas"]]) + "\n"
        answer = await self._output(question, LEAN_PATH=str(self.toolchain.prefix / "lib" / "lean"))
        if error := (reply := json.loads(answer)).get("error"):
            raise _WrongError(error)
        found = [(it["kind"], it["simp"]) for it in reply["result"] if it["name"] == "and_true"]
        _expect("`and_true`", found, [("theorem", True)])

    async def tracer(self) -> None:
        trace = self.library.shared.with_name("selftest.jsonl")
        trace.write_bytes(b"")
        text = "theorem one : 1 = 1 := by rfl"
        await self._output(text, "--stdin", TACTFUL_TRACE_FILE=str(trace))
        steps = [it for line in trace.read_bytes().splitlines() for it in json.loads(line)["steps"]]
        _expect("the trace", [(it["before"], it["after"]) for it in steps], [(["⊢ 1 = 1"], [])])

    async def watch(self, work: Callable[[], Awaitable[None]]) -> Fault | None:
        try:
            async with asyncio.timeout(MOST_SECONDS) as limit:
                clock = asyncio.create_task(_end_when_quiet(limit))
                await work()
        except TimeoutError:
            return Fault("hangs", False, self.part)
        except (_WrongError, RefusedError) as error:
            return Fault(f"answers wrongly: {error}", True, self.part)
        except TactfulError as error:
            return Fault(f"does not run: {error}", False, self.part)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            return Fault(f"gives an answer that cannot be read: {error!r}", True, self.part)
        finally:
            clock.cancel()
        return None


async def _end_when_quiet(limit: asyncio.Timeout) -> None:
    """Lean runs at the lowest priority, so a second in which all cores are taken says nothing."""
    quiet = 0
    while quiet < QUIET_SECONDS:
        quiet += not await is_starved(os.getpid())
    if not limit.expired():
        limit.reschedule(0)


def self_test(
    toolchain: Toolchain, name: str, library: Compiled, parts: Sequence[Part]
) -> Fault | None:
    test = _Test(toolchain, library)
    work = {PLUGIN: lambda: test.plugin(parts), INDEXER: test.indexer}.get(name, test.tracer)
    # The caller's thread may have an event loop of its own.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, test.watch(work)).result()
