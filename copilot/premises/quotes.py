"""Search for a docstring that the query quotes: whole, by sentences, or a long run of its words."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz

from copilot.premises.library import best
from copilot.premises.place import Place
from copilot.premises.table import Field, Mask, Rows, word_key
from copilot.premises.words import words_of_text
from copilot.premises.wordsearch import WordIndex

_CANDIDATES = 300
# The index has only the beginning of a long docstring.
_FIRST_WORDS = 30
_SHARE_INDEXED = 0.75
# Fewer words in a row, or a slip in fewer, could be chance.
_LONG_RUN, _LONG_SENTENCE = 8, 3
_ALIKE = 94
_MARKDOWN = re.compile(r"[-*]|(?<=\])\(https?:[^)]*\)")
_SENTENCE_END = re.compile(r"(?<=[.!?:])\s+|\n\s*\n")


@dataclass(frozen=True)
class Quoted:
    row: int
    score: float
    whole: bool
    """The query is whole sentences of the docstring, and so is hardly meant as a pattern."""


def _spelt(text: str) -> str:
    """Without its case, punctuation and Markdown, which differ with where it was copied from."""
    return " ".join(words_of_text(_MARKDOWN.sub(" ", text)))


def _fit(query: str, spelt: str, doc: str) -> tuple[float, bool] | None:
    flat, count = " ".join(doc.split()), spelt.count(" ") + 1
    # It tells `a ≤ b` from `a ≥ b`, which are the same words.
    letters = fuzz.ratio(query, flat[: len(query)]) / 1000
    if flat == query:
        return 1.0, True
    if count == 1:
        return None  # It is a name, which "Length." must not outrank.
    sentences = [one for one in map(_spelt, _SENTENCE_END.split(doc)) if one]
    whole = " ".join(sentences)
    if (at := f" {whole} ".find(f" {spelt} ")) >= 0:
        bounds = {0, *np.cumsum([len(sentence) + 1 for sentence in sentences]).tolist()}
        if whole == spelt or (count >= _LONG_SENTENCE and {at, at + len(spelt) + 1} <= bounds):
            return 0.7 + 0.1 * (at == 0) + 0.01 * (whole == spelt) + letters, True
        if count >= _LONG_RUN:
            return 0.5 + 0.1 * (at == 0) + letters, False
    alike = max(fuzz.ratio(spelt, part) for part in [whole, *sentences])
    return (alike / 250, False) if alike >= _ALIKE and count > _LONG_SENTENCE else None


def quoted(
    index: WordIndex, place: Place, query: str, allowed: Mask, docs_of: Callable[[Rows], list[str]]
) -> list[Quoted]:
    """Best first. Of equal docstrings, the file's own comes first, and then those in scope."""
    query = " ".join(query.split())
    words = (spelt := _spelt(query)).split()
    keys = np.array(list({word_key(word, Field.DOC) for word in words[:_FIRST_WORDS]}), np.uint32)
    if not len(keys):
        return []
    own = place.own.lists["text_words"]
    counts = np.concatenate(
        (
            np.bincount(index.in_text.rows(keys), minlength=len(allowed)) * allowed,
            own.sum(np.isin(own.values, keys)),
        )
    )
    rows = np.flatnonzero(counts >= _SHARE_INDEXED * len(keys))
    imported, mine = place.split(rows)
    nearness = np.concatenate(
        (
            place.view.seen[imported] + np.log1p(index.citations[imported]) / 10,
            np.full(len(mine), 3),
        )
    )
    sizes = np.concatenate((index.text_words.counts[imported] / 1000, np.zeros(len(mine))))
    chosen = np.sort(best(np.asarray(counts[rows] - sizes, float), _CANDIDATES))
    found = []
    for row, near, doc in zip(rows[chosen], nearness[chosen], docs_of(rows[chosen]), strict=True):
        if fit := _fit(query, spelt, doc):
            found.append((-fit[0], -near, Quoted(int(row), *fit)))
    return [one for *_, one in sorted(found, key=lambda entry: entry[:2])]
