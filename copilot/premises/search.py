"""Answers the search box: decides how a query is read, and puts the results in one order."""

import asyncio
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from copilot.lean.scope import Scope
from copilot.premises.encoder import Encoder
from copilot.premises.modules import importers_of
from copilot.premises.patterns import match_pattern, may_be_pattern, needs_types
from copilot.premises.place import Place
from copilot.premises.quotes import quoted
from copilot.premises.ranker import shipped_ranker
from copilot.premises.spelling import SAME_SPELLING, spelt_alike
from copilot.premises.statement import Declaration, Statement
from copilot.premises.store import Store
from copilot.premises.table import Mask, Rows
from copilot.premises.wordsearch import WordIndex, word_evidence

Found = list[tuple[int, float]]


@dataclass(frozen=True)
class Search:
    query: str
    module: str
    """Of the file that is searched from."""
    place: Place
    own: list[Declaration]
    words: WordIndex
    encoder: Encoder
    store: Path

    @cached_property
    def _allowed(self) -> Mask:
        library = self.place.library
        # Importing a module that imports this one would make a cycle.
        barred = importers_of(self.module, library.by_name)
        usable = np.array([module.name not in barred for module in library.modules], np.bool_)
        allowed: Mask = library.offered & usable[library.module_of]
        if (exact := library.find_name(self.query)) is not None:
            allowed[exact] = usable[library.module_of[exact]]
        return allowed

    def _details(self, rows: Rows) -> list[tuple[Statement, str]]:
        """Of ascending rows."""
        imported, mine = self.place.split(rows)
        with Store.open(self.store) as store:
            details = self.place.library.details(store, imported)
        by_name = {declaration.name: declaration for declaration in self.own}
        own = (by_name[self.place.own.names[row]] for row in mine)
        return details + [(declaration.statement, declaration.doc) for declaration in own]

    def _statements(self, rows: Rows) -> list[Statement]:
        return [statement for statement, _ in self._details(rows)]

    def _docs(self, rows: Rows) -> list[str]:
        return [doc for _, doc in self._details(rows)]

    def _by_words(self, limit: int) -> Found:
        evidence = word_evidence(self.words, self.place, self.query, self._allowed, self.encoder)
        return list(zip(*shipped_ranker("search").rank(evidence, limit), strict=True))

    async def _by_pattern(self, scope: Scope, allowed: Mask) -> tuple[Found, bool]:
        """Also says whether Lean has read the query."""
        asked = (self.words, self.place, self.query, allowed, self._statements)
        matched = await match_pattern(scope, *asked)
        if matched and not needs_types(self.query):
            return matched, True
        # Lean's reading rests on guessed types, if it has one, so the spelling is the surer sign.
        alike = await asyncio.to_thread(spelt_alike, *asked)
        same = {row: score for row, score in alike if score >= SAME_SPELLING}
        if matched is None:
            return alike, False
        both = [(row, same[row]) for row, _ in matched if row in same]
        return [*both, *same.items(), *matched, *alike * needs_types(self.query)], True

    async def results(self, scope: Scope, limit: int) -> dict[int, float]:
        """The score of each row that fits, best first. A pattern is read in `scope`."""
        allowed = await asyncio.to_thread(lambda: self._allowed)
        quotes = await asyncio.to_thread(
            quoted, self.words, self.place, self.query, allowed, self._docs
        )
        found, is_pattern = [(quote.row, quote.score) for quote in quotes if quote.whole], False
        if scope.has_queries and may_be_pattern(self.query):
            matched, is_pattern = await self._by_pattern(scope, allowed)
            found += matched
        found += [(quote.row, quote.score) for quote in quotes]
        if not is_pattern:
            found += await asyncio.to_thread(self._by_words, limit)
        scores: dict[int, float] = {}
        ceiling = 1.0
        for row, score in found:
            if row not in scores and len(scores) < limit:
                scores[int(row)] = ceiling = min(float(score), ceiling)
        return scores
