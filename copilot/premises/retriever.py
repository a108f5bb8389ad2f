"""Retrieval for one project, as the engine, the server and the command line use it."""

import asyncio
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from copilot.lean.goals import Goal
from copilot.lean.scope import Scope
from copilot.lean.textual.source import header
from copilot.lean.toolchain import Project
from copilot.paths import shipped_models
from copilot.premises.index import Index, Progress
from copilot.premises.library import Library, View
from copilot.premises.modules import built_modules, importers_of, packaged
from copilot.premises.patterns import match_pattern, may_be_pattern
from copilot.premises.place import Place, tabulate_file
from copilot.premises.premise import Premise
from copilot.premises.ranker import Ranker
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
from copilot.premises.table import SHAPES, Rows, Scores
from copilot.premises.wordsearch import WordIndex, word_evidence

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


@cache
def _ranker(name: str) -> Ranker:
    return Ranker.load(shipped_models() / f"{name}.safetensors")


def _namespace(name: str) -> str:
    return name.removeprefix("[anonymous]")


async def as_written(scope: Scope, names: list[str], goal: Goal | None) -> list[str | None]:
    """The shortest spelling of each full name that resolves here, or None if none does."""
    if not (scope.has_plugin and names):
        return list(names)
    return list(await scope.call("premises/names", {"names": names}, goal))


class Retriever:
    def __init__(self, project: Project, on_progress: Progress | None = None) -> None:
        # The matrices are small, and a pool of threads would only spin against Lean.
        threadpool_limits(1, "blas")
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
        file, place, query = await self._pose(scope, goal, wait=wait)
        rows, scores = _ranker("ranker").rank(gather_evidence(place, query), limit + _SPARE)
        return (await self._premises(scope, goal, file, place, rows, scores))[:limit]

    async def similar_theorems(
        self, scope: Scope, goal: Goal, limit: int
    ) -> list[tuple[str, Path, int]]:
        """The name, file and line of the theorems in scope that are most like `goal`."""
        file, place, query = await self._pose(scope, goal, wait=False)
        rows = find_neighbours(place, query)[0].rows[:limit]
        named = [(place.name(row), place.module(row) or file.module) for row in rows]
        located = ((name, self._locate(scope, file, name, module)) for name, module in named)
        return [(name, at[0], at[1]) for name, at in located if at]

    async def search(self, scope: Scope, query: str, limit: int) -> list[Premise]:
        """Declarations of any built package that fit some words, a name or a pattern."""
        # A search box asks at every key, and walking Mathlib's folders costs more than the search.
        if rescan := time.monotonic() > self._scanned + _RESCAN_SECONDS:
            built = await asyncio.to_thread(built_modules, self._project.olean_roots)
            self._packaged = packaged(built)
        await self._index.ensure([*scope.imports, *self._packaged], recheck=rescan)
        if rescan:
            self._scanned = time.monotonic()
        file = await self._file(scope)
        place = await self._place(scope, file, file.namespace)
        library = place.library
        words = self._words
        if words is None or words.library is not library:
            words = self._words = await asyncio.to_thread(self._index_words, library)
        # Importing a module that imports this one would make a cycle.
        barred = importers_of(file.module, library.by_name)
        usable = np.array([module.name not in barred for module in library.modules], np.bool_)
        allowed = library.offered & usable[library.module_of]
        if (exact := library.find_name(query.strip())) is not None:
            allowed[exact] = usable[library.module_of[exact]]
        found = None
        if scope.has_plugin and may_be_pattern(query):
            found = await match_pattern(
                scope, place, words, query, allowed, lambda rows: self._statements(library, rows)
            )
        if found is None:
            evidence = await asyncio.to_thread(
                word_evidence, words, place, query.strip(), allowed, self._index.encoder
            )
            found = _ranker("search").rank(evidence, limit + _SPARE)
        rows, scores = (part[: limit + _SPARE] for part in found)
        return (
            await self._premises(
                scope, None, file, place, np.asarray(rows, np.intp), np.asarray(scores, float)
            )
        )[:limit]

    async def names(self, scope: Scope) -> tuple[str, list[str]]:
        """The current namespace, and the full name of every declaration in scope that is ready."""
        file = await self._file(scope)
        place = await self._place(scope, file, file.namespace)
        imported = np.flatnonzero(place.view.seen[: place.first_own])
        return file.namespace, [*map(place.name, imported.tolist()), *place.own.names]

    async def describe(self, scope: Scope, premises: Sequence[Premise]) -> list[Premise]:
        """With signatures and documentation: Lean's where it has them, else the source's."""
        file = await self._file(scope)
        known = dict(file.descriptions)
        if names := [
            p.name for p in premises if p.imported and scope.has_plugin and p.name not in known
        ]:
            answers = await scope.call("premises/describe", {"names": names})
            known |= {n: tuple(a) for n, a in zip(names, answers, strict=True) if a}
        for premise in premises:
            if premise.name not in known:
                known[premise.name] = await asyncio.to_thread(self._quote, scope, file, premise)
        file.descriptions |= known
        return [replace(p, signature=known[p.name][0], doc=known[p.name][1]) for p in premises]

    async def location(self, scope: Scope, name: str, module: str) -> tuple[Path, int, int] | None:
        """Where a name is declared: the file, and its line and character, counted from 0."""
        file = await self._file(scope)
        if module != file.module:
            await self._index.ensure([module])
        return self._locate(scope, file, name, module)

    def _locate(
        self, scope: Scope, file: _File, name: str, module: str
    ) -> tuple[Path, int, int] | None:
        if module == file.module:
            own = (d for d in file.declarations if d.name == name)
            return next(((scope.path, d.line, d.column) for d in own), None)
        library = self._index.library
        row, source = library.row_of(name, module), self._project.source_of(module)
        if row is None or source is None:
            return None
        facts = library.table.facts[row]
        return source, int(facts["line"]), int(facts["column"])

    def _quote(self, scope: Scope, file: _File, premise: Premise) -> tuple[str | None, str | None]:
        signature = None
        if location := self._locate(scope, file, premise.name, premise.module):
            path, line, column = location
            text = scope.text_before if path == scope.path else path.read_text("utf-8", "replace")
            signature = header_at(text, line, column, premise.name)
        library = self._index.library
        row = library.row_of(premise.name, premise.module)
        if row is None or premise.module == file.module:
            return signature, None
        return signature, self._details(library, np.array([row]))[0][1] or None

    def _details(self, library: Library, rows: Rows) -> list[tuple[Statement, str]]:
        assert self._index.store is not None
        numbers = library.module_of[rows]
        with Store.open(self._index.store) as store:
            details = {number: store.details(library.modules[number]) for number in set(numbers)}
        return [details[n][row - library.starts[n]] for n, row in zip(numbers, rows, strict=True)]

    def _statements(self, library: Library, rows: Rows) -> list[Statement]:
        return [statement for statement, _ in self._details(library, rows)]

    def _index_words(self, library: Library) -> WordIndex:
        assert self._index.store is not None
        with Store.open(self._index.store) as store:
            modules = library.modules
            return WordIndex(library, store.lists(modules, "text_words"), store.vocabulary(modules))

    async def _pose(self, scope: Scope, goal: Goal, *, wait: bool) -> tuple[_File, Place, Query]:
        moved = (scope.path, scope.imports, scope.text_before) not in self._files
        if wait:
            await self._index.ensure(scope.imports, recheck=moved)
        else:
            self._index.want(scope.imports)
        file = await self._file(scope)
        if scope.has_plugin:
            answer = await scope.call("premises/goal", {}, goal)
            statement = Statement.from_json(answer["statement"])
            namespace = _namespace(answer["namespace"])
        else:
            namespace = file.namespace
            context = " ".join(hypothesis.type.printed for hypothesis in goal.hypotheses)
            spaces = [*prefixes_of(namespace), *opened_namespaces(file.code)]
            statement = guess_from_text(context, goal.target.printed, spaces)
        place = await self._place(scope, file, namespace)
        if not scope.has_plugin:
            statement = place.without_unknown_names(statement)
        return file, place, Query.of(statement, self._index.encoder)

    async def _file(self, scope: Scope) -> _File:
        key = (scope.path, scope.imports, scope.text_before)
        async with self._preparing:
            file = self._files.pop(key, None) or await self._read_file(scope)
            self._files[key] = file
            if len(self._files) > _FILES_KEPT:
                del self._files[next(iter(self._files))]
        return file

    async def _read_file(self, scope: Scope) -> _File:
        module = self._project.module_name(scope.path) or scope.path.stem
        code = await asyncio.to_thread(blank_comments, scope.text_before)
        if not scope.has_plugin:
            return _File(module, *await asyncio.to_thread(scan_declarations, code), code)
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
        if not scope.has_plugin:
            known = Place(view, tabulate_file(declarations, "", library, self._index.encoder), "")
            declarations = [
                replace(d, statement=known.without_unknown_names(d.statement)) for d in declarations
            ]
        own = tabulate_file(declarations, file.code, library, self._index.encoder)
        return Place(view, own, namespace)

    async def _premises(
        self, scope: Scope, goal: Goal | None, file: _File, place: Place, rows: Rows, scores: Scores
    ) -> list[Premise]:
        names = [place.name(row) for row in rows]
        texts = await as_written(scope, names, goal)
        premises = []
        for row, name, text, score in zip(rows, names, texts, scores, strict=True):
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
