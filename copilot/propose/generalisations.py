"""Makes conjectures of a goal in which an induction got stuck, as ACL2 and Zeno do.

The induction hypothesis is used, and then the goal is made more general for as long as it passes
the tests: a subterm becomes a variable, a variable's occurrences part, and conditions go.
"""

import itertools
from collections import Counter
from collections.abc import Collection, Iterator

from copilot.lean.clauses import (
    Call,
    Clause,
    Expression,
    Literal,
    Reading,
    Variable,
    calls_in,
    matching,
    parts_of,
    putting,
    rewritten,
    variables_in,
)
from copilot.lean.signature import Signature
from copilot.propose.conjectures import LOGIC, fresh, is_simpler
from copilot.propose.evidence import first_true, support

MOST_VARIANTS = 5
MOST_MOVES = 8
MOST_VARIABLES = 6
MOST_OCCURRENCES = 7
LARGEST_GOAL = 40
LARGEST_TO_PART = 26


def _instance(fact: Clause, pattern: Expression, term: Expression) -> Clause | None:
    """A hypothesis with those values for its bound variables that make `pattern` the term."""
    found = matching(pattern, term)
    if found is None or any(v != it and v not in fact.bound for v, it in found.items()):
        return None
    return fact.rewritten(found.get)


def _by_equation(goal: Clause, fact: Clause) -> Iterator[Clause]:
    """An equation is used in either direction, on one side of the goal or on both."""
    for old, new in ((0, 1), (1, 0)):
        if fact.claim.sides[old] in fact.bound:
            continue

        def rule(term: Expression, old: int = old, new: int = new) -> Expression | None:
            instance = _instance(fact, fact.claim.sides[old], term)
            return instance.claim.sides[new] if instance else None

        sides = goal.claim.sides
        for choice in itertools.product(*((rewritten(side, rule), side) for side in sides)):
            if choice != sides:
                yield Clause(Literal(choice, goal.claim.holds), goal.conditions)


def _by_implication(goal: Clause, fact: Clause) -> Iterator[Clause]:
    """What a hypothesis needs in order to give the goal, and what it says of the goal's terms."""
    pattern = fact.claim.sides[0]
    for term in dict.fromkeys(calls_in(*goal.terms)):
        if (instance := _instance(fact, pattern, term)) and instance.claim == goal.claim:
            yield from (Clause(needed, goal.conditions) for needed in instance.conditions)
    for pattern in calls_in(*fact.claim.sides):
        if fact.bound <= {*variables_in(pattern)} and pattern.symbol.own:
            for term in dict.fromkeys(calls_in(*goal.claim.sides)):
                if instance := _instance(fact, pattern, term):
                    yield Clause(goal.claim, (*goal.conditions, instance.claim))


def _variants(target: Clause, facts: Collection[Clause], given: Collection[Clause]) -> list[Clause]:
    """The goal with its induction hypotheses used, the smallest first, and then as it is."""
    plain = [it for it in facts if not it.bound and not it.conditions]
    kept = [it.claim for it in plain if it not in given or not it.claim.is_equation]
    goal = Clause(target.claim, (*target.conditions, *kept))
    used = [goal]
    for fact in given:
        use = _by_equation if fact.claim.is_equation else _by_implication
        if fact.claim.is_equation or fact not in plain:
            further = [it for one in used for it in use(one, fact)]
            used = sorted(dict.fromkeys(further), key=lambda it: it.size)[:MOST_VARIANTS] or used
    return [*dict.fromkeys(map(_solved, [*used, goal]))]


def _solved(clause: Clause) -> Clause:
    """Without the conditions that say what a variable is."""
    for condition in clause.conditions:
        for variable, term in itertools.permutations(condition.sides * condition.is_equation, 2):
            if isinstance(variable, Variable) and variable not in parts_of(term):
                return _solved(clause.without(condition).rewritten(putting(term, variable)))
    return clause


def _apart(clause: Clause, term: Expression, chosen: Collection[int]) -> Clause:
    """With a new variable for some occurrences of a term."""
    counter, new = itertools.count(), fresh(term.type, *clause.terms)
    return clause.rewritten(lambda it: new if it == term and next(counter) in chosen else None)


def _tightened(clause: Clause) -> Iterator[Clause]:
    """What holds of every upper bound of a term holds of the term, and often that is enough."""
    for condition in clause.conditions:
        order = condition.sides[0]
        if condition.holds and isinstance(order, Call) and order.symbol.constant == "LE.le":
            for bound, term in itertools.permutations(order.arguments, 2):
                if isinstance(bound, Variable) and bound not in parts_of(term):
                    yield clause.without(condition).rewritten(putting(term, bound))


def _moves(clause: Clause) -> Iterator[Clause]:
    """Clauses from which this one follows, the boldest first."""
    claim = clause.claim
    match claim.sides:
        case Call() as left, Call() as right if claim.holds and left.symbol == right.symbol:
            pairs = zip(left.arguments, right.arguments, strict=True)
            if len(different := [(a, b) for a, b in pairs if a != b]) == 1:
                yield Clause(Literal(different[0]), clause.conditions)
    counts = Counter(parts_of(*clause.terms))
    calls = [it for it in counts if isinstance(it, Call)]
    for call in sorted(calls, key=lambda it: (counts[it] == 1, -it.size)):
        yield _apart(clause, call, range(counts[call]))
    yield from map(clause.without, clause.conditions)
    yield from (it for it in _tightened(clause) if it.claim != claim)
    for term, count in counts.items():
        if 1 < count <= MOST_OCCURRENCES and clause.size <= LARGEST_TO_PART:
            for size in range(1, count if isinstance(term, Call) else count // 2 + 1):
                yield from (
                    _apart(clause, term, it) for it in itertools.combinations(range(count), size)
                )


def _oriented(signature: Signature, clause: Clause) -> Clause:
    """As `simp` should use it."""

    def merit(claim: Literal) -> tuple[int, ...]:
        left, right = claim.sides
        head = left.symbol if isinstance(left, Call) else None
        can_match = head is not None and not head.constructs and head.constant not in LOGIC
        binds_all = {*variables_in(right)} <= {*variables_in(left)}
        simpler = isinstance(left, Call) and is_simpler(signature, right, left)
        is_own = any(it.symbol.own for it in calls_in(left))
        return can_match, binds_all, is_own, simpler, left.size

    if not clause.claim.is_equation:
        return clause
    return Clause(max(clause.claim, clause.claim.turned, key=merit), clause.conditions)


def _is_about_recursion(clause: Clause) -> bool:
    sides = clause.claim.sides
    is_evident = clause.claim in clause.conditions or sides[:1] == sides[1:]
    return not is_evident and any(call.symbol.matched for call in calls_in(*clause.terms))


def _is_plain(signature: Signature, clause: Clause) -> bool:
    """A variable for a proposition stands for something that could not be read."""
    variables = variables_in(*clause.terms)
    return len(variables) <= MOST_VARIABLES and all(
        signature.types[it.type] != "Prop" for it in variables
    )


async def _most_general(signature: Signature, clause: Clause) -> Clause:
    for _ in range(MOST_MOVES):
        moves = [it.renumbered for it in map(_solved, _moves(clause))]
        if not (further := await first_true(signature, list(dict.fromkeys(moves)))):
            break
        clause = further
    return clause


async def _without_claim(signature: Signature, clause: Clause) -> Clause:
    """Of a goal whose hypotheses contradict each other, the fewest that do."""
    conditions = list(clause.conditions)
    for condition in sorted(conditions, key=lambda it: -Clause(it).size):
        if len(fewer := [it for it in conditions if it != condition]) > 0:
            denial = Clause(fewer[-1].negated, tuple(fewer[:-1]))
            conditions = fewer if await support(signature, denial) else conditions
    last = min(reversed(conditions), key=lambda it: it.holds)
    return _solved(Clause(last.negated, tuple(conditions)).without(last))


async def _generalised(signature: Signature, goal: Clause) -> Clause | None:
    if (tests := await support(signature, goal)) is None:
        return None
    if tests:
        return await _most_general(signature, goal) if goal.size <= LARGEST_GOAL else None
    if goal.conditions and await support(
        signature, denial := await _without_claim(signature, goal)
    ):
        return await _most_general(signature, denial)
    # Nothing can be tested. A result that the hypothesis shares with the goal is the best guess.
    shared = [it for it in calls_in(*goal.claim.sides) if [*parts_of(*goal.terms)].count(it) > 1]
    for call in sorted((it for it in shared if it.symbol.own), key=lambda it: -it.size)[:1]:
        guess = _apart(goal, call, range(goal.size))
        return None if await support(signature, guess) is None else guess
    return None


async def widened(signature: Signature, clause: Clause) -> Clause | None:
    """A conjecture as general as the tests allow. None if nothing recursive is left of it then."""
    general = await _most_general(signature, clause)
    if not _is_about_recursion(general):
        return None
    return clause if general == clause else _oriented(signature, general)


def as_clauses(goal: Reading) -> list[Clause]:
    return [_variants(target, goal.facts, ())[-1] for target in goal.targets]


async def generalisations(signature: Signature, stuck: Reading) -> list[Clause]:
    """Conjectures from which the goal would follow."""
    given = [it for name, some in stuck.hypotheses.items() if name.startswith("ih") for it in some]
    found: dict[Clause, None] = {}
    for target in stuck.targets:
        for goal in _variants(target, stuck.facts, given):
            if _is_about_recursion(goal):
                general = await _generalised(signature, goal.renumbered)
                if general and _is_about_recursion(general) and _is_plain(signature, general):
                    found[_oriented(signature, general).renumbered] = None
    return sorted(found, key=lambda it: it.size)


def from_any_start(signature: Signature, goal: Clause) -> Iterator[Clause]:
    """For `go n 0 1 = fib n`, such clauses as `go n (fib k) (fib (k + 1)) = fib (n + k)`."""
    for loop, result in itertools.permutations(goal.claim.sides * goal.claim.is_equation, 2):
        if not (isinstance(loop, Call) and loop.symbol.own and len(loop.symbol.matched) == 1):
            continue
        rest = loop.arguments[loop.symbol.matched[0]]
        if not isinstance(rest, Variable) or rest not in parts_of(result):
            continue
        done, type_ = fresh(rest.type, *goal.terms), rest.type
        making = [it for it in signature.symbols if it.result == type_]
        joins = [it for it in making if it.arguments == (type_, type_)]
        points: list[Expression] = [done]
        points += [it(done) for it in making if it.constructs and it.arguments == (type_,)]
        if plus := signature.named("HAdd.hAdd", type_, type_):
            points += [plus(done, it()) for it in making if not it.arguments][:3]

        def at(
            point: Expression, rest: Expression = rest, result: Expression = result
        ) -> Expression:
            return rewritten(result, putting(point, rest))

        starts = [*points, *map(at, points)]
        choices = (
            [it] if variables_in(it) else [it, *(s for s in starts if s.type == it.type)]
            for it in loop.arguments
        )
        for arguments in itertools.islice(itertools.product(*choices), 1, 200):
            for join, order in itertools.product(joins[:2], ((done, rest), (rest, done))):
                yield Clause.equating(loop.symbol(*arguments), at(join(*order)), *goal.conditions)
