"""The lemmas that are proved for a goal, and the script that puts the needed ones before it."""

import itertools
import re
import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from textwrap import indent

from copilot.engine.cases import Prover, Setting
from copilot.engine.holes import WIDTH
from copilot.engine.script import Proof, Style, write
from copilot.engine.tidy import Tidier
from copilot.lean.clauses import Call, Clause, Symbol, Variable, calls_in, symbols_in, variables_in
from copilot.lean.names import IDENTIFIER, free
from copilot.lean.signature import Signature
from copilot.lean.site import Site, Subgoal
from copilot.propose.rules import listed

MOST_IN_CONTEXT = 12
TRIM_SECONDS = 1.5
TIDY_SECONDS = 1.2
_NUMBERS, _ANY = ("n m k j", "i j k l"), ("a b c d", "x y z w", "s t u v", "p q r")
_LETTERS = {"List": ("xs ys zs ws", "l₁ l₂ l₃ l₄"), "Nat": _NUMBERS, "ℕ": _NUMBERS}
_LIST = re.compile(r"(\w+)( \+lax)? \[([^][]*)\]")


@dataclass(frozen=True)
class Lemma:
    name: str
    statement: str
    """Its binders, the colon and the claim."""
    clause: Clause
    rewrites: bool = True
    """`simp` does not go round in circles with it."""

    @property
    def replaces(self) -> Symbol | None:
        """The function that it rewrites away wherever that occurs."""
        left, *_ = self.clause.claim.sides
        is_law = self.rewrites and self.clause.claim.is_equation and not self.clause.conditions
        if not (is_law and isinstance(left, Call) and [*left.arguments] == variables_in(left)):
            return None
        return None if left.symbol in symbols_in(self.clause.claim.sides[1]) else left.symbol


@dataclass(frozen=True)
class Proved:
    lemma: Lemma | None
    """None for the goal."""
    proof: Proof
    context: tuple[Lemma, ...]
    """The lemmas that were hypotheses."""


def _title(clause: Clause) -> str:
    """As the library would name it, such as `rev_append` or `add_comm`."""
    left, right, *_ = *clause.claim.sides, None
    calls = (calls_in(*clause.claim.sides[:1]) or calls_in(*clause.terms))[::-1]
    words = [re.sub(r"[^\w']", "", it.symbol.constant.rpartition(".")[2]) for it in calls]
    words = [re.sub(r"^h([A-Z])", lambda found: found[1].lower(), it) for it in words if it]
    if isinstance(left, Call) and right and symbols_in(left) == symbols_in(right) == {left.symbol}:
        nested = isinstance(left.arguments[0], Call)
        words[1:] = ["assoc" if nested else "left_comm" if len(calls) > 1 else "comm"] * (
            left.size == right.size
        )
    return "_".join([*words, "eq" if right else "holds"][:2]).replace("ofNat", "lit")


class Theory:
    def __init__(
        self,
        site: Site,
        signature: Signature,
        prover: Prover,
        goal: Subgoal,
        names: Collection[str],
    ) -> None:
        """`names` are those of the goal's hypotheses."""
        self._site, self._signature, self._prover = site, signature, prover
        self._goal, self._names = goal, frozenset(names)
        self._stated: dict[tuple[str, ...], tuple[Subgoal, ...] | None] = {}
        self.proved: dict[Lemma, Proved] = {}

    async def state(self, clause: Clause) -> Lemma:
        types, names = self._signature.types, dict[Variable, str]()
        variables = variables_in(*clause.terms)
        order = [variable.type for variable in variables]
        # Lean warns of a variable that is named as a constructor is.
        constants = {it.constant.rpartition(".")[2] for it in self._signature.symbols}
        for type_ in dict.fromkeys(order):
            families = (*_LETTERS.get(types[type_].split()[0], ()), *_ANY)
            used = {*self._names, *names.values(), *constants}
            letters = ([it for it in family.split() if it not in used] for family in families)
            family = next((it for it in letters if len(it) >= order.count(type_)), ["x"])
            for variable in (it for it in variables if it.type == type_):
                names[variable] = free(family, {*used, *names.values()})
        binders = [
            f"({' '.join(names[variable] for variable in group)} : {types[type_]})"
            for type_, group in itertools.groupby(names, key=lambda variable: variable.type)
        ]
        claim, *conditions = await self._signature.texts(clause.literals, names)
        taken = {*self._names}
        for condition in conditions:
            taken.add(name := free(["h", "h₁", "h₂", "h₃", "h₄"], taken))
            binders.append(f"({name} : {condition})")
        return Lemma(_title(clause), " ".join([*binders, ":", claim]), clause)

    def relevant(self, symbols: Iterable[Symbol]) -> tuple[Lemma, ...]:
        """The lemmas that could apply in a proof about some functions."""
        reach, found = self._signature.behind(symbols), set[Lemma]()
        for lemma in [*self.proved] * 2:
            clause = lemma.clause
            terms = clause.claim.sides[:1] if clause.claim.is_equation else clause.terms
            if all(symbol in reach for symbol in symbols_in(*terms) if symbol.own):
                found.add(lemma)
                reach |= self._signature.behind(symbols_in(*clause.terms))
        return tuple(lemma for lemma in self.proved if lemma in found)[-MOST_IN_CONTEXT:]

    async def setting(self, lemma: Lemma | None, context: Sequence[Lemma]) -> Setting | None:
        """Of a lemma, or of the goal. None if Lean does not accept the statement."""
        rest = claim = self._goal
        stated: tuple[str, ...] = ()
        for one in [*context, *filter(None, [lemma])]:
            stated += (f"have {one.name} {one.statement} := ?_",)
            if stated not in self._stated:
                self._stated[stated] = await self._prover.run(rest, stated[-1])
            if not (goals := self._stated[stated]) or len(goals) != 2:
                return None
            rest, claim = goals
        background = frozenset(one.name for one in context).union(self._names if lemma else ())
        replaced = frozenset(filter(None, (one.replaces for one in context)))
        rewrites = tuple(one.name for one in context if one.rewrites)
        return Setting(
            claim if lemma else rest, rewrites, background, len(rewrites) < len(context), replaced
        )

    async def add(self, lemma: Lemma, proof: Proof, context: tuple[Lemma, ...]) -> Proved:
        name = free([lemma.name], {*self._names, *(it.name for it in self.proved)})
        left = lemma.clause.claim.sides[0]
        can_match = isinstance(left, Call) and {*variables_in(*lemma.clause.terms)} == {
            *variables_in(left)
        }
        named = replace(lemma, name=name, rewrites=can_match)
        # If `simp` cannot prove a lemma from itself, it does not stop rewriting with it.
        again = await self.setting(replace(lemma, name="this"), [*context, named])
        if again and lemma.clause.claim.is_equation and not lemma.clause.conditions:
            ends = await self._prover.run(again.subgoal, listed("simp only", again.rewrites)) == ()
            named = replace(named, rewrites=ends)
        self.proved[named] = Proved(named, proof, context)
        return self.proved[named]

    async def _strict(self, subgoal: Subgoal, tactic: str, gone: Collection[str]) -> str:
        """Without some lemmas in its lists, and without what only `+lax` lets pass."""
        for found in reversed([*_LIST.finditer(tactic)]):
            items = [item for item in found[3].split(", ") if item not in gone]
            items = await self._prover.taken_by_grind(subgoal, items) if found[2] else items
            tactic = tactic[: found.start()] + listed(found[1], items) + tactic[found.end() :]
        return tactic.replace(" +lax", "")

    async def _rerun(
        self, proof: Proof, subgoal: Subgoal, gone: Collection[str], first: str = ""
    ) -> Proof | None:
        """At another goal, without some lemmas, or with another first tactic."""
        tactic = await self._strict(subgoal, first or proof.tactic, gone)
        if (subgoal, tactic) == (proof.subgoal, proof.tactic):
            goals: Sequence[Subgoal] | None = [branch.subgoal for branch in proof.branches]
        else:
            goals = await self._prover.run(subgoal, tactic)
        if goals is None or len(goals) != len(proof.branches):
            return None
        branches = list[Proof]()
        for branch, goal in reversed([*zip(proof.branches, goals, strict=True)]):
            if not (again := await self._rerun(branch, goal, gone)):
                return None
            branches.insert(0, again)
        return Proof(subgoal, tactic, tuple(branches))

    async def strict(self, proof: Proof | None) -> Proof | None:
        """The proof without `+lax`, if it holds so."""
        return proof and await self._rerun(proof, proof.subgoal, ())

    async def _tidied(self, proof: Proof, seconds: float) -> Proof:
        plain, generalises, _ = proof.tactic.partition(" generalizing ")
        if seconds > 0 and proof.branches and generalises:
            proof = await self._rerun(proof, proof.subgoal, (), plain) or proof
        return await Tidier(self._site, seconds, "").tidy(proof)

    async def _moved(self, one: Proved, context: Sequence[Lemma]) -> Proved | None:
        """The same proof among other lemmas."""
        gone = {lemma.name for lemma in one.context if lemma not in context}
        setting = await self.setting(one.lemma, context)
        proof = setting and await self._rerun(one.proof, setting.subgoal, gone)
        return Proved(one.lemma, proof, tuple(context)) if proof else None

    async def _needed(self, wanted: Sequence[Proved], until: float) -> list[Proved]:
        """With the lemmas that they use, in the order of their proofs."""
        kept, waiting = dict[Lemma | None, Proved](), list(wanted)
        for one in waiting:
            if one.lemma in kept:
                continue
            sure = {it.lemma for it in waiting}
            doubtful = [lemma for lemma in one.context if lemma not in sure]
            for some in [doubtful] * (len(doubtful) > 1) + [[it] for it in doubtful]:
                fewer = [lemma for lemma in one.context if lemma not in some]
                if len(fewer) < len(one.context) and time.monotonic() < until:
                    one = await self._moved(one, fewer) or one
            kept[one.lemma] = one
            waiting += [self.proved[lemma] for lemma in one.context]
        return [kept[lemma] for lemma in [*self.proved, None] if lemma in kept]

    async def _among(self, one: Proved, context: Sequence[Lemma]) -> Proof:
        """A lemma that a proof was not found with can lead it astray, and is then cleared."""
        if moved := await self._moved(one, context):
            return moved.proof
        extra = " ".join(lemma.name for lemma in context if lemma not in one.context)
        return Proof(one.proof.subgoal, f"clear {extra}", (one.proof,)) if extra else one.proof

    async def scripts(self, wanted: Sequence[Proved], deadline: float) -> list[str]:
        """From the most readable, which may not check, to the one that repeats the search."""
        left = deadline - time.monotonic()
        kept = await self._needed(wanted, time.monotonic() + min(TRIM_SECONDS, left / 2))
        lemmas = [one.lemma for one in kept if one.lemma]
        plain = [await self._among(one, lemmas[:number]) for number, one in enumerate(kept)]
        share = min(TIDY_SECONDS, (deadline - time.monotonic()) / 2) / len(kept)
        tidy = [await self._tidied(proof, share) for proof in plain]
        ways = (tidy, Style.ALTERNATIVES), (plain, Style.BULLETS), (plain, Style.LITERAL)
        scripts = (
            "\n".join(
                _step(one.lemma, write(it, style)) for one, it in zip(kept, proofs, strict=True)
            )
            for proofs, style in ways
        )
        # A prime that told a lemma from one that is gone is not needed.
        names = dict[str, str]()
        for lemma in lemmas:
            names[lemma.name] = free([lemma.name.rstrip("'")], {*self._names, *names.values()})
        return [IDENTIFIER.sub(lambda it: names.get(it[0], it[0]), script) for script in scripts]


def _step(lemma: Lemma | None, script: str) -> str:
    if not lemma:
        return script
    head = f"have {lemma.name} {lemma.statement} := by"
    if len(head) > WIDTH - 2:
        head = head.replace(") : ", ") :\n    ", 1)
    short = "\n" not in script and len(head) + len(script) < WIDTH - (13 if ", " in script else 4)
    return f"{head} {script}" if short else f"{head}\n{indent(script, '  ')}"
