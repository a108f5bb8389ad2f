"""Search for a conclusion by its spelling, where Lean cannot tell the types in a pattern.

Lean prints `n.toUInt8.toNat = ↑i`, but cannot read it without knowing what `n` and `i` are. So the
names and signs of the query are compared, in their order, with those of each conclusion.
"""

import re
from collections.abc import Callable, Iterator

import numpy as np
from rapidfuzz.distance import Indel

from copilot.premises.glossary import FILLER
from copilot.premises.library import best
from copilot.premises.place import Place
from copilot.premises.statement import APPLIED_VARIABLE, Statement, Term, head_of
from copilot.premises.table import Field, Mask, Rows, word_key
from copilot.premises.words import CONSTANT_OF_NOTATION, TOKEN, words_of_constant
from copilot.premises.wordsearch import WordIndex

_CANDIDATES = 500
_ALIKE = 0.72
SAME_SPELLING = 0.97
"""The least score of a conclusion that differs only in having variables for the numerals."""
_VARIABLE, _LONGEST_VARIABLE = "_", 4
_PROSE = {word for word in FILLER if len(word) > 1} - {"as", "it", "if", "then"}
_INFIX = {
    *CONSTANT_OF_NOTATION.values(),
    "GetElem.getElem",
    "GetElem?.getElem?",
    "GetElem?.getElem!",
}
_ALIASES = {
    "neg": "hSub",
    "getElem?": "getElem",
    "getElem!": "getElem",
    "dite": "ite",
    "val": "cast",
}
_KEYWORDS = {"↑": "cast", "[": "getElem", "if": "ite", "_": _VARIABLE}
_SILENT = ("then", "else", ":=", "=>")
_TOKEN = re.compile(rf"↑|(?<=[\w)\]])\[|(?:(?<=[)\]?!])\.)?(?:{TOKEN.pattern})")


def _short(constant: str) -> str:
    last = constant.rpartition(".")[2]
    return _ALIASES.get(last, last)


class _Spelling:
    def __init__(self, query: str) -> None:
        self.tokens: list[str] = []
        self.fields: set[str] = set()
        self.doubtful: set[str] = set()
        """Numerals and bare names, for which a lemma may have a variable."""
        for token in _TOKEN.findall(query):
            if known := _KEYWORDS.get(token) or CONSTANT_OF_NOTATION.get(token):
                self.tokens.append(_short(known))
            elif token[0].isupper() and "." in token:
                self.tokens.append(_short(token))
            elif token not in _SILENT:
                root, *fields = token.split(".")
                fields = [*map(_short, fields)]
                self.tokens += [root, *fields] if root else fields
                self.doubtful.add(root)
                self.fields.update(fields)
        self.doubtful |= {token for token in self.tokens if token.isdigit()}

    def _printed(self, term: Term) -> Iterator[str | int]:
        """Its names in the order in which the query would have them, and its variables' numbers."""
        if isinstance(term, int):
            yield term
            return
        name = _short(head_of(term))
        if head_of(term) == CONSTANT_OF_NOTATION["∈"]:
            term = [term[0], *term[:0:-1]]
        between = head_of(term) in _INFIX and len(term) > 2
        before = int(between or name in self.fields)
        for part in term[1 : 1 + before]:
            yield from self._printed(part)
        if name != APPLIED_VARIABLE:
            yield name
        for part in term[1 + before :]:
            yield from self._printed(part)

    def likeness(self, conclusion: Term) -> float:
        printed = list(self._printed(conclusion))
        lacking = self.doubtful - {*printed}
        words = (word for word in lacking if len(word) > _LONGEST_VARIABLE and not word.isdigit())
        if not self.fields and any(words):
            return 0.0  # It is prose with some notation in it.
        ours = [_VARIABLE if token in lacking else token for token in self.tokens]
        theirs = [_VARIABLE if isinstance(token, int) else token for token in printed]
        renamed = [*map(self.tokens.index, self.tokens)] == [*map(printed.index, printed)]
        numerals = sum(map(str.isdigit, lacking))
        return Indel.normalized_similarity(ours, theirs) - 0.01 * numerals - 0.05 * (not renamed)


def _candidates(index: WordIndex, place: Place, names: set[str], allowed: Mask) -> Rows:
    meant = [constant for constant in (*_INFIX, *_ALIASES) if _short(constant) in names]
    words = {word for name in (*names, *meant) for word in words_of_constant(name)}
    keys = np.array([word_key(word, Field.STATEMENT) for word in words], np.uint32)
    weights = np.repeat(index.in_text.rarity(keys), index.in_text.counts(keys))
    shared = np.bincount(index.in_text.rows(keys), weights, len(allowed))
    rows = np.flatnonzero((shared > 0) & allowed)
    rows = rows[best(shared[rows] - place.library.lengths[rows], _CANDIDATES)]
    return np.concatenate((np.sort(rows), np.arange(len(place.own)) + place.first_own))


def spelt_alike(
    index: WordIndex,
    place: Place,
    query: str,
    allowed: Mask,
    statements_of: Callable[[Rows], list[Statement]],
) -> list[tuple[int, float]]:
    """The rows whose conclusion is written much as `query` is, best first."""
    spelling = _Spelling(query)
    names = {name for name in spelling.tokens if name.isdigit() or len(name) > 1}
    if not names or spelling.doubtful & _PROSE:
        return []
    rows = _candidates(index, place, names, allowed)
    scores = np.array([spelling.likeness(lemma.conclusion) for lemma in statements_of(rows)])
    cited = np.append(np.log1p(index.citations), np.full(len(place.own), 9))[rows]
    order = best(scores + cited / 1e4, int((scores >= _ALIKE).sum()))
    return list(zip(rows[order], scores[order], strict=True))
