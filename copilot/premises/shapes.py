"""Compares a pattern with a lemma by the shape of their terms, with no help from Lean."""

import math
from collections.abc import Iterator
from typing import Any

from copilot.premises.fingerprints import MIRRORED
from copilot.premises.statement import Statement, Term, head_of, subterms

# What each difference adds to the distance between a pattern and a conclusion.
_SWAPPED, _SPECIAL, _MERGED, _NUMERAL, _GENERAL = 0.5, 1.0, 1.0, 0.7, 1.5
_ANYTHING = -1


def is_numeral(term: Term) -> bool:
    return head_of(term).isdigit()


def _turned(term: list[Any]) -> list[Any]:
    """`a ≥ b` as `b ≤ a`."""
    if (name := head_of(term)) in MIRRORED:
        return [term[0].replace(name, MIRRORED[name], 1), *term[:0:-1]]
    return term


def _fits(
    pattern: Term, term: Term, free: int, values: dict[int, Term], *, general: bool = False
) -> bool:
    """Variables numbered from `free` up are bound inside the pattern, and fit only variables.

    With `general`, the pattern is a lemma's and the term a search's, which may leave things open.
    """
    if general and term == _ANYTHING:
        return True
    if isinstance(pattern, int):
        possible = pattern < free or isinstance(term, int)
        return pattern < 0 or (possible and _same(values.setdefault(pattern, term), term))
    if isinstance(term, int) or len(pattern) != len(term):
        return False
    pattern, term = _turned(pattern), _turned(term)
    (symbol, *types), (other, *other_types) = pattern[0].split("\t"), term[0].split("\t")
    parts = zip(pattern[1:], term[1:], strict=True)
    return (
        symbol == other
        and ({*types} <= {*other_types} or (general and {*other_types} <= {*types}))
        and all(_fits(p, t, free, values, general=general) for p, t in parts)
    )


def _same(one: Term, other: Term) -> bool:
    """Lean may know the type of one `2` in a pattern, and not that of the next."""
    return one == other or (is_numeral(one) and head_of(one) == head_of(other))


def _free(statement: Statement) -> int:
    return len(statement.variables) + len(statement.hypotheses)


def _variables_in(term: Term) -> list[int]:
    return [part for node in subterms(term) for part in node[1:] if isinstance(part, int)]


def _lone_sides(conclusion: Term) -> list[int]:
    """The variables that make up a whole side and occur nowhere else, as `_` in `a + b = _`."""
    sides = [] if isinstance(conclusion, int) else conclusion[1:]
    return [v for v in sides if isinstance(v, int) and _variables_in(conclusion).count(v) == 1]


def _merged(values: dict[int, Term]) -> float:
    return _MERGED * (len(values) - len({str(value) for value in values.values()}))


def _as_special_case(pattern: Statement, conclusion: Term, hypotheses: list[Term]) -> float:
    """The pattern's variables stand for parts of the lemma, as `a ≤ b` does for `n ≤ n + 1`."""
    values: dict[int, Term] = {}
    free = _free(pattern)
    if not _fits(pattern.conclusion, conclusion, free, values) or not all(
        any(_fits(needed, given, free, dict(values)) for given in hypotheses)
        for needed in pattern.hypotheses
    ):
        return math.inf
    return _merged(values) + _SPECIAL * sum(isinstance(v, list) for v in values.values())


def _as_general_case(pattern: Statement, conclusion: Term, lemma: Statement) -> float:
    """The lemma's variables stand for parts of the pattern, as `n ^ a` does for `2 ^ a`."""
    wanted, free = pattern.conclusion, _free(lemma)
    if isinstance(wanted, int) or isinstance(conclusion, int):
        return math.inf
    lone = _lone_sides(wanted)
    values: dict[int, Term] = {}
    if _fits(conclusion, wanted, free, values, general=True):
        distance = 0.0
    else:
        opened = [_ANYTHING if part in lone else part for part in wanted]
        distance, values = _SPECIAL, {}
        if not lone or not _fits(conclusion, opened, free, values, general=True):
            return math.inf
    terms = [value for value in values.values() if isinstance(value, list)]
    # Such a lemma as `a = b` fits every search, and answers none.
    vague = any(isinstance(values.get(side), list) for side in _lone_sides(conclusion))
    if not terms or (vague and not (len(terms) == 1 and is_numeral(terms[0]))):
        return math.inf
    hidden = sum(len(list(subterms(term))) for term in terms if not is_numeral(term))
    if hidden >= len(list(subterms(conclusion))) or not all(
        any(_fits(given, needed, free, dict(values), general=True) for given in lemma.hypotheses)
        for needed in pattern.hypotheses
    ):
        return math.inf
    return distance + _merged(values) + sum(_NUMERAL if is_numeral(t) else _GENERAL for t in terms)


def _conclusions(lemma: Statement) -> Iterator[tuple[Term, float]]:
    yield lemma.conclusion, 0.0
    if lemma.shape != "other" and not isinstance(lemma.conclusion, int):
        yield [lemma.conclusion[0], *lemma.conclusion[:0:-1]], _SWAPPED


def distance(pattern: Statement, lemma: Statement) -> float:
    """Zero if the lemma concludes just the pattern; infinite if neither is a case of the other."""
    return min(
        cost
        + min(
            _as_special_case(pattern, conclusion, lemma.hypotheses),
            _as_general_case(pattern, conclusion, lemma),
        )
        for conclusion, cost in _conclusions(lemma)
    )


def is_instance(goal: Term, lemma: Statement) -> bool:
    """Whether `goal` is the lemma's conclusion with terms for its variables, either way round."""
    return any(_fits(stated, goal, _free(lemma), {}) for stated, _ in _conclusions(lemma))


def contains(pattern: Statement, lemma: Statement) -> bool:
    within = (term for part in lemma.terms for term in subterms(part))
    fitting = (_fits(pattern.conclusion, term, _free(pattern), {}) for term in within)
    return not pattern.hypotheses and any(fitting)


def generalised(term: Term, depth: float) -> Term:
    """What a more general lemma would still have: no types, no numerals, nothing below `depth`."""
    if isinstance(term, int) or is_numeral(term) or not depth:
        return _ANYTHING
    return [head_of(term), *(generalised(part, depth - 1) for part in term[1:])]
