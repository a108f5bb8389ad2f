"""The laws of the user's own addition, multiplication and the like.

They rest on each other in a known order, and with them `simp` brings a term to a normal form.
"""

from collections.abc import AsyncIterator

from copilot.lean.clauses import Clause, Symbol, Variable, symbols_in
from copilot.lean.signature import Signature
from copilot.propose.conjectures import Explorer
from copilot.propose.evidence import first_true


def _is_operation(symbol: Symbol) -> bool:
    return symbol.own and symbol.arguments == (symbol.result, symbol.result)


def operations(signature: Signature, clause: Clause) -> list[Symbol]:
    """For an equation of nothing but operations, those and the ones below, the lowest first."""
    used = [it for it in symbols_in(*clause.terms) if not it.constructs]
    is_algebra = all(_is_operation(it) and signature.is_structure(it.result) for it in used)
    if not clause.claim.is_equation or not is_algebra:
        return []
    found = filter(_is_operation, signature.behind(used))
    return sorted(found, key=lambda it: (len(signature.behind([it])), it.number))


async def laws(signature: Signature, explorer: Explorer, f: Symbol) -> AsyncIterator[Clause]:
    """Those of a commutative operation that pass the tests."""
    a, b, c = (Variable(f.result, number) for number in range(3))
    commutes = Clause.equating(f(a, b), f(b, a))
    if not await first_true(signature, [commutes]):
        return
    makers = (it for it in signature.symbols if it.constructs and it.result == f.result)
    for maker in sorted(makers, key=lambda it: len(it.arguments)):
        made = maker(*(Variable(type_, 1 + i) for i, type_ in enumerate(maker.arguments)))
        for place in {0, 1} - {*f.matched}:
            for _, clause in (await explorer.about(f(a, a).with_argument(place, made)))[:1]:
                yield clause
    guesses = [commutes]
    for g in (it for it in signature.uses(f) if _is_operation(it) and it != f):
        guesses.append(Clause.equating(f(g(a, b), c), g(f(a, c), f(b, c))))
        guesses.append(Clause.equating(f(a, g(b, c)), g(f(a, b), f(a, c))))
    guesses.append(Clause.equating(f(f(a, b), c), f(a, f(b, c))))
    guesses.append(Clause.equating(f(a, f(b, c)), f(b, f(a, c))))
    # Associativity is easier without commutativity, which reorders its induction hypothesis.
    for guess in [*guesses[1:-1], commutes, guesses[-1]]:
        if await first_true(signature, [guess]):
            yield guess
