"""A statement as sets of 32-bit hashes, so that thousands can be compared in one array operation.

*Symbols* say what a statement is about: its constants, and which is applied to which. *Paths* say
what it matches: a pattern can only match a term that has all of the pattern's paths, a path being
up to three nested symbols with the argument positions between them.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from zlib import crc32

from copilot.premises.statement import APPLIED_VARIABLE, Statement, Term, head_of

_MASK = 0xFFFFFFFF
_MIXER = 0x9E3779B1
_TYPE_POSITION = 0x51
MIRRORED = {"GE.ge": "LE.le", "GT.gt": "LT.lt"}
_SAYS_NOTHING = frozenset((APPLIED_VARIABLE, "Type", "fun"))

ROLE_BITS = 2
ROLE_MASK = (1 << ROLE_BITS) - 1


class Side(IntEnum):
    """The part of a lemma that a path is from, kept in the path's low bits."""

    LEFT = 0
    RIGHT = 1
    CONCLUSION = 2
    HYPOTHESES = 3


def key_of(text: str) -> int:
    return crc32(text.encode()) * _MIXER & _MASK


def with_role(key: int, role: int) -> int:
    return key & ~ROLE_MASK | role


def _link(parent: int, position: int, child: int) -> int:
    return ((parent >> 7 ^ parent * 31) + position * 0x632BE5AB + child) * _MIXER & _MASK


@dataclass(frozen=True)
class _Symbol:
    key: int
    types: tuple[int, ...]
    features: tuple[int, ...]
    mirrored: bool


@lru_cache(maxsize=1 << 16)
def _symbol(symbol: str) -> _Symbol:
    name, *type_names = symbol.split("\t")
    key = key_of(MIRRORED.get(name, name))
    types = tuple(map(key_of, type_names))
    features = (key, *types, *(_link(key, _TYPE_POSITION, type_) for type_ in types))
    return _Symbol(key, types, () if name in _SAYS_NOTHING else features, name in MIRRORED)


def symbols_of(*terms: Term) -> set[int]:
    found: set[int] = set()
    pending = [(term, 0) for term in terms]
    while pending:
        term, parent = pending.pop()
        if isinstance(term, int):
            continue
        symbol = _symbol(term[0])
        if symbol.features:
            found.update(symbol.features)
            if parent:
                found.add(_link(parent, 0, symbol.key))
            parent = symbol.key
        pending += [(child, parent) for child in term[1:]]
    return found


def pattern_paths(term: Term) -> list[int]:
    """The paths that a term must have for `term` to match it, the deepest last."""
    paths: list[int] = []
    # Each entry: a term, the longest path that ends at it, and the two shorter ones.
    queue: list[tuple[Term, int, int, int]] = [(term, 0, 0, 0)]
    for term, position, one, two in queue:
        if isinstance(term, int) or term[0] == APPLIED_VARIABLE:
            continue
        symbol = _symbol(term[0])
        pair = _link(one, position, symbol.key) if one else 0
        longest = _link(two, position, symbol.key) if two else pair or symbol.key
        paths.append(longest)
        paths += [_link(longest, _TYPE_POSITION, type_) for type_ in symbol.types]
        children = term[:0:-1] if symbol.mirrored else term[1:]
        queue += [(child, i, symbol.key, pair) for i, child in enumerate(children, 1)]
    return paths


def all_paths(*terms: Term) -> set[int]:
    """The paths of every subterm."""
    paths: set[int] = set()
    queue: list[tuple[Term, int, int, int]] = [(term, 0, 0, 0) for term in terms]
    for term, position, one, two in queue:
        if isinstance(term, int):
            continue
        symbol = _symbol(term[0])
        pair = _link(one, position, symbol.key) if one else 0
        for path in (symbol.key, pair, _link(two, position, symbol.key) if two else 0):
            if path:
                paths.add(path)
                paths.update([_link(path, _TYPE_POSITION, type_) for type_ in symbol.types])
        children = term[:0:-1] if symbol.mirrored else term[1:]
        queue += [(child, i, symbol.key, pair) for i, child in enumerate(children, 1)]
    return paths


def sides_of(conclusion: Term) -> tuple[Term, Term]:
    """The first and last arguments of the relation that `conclusion` states or denies."""
    if isinstance(conclusion, int) or len(conclusion) < 2:
        return -1, -1
    if head_of(conclusion) == "Not":
        return conclusion[1], -1
    left, right = conclusion[1], conclusion[-1] if len(conclusion) > 2 else -1
    return (right, left) if _symbol(conclusion[0]).mirrored else (left, right)


def paths_by_side(statement: Statement) -> list[list[int]]:
    """A lemma's pattern paths, in the order of `Side`."""
    conclusion = statement.conclusion
    left, right = sides_of(conclusion)
    if statement.shape != "other" and not isinstance(conclusion, int):
        # The two sides already say the rest.
        conclusion = conclusion[:1]
    hypotheses = [path for term in statement.hypotheses for path in pattern_paths(term)]
    return [pattern_paths(left), pattern_paths(right), pattern_paths(conclusion), hypotheses]
