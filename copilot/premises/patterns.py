"""Search by pattern. Lean reads the pattern, and matches it against whatever the file can see."""

import asyncio
import math
import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from copilot.lean.goals import Goal
from copilot.lean.scope import Scope
from copilot.premises.fingerprints import key_of, symbols_of
from copilot.premises.library import Library, best
from copilot.premises.place import Place
from copilot.premises.shapes import contains, distance, generalised, is_instance
from copilot.premises.statement import KINDS, Statement, Term, subterms
from copilot.premises.table import Mask, Rows, Scores
from copilot.premises.wordsearch import WordIndex

_IMPORTED_LIMIT, _OTHER_LIMIT, _TYPES_LIMIT = 1000, 200, 4
# How deep a more general lemma must agree with the pattern, and how many such are looked at.
_GENERAL_LIMITS = ((math.inf, 500), (2, 200))
_CONCLUDES = 2
_UP_TO_UNFOLDING, _DISTANCE_WEIGHT = 3.0, 6.0
_LEAN_LIKE = re.compile(r"[^\w\s.,'?!:-]|\s-\s|::|(?<!\S)_(?!\S)|\w\.\w+\S*\s+\S")
_FIELD = re.compile(r"(?:\b[a-z][\w']*|[)\]][?!]?)\.([A-Za-z][\w'?!]*)")


def may_be_pattern(query: str) -> bool:
    return _LEAN_LIKE.search(query) is not None


def needs_types(query: str) -> bool:
    """What a field, an index or a coercion means depends on types, which have to be guessed."""
    return bool(re.search(r"↑|[\w)]\[", query) or _FIELD.search(query))


def _types_with_fields(place: Place, index: WordIndex, pattern: str) -> list[str]:
    """The types that `l` might have in `l.length`, those with the most lemmas first."""
    fields = _FIELD.findall(pattern)
    imported = np.where(place.view.seen, place.library.table.facts["kind"], 0)
    types = np.concatenate((imported, place.own.facts["kind"])) == KINDS.index("inductive")
    names = [place.name(row) for row in np.flatnonzero(types).tolist()] if fields else []
    keys = [key_of(f"{name}.{field}") for name in names for field in fields]
    found = place.find(np.array(keys, np.uint32)).reshape(len(names), len(fields)) >= 0
    uses = index.library.symbols.counts(np.array([key_of(name) for name in names], np.uint32))
    ranked = {
        n: (int(f.sum()), int(u)) for n, f, u in zip(names, found, uses, strict=True) if f.any()
    }
    return sorted(ranked, key=ranked.__getitem__, reverse=True)[:_TYPES_LIMIT]


def _having_symbols(library: Library, terms: Iterable[Sequence[Term]]) -> Mask:
    """The rows that have every symbol of one of the lists of terms."""
    possible = np.zeros(len(library.table), np.bool_)
    for some in terms:
        keys = np.fromiter(symbols_of(*some), np.uint32)
        counts = np.bincount(library.symbols.rows(keys), minlength=len(possible))
        possible |= counts >= max(len(keys), 1)
    return possible


def _merits(index: WordIndex, place: Place) -> Scores:
    """Of the lemmas that match, the one that says least besides is most likely the one meant."""
    imported = 0.3 * np.log1p(index.citations) - 3 * np.log(place.library.lengths)
    return np.concatenate((imported, np.zeros(len(place.own))))


def _candidates(
    index: WordIndex, place: Place, readings: Sequence[Statement], allowed: Mask
) -> tuple[Rows, Rows]:
    """The rows for Lean to look at, and all that are worth comparing by shape, ascending."""
    library, seen = place.library, place.view.seen
    merits, own = _merits(index, place), np.arange(len(place.own)) + place.first_own

    def most_promising(mask: Mask, limit: int, promise: Scores = merits) -> Rows:
        rows = np.flatnonzero(mask & allowed)
        return rows[best(promise[rows], limit)]

    terms = [[*reading.hypotheses, reading.conclusion] for reading in readings]
    possible = _having_symbols(library, terms)
    for_lean = np.concatenate((most_promising(possible & seen, _IMPORTED_LIMIT), own))
    found = [for_lean, most_promising(possible & ~seen, _OTHER_LIMIT)]
    keys = np.fromiter(symbols_of(*(term for some in terms for term in some)), np.uint32)
    shared = np.bincount(library.symbols.rows(keys), minlength=len(seen))
    promise = merits[: len(seen)] + 2 * np.log1p(shared)
    for depth, limit in _GENERAL_LIMITS:
        general = _having_symbols(library, ([generalised(r.conclusion, depth)] for r in readings))
        found.append(most_promising(general & ~possible, limit, promise))
    return for_lean, np.unique(np.concatenate(found))


def _score(
    readings: Sequence[Statement], lemma: Statement, level: int | None, merit: float
) -> float:
    """Above a half if the lemma concludes the pattern, below if it only contains it, or zero.

    `level` is the answer of `Queries.lean`, where Lean was asked.
    """
    far = min(distance(reading, lemma) for reading in readings)
    if level == _CONCLUDES:
        far = min(far, _UP_TO_UNFOLDING)
    if far < math.inf:
        # To Lean, a numeral without a type is a natural number.
        natural = any(node[0].endswith("\tNat") for node in subterms(lemma.conclusion))
        return 0.5 + math.exp((merit - _DISTANCE_WEIGHT * far - (not natural) / 2) / 20) / 2
    within = any(contains(r, lemma) for r in readings) if level is None else level
    return math.exp(merit / 4) / 2 if within else 0.0


async def match_pattern(
    scope: Scope,
    index: WordIndex,
    place: Place,
    query: str,
    allowed: Mask,
    statements_of: Callable[[Rows], list[Statement]],
) -> list[tuple[int, float]] | None:
    """The rows that match, best first, or None if Lean does not read `query` as a term."""
    types = await asyncio.to_thread(_types_with_fields, place, index, query)
    question = {"pattern": query.strip().removeprefix("⊢"), "types": types}
    readings = [Statement(*parts) for parts in await scope.call("premises/pattern", question)]
    readings = [reading for reading in readings if symbols_of(reading.conclusion)]
    if not readings:
        return None
    for_lean, rows = await asyncio.to_thread(_candidates, index, place, readings, allowed)
    names = [place.name(row) for row in for_lean]
    answers, lemmas = await asyncio.gather(
        scope.call("premises/match", question | {"names": names}),
        asyncio.to_thread(statements_of, rows),
    )
    levels = dict(zip(for_lean, answers, strict=True))

    def rank() -> list[tuple[int, float]]:
        merits = np.minimum(_merits(index, place)[rows], 0)
        each = zip(rows, lemmas, merits, strict=True)
        scores = np.array([_score(readings, lemma, levels.get(row), m) for row, lemma, m in each])
        order = best(scores, int(np.count_nonzero(scores)))
        return list(zip(rows[order], scores[order], strict=True))

    return await asyncio.to_thread(rank)


async def states_goal(scope: Scope, goal: Goal, lemma: str) -> bool:
    """Whether a lemma concludes the goal as it is written, with nothing unfolded or computed."""
    target = Statement.from_json((await scope.call("premises/goal", {}, goal))["statement"])
    question = {"pattern": f"type_of% @{lemma}", "types": []}
    readings = await scope.call("premises/pattern", question, goal)
    return any(is_instance(target.conclusion, Statement(*parts)) for parts in readings)
