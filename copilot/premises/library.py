"""The indexed modules of a project in memory, and the part of them that one file can see."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import faiss
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from copilot.premises.fingerprints import key_of
from copilot.premises.modules import visible
from copilot.premises.statement import Statement
from copilot.premises.store import Module, Store
from copilot.premises.table import Flag, Keys, Lists, Mask, Rows, Scores, Table, spans

RANKING_LISTS = ("symbols", "paths", "name_words", "named", "used")

# Rare hashes are visited first, and common ones only while this many postings allow.
_POSTINGS_BUDGET = 120_000


class Postings:
    """An inverted index from hashes to the rows that have them."""

    def __init__(self, lists: Lists, low_bits: int = 0) -> None:
        """The hash's `low_bits` stay part of its identity; the others are bucketed."""
        self._low_bits = low_bits
        self._shift = 32 - min(max(len(lists.values).bit_length(), 18), 21 - low_bits)
        shape = (len(lists.counts), 1 << 32 - self._shift + low_bits)
        ones = np.ones(len(lists.values), np.bool_)
        offsets = lists.offsets.astype(np.int32)
        inverted = csr_array((ones, self._buckets(lists.values), offsets), shape).tocsc()
        self._starts: NDArray[np.int32] = inverted.indptr
        self._rows: NDArray[np.int32] = inverted.indices
        self._size = len(lists.counts)

    def _buckets(self, keys: Keys) -> NDArray[np.int32]:
        buckets = keys >> self._shift
        if self._low_bits:
            buckets <<= self._low_bits
            buckets |= keys & (1 << self._low_bits) - 1
        return buckets.view(np.int32)

    def counts(self, keys: Keys) -> NDArray[np.int32]:
        buckets = self._buckets(keys)
        return self._starts[buckets + 1] - self._starts[buckets]

    @cached_property
    def _rarities(self) -> NDArray[np.float32]:
        counts = np.diff(self._starts).astype(np.float32)
        return np.asarray(np.log((self._size + 1000) / (counts + 2)), np.float32)

    def rarity(self, keys: Keys) -> Scores:
        return self._rarities[self._buckets(keys)]

    def rows(self, keys: Keys) -> NDArray[np.int32]:
        return self._rows[spans(self._starts[self._buckets(keys)], self.counts(keys))]

    def overlap(self, keys: Keys) -> tuple[NDArray[np.int32], Scores]:
        """Each row that has one of the rarer `keys`, once for each, with that key's weight."""
        counts = self.counts(keys)
        order = np.argsort(counts, kind="stable")
        order = order[np.cumsum(counts[order]) - counts[order] <= _POSTINGS_BUDGET]
        return self.rows(keys[order]), np.repeat(self.rarity(keys[order]) ** 2, counts[order])


def best(scores: Scores, count: int) -> Rows:
    """The places of the highest scores, highest first."""
    places = (
        np.argpartition(-scores, count)[:count] if len(scores) > count else np.arange(len(scores))
    )
    return places[np.argsort(-scores[places], kind="stable")]


class Library:
    def __init__(self, modules: Sequence[Module], table: Table, sizes: Sequence[int]) -> None:
        self.modules = list(modules)
        self.by_name = {module.name: module for module in modules}
        self.numbers = {module.name: number for number, module in enumerate(modules)}
        self.table = table
        self.starts = np.concatenate(([0], np.cumsum(sizes, dtype=np.intp))).astype(np.intp)
        self.module_of = np.repeat(np.arange(len(modules), dtype=np.int32), sizes)
        self.symbols = Postings(table.lists["symbols"])
        self.lengths = np.sqrt(table.lists["symbols"].counts + np.float32(4))
        self.public = ~table.has(Flag.PRIVATE)
        self.offered = self.public & ~table.has(Flag.DEPRECATED | Flag.INTERNAL)
        triggers = np.column_stack((table.facts["left_trigger"], table.facts["right_trigger"]))
        self.triggers = Postings(Lists(np.full(len(table), 2, np.uint16), triggers.ravel()))
        self._by_key = np.flatnonzero(self.public)
        self._by_key = self._by_key[np.argsort(table.facts["key"][self._by_key])]
        self._keys = table.facts["key"][self._by_key]
        self._dense = faiss.IndexScalarQuantizer(
            table.vectors.shape[1],
            faiss.ScalarQuantizer.QT_8bit_direct_signed,
            faiss.METRIC_INNER_PRODUCT,
        )
        # FAISS keeps a signed byte as an unsigned one, 128 higher.
        self._dense.add_sa_codes(table.vectors.view(np.uint8) ^ np.uint8(128))

    def find(self, keys: Keys) -> Rows:
        """The row of each name's hash, or -1."""
        if not len(self._keys):
            return np.full(len(keys), -1)
        places = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        return np.where(self._keys[places] == keys, self._by_key[places], -1)

    def find_name(self, name: str) -> int | None:
        row = int(self.find(np.array([key_of(name)], np.uint32))[0])
        return row if row >= 0 and self.table.names[row] == name else None

    def rows_of(self, module: str) -> range:
        number = self.numbers.get(module)
        return range(0) if number is None else range(*self.starts[number : number + 2])

    def row_of(self, name: str, module: str) -> int | None:
        rows = self.rows_of(module)
        found = np.flatnonzero(self.table.facts["key"][rows.start : rows.stop] == key_of(name))
        return rows[found[0]] if len(found) else None

    def details(self, store: Store, rows: Rows) -> list[tuple[Statement, str]]:
        """The statement and documentation of each row. Ascending rows are read fastest."""
        found = []
        for number, some in groupby(rows, self.module_of.__getitem__):
            first = self.starts[number]
            found += store.details(self.modules[number], [row - first for row in some])
        return found

    def nearest(self, vector: Scores, among: NDArray[np.uint8], count: int) -> Rows:
        """The rows closest to `vector` (whole numbers), of those set in the bitmap `among`."""
        if not len(self.table):
            return np.zeros(0, np.intp)
        # A setting of the calling thread. More threads would only spin against Lean.
        faiss.omp_set_num_threads(1)
        parameters = faiss.SearchParameters()
        parameters.sel = selector = faiss.IDSelectorBitmap(len(among), faiss.swig_ptr(among))
        _, rows = self._dense.search(vector[None], count, params=parameters)
        del selector  # FAISS holds only a pointer to it, so it had to outlive the search.
        return np.asarray(rows[0][rows[0] >= 0], np.intp)

    def citations(self, column: str, citing: Mask) -> NDArray[np.float32]:
        """For each row, how many of the `citing` rows have it in `column`."""
        lists = self.table.lists[column]
        cited = lists.values[np.repeat(citing, lists.counts)]
        keys, counts = np.unique(cited, return_counts=True)
        rows = self.find(keys)
        totals = np.zeros(len(self.table), np.float32)
        totals[rows[rows >= 0]] = counts[rows >= 0]
        return totals


@dataclass(frozen=True, eq=False)
class View:
    """The library from one file. Nothing here depends on a module that the file cannot see."""

    library: Library
    depths: Mapping[str, int]
    module_depths: NDArray[np.float32]
    module_kinship: Scores
    """How many leading parts each module's name shares with the file's."""
    seen: Mask
    proofs: Mask
    offered: Mask
    proofs_bitmap: NDArray[np.uint8]
    named: NDArray[np.float32]
    used: NDArray[np.float32]
    named_nearby: NDArray[np.float32]
    named_in_package: NDArray[np.float32]
    favourites: Rows

    @staticmethod
    def of(library: Library, module: str, imports: Sequence[str], *, public_only: bool) -> "View":
        others = {name: found for name, found in library.by_name.items() if name != module}
        depths = visible(imports, others, public_only=public_only)
        module_depths = np.array([depths.get(m.name, -1) for m in library.modules], np.float32)
        parts = module.split(".")
        kinship = np.array([_shared(parts, m.name.split(".")) for m in library.modules], np.float32)
        seen = (module_depths >= 0)[library.module_of]
        proofs = seen & library.table.has(Flag.LEMMA)
        offered = proofs & library.offered
        nearby = (module_depths == 0) | (kinship >= max(len(parts) - 1, 1))
        named = library.citations("named", seen)
        named_nearby = library.citations("named", seen & nearby[library.module_of])
        favourites = [best(counts * offered, 30) for counts in (named, named_nearby)]
        return View(
            library,
            depths,
            module_depths,
            kinship / len(parts),
            seen,
            proofs,
            offered,
            np.packbits(proofs, bitorder="little"),
            named,
            library.citations("used", seen),
            named_nearby,
            library.citations("named", seen & (kinship > 0)[library.module_of]),
            np.concatenate(favourites),
        )


def _shared(first: Sequence[str], second: Sequence[str]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((i for i, (a, b) in pairs if a != b), min(len(first), len(second)))
