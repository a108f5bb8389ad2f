"""Tests clauses on values, so that no time goes into the proof of a false one."""

from collections.abc import Sequence

from copilot.lean.clauses import Clause, Literal
from copilot.lean.signature import TRUE, Signature

TESTS = range(16)
FURTHER_TESTS = range(16, 48)
# Few values meet a condition such as being sorted, or leave anything of a list after two `drop`s.
RARE_TESTS = range(48, 144)
LEAST_SUPPORT = 3
MOST_FINALISTS = 10
Truths = tuple[bool | None, ...]


async def truths(
    signature: Signature, literals: Sequence[Literal], tests: Sequence[int]
) -> dict[Literal, Truths]:
    terms = list(dict.fromkeys(side for literal in literals for side in literal.sides))
    values = dict(zip(terms, await signature.values(terms, tests), strict=True))

    def of(literal: Literal) -> Truths:
        left, right, *_ = (*(values[side] for side in literal.sides), [TRUE] * len(tests))
        pairs = zip(left, right, strict=True)
        return tuple(
            None if a is None or b is None else (a == b) == literal.holds for a, b in pairs
        )

    return {literal: of(literal) for literal in dict.fromkeys(literals)}


async def _outcomes(
    signature: Signature, clauses: Sequence[Clause], tests: Sequence[int]
) -> list[list[bool | None]]:
    """For each clause, the truth of its claim in those tests that meet its conditions."""
    known = await truths(signature, [it for clause in clauses for it in clause.literals], tests)
    each = (zip(*map(known.__getitem__, clause.literals), strict=True) for clause in clauses)
    return [[claim for claim, *conditions in rows if all(conditions)] for rows in each]


async def support(signature: Signature, clause: Clause) -> int | None:
    """How many tests bear a clause out. None if one refutes it."""
    count = 0
    for tests in (TESTS, FURTHER_TESTS, RARE_TESTS):
        if tests is RARE_TESTS and not clause.conditions:
            (values,) = await signature.values(clause.claim.sides[:1], FURTHER_TESTS)
            if 3 * len({*values}) > len(values):
                break
        (outcomes,) = await _outcomes(signature, [clause], tests)
        if False in outcomes:
            return None
        count += outcomes.count(True)
    return count


async def first_true(signature: Signature, clauses: Sequence[Clause]) -> Clause | None:
    """The first that no test refutes, and that enough bear out."""
    for tests in (TESTS[1:3], TESTS[3:8], TESTS[8:], FURTHER_TESTS[:12], FURTHER_TESTS[12:]):
        if len(clauses) > 2:
            outcomes = await _outcomes(signature, clauses, tests)
            clauses = [it for it, some in zip(clauses, outcomes, strict=True) if False not in some]
    for clause in clauses[:MOST_FINALISTS]:
        if (await support(signature, clause) or 0) >= LEAST_SUPPORT:
            return clause
    return None
