"""Reshapes a proof into one that a maintainer would merge. It can wait until the proof is shown."""

import dataclasses
import re
from collections.abc import Sequence

from copilot.engine.focus import unchained
from copilot.engine.polish import Polisher
from copilot.engine.script import Proof, Style, write
from copilot.lean.goals import Goal
from copilot.lean.names import identifiers
from copilot.propose.rules import listed

CLOSER_SECONDS = 0.25
LONGEST_SIMP_ONLY = 160
_STRONG = re.compile(r"(grind|simp_all|simp|omega|aesop)( \[.*\])?")
_GENERALIZING = re.compile(r" generalizing [^<\n]*?(?= <;>)")
_FLEXIBLE = re.compile(r"simp(_all)?(?= \[| at |$)")
# These do not mind when `simp` leaves another normal form after a library update.
_ROBUST = re.compile(r"simp|grind|omega|aesop|n?linarith|norm_num|ring|decide|tauto|rfl|bv_")


class Tidier(Polisher):
    async def tidy(self, proof: Proof) -> Proof:
        goal = await self._site.describe(proof.subgoal.state)
        proof = await self.polish(proof)
        own = [it.name for it in goal.own_definitions]
        strong = [tactic for tactic in reversed(proof.tactics) if _STRONG.fullmatch(tactic)]
        closers = ["rfl", *strong[:2], listed("simp_all", own), listed("grind", own)]
        proof = await self._shorten(proof, list(dict.fromkeys(closers)))
        if self._typed:
            return proof
        if not proof.branches and (plain := _GENERALIZING.sub("", proof.tactic)) != proof.tactic:
            proof = await self._with(proof, plain) or proof
        proof = await self._steadied(await self._by_constructors(proof, goal))
        return await unchained(self._site, proof, self._deadline)

    async def _closed_by(self, proof: Proof, closer: str) -> Proof | None:
        if proof.tactics == [closer]:
            return proof
        outcome = await self._run(proof, closer, most=CLOSER_SECONDS)
        return Proof(proof.subgoal, closer, (), outcome.leans) if outcome.goals == () else None

    async def _shorten(self, proof: Proof, closers: Sequence[str], first: bool = True) -> Proof:
        """The search keeps whatever closed a goal first. One strong tactic often does for a whole
        branch, or for all branches alike."""
        if not proof.branches:
            return proof
        for closer in closers if not (first and self._typed) else ():
            if short := await self._closed_by(proof, closer):
                return await self._fewer_lemmas(short, "")
        for closer in closers if len(proof.branches) > 1 else ():
            same: list[Proof] = []
            # The last branch is the hardest as a rule, so a closer that will not do fails early.
            for branch in reversed(proof.branches):
                if not (short := await self._closed_by(branch, closer)):
                    break
                same.insert(0, short)
            else:
                joined = dataclasses.replace(proof, branches=tuple(same))
                if "\n" not in (script := write(joined, Style.BULLETS)):
                    leans = frozenset[str]().union(*(it.leans or () for it in [proof, *same]))
                    chain = Proof(proof.subgoal, script, (), leans)
                    return await self._fewer_lemmas(chain, self._typed * first)
        branches = [await self._shorten(branch, closers, False) for branch in proof.branches]
        return dataclasses.replace(proof, branches=tuple(branches))

    async def _by_constructors(self, proof: Proof, goal: Goal) -> Proof:
        """`| nil` and `| cons` say more than `| case1` and `| case2`."""
        if not proof.tactic.startswith("fun_induction") or not proof.branches:
            return proof
        if any(branch.branches for branch in proof.branches):
            return proof
        arguments = {one for it in goal.definitions for call in it.calls for one in call}
        values = [h for h in goal.hypotheses if not h.is_proof and h.name in arguments]
        bound = {name for branch in proof.branches for name in branch.subgoal.names}
        closers = [it.tactic for it in proof.branches if not identifiers(it.tactic) & bound]
        for variable in (h.name for h in values if h.recursive):
            tactic, branches = f"induction {variable}", []
            outcome = await self._run(proof, tactic)
            for subgoal in reversed(outcome.goals or ()):
                for closer in dict.fromkeys(closers):
                    if closed := await self._closed_by(Proof(subgoal, ""), closer):
                        branches.append(closed)
                        break
                else:
                    break
            if branches and len(branches) == len(outcome.goals or ()):
                return Proof(proof.subgoal, tactic, tuple(branches[::-1]), outcome.leans)
        return proof

    async def _steadied(self, proof: Proof) -> Proof:
        """A `simp` before a step that depends on its exact result becomes a `simp only`."""
        first, _, rest = proof.tactic.partition("\n")
        following = [rest] if rest else [branch.tactic for branch in proof.branches]
        rigid = any(not _ROBUST.match(tactic) for tactic in following)
        if rigid and "<;>" not in first and (word := _FLEXIBLE.match(first)):
            asked = await self._run(proof, f"{word[0]}?{first[word.end() :]}")
            found = re.search(r"simp(_all)? only.*", " ".join(asked.message.split()))
            if found and len(found[0]) <= LONGEST_SIMP_ONLY:
                proof = await self._with(proof, proof.tactic.replace(first, found[0], 1)) or proof
        branches = [await self._steadied(branch) for branch in proof.branches]
        return dataclasses.replace(proof, branches=tuple(branches))
