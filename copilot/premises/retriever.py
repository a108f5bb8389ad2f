"""Retrieval for one project, as the engine, the server and the command line use it."""

import asyncio
import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from copilot.lean.goals import Goal
from copilot.lean.scope import Scope
from copilot.lean.textual.source import header
from copilot.lean.toolchain import Project
from copilot.premises.index import Index, Progress
from copilot.premises.library import Library, View
from copilot.premises.locations import Location, ModuleSource
from copilot.premises.modules import built_modules, packaged
from copilot.premises.place import Place, tabulate_file
from copilot.premises.premise import Premise
from copilot.premises.ranker import shipped_ranker
from copilot.premises.search import Search
from copilot.premises.signals import Query, find_neighbours, gather_evidence
from copilot.premises.source import (
    blank_comments,
    guess_from_text,
    header_at,
    opened_namespaces,
    prefixes_of,
    scan_declarations,
)
from copilot.premises.statement import KINDS, Declaration, Statement
from copilot.premises.store import Store
from copilot.premises.table import SHAPES
from copilot.premises.wordsearch import WordIndex
from copilot.text import Document

_FILES_KEPT = 8
_RESCAN_SECONDS = 5.0
# A few names may turn out not to resolve, so a few more than were asked for are tried.
_SPARE = 4


@dataclass
class _File:
    """What a file has declared before one of its declarations."""

    module: str
    declarations: list[Declaration]
    namespace: str
    code: str
    places: dict[str, Place] = field(default_factory=dict)
    """By namespace, all for one library."""
    descriptions: dict[str, tuple[str | None, str | None]] = field(default_factory=dict)

    def declaration(self, name: str) -> Declaration | None:
        return next((one for one in self.declarations if one.name == name), None)


def _namespace(name: str) -> str:
    return name.removeprefix("[anonymous]")


async def as_written(scope: Scope, names: list[str], goal: Goal | None) -> list[str | None]:
    """The shortest spelling of each full name that resolves here, or None if none does."""
    if not (scope.has_queries and names):
        return list(names)
    return list(await scope.call("premises/names", {"names": names}, goal))


class Retriever:
    def __init__(self, project: Project, on_progress: Progress | None = None) -> None:
        self._project = project
        self._index = Index(project, on_progress, self._forget_library)
        self._files: dict[tuple[Path, tuple[str, ...], str], _File] = {}
        self._view = lru_cache(_FILES_KEPT // 2)(View.of)
        self._words: WordIndex | None = None
        self._preparing = asyncio.Lock()
        self._packaged: list[str] = []
        self._scanned = -math.inf

    async def ready(self, scope: Scope) -> None:
        """Wait until everything that `scope` imports is indexed."""
        await self._index.ensure(scope.imports, recheck=True)

    async def close(self) -> None:
        await self._index.close()

    async def for_goal(self, scope: Scope, goal: Goal, limit: int, *, wait: bool) -> list[Premise]:
        """The lemmas in scope that a proof of `goal` is most likely to cite, best first."""
        file, place, statement = await self._pose(scope, goal, wait=wait)

        def rank() -> dict[int, float]:
            evidence = gather_evidence(place, Query.of(statement, self._index.encoder))
            return dict(zip(*shipped_ranker("ranker").rank(evidence, limit + _SPARE), strict=True))

        return (await self._premises(scope, goal, file, place, await asyncio.to_thread(rank)))[
            :limit
        ]

    async def similar_theorems(
        self, scope: Scope, goal: Goal, limit: int
    ) -> list[tuple[str, Path, int]]:
        """The name, file and line of the theorems in scope that are most like `goal`.

        The line of an imported one is that at its build.
        """
        _, place, statement = await self._pose(scope, goal, wait=False)

        def find() -> list[tuple[str, Path, int]]:
            neighbours, _ = find_neighbours(place, Query.of(statement, self._index.encoder))
            found = []
            for row in neighbours.rows[:limit]:
                module = place.module(row)
                if path := self._project.source_of(module) if module else scope.path:
                    found.append((place.name(row), path, int(place.facts_of(row)["line"])))
            return found

        return await asyncio.to_thread(find)

    async def search(
        self, scope: Scope, query: str, limit: int, end: Scope | None = None
    ) -> list[Premise]:
        """Declarations of any built package that fit some words, a name or a pattern.

        With the scope at the file's `end`, so do the file's own that come after `scope`.
        """
        # A search box asks at every key, and walking Mathlib's folders costs more than the search.
        if rescan := time.monotonic() > self._scanned + _RESCAN_SECONDS:
            roots = self._project.olean_roots
            self._packaged = await asyncio.to_thread(lambda: packaged(built_modules(roots)))
        await self._index.ensure([*scope.imports, *self._packaged], recheck=rescan)
        if rescan:
            self._scanned = time.monotonic()
        end = end or scope
        file = await self._file(end)
        place = await self._place(end, file, file.namespace)
        words = self._words
        if words is None or words.library is not place.library:
            words = self._words = await asyncio.to_thread(self._index_words, place.library)
        search = Search(
            query.strip(),
            file.module,
            place,
            file.declarations,
            words,
            self._index.encoder,
            self._store,
        )
        found = await search.results(scope, limit + _SPARE)
        return (await self._premises(end, None, file, place, found))[:limit]

    async def names(self, scope: Scope) -> tuple[str, list[str]]:
        """The current namespace, and the full name of every declaration in scope that is ready."""
        file = await self._file(scope)
        place = await self._place(scope, file, file.namespace)
        imported = np.flatnonzero(place.view.seen[: place.first_own])
        names = await asyncio.to_thread(lambda: [*map(place.name, imported.tolist())])
        return file.namespace, names + place.own.names

    async def describe(self, scope: Scope, premises: Sequence[Premise]) -> list[Premise]:
        """With signatures and documentation: Lean's where it has them, else the source's."""
        file = await self._file(scope)
        known = dict(file.descriptions)
        if names := [
            p.name for p in premises if p.imported and scope.has_queries and p.name not in known
        ]:
            answers = await scope.call("premises/describe", {"names": names})
            known |= {n: tuple(a) for n, a in zip(names, answers, strict=True) if a}
        for premise in premises:
            if premise.name not in known:
                known[premise.name] = await asyncio.to_thread(self._quote, scope, file, premise)
        file.descriptions |= known
        return [replace(p, signature=known[p.name][0], doc=known[p.name][1]) for p in premises]

    async def location(self, scope: Scope, name: str, module: str) -> Location | None:
        """Where a name is declared, be that above `scope` or in a saved file."""
        file = await self._file(scope)
        if module != file.module:
            return await self.built_location(name, module, {})
        if (own := file.declaration(name)) is None:
            return None
        document = Document(scope.text_before)
        return scope.path, *document.to_utf16(document.offset(own.line, own.column))

    async def built_location(
        self, name: str, module: str, opened: Mapping[Path, Document]
    ) -> Location | None:
        """Where a name of a built module is now. The `opened` texts stand in for their files."""
        await self._index.ensure([module])
        source = await asyncio.to_thread(self._source, name, module, opened)
        return await asyncio.to_thread(source.location, name) if source else None

    def _source(
        self, name: str, module: str, opened: Mapping[Path, Document]
    ) -> ModuleSource | None:
        library, path = self._index.library, self._project.source_of(module)
        if path is None or library.row_of(name, module) is None:
            return None
        return ModuleSource.read(path, library, module, opened)

    def _quote(self, scope: Scope, file: _File, premise: Premise) -> tuple[str | None, str | None]:
        name, library = premise.name, self._index.library
        if premise.module == file.module and (own := file.declaration(name)):
            return header_at(scope.text_before, own.line, own.column, name), own.doc or None
        if (row := library.row_of(name, premise.module)) is None:
            return None, None
        source = self._source(name, premise.module, {})
        with Store.open(self._store) as store:
            [(_, doc)] = library.details(store, np.array([row]))
        return source.signature(name) if source else None, doc or None

    @property
    def _store(self) -> Path:
        assert self._index.store is not None
        return self._index.store

    def _index_words(self, library: Library) -> WordIndex:
        with Store.open(self._store) as store:
            modules = library.modules
            return WordIndex(library, store.lists(modules, "text_words"), store.vocabulary(modules))

    async def _pose(
        self, scope: Scope, goal: Goal, *, wait: bool
    ) -> tuple[_File, Place, Statement]:
        moved = (scope.path, scope.imports, scope.text_before) not in self._files
        if wait:
            await self._index.ensure(scope.imports, recheck=moved)
        else:
            self._index.want(scope.imports)
        file = await self._file(scope)
        if scope.has_queries:
            answer = await scope.call("premises/goal", {}, goal)
            statement = Statement.from_json(answer["statement"])
            namespace = _namespace(answer["namespace"])
        else:
            namespace = file.namespace
            context = " ".join(hypothesis.type.printed for hypothesis in goal.hypotheses)
            spaces = [*prefixes_of(namespace), *opened_namespaces(file.code)]
            statement = guess_from_text(context, goal.target.printed, spaces)
        place = await self._place(scope, file, namespace)
        if not scope.has_queries:
            statement = place.without_unknown_names(statement)
        return file, place, statement

    async def _file(self, scope: Scope) -> _File:
        key = (scope.path, scope.imports, scope.text_before)
        await self._index.open()
        async with self._preparing:
            file = self._files.pop(key, None) or await self._read_file(scope)
            self._files[key] = file
            if len(self._files) > _FILES_KEPT:
                del self._files[next(iter(self._files))]
        return file

    async def _read_file(self, scope: Scope) -> _File:
        module = scope.module
        code = await asyncio.to_thread(blank_comments, scope.text_before)
        if not scope.has_queries:
            return _File(
                module, *await asyncio.to_thread(scan_declarations, scope.text_before), code
            )
        answer = await scope.call("premises/file", {})
        declarations = [Declaration.from_json(fields) for fields in answer["declarations"]]
        return _File(module, declarations, _namespace(answer["namespace"]), code)

    def _forget_library(self) -> None:
        self._words = None
        self._view.cache_clear()
        for file in self._files.values():
            file.places.clear()
            file.descriptions.clear()

    async def _place(self, scope: Scope, file: _File, namespace: str) -> Place:
        async with self._preparing:
            if namespace in file.places:
                return file.places[namespace]
            if other := next(iter(file.places.values()), None):
                place = replace(other, namespace=namespace)
            else:
                library = self._index.library
                place = await asyncio.to_thread(self._prepare, scope, file, namespace, library)
            if place.library is self._index.library:
                file.places[namespace] = place
            else:
                self._forget_library()
            return place

    def _prepare(self, scope: Scope, file: _File, namespace: str, library: Library) -> Place:
        view = self._view(
            library, file.module, scope.imports, public_only=header(file.code).is_module
        )
        declarations = file.declarations
        if not scope.has_queries:
            known = Place(view, tabulate_file(declarations, "", library, self._index.encoder), "")
            declarations = [
                replace(d, statement=known.without_unknown_names(d.statement)) for d in declarations
            ]
        own = tabulate_file(declarations, file.code, library, self._index.encoder)
        return Place(view, own, namespace)

    async def _premises(
        self, scope: Scope, goal: Goal | None, file: _File, place: Place, scores: dict[int, float]
    ) -> list[Premise]:
        names = [place.name(row) for row in scores]
        texts = await as_written(scope, names, goal)
        premises = []
        for (row, score), name, text in zip(scores.items(), names, texts, strict=True):
            imported = bool(row >= place.first_own or place.view.seen[row])
            if imported and text is None:
                continue
            facts = place.facts_of(row)
            premises.append(
                Premise(
                    name,
                    place.module(row) or file.module,
                    KINDS[facts["kind"]],
                    float(score),
                    imported,
                    text if imported and text else name,
                    SHAPES[facts["shape"]],
                )
            )
        return premises
