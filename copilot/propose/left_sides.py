"""The terms about which a lemma may be missing, each with the chance that it is.

An induction gets stuck where one function meets the result of another, as in `rev (xs ++ ys)`, or
where an accumulator has grown. Such terms are cut out of a stuck goal, and made of the definitions.
"""

import itertools
from collections.abc import Iterator

from copilot.lean.clauses import (
    Call,
    Expression,
    Reading,
    Symbol,
    Variable,
    calls_in,
    numbering,
    parts_of,
    putting,
    rewritten,
    symbols_in,
    variables_in,
)
from copilot.lean.signature import Signature
from copilot.propose.conjectures import LOGIC
from copilot.propose.rules import factor

LARGEST_CUT = 9
MOST_CUTS = 60
MOST_DISTANCE = 2


def _renumbered(call: Call) -> Call:
    names = numbering(call)
    return call.symbol(*(rewritten(argument, names.get) for argument in call.arguments))


def _linear(call: Call) -> Call:
    """With a variable of its own in every place."""
    numbers = itertools.count()

    def rule(term: Expression) -> Expression | None:
        return Variable(term.type, next(numbers)) if isinstance(term, Variable) else None

    return _renumbered(call.symbol(*(rewritten(argument, rule) for argument in call.arguments)))


def _on_variables(symbol: Symbol) -> Call:
    return _linear(symbol(*(Variable(type_, 0) for type_ in symbol.arguments)))


def _cuts(call: Call, variables: dict[Expression, Variable]) -> list[Call]:
    """The call with variables for some of its parts. Equal parts get the same one."""
    choices: list[list[Expression]] = []
    for argument in call.arguments:
        variable = variables.setdefault(argument, Variable(argument.type, len(variables)))
        is_plain = isinstance(argument, Call) and argument.symbol.constant not in LOGIC
        inner = _cuts(argument, variables) if isinstance(argument, Call) and is_plain else []
        choices.append([variable, *inner])
    cuts = (call.symbol(*some) for some in itertools.islice(itertools.product(*choices), 1000))
    return sorted((it for it in cuts if it.size <= LARGEST_CUT), key=lambda it: it.size)[:MOST_CUTS]


def _chance(signature: Signature, left: Call) -> float:
    symbols = symbols_in(left)
    if not any(it.matched for it in symbols) or left.symbol.constructs:
        return 0
    if not left.symbol.matched and not signature.recurs(left.symbol):
        return 0
    chance = factor("left side without a function of the user's", not any(s.own for s in symbols))
    occurrences = [it for it in parts_of(left) if isinstance(it, Variable)]
    if len(calls := calls_in(left)) == 1:
        if len({*occurrences}) < len(occurrences):
            return chance * factor("left side with a repeated variable")
        spare = [t for i, t in enumerate(left.symbol.arguments) if i not in left.symbol.matched]
        return chance * factor("left side without an accumulator", left.type not in spare)
    is_join = left.symbol.arguments == (left.type, left.type) and not any(
        it.matched for it in signature.uses(left.symbol) if it != left.symbol
    )
    others = [it for it in symbols if not it.constructs and it != left.symbol]
    is_linear = len({*occurrences}) == len(occurrences)
    chance *= factor(
        "left side that only joins results",
        is_join and bool(others) and (is_linear or len(calls) > 2),
    )
    numbers = sum(it.symbol.constant == "OfNat.ofNat" for it in calls)
    chance *= factor("left side with a number") ** numbers
    for call in calls:
        for place, inner in enumerate(call.arguments):
            if isinstance(inner, Call) and place not in call.symbol.matched:
                is_idle = not inner.symbol.constructs and inner.symbol != call.symbol
                chance *= factor("left side with a call that blocks nothing", is_idle)
    return chance * factor("further call in a left side") ** max(
        0, sum(not it.symbol.constructs for it in calls) - 2
    )


def _merged(signature: Signature, left: Call) -> Iterator[Call]:
    """As `take (length xs) (xs ++ ys)` is of `take (length xs) (zs ++ ys)`."""
    inner = [it for it in left.arguments if isinstance(it, Call) and it.symbol.matched]
    if len(inner) == 2 and len(calls_in(left)) == 3 and left == _linear(left):
        a, b = (it.arguments[it.symbol.matched[0]] for it in inner)
        if a.type == b.type and signature.is_structure(a.type):
            yield _renumbered(left.symbol(*(rewritten(it, putting(a, b)) for it in left.arguments)))


def in_goal(signature: Signature, stuck: Reading) -> dict[Call, float]:
    found: dict[Call, float] = {}
    claimed = calls_in(*(side for target in stuck.targets for side in target.claim.sides))
    calls = calls_in(*stuck.terms)
    inner = {it for call in calls if call.symbol.own for it in call.arguments}
    for call in dict.fromkeys(reversed(calls)):
        weight = factor("left side in a hypothesis", call not in claimed)
        weight *= factor("left side inside a call", call in inner)
        for cut in _cuts(call, {}) if call.symbol.constant not in LOGIC else ():
            for left in (_linear(cut), _renumbered(cut)):
                if variables_in(left) and (chance := weight * _chance(signature, left)):
                    found[left] = max(chance, found.get(left, 0))
                    for merged in _merged(signature, left):
                        found.setdefault(
                            merged, chance * factor("left side with two variables made one")
                        )
    return found


def _meetings(signature: Signature, goal: Reading) -> Iterator[tuple[Symbol, int, Symbol]]:
    """Those that unfolding the goal would uncover, and then the laws of each function."""
    nested = [
        (call.symbol, place, inner.symbol)
        for call in calls_in(*goal.terms)
        for place, inner in enumerate(call.arguments)
        if isinstance(inner, Call) and call.symbol.constant not in LOGIC
    ]
    for _ in range(MOST_DISTANCE):
        nested += [(f, i, h) for f, i, g in nested for h in signature.uses(g)]
    yield from nested
    for f, g in itertools.product(signature.symbols, repeat=2):
        if f.own and (g.constructs or g in signature.uses(f)):
            yield from ((f, i, g) for i in range(len(f.arguments)))


def in_definitions(signature: Signature, goal: Reading) -> dict[Call, float]:
    lefts = [_on_variables(it) for it in signature.symbols if it.own and it.arguments]
    for f, place, g in dict.fromkeys(_meetings(signature, goal)):
        # The definition says what happens to a constructor where it recurses.
        is_defined = g.constructs and f.matched == (place,)
        if f.arguments[place] == g.result and g.constant not in LOGIC and not is_defined:
            lefts.append(_linear(_on_variables(f).with_argument(place, _on_variables(g))))
    weight = factor("left side from the definitions")
    found = {left: weight * _chance(signature, left) for left in lefts}
    # A lemma's condition may be about a measure of any result, as in `length (rev xs)`.
    for f, g in itertools.product(
        dict.fromkeys(it.symbol for it in calls_in(*goal.terms)), repeat=2
    ):
        if f.arguments == (g.result,) and g.own and f.result != g.result:
            left = _linear(f(_on_variables(g)))
            found.setdefault(
                left, factor("left side that the goal does not have") * _chance(signature, left)
            )
    return {left: chance for left, chance in found.items() if chance}
