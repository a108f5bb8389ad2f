"""The index on disk: one row for each module's content, shared by every project of a toolchain."""

import hashlib
import json
import os
import sqlite3
import zlib
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from copilot.errors import TactfulError
from copilot.premises.statement import Declaration, Import, Statement
from copilot.premises.table import FACTS, LISTS, Lists, Table, vocabulary_of

FORMAT = 3


def _list_columns(names: Sequence[str]) -> list[str]:
    return [f"{name}_{part}" for name in names for part in ("counts", "values")]


def _lists(columns: dict[str, bytearray], name: str) -> Lists:
    counts, values = (columns[column] for column in _list_columns([name]))
    return Lists(np.frombuffer(counts, np.uint16), np.frombuffer(values, np.uint32))


_PARTS = ("", ".server", ".private")
# SQLite reads a row from the left, so what is rarely needed comes last.
_COLUMNS = (
    "names",
    "facts",
    "vectors",
    *_list_columns(LISTS),
    "vocabulary",
    "details",
)
_SCHEMA = f"""
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp TEXT, imports TEXT, digest TEXT);
    CREATE INDEX IF NOT EXISTS files_by_digest ON files (digest);
    CREATE TABLE IF NOT EXISTS contents (digest TEXT PRIMARY KEY, {", ".join(_COLUMNS)});
"""


@dataclass(frozen=True)
class Module:
    name: str
    olean: str
    stamp: str
    imports: tuple[Import, ...]
    digest: str | None = None
    """Names its row of contents; None until it has been indexed."""


def stamp_of(olean: str) -> str:
    """Changes when the module is rebuilt, and costs no reading."""
    stamp = ""
    for path in (olean, f"{olean}.private"):
        with suppress(FileNotFoundError):
            status = os.stat(path)  # noqa: PTH116 - pathlib would double the time to reopen
            stamp += f"{status.st_size}:{status.st_mtime_ns} "
    return stamp


def digest_of(olean: str) -> str:
    """The same for every copy of a module, such as each project's own Mathlib."""
    digest = hashlib.sha256()
    for part in _PARTS:
        with suppress(FileNotFoundError), Path(olean + part).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]


class Store:
    """A connection for one thread. Several processes may read and write at once."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._database = sqlite3.connect(path, timeout=60)
        try:
            self._database.executescript(_SCHEMA)
        except sqlite3.Error:
            self.close()
            raise

    @staticmethod
    def open(path: Path) -> "closing[Store]":
        return closing(Store(path))

    def close(self) -> None:
        self._database.close()

    def module(self, name: str, olean: str) -> Module | None:
        """What is known of the file as it is now."""
        stamp = stamp_of(olean)
        row = self._database.execute(
            "SELECT imports, digest FROM files WHERE path = ? AND stamp = ?", (olean, stamp)
        ).fetchone()
        if row is None:
            return None
        return Module(name, olean, stamp, tuple(Import(*i) for i in json.loads(row[0])), row[1])

    def has(self, digest: str) -> bool:
        query = "SELECT 1 FROM contents WHERE digest = ?"
        return self._database.execute(query, (digest,)).fetchone() is not None

    def record(self, modules: Iterable[Module]) -> None:
        with self._database:
            self._database.executemany(
                "REPLACE INTO files VALUES (?, ?, ?, ?)",
                [
                    (
                        m.olean,
                        m.stamp,
                        json.dumps([(i.module, i.public) for i in m.imports]),
                        m.digest,
                    )
                    for m in modules
                ],
            )

    def add(self, module: Module, declarations: Sequence[Declaration], table: Table) -> None:
        details = [
            (d.statement.variables, d.statement.hypotheses, d.statement.conclusion, d.doc)
            for d in declarations
        ]
        columns = (
            "".join(f"{name}\0" for name in table.names).encode(),
            table.facts.tobytes(),
            table.vectors.tobytes(),
            *(
                part.tobytes()
                for name in LISTS
                for part in (table.lists[name].counts, table.lists[name].values)
            ),
            " ".join(vocabulary_of(declarations)).encode(),
            zlib.compress("\n".join(map(json.dumps, details)).encode(), 1),
        )
        self._database.execute(
            f"REPLACE INTO contents VALUES (?{', ?' * len(columns)})", (module.digest, *columns)
        )
        # In the same transaction, so that `prune` never sees the contents without their file.
        self.record([module])

    def prune(self) -> None:
        """Forget the files that are gone, and the contents that no file has any more."""
        paths = self._database.execute("SELECT path FROM files").fetchall()
        gone = [row for row in paths if not Path(row[0]).exists()]
        with self._database:
            self._database.executemany("DELETE FROM files WHERE path = ?", gone)
            self._database.execute(
                "DELETE FROM contents WHERE digest IN"
                " (SELECT digest FROM contents EXCEPT SELECT digest FROM files)"
            )

    def _read(self, modules: Sequence[Module], columns: Sequence[str]) -> Iterable[Sequence[bytes]]:
        query = f"SELECT {', '.join(columns)} FROM contents WHERE digest = ?"
        for module in modules:
            if module.digest is None:
                yield [b""] * len(columns)
                continue
            row = self._database.execute(query, (module.digest,)).fetchone()
            if row is None:
                raise ModuleChangedError(f"{module.name} has just been rebuilt: try again")
            yield row

    def _joined(
        self, modules: Sequence[Module], names: Sequence[str]
    ) -> tuple[dict[str, bytearray], dict[str, list[int]]]:
        columns = {name: bytearray() for name in names}
        sizes: dict[str, list[int]] = {name: [] for name in names}
        for row in self._read(modules, names):
            for name, data in zip(names, row, strict=True):
                columns[name] += data
                sizes[name].append(len(data))
        return columns, sizes

    def table(
        self, modules: Sequence[Module], dimensions: int, lists: Sequence[str]
    ) -> tuple[Table, list[int]]:
        """The modules' rows one after another, and how many each module has."""
        columns, sizes = self._joined(modules, [*_COLUMNS[:3], *_list_columns(lists)])
        table = Table(
            columns["names"].decode().split("\0")[:-1],
            np.frombuffer(columns["facts"], FACTS),
            np.frombuffer(columns["vectors"], np.int8).reshape(-1, dimensions),
            {name: _lists(columns, name) for name in lists},
        )
        return table, [size // FACTS.itemsize for size in sizes["facts"]]

    def lists(self, modules: Sequence[Module], name: str) -> Lists:
        return _lists(self._joined(modules, _list_columns([name]))[0], name)

    def vocabulary(self, modules: Sequence[Module]) -> set[str]:
        return {
            word for row in self._read(modules, ["vocabulary"]) for word in row[0].decode().split()
        }

    def details(
        self, module: Module, rows: Iterable[int] | None = None
    ) -> list[tuple[Statement, str]]:
        """The statement and documentation of some of the module's rows, by default of all."""
        [[packed]] = self._read([module], ["details"])
        lines = zlib.decompress(packed).splitlines() if packed else []
        chosen = lines if rows is None else [lines[row] for row in rows]
        return [(Statement(*rest), doc) for *rest, doc in map(json.loads, chosen)]


class ModuleChangedError(TactfulError):
    """Another process indexed a newer build of a module, and dropped the one that was asked for."""
