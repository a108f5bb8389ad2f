"""Best-first search. It always does what has the best chance of a proof per millisecond."""

import asyncio
import dataclasses
import heapq
import itertools
import logging
import time
from collections import defaultdict
from collections.abc import Collection, Coroutine, Sequence

from copilot.engine.cores import CORES
from copilot.engine.crashers import Crashers, Run
from copilot.engine.graph import Graph, Node, Step
from copilot.engine.ordering import Work, shipped_ordering
from copilot.lean.names import name_parts
from copilot.lean.site import Outcome, Site, Subgoal
from copilot.lean.syntax import Declaration
from copilot.lean.worker import RefusedError, ignore_outcome
from copilot.propose import Candidate, Situation, Source
from copilot.propose.rules import RETRY, Kind

logger = logging.getLogger(__name__)

MAX_DEPTH = 12
BATCH_MS = 25.0
# A batch takes a goal's next candidates while they are within this factor of the best other work.
BATCH_SLACK = 4.0
# Reading a goal and screening its first candidates.
READ_MS = 12.0
# Cheap steps breed more cheap steps, and would starve a slow closer for ever. So new work is
# charged this share of the time that has passed.
AGEING = 0.015
RETRY_FACTOR = 4.0
PRUNING_SAMPLES = 20
PRUNING_SECONDS = 0.05


class Search:
    def __init__(
        self,
        site: Site,
        sources: Sequence[Source],
        crashers: Crashers,
        typed: str,
        declaration: Declaration | None,
        goals: Sequence[Subgoal] = (),
    ) -> None:
        """Without `goals`, it works on those of the site's hole."""
        self._site, self._sources = site, sources
        self._crashers, self._typed, self._declaration = crashers, typed, declaration
        self._graph, self._ordering = Graph(), shipped_ordering()
        self._order, self._began = itertools.count(), time.monotonic()
        self._deadline = self._began
        # Where each request is dear, a batch should take all that it may need.
        self._batch_ms = BATCH_MS + 6 * site.request_ms
        self._slack = BATCH_SLACK + 0.6 * site.request_ms
        self._queue: list[tuple[float, int, Node]] = []
        self._agenda: dict[Node, list[tuple[float, int, Work]]] = defaultdict(list)
        self._proposed: dict[Node, dict[str, float]] = defaultdict(dict)
        self._screened: set[tuple[Node, str, float]] = set()
        self._slowness: dict[Kind, float] = {}
        self._shunned: set[str] = set()
        self._running: dict[asyncio.Task[None], tuple[Node, list[Work]]] = {}
        self._unasked: dict[Source, set[Node]] = {s: set() for s in sources if s.in_background}
        self._held: list[tuple[Node, Source]] = []
        self.trials: list[tuple[Node, float, Work]] = []
        """All work that was done, with its goal's weight at the time."""
        goals = goals or [goal for visit in site.visits for goal in visit.goals]
        self.roots = [self._graph.node(goal) for goal in goals]
        self._careful = any(root.subgoal.key in crashers.holes for root in self.roots)
        for root in self.roots:
            self._raise(root, 1.0)

    @property
    def solved(self) -> bool:
        return all(root.solved_by for root in self.roots)

    @property
    def proof_steps(self) -> list[Step]:
        return [step for root in self.roots if root.solved_by for step in root.solved_by.proof()]

    @property
    def in_flight(self) -> set[Run]:
        """If Lean crashes, one of these did it."""
        return {
            (node.subgoal.key, work.tactic)
            for node, batch in self._running.values()
            for work in batch
            if isinstance(work, Candidate)
        }

    def _cost(self, work: Work) -> float:
        if isinstance(work, Candidate):
            return self._site.overhead_ms + work.cost_ms * self._slowness.get(work.kind, 1.0)
        return work.cost_ms if work else READ_MS + 2 * self._site.request_ms

    def _offer(self, node: Node, work: Work) -> None:
        if isinstance(work, Source) and work.in_background:
            self._unasked[work].add(node)
        elif isinstance(work, Source) and self._age < work.waits_seconds:
            self._held.append((node, work))
        else:
            self._schedule(node, work)

    def _release(self) -> bool:
        """A slow source would take an idle lane that an easy proof needs a moment later."""
        due = [it for it in self._held if self._age >= it[1].waits_seconds or not self._running]
        for node, source in due:
            self._held.remove((node, source))
            self._schedule(node, source)
            self._enqueue(node)
        return bool(due)

    def _schedule(self, node: Node, work: Work) -> None:
        value = self._ordering.of_work(node, work) / (self._cost(work) + AGEING * 1000 * self._age)
        heapq.heappush(self._agenda[node], (-value, next(self._order), work))

    def _urgency(self, node: Node) -> float:
        agenda = self._agenda[node]
        return -agenda[0][0] * self._ordering.of_goal(node) if agenda else 0.0

    def _enqueue(self, node: Node) -> None:
        if urgency := self._urgency(node):
            heapq.heappush(self._queue, (-urgency, next(self._order), node))

    def _raise(self, node: Node, weight: float) -> None:
        if weight > node.weight * 1.2 and len(node.path) <= MAX_DEPTH:
            if not node.weight:
                self._offer(node, None)
            node.weight = weight
            for step in node.steps:
                self._advance(step)
        # It may have left the queue while the only step that needed it was refuted.
        self._enqueue(node)

    def _advance(self, step: Step) -> None:
        """Only a step's first open goal is worked on: if that fails, the others are no use."""
        if step.open_children and not step.parent.solved_by:
            self._raise(step.open_children[0], step.parent.weight * step.promise)

    def _next(self) -> Node | None:
        while self._queue:
            queued, _, node = heapq.heappop(self._queue)
            # Whatever changes a goal's urgency queues it again, so an outdated entry can go.
            if -queued == self._urgency(node) and node.is_wanted():
                return node
        return None

    def _start(self, node: Node, batch: list[Work], job: Coroutine[None, None, None]) -> None:
        self._running[asyncio.create_task(job)] = (node, batch)

    def _busy_lanes(self) -> int:
        """A test has no batch. One may run beside the lanes, so that no proof waits for it."""
        firsts = [batch[0] for _, batch in self._running.values() if batch]
        tests = len(self._running) - len(firsts)
        beside = self._site.is_parallel and not self._careful
        busy = sum(not (isinstance(work, Source) and work.in_background) for work in firsts)
        return busy + max(0, tests - beside)

    @property
    def _age(self) -> float:
        return time.monotonic() - self._began

    def _lanes(self) -> int:
        if self._careful or not self._site.is_parallel:
            return 1
        lanes = CORES.lanes(self._age)
        sources = [work for _, batch in self._running.values() for work in batch[:1]]
        taken = any(isinstance(work, Source) and work.uses_lean for work in sources)
        return max(1, min(lanes, 2) - taken, lanes - (len(self._running) - self._busy_lanes()))

    def _dispatch(self, node: Node) -> None:
        agenda = self._agenda[node]
        work = heapq.heappop(agenda)[2]
        if work is None:
            self._start(node, [work], self._read(node))
        elif isinstance(work, Source):
            self._start(node, [work], self._consult(node, work))
        else:
            rival = -self._queue[0][0] if self._queue else 0.0
            batch, cost = [work], self._cost(work)
            while agenda and isinstance(work := agenda[0][2], Candidate):
                cost += self._cost(work)
                if (
                    self._careful
                    or cost > self._batch_ms
                    or self._urgency(node) * self._slack < rival
                ):
                    break
                heapq.heappop(agenda)
                batch.append(work)
            self._start(node, [*batch], self._screen(node, batch))
        self._enqueue(node)

    def _feed_background(self) -> None:
        """Such a source takes none of Lean's time, so it always works on the weightiest goal."""
        for source, nodes in self._unasked.items():
            if self._running and self._age < source.waits_seconds:
                continue
            if all(batch != [source] for _, batch in self._running.values()):
                wanted = (node for node in nodes if node.is_wanted())
                if node := max(wanted, key=lambda node: node.weight, default=None):
                    nodes.remove(node)
                    self._start(node, [source], self._consult(node, source))

    async def refutes(self, step: Step, samples: int, seconds: float) -> bool:
        """Tests each goal that a step leaves. After a guess, induction hypotheses count as true."""
        for node in step.open_children:
            if node.samples < samples and node.subgoal.count == 1 and not step.is_refuted:
                state, ignore = node.subgoal.state, []
                if step.candidate.kind.guesses:
                    goal = await self._site.describe(state)
                    ignore = [h.name for h in goal.hypotheses if h.name.startswith("ih")]
                found = await self._site.counterexample(state, samples, seconds, ignore)
                node.samples, node.refuted = samples, node.refuted or found is not None
        return step.is_refuted

    async def _test(self, guesses: list[Step]) -> None:
        for step in guesses:
            await self.refutes(step, PRUNING_SAMPLES, PRUNING_SECONDS)

    async def _read(self, node: Node) -> None:
        goal = await self._site.describe(node.subgoal.state)
        if guesses := [step for step in node.parents if step.candidate.kind.guesses]:
            self._start(node, [], self._test(guesses))
        self.trials.append((node, node.weight, None))
        node.goal = goal
        for source in self._sources:
            if source.cost_ms or source.in_background:
                self._offer(node, source)
            else:
                await self._consult(node, source)
        self._enqueue(node)

    async def _consult(self, node: Node, source: Source) -> None:
        assert node.goal is not None
        previous = tuple(step.candidate for step in node.path)
        typed = self._typed if node is self.roots[0] else ""
        situation = Situation(
            self._site,
            node.goal,
            previous,
            typed,
            self._declaration,
            self._deadline - time.monotonic(),
        )
        candidates = await source.ask(situation)
        if source.cost_ms:
            self.trials.append((node, node.weight, source))
        proposed = self._proposed[node]
        for candidate in candidates:
            # A second source that thinks more of a tactic moves it up.
            tactic, chance = candidate.tactic, candidate.chance
            if tactic.startswith(typed) and chance > 2 * proposed.get(tactic, 0):
                proposed[tactic] = chance
                self._offer(node, dataclasses.replace(candidate, source=source.name))
        self._enqueue(node)

    def _is_new(self, node: Node, candidate: Candidate) -> bool:
        screened = (node, candidate.tactic, _retry_limit(candidate)) in self._screened
        banned = (node.subgoal.key, candidate.tactic) in self._crashers.banned
        return not (screened or banned)

    async def _screen(self, node: Node, batch: list[Candidate]) -> None:
        if not (batch := [candidate for candidate in batch if self._is_new(node, candidate)]):
            return
        left = max(self._deadline - time.monotonic(), 0.01)
        scripts = [(c.tactic, min(c.seconds, left)) for c in batch]
        outcomes = await self._site.screen(
            node.subgoal.state, scripts, budget=4 * self._batch_ms / 1000
        )
        for candidate in batch[len(outcomes) :]:
            self._offer(node, candidate)
        for candidate, outcome in zip(batch, outcomes, strict=False):
            self._record(node, candidate, outcome)
        self._enqueue(node)

    def _record(self, node: Node, candidate: Candidate, outcome: Outcome) -> None:
        if logger.isEnabledFor(logging.DEBUG):
            path = "".join(f"{step.candidate.tactic[:40]!r} > " for step in node.path)
            result = "failed" if outcome.goals is None else f"{len(outcome.goals)} goals"
            logger.debug(
                "%s%r: %s in %.0f ms", path, candidate.tactic, result, 1000 * outcome.seconds
            )
        self._screened.add((node, candidate.tactic, _retry_limit(candidate)))
        self.trials.append((node, node.weight, candidate))
        ratio = min(1000 * outcome.seconds / candidate.cost_ms, 20)
        self._slowness[candidate.kind] = 0.9 * self._slowness.get(candidate.kind, 1.0) + 0.1 * ratio
        if outcome.timed_out:
            seconds = candidate.seconds * RETRY_FACTOR
            longer = dataclasses.replace(
                candidate, kind=RETRY, seconds=seconds, cost_ms=700 * seconds
            )
            self._offer(node, longer)
        if outcome.goals is None or self._shunned & (outcome.leans or set()):
            return
        if outcome.goals and sum(goal.count for goal in outcome.goals) < node.subgoal.count:
            candidate = dataclasses.replace(candidate, promise=1.0)  # It closed the first goal.
        if (candidate.promise or not outcome.goals) and (
            step := self._graph.add(node, candidate, outcome.goals, outcome.leans)
        ):
            for waiting in self._graph.settle(step):
                self._advance(waiting)

    async def run(self, until: float, deadline: float) -> None:
        """Work until all is solved, nothing is left to try, or the clock shows `until`."""
        self._deadline = deadline
        with CORES.searching():
            await self._run(until)

    async def _run(self, until: float) -> None:
        while not self.solved and (left := until - time.monotonic()) > 0:
            while self._busy_lanes() < self._lanes() and (node := self._next()):
                self._dispatch(node)
            if self._release():
                continue
            self._feed_background()
            if not self._running:
                return
            done, _ = await asyncio.wait(self._running, timeout=left, return_when="FIRST_COMPLETED")
            for task in done:
                try:
                    task.result()
                except RefusedError as error:
                    logger.warning("%s", error)
                del self._running[task]
            if not self.solved:
                await CORES.give_way(self._age)

    def forgive(self, seconds: float) -> None:
        """It has had to wait for so long, which does not count towards its age."""
        self._began += seconds

    def pause(self) -> None:
        """Cancel what is running. It is taken up again if the search goes on."""
        for task, (node, batch) in self._running.items():
            if task.cancel():
                for work in batch:
                    self._offer(node, work)
                self._enqueue(node)
            task.add_done_callback(ignore_outcome)
        self._running.clear()

    def reject(self, constants: Collection[str], words: Collection[str]) -> None:
        """Give up the proof, to look for another.

        All steps that use one of the constants go, for good. Without any, the proof's steps that
        have one of the words go, or else its last steps.
        """
        self._shunned.update(constants)
        steps = self.proof_steps
        leaning = [step for step in self._graph.steps if self._shunned & (step.leans or set())]
        naming = [step for step in steps if name_parts(step.candidate.tactic).intersection(words)]
        self._graph.remove(leaning or naming or [step for step in steps if not step.children])
        for node in list(self._agenda):
            self._enqueue(node)

    def untried(self, node: Node, most_ms: float) -> list[Candidate]:
        """The likeliest candidates that a goal has not run, up to a total cost."""
        waiting = [work for _, _, work in sorted(self._agenda[node]) if isinstance(work, Candidate)]
        totals = itertools.accumulate(map(self._cost, waiting))
        affordable = (c for c, total in zip(waiting, totals, strict=True) if total <= most_ms)
        return [c for c in affordable if self._is_new(node, c) and not self._careful]


def _retry_limit(candidate: Candidate) -> float:
    return candidate.seconds if candidate.kind == RETRY else 0.0
