"""The library's names for the user's functions, as `xs.reverse` is for `rev xs`.

With one such equation, all that `simp` and `grind` know of the library holds of the function.
Where the goal is about order, it may be enough that the function only rearranges its input.
"""

from copilot.lean.clauses import Call, Clause, Expression, Literal, Symbol, Variable, rewritten
from copilot.lean.signature import Signature
from copilot.lean.site import Site
from copilot.propose.evidence import first_true
from copilot.propose.rules import table

STATING_SECONDS = 0.1
_ORDERS = {"List.Perm", "List.Pairwise", "List.Nodup"}
_KINDS = {"List": "list", "Nat": "number", "ℕ": "number", "Bool": "truth", "Prop": "truth"}


def _kind(signature: Signature, type_: int) -> str:
    return _KINDS.get(signature.types[type_].split()[0], "value")


async def counterpart(site: Site, state: int, signature: Signature, f: Symbol) -> Clause | None:
    """The table has the terms to try, by the number of lists and of other arguments."""
    variables = [Variable(type_, number) for number, type_ in enumerate(f.arguments)]
    lists = [it for it in variables if _kind(signature, it.type) == "list"]
    others = [it for it in variables if it not in lists]
    occasion = f"{_kind(signature, f.result)} of {len(lists)} lists and {len(others)} values"
    if not lists and all(_kind(signature, it.type) != "number" for it in others):
        return None
    goal = await site.describe(state)
    functions = [h.name for h in goal.hypotheses if f.varies and h.head == "→" and not h.is_proof]
    rules = table().get(occasion + " and a function" * f.varies, [])
    terms = [rule.written({"f": name}) for rule in rules for name in functions or [""]]
    named = dict(zip([*["xs", "ys"][: len(lists)], "a", "b"], [*lists, *others], strict=False))
    binders = " ".join(f"({name} : {signature.types[it.type]})" for name, it in named.items())
    result = signature.types[f.result]
    claims = [f"∀ {binders}, ({it} : {result}) = ({it} : {result})" for it in terms]
    if _ORDERS & goal.heads:
        same = (rule.tactic for rule in table().get(f"items in a {occasion}", []))
        claims += [f"∀ {binders}, List.Perm ({it} : {result}) ({it})" for it in same]
    scripts = [(f"have : {claim} := ?_", STATING_SECONDS) for claim in claims]
    guesses = []
    for outcome in await site.screen(state, scripts, first=False) if scripts else ():
        for stated in (outcome.goals or ())[1:]:
            for target in (await signature.read(stated.state)).targets:
                bound: list[Expression] = [*sorted(target.bound, key=lambda it: it.number)]
                ours = dict[Expression, Expression](zip(bound, named.values(), strict=False))
                side = rewritten(target.claim.sides[0], ours.get)
                if target.claim.is_equation:
                    guesses.append(Clause.equating(f(*variables), side))
                elif isinstance(side, Call):
                    guesses.append(Clause(Literal((side.with_argument(0, f(*variables)),))))
    return await first_true(signature, guesses)
