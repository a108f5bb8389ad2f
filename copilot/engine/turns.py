"""The induction that proves a goal about a loop from an invariant, with its cases left open."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from copilot.engine.script import Proof
from copilot.lean.loops import Loop
from copilot.lean.site import Site, Subgoal
from copilot.propose.invariants import Guesses
from copilot.propose.structure import fresh

STEP_SECONDS = 2.0
LONGEST_LINE = 75
_TURNS = {
    "list": "simp only [List.forIn_cons] at {hr}",
    "range": "simp only [List.range'_succ, List.forIn_cons] at {hr}",
    "while": "simp only [forIn] at {hr}\nrw [Lean.Loop.forIn_eq_of_monadTail] at {hr}",
}


class NoInductionError(Exception):
    """Lean did not take one of the steps."""


@dataclass
class Cases:
    """Its proof has `sorry` at the goals in `exits` and `duties`."""

    site: Site
    loop: Loop
    guesses: Guesses
    invariants: Mapping[str, str]
    """By the name of the hypothesis."""
    exits: list[Subgoal] = field(default_factory=list)
    """Where the loop ends, and the goal has to follow."""
    duties: dict[str, list[Subgoal]] = field(default_factory=dict)
    """For each invariant, that it holds at the start and after each kind of turn."""

    async def _run(self, goal: Subgoal, tactic: str) -> tuple[Subgoal, ...] | None:
        return (await self.site.screen(goal.state, [(tactic, STEP_SECONDS)]))[0].goals

    async def _step(self, goal: Subgoal, tactic: str) -> Proof:
        if (goals := await self._run(goal, tactic)) is None:
            raise NoInductionError(tactic)
        return Proof(goal, tactic, tuple(Proof(one, "sorry") for one in goals))

    async def _onwards(self, goal: Subgoal, tactic: str, count: int = 1) -> Proof:
        step = await self._step(goal, tactic)
        if len(step.branches) != count:
            raise NoInductionError(f"{tactic} left {len(step.branches)} goals")
        return step

    def _note(self, names: Sequence[str], goals: Sequence[Proof]) -> None:
        """The invariants come last. What `apply` leaves before them is treated like an exit."""
        if (others := len(goals) - len(names)) < 0 or any(it.subgoal.count > 1 for it in goals):
            raise NoInductionError("the goals are not those of the invariants")
        self.exits += [it.subgoal for it in goals[:others]]
        for name, goal in zip(names, goals[others:], strict=True):
            self.duties.setdefault(name, []).append(goal.subgoal)

    @property
    def _variables(self) -> list[str]:
        prefix = self.guesses.prefix
        return [*(prefix[:1] if prefix else ()), *(it.name for it in self.loop.variables)]

    @property
    def _head(self) -> str:
        shape = self.loop.shape
        if shape.kind == "function" or shape.is_fold:
            return ""
        return f"forIn (m := Id) (β := {shape.state}) "

    def _assumption(self, start: str) -> str:
        """That the loop starts in some state of which the invariants hold."""
        shape, prefix = self.loop.shape, self.guesses.prefix
        typed = [*([prefix] if prefix else []), *((it.name, it.type) for it in shape.variables)]
        head = self._head
        gap = "\n        " if len(head + shape.start + shape.later) > LONGEST_LINE else " "
        claims = [f"({it})" if set(it) & set("∀∃→∨↔") else it for it in self.invariants.values()]
        return (
            f"obtain ⟨{', '.join([*self._variables, start, *self.invariants])}⟩ :\n"
            f"    ∃ {' '.join(f'({name} : {type_})' for name, type_ in typed)},\n"
            f"      {head}{shape.start} ={gap}{head and 'forIn '}{shape.later} ∧\n      "
            + " ∧\n      ".join(claims)
        )

    def _induction(self, start: str, hr: str, result: str) -> str:
        shape, names = self.loop.shape, self._variables
        steps = [f"rw [{start}]", f"clear {start}"]
        if shape.kind == "function":
            if not self.guesses.prefix:
                return "\n".join([*steps, f"fun_induction {shape.later}"])
            ghosts = " ".join([names[0], *self.invariants])
            return "\n".join(
                [*steps, f"revert {ghosts}", f"fun_induction {shape.later} <;> intro {ghosts}"]
            )
        call = shape.later if shape.is_fold else f"{self._head}{shape.later} _"
        steps.append(f"generalize {hr} : {call} = {result}")
        if shape.kind == "while":
            subject = f"{hr}m : {self.guesses.measure} using Nat.strongRecOn"
        else:
            subject = names.pop(1)
        return "\n".join([*steps, f"induction {subject} generalizing {' '.join(names)}"])

    async def _case(self, goal: Subgoal, hr: str) -> Proof:
        """A turn goes on by the induction hypothesis, and any other case is an exit."""
        shape, names = self.loop.shape, list(self.invariants)
        facts = (await self.site.describe(goal.state)).facts
        given = [f"({names.pop(0)}.trans (List.append_cons ..))"] if self.guesses.prefix else []
        for ih in (h.name for h in facts if h.name.startswith("ih")):
            if shape.kind == "function":
                tactic = " ".join(["apply", ih, *["_"] * len(given), *given])
                # Batteries warns of a `<;>` after a tactic that leaves one goal.
                several = sum(it.count for it in await self._run(goal, tactic) or ()) != 1
                tactic += (" <;> " if several else "\n") + f"clear {ih}"
            else:
                unknown = ["_"] * (len(self._variables) - (shape.kind != "while"))
                arguments = [*unknown, *given, *["?_"] * len(names), hr]
                if shape.kind == "while":
                    arguments = ["_", "?_", *arguments, "rfl"]
                tactic = " ".join(["refine", ih, *arguments])
            if (goals := await self._run(goal, tactic)) is not None:
                turn = Proof(goal, tactic, tuple(Proof(one, "sorry") for one in goals))
                self._note(names, turn.branches)
                return turn
        if shape.kind == "function":
            self.exits.append(goal)
            return Proof(goal, "sorry")
        ending = await self._step(goal, f"subst {hr}")
        self.exits += [it.subgoal for it in ending.branches]
        return ending

    async def _turn(self, goal: Subgoal, hr: str) -> Proof:
        shape = self.loop.shape
        if shape.kind == "function" or goal.tag.endswith(("nil", "zero")):
            return await self._case(goal, hr)
        tactic = _TURNS[shape.kind].format(hr=hr)
        if shape.is_fold:
            opened = await self._onwards(goal, tactic.replace("forIn", "foldl"))
            return replace(opened, branches=(await self._case(opened.branches[0].subgoal, hr),))
        opened = await self._onwards(goal, tactic)
        inside, binding = opened.branches[0].subgoal, f"simp only [pure_bind] at {hr}"
        branching = f"(repeat' split at {hr}) <;> " * bool(
            await self._run(inside, f"split at {hr}")
        )
        split = await self._step(inside, branching + binding)
        cases = [await self._case(it.subgoal, hr) for it in split.branches]
        return replace(opened, branches=(replace(split, branches=tuple(cases)),))

    async def open(self, goal: Subgoal) -> Proof:
        start, hr, result = fresh(self.loop.goal, *self._variables, "start", "hr", "r")[-3:]
        assumed = await self._onwards(goal, self._assumption(start), 2)
        values = ["[]"] * bool(self.guesses.prefix) + ["_"] * len(self.loop.variables)
        beginning = f"refine ⟨{', '.join([*values, 'rfl', *['?_'] * len(self.invariants)])}⟩"
        first, rest = (it.subgoal for it in assumed.branches)
        begun = await self._step(first, beginning)
        self._note(list(self.invariants), begun.branches)
        steps = []
        for tactic in self._induction(start, hr, result).split("\n"):
            # The loop's start may have been printed as another term that unfolds to it.
            exact = not tactic.startswith("rw") or await self._run(rest, tactic)
            steps.append(await self._step(rest, tactic if exact else f"e{tactic}"))
            if not steps[-1].branches:
                raise NoInductionError("the goal needs no invariant")
            rest = steps[-1].branches[0].subgoal
        branches = tuple([await self._turn(it.subgoal, hr) for it in steps[-1].branches])
        for step in reversed(steps):
            branches = (replace(step, branches=branches),)
        return replace(assumed, branches=(begun, *branches))
