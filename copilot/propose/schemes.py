"""The inductions that suit a goal, the likeliest first."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from copilot.lean.clauses import (
    Call,
    Clause,
    Expression,
    Literal,
    Reading,
    Symbol,
    Variable,
    calls_in,
    rewritten,
    variables_in,
)
from copilot.lean.goals import Goal, Hypothesis
from copilot.lean.signature import Signature
from copilot.propose.evidence import first_true
from copilot.propose.rules import factor
from copilot.propose.structure import atom, fresh

# Where a function takes a variable apart, where the library's does, and where it only carries it.
_TAKEN_APART, _BY_THE_LIBRARY, _CARRIED = 4, 2, -1


@dataclass(frozen=True)
class Scheme:
    chance: float
    tactic: str
    opening: str = ""
    """A step that has to come first."""


def _is_plain(symbol: Symbol) -> bool:
    return len(symbol.matched) == 1 and not symbol.deep


class Schemes:
    def __init__(self, signature: Signature, goal: Goal, stated: Reading) -> None:
        self._signature, self._goal, self._stated = signature, goal, stated

    def _step(self, start: str, fixed: Collection[str]) -> str:
        """To generalise the other variables does no harm, and tidying takes it back."""
        others = " ".join(name for name in self._stated.names.values() if name not in fixed)
        return f"{start} generalizing {others}" if others else start

    def _on_variables(self, reading: Reading) -> Iterator[Scheme]:
        scores = Counter[Variable]()
        for call in calls_in(*reading.terms):
            recurs = self._signature.recurs(call.symbol)
            for place, argument in enumerate(call.arguments):
                if isinstance(argument, Variable) and place in call.symbol.matched:
                    scores[argument] += _TAKEN_APART if recurs else _BY_THE_LIBRARY
                elif isinstance(argument, Variable):
                    scores[argument] += _CARRIED * recurs
        # A number in a sum or a product is taken apart too, for want of anything better.
        found = +scores or Counter(variables_in(*reading.terms))
        for variable, score in found.items():
            if variable.type in self._signature.recursive and (name := reading.names.get(variable)):
                chance = factor("induction on a variable") * score / max(found.values())
                yield Scheme(chance, self._step(f"induction {name}", [name]))

    def _along_functions(self, reading: Reading) -> Iterator[Scheme]:
        """For a function whose cases are not just those of one argument."""
        symbols = {it.constant: it for it in self._signature.symbols}
        plainly = {
            reading.names.get(argument)
            for call in calls_in(*reading.terms)
            if call.symbol.own and _is_plain(call.symbol)
            if isinstance(argument := call.arguments[call.symbol.matched[0]], Variable)
        }
        for definition in self._goal.own_definitions:
            if not (symbol := symbols.get(definition.constant)) or _is_plain(symbol):
                continue
            for call in definition.calls:
                if {*call[-len(symbol.arguments) :]} <= {*self._stated.names.values()}:
                    start = " ".join(["fun_induction", definition.name, *map(atom, call)])
                    chance = factor("induction along a function")
                    chance *= factor(
                        "induction along a function beside a plain one", bool(plainly & {*call})
                    )
                    yield Scheme(chance, self._step(start, call))

    def _derivations(self) -> Iterator[tuple[Hypothesis, Call]]:
        """The hypotheses that an inductive predicate of the user's makes."""
        for h in self._goal.hypotheses:
            for fact in (
                self._stated.hypotheses.get(h.name, ())
                if h.recursive and h.unfolds_to == h.head
                else ()
            ):
                if isinstance(call := fact.claim.sides[0], Call) and call.symbol.own:
                    yield h, call

    async def _texts(self, *literals: Literal, names: Mapping[Variable, str]) -> list[str] | None:
        used = variables_in(*(side for literal in literals for side in literal.sides))
        return await self._signature.texts(literals, names) if {*used} <= {*names} else None

    async def _on_rules(self, h: Hypothesis, call: Call) -> Scheme | None:
        """`induction` needs variables for the indices, so `generalize` names any other term."""
        names, chance = self._stated.names, factor("induction on a rule")
        fixed = [names[it] for it in call.arguments if isinstance(it, Variable) and it in names]
        tactic = self._step(f"induction {h.name}", fixed)
        if not (terms := [it for it in call.arguments if isinstance(it, Call)]):
            return Scheme(chance, tactic)
        new = fresh(self._goal, *["x"] * len(terms), *["hx"] * len(terms))
        points = {Variable(it.type, -1 - i): new[i] for i, it in enumerate(terms)}
        equations = map(Literal, zip(terms, points, strict=True))
        texts = await self._texts(*equations, names={**names, **points})
        named = (
            f"{name} : {text}" for name, text in zip(new[len(terms) :], texts or (), strict=False)
        )
        return (
            Scheme(chance, tactic, f"generalize {', '.join(named)} at {h.name}") if texts else None
        )

    def _partners(self, symbol: Symbol) -> list[Symbol]:
        """The others of its `mutual` block."""
        signature = self._signature
        return [
            it for it in signature.uses(symbol) if it != symbol and symbol in signature.behind([it])
        ]

    def _counterpart(self, term: Expression, old: Variable, new: Variable) -> Expression | None:
        """With each function of a `mutual` block replaced by its partner, where that fits."""
        if isinstance(term, Variable):
            return new if term == old else term
        arguments = [self._counterpart(argument, old, new) for argument in term.arguments]
        given = [it for it in arguments if it]
        fitting = (
            it
            for it in (*self._partners(term.symbol), term.symbol)
            if it.arguments == tuple(a.type for a in given)
        )
        symbol = next(fitting, None)
        return symbol(*given) if symbol and len(given) == len(arguments) else None

    def _by_recursor(
        self, subject: Hypothesis, fixed: Collection[str], binders: str, claim: str
    ) -> Iterator[Scheme]:
        """Lean refuses the motive's name that belongs to the subject itself."""
        others = " ".join(name for name in self._stated.names.values() if name not in fixed)
        motive = f"fun {binders} => {f'∀ {others}, ' * bool(others)}{claim}"
        for number in (2, 1):
            recursor = f"{subject.unfolds_to}.rec (motive_{number} := {motive})"
            start = f"induction {subject.name} using {recursor}"
            yield Scheme(factor("mutual induction"), self._step(start, fixed))

    async def _mutual(self, target: Clause) -> list[Scheme]:
        """The claim about the other type, or the other predicate, is the same in its own terms."""
        names, found = self._stated.names, list[Scheme]()
        subjects = {h.name: h for h in self._goal.hypotheses}
        meetings = ((call, it) for call in calls_in(*target.terms) for it in call.arguments)
        pairs = {
            (old, Variable(partner.arguments[place], -1))
            for call, old in meetings
            if isinstance(old, Variable) and names.get(old) in subjects
            for partner in self._partners(call.symbol)
            for place in partner.matched
            if partner.arguments[place] != old.type and old.type not in partner.arguments
        }
        for old, new in sorted(pairs):
            sides = tuple(
                filter(None, (self._counterpart(it, old, new) for it in target.claim.sides))
            )
            (name,) = fresh(self._goal, "x")
            if len(sides) == len(target.claim.sides) and len({it.type for it in sides}) == 1:
                for text in (
                    await self._texts(
                        Literal(sides, target.claim.holds), names={**names, new: name}
                    )
                    or ()
                ):
                    found += self._by_recursor(subjects[names[old]], [names[old]], name, text)
        for h, call in self._derivations():
            for partner in (
                it for it in self._partners(call.symbol) if it.arguments == call.symbol.arguments
            ):
                swap = {call.symbol: partner, partner: call.symbol}

                def rule(
                    term: Expression, swap: Mapping[Symbol, Symbol] = swap
                ) -> Expression | None:
                    return (
                        swap[term.symbol](*term.arguments)
                        if isinstance(term, Call) and term.symbol in swap
                        else None
                    )

                claims = (target.claim.rewritten(rule), target.claim.negated)
                guess = await first_true(
                    self._signature,
                    [Clause(it, (Literal((rewritten(call, rule),)),)) for it in claims],
                )
                indices = [
                    names.get(it, "_") if isinstance(it, Variable) else "_" for it in call.arguments
                ]
                for text in (await self._texts(guess.claim, names=names) if guess else None) or ():
                    found += self._by_recursor(h, indices, " ".join([*indices, "_"]), text)
        return found

    async def ranked(self, simplified: Reading) -> list[Scheme]:
        """`simplified` is the goal with its definitions unfolded."""
        found = [*self._on_variables(simplified), *self._along_functions(simplified)]
        for h, call in self._derivations():
            found += filter(None, [await self._on_rules(h, call)])
        for target in self._stated.targets[: len(self._stated.targets) == 1]:
            found += await self._mutual(target)
        return sorted(dict.fromkeys(found), key=lambda it: -it.chance)
