"""Guesses at a loop's invariant: from what the goal claims of its result, and from its code."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from copilot.lean.loops import Claim, Loop, Variable
from copilot.lean.names import identifiers, substituted
from copilot.propose.structure import atom, fresh

_NUMBERS = ("Nat", "Int")
_SIZES = {"Array": "size", "List": "length", "String": "length"}
_OPERATIONS = {"Nat": "+ *", "Int": "+ *", "List": "++", "Array": "++", "String": "++"}
MOST_GUESSES = 120


@dataclass(frozen=True)
class Guesses:
    invariants: list[str]
    """Those that passed the tests. With a `prefix`, the first says what it is."""
    prefix: tuple[str, str] | None
    """The name and type of the part of a list that the loop has been through."""
    measure: str
    """For a `while`, a number that shrinks."""


def _operand(term: str) -> str:
    return f"({term})" if re.search(r" [^\w\s(] |^if ", term) else term


class _Guesser:
    def __init__(self, loop: Loop) -> None:
        self._loop, self._shape = loop, loop.shape
        self._variables = [it for it in loop.variables if not it.is_proof]
        self.over_prefix: dict[str, str] = {}
        """For a claim about the items so far, the one about all, which it makes needless."""
        self._data = self._variables[{"list": 1, "range": 2}.get(loop.shape.kind, 0) :]
        self._names = {it.name for it in self._variables}
        self._turns = [path for path in self._shape.paths if path.next is not None]
        self.prefix, self._j = fresh(loop.goal, *self._names, "seen", "j")[-2:]

    def _nexts(self, variable: Variable) -> list[str | None]:
        place = self._loop.variables.index(variable)
        return [path.next[place] for path in self._turns if path.next]

    def _state_in(self, text: str) -> set[str]:
        return identifiers(text) & self._names

    @cached_property
    def rest(self) -> Variable | None:
        """The list that loses its head in each turn."""
        if self._shape.kind == "list":
            return self._variables[0]
        lists = (it for it in self._variables if it.head == "List" and it.initial != "[]")
        return next((it for it in lists if set(self._nexts(it)) == {None}), None)

    @cached_property
    def _counters(self) -> list[Variable]:
        numbers = (it for it in self._variables if it.head == "Nat")
        return [it for it in numbers if set(self._nexts(it)) == {f"{it.name} + 1"}]

    @cached_property
    def _compared(self) -> list[tuple[str, str]]:
        pairs = (pair for path in self._shape.paths for pair in path.compared)
        return [pair for pair in dict.fromkeys(pairs) if self._state_in(" ".join(pair))]

    def _limits(self, counter: Variable) -> list[str]:
        """What the counter may run up to."""
        found = [b for pair in self._compared for a, b in (pair, pair[::-1]) if a == counter.name]
        values = [h for h in self._loop.goal.hypotheses if h.name in self._loop.goal.mentions]
        found += [f"{h.name}.{_SIZES[h.head]}" for h in values if h.head in _SIZES]
        found += [h.name for h in values if h.head == "Nat"]
        return [limit for limit in dict.fromkeys(found) if not self._state_in(limit)]

    def _so_far(self, claim: str) -> Iterator[dict[str, str]]:
        """Ways to put the work that is done in place of the whole."""
        if rest := self.rest:
            whole, _, view = rest.initial.rpartition(".")
            yield {rest.initial: self.prefix} | (
                {whole: f"{self.prefix}.toArray"} if view == "toList" else {}
            )
        for counter in self._counters:
            i, limits = counter.name, self._limits(counter)
            for limit in limits:
                yield {limit: i}
                if counter.initial == "1":
                    yield {limit: f"({i} - 1)"}
            for whole, _, size in (limit.rpartition(".") for limit in limits):
                if self.rest or not re.search(rf"\b{re.escape(whole)}\b(?!\[|\.{size})", claim):
                    continue  # The claim only looks at its size and at single items.
                if size == "size":
                    part = f"({whole}.toList.take {i})"
                    listed = substituted(claim, {f"{whole}.toList": ""})
                    member = f"∈ {whole}" in listed
                    yield {f"{whole}.toList": part, whole: part if member else f"{part}.toArray"}
                elif size == "length":
                    yield {whole: f"({whole}.take {i})"}

    def _towards(self, variable: Variable, expected: str) -> Iterator[str]:
        """A variable has the expected value for the work so far, or gives it with what is left."""
        for terms in self._so_far(expected):
            if (part := substituted(expected, terms)) != expected:
                yield f"{variable.name} = {part}"
        # Or it is a turn ahead, as for Fibonacci's numbers.
        for counter in self._counters:
            for limit in (it for it in self._limits(counter) if it in expected != it):
                yield f"{variable.name} = {substituted(expected, {limit: f'({counter.name} + 1)'})}"
        now = {it.initial: it.name for it in self._variables if identifiers(it.initial)}
        if now and (left := substituted(expected, now)) != expected:
            yield f"{left} = {expected}"
            for operation in _OPERATIONS.get(variable.head, "").split():
                yield f"{variable.name} {operation} {_operand(left)} = {expected}"
                if operation == "++":
                    yield f"{_operand(left)} ++ {variable.name} = {expected}"

    def _below(self, claim: Claim) -> Iterator[str]:
        """A claim about all indices, for those that the loop has been through."""
        j, start = claim.bound, f"{claim.premises}∀ {claim.bound}"
        limited = re.fullmatch(rf"{re.escape(j)} < [^→]* → (.*)", claim.body, re.S)
        # Without its limit a claim is simpler, but `a[j]` may need that.
        body = limited[1] if limited and not re.search(r"\w\](?![!?])", limited[1]) else claim.body
        for number in (it for it in self._variables if it.head == "Nat"):
            if self._shape.kind == "range" and number is self._variables[1]:
                continue
            if claim.body.startswith((f"{j} < {number.name} ", f"{number.name} ≤ {j} ")):
                continue
            yield f"{start} < {number.name}, {body}"
            if number not in self._counters:
                yield f"{start}, {number.name} ≤ {j} → {claim.body}"
            elif number.initial != "0":
                yield f"{start}, {j} + {number.initial} < {number.name} → {body}"
        for array in (it for it in self._data if it.head == "Array" and not self._counters):
            yield f"{start} < {array.name}.size, {body}"

    def _from_claim(self, claim: Claim) -> Iterator[str]:
        for name, expected in claim.expected:
            for variable in (it for it in self._data if it.name == name):
                yield from self._towards(variable, expected)
        yield claim.premises + claim.text
        # Where two indices meet at the end, a claim may hold of either on the way.
        for a, b in (turned for pair in self._compared for turned in (pair, pair[::-1])):
            if {a, b} <= self._names:
                yield substituted(claim.premises + claim.text, {a: b})
        indexed = claim.bound and not claim.body.startswith(f"{claim.bound} ∈")
        if indexed:
            yield from self._below(claim)
        for terms in self._so_far(claim.premises + claim.text):
            if not indexed or not claim.body.startswith(f"{claim.bound} < {next(iter(terms))} →"):
                whole = claim.premises + claim.text
                yield (part := substituted(whole, terms))
                if part != whole and not {*terms.values()} <= self._names and " - 1" not in part:
                    self.over_prefix[part] = whole

    def _from_exits(self) -> Iterator[str]:
        """No earlier turn has left the loop."""
        # Where no collection bounds the loop, the first condition does.
        guards = self._shape.kind in ("function", "while")
        exits = (it for it in self._shape.paths if it.next is None and len(it.conditions) > guards)
        for condition in (path.conditions[-1] for path in exits):
            state, j = self._state_in(condition), self._j
            if self._shape.kind == "list" and not state:
                yield f"∀ {self._shape.item} ∈ {self.prefix}, ¬({condition})"
            for counter in (it for it in self._counters if state == {it.name}):
                start = f"{counter.initial} ≤ {j} → " * (counter.initial != "0")
                earlier = substituted(condition, {counter.name: j})
                yield f"∀ {j} < {counter.name}, {start}¬({earlier})"

    def _from_array(self, array: Variable) -> Iterator[str]:
        name, start, j = array.name, atom(array.initial), self._j
        updates = " ".join(filter(None, self._nexts(array)))
        yield f"{name}.size = {start}.size"
        for number in (it for it in self._variables if it.head == "Nat" and "set" in updates):
            yield f"∀ {j}, {number.name} ≤ {j} → {name}[{j}]! = {start}[{j}]!"
        for number in (it for it in self._data if it.head == "Nat" and it not in self._counters):
            yield f"{name}.size + {number.name} = {number.initial}"
        for counter in self._counters:
            i, shift = counter.name, f" + {counter.initial}" * (counter.initial != "0")
            yield f"{name}.size{shift} = {i}"
            if not re.search(r"\[\]|mkEmpty", start):
                yield f"{name}.size{shift} = {start}.size + {i}"
            for update in filter(None, self._nexts(array)):
                writing = rf"{re.escape(name)}\.(?:push|set! {re.escape(i)}) (.*)"
                found = re.fullmatch(writing, update)
                if found and self._state_in(found[1]) <= {i}:
                    pushed = update.startswith(f"{name}.push")
                    index = f"({j}{shift})" if shift and pushed else j
                    value = substituted(found[1], {i: index})
                    below = f"{j}, {j}{shift} < {i} →" if shift else f"{j} < {i},"
                    yield f"∀ {below} {name}[{j}]! = {value}"

    def _from_numbers(self) -> Iterator[str]:
        numbers = [it for it in self._variables if it.head in _NUMBERS]
        for a, b in itertools.combinations(numbers, 2):
            total = " + ".join(_operand(it.initial) for it in (a, b) if it.initial != "0") or "0"
            yield f"{a.name} + {b.name} = {total}"
            if self._shape.kind != "range" or self._variables[1] not in (a, b):
                yield from (f"{a.name} ≤ {b.name}", f"{b.name} ≤ {a.name}")
        for low, high in (turned for pair in self._compared for turned in (pair, pair[::-1])):
            yield from (f"{low} ≤ {high}", f"{low} ≤ {high} + 1") if low != "0" else ()
        for it in numbers:
            if self._shape.kind == "range" and it is self._variables[1]:
                continue
            yield f"{it.name} ≤ {it.initial}"
            if (it.initial, it.head) != ("0", "Nat"):
                yield f"{it.initial} ≤ {it.name}"
            for update, counter in itertools.product(self._nexts(it), self._counters):
                adding = rf"{re.escape(it.name)} \+ (\w+)\[{re.escape(counter.name)}\]!?"
                if found := re.fullmatch(adding, update or ""):
                    yield f"{it.name} = ({found[1]}.toList.take {counter.name}).sum"
            if self.rest:
                yield f"{it.name} = {f'{it.initial} + ' * (it.initial != '0')}{self.prefix}.length"

    def invariants(self) -> Iterator[str]:
        shape = self._shape
        if self.rest:
            yield f"{self.rest.initial} = {self.prefix} ++ {self.rest.name}"
        yield from self._from_numbers()
        for claim in dict.fromkeys([*shape.claims, *(c for it in shape.paths for c in it.claims)]):
            yield from self._from_claim(claim)
        yield from self._from_exits()
        for variable in self._variables:
            if variable.head == "Array":
                yield from self._from_array(variable)
            if variable.head == "List" and self.rest not in (None, variable):
                yield f"{variable.name} = {self.prefix}"
                yield f"{variable.name} = {self.prefix}.reverse"

    def measures(self) -> dict[str, str]:
        """By the claim that each turn makes it smaller."""
        pairs = (turned for pair in self._compared for turned in (pair, pair[::-1]))
        gaps = [
            b if a == "0" else f"{b}{one} - {atom(a)}" for a, b in pairs for one in ("", " + 1")
        ]
        claims = {}
        for gap in dict.fromkeys([*gaps, *self._names]):
            for measure in (f"({gap} : Nat)", f"Int.toNat ({gap})"):
                shrinks = []
                for path in self._turns:
                    values = zip(self._loop.variables, path.next or (), strict=True)
                    later = {it.name: atom(value or it.name) for it, value in values}
                    claim = [*path.conditions, f"{substituted(measure, later)} < {measure}"]
                    shrinks.append(f"({' → '.join(claim)})")
                claims[" ∧ ".join(shrinks)] = gap if measure.endswith("Nat)") else measure
        return claims


async def guess(loop: Loop) -> Guesses | None:
    guesser = _Guesser(loop)
    rest, seen = guesser.rest, guesser.prefix
    state = {seen, *(it.name for it in loop.variables)}
    guesses = [it for it in dict.fromkeys(guesser.invariants()) if identifiers(it) & state]
    tests = {it: it for it in guesses[:MOST_GUESSES]}
    if rest:
        whole = atom(rest.initial)
        meaning = f"let {seen} := {whole}.take ({whole}.length - {rest.name}.length); "
        tests = {meaning + it: it for it in tests}
    measures = guesser.measures() if loop.shape.kind == "while" else {}
    held = await loop.holding([*tests, *measures])
    invariants = [tests[it] for it in held if it in tests]
    needless = {guesser.over_prefix.get(it) for it in invariants}
    invariants = [it for it in invariants if it not in needless]
    # Of two bounds the tighter is enough.
    invariants = [
        it
        for it in invariants
        if it == (tight := it.removesuffix(" + 1")) or tight not in invariants
    ]
    measure = next((measures[it] for it in held if it in measures), "")
    if not invariants or (measures and not measure) or (rest and invariants[0] != guesses[0]):
        return None
    return Guesses(invariants, (seen, rest.type) if rest else None, measure)
