"""Theorems as retrieval problems: the opening goal, what was in scope, what the author named."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from copilot.lean.build import build_library
from copilot.lean.textual.source import header
from copilot.lean.toolchain import Project
from copilot.premises.encoder import Encoder
from copilot.premises.fingerprints import key_of
from copilot.premises.library import Library, View
from copilot.premises.modules import built_modules, packaged
from copilot.premises.place import Place, tabulate_file
from copilot.premises.readers import References, open_reader
from copilot.premises.source import blank_comments, guess_statement
from copilot.premises.statement import Declaration, Statement, Term, constants_in, subterms
from copilot.premises.store import Module
from copilot.premises.table import Rows, tabulate


@dataclass(frozen=True)
class Document:
    """A built module with its source."""

    module: Module
    declarations: list[Declaration]
    source: str


@dataclass(frozen=True)
class Example:
    theorem: Declaration
    place: Place
    answers: Rows


def read_documents(project: Project, wanted: Callable[[str], bool]) -> list[Document]:
    built = built_modules(project.olean_roots)
    documents = []
    with open_reader(project, build_library(project.toolchain, "TactfulIndex").shared) as reader:
        for name in sorted(filter(wanted, packaged(built))):
            source = project.source_of(name)
            declarations = reader.declarations(name, built[name])
            documents.append(
                Document(
                    Module(name, built[name], "", reader.imports(name, built[name])),
                    sorted(declarations, key=lambda d: (d.line, d.column)),
                    source.read_text("utf-8") if source else "",
                )
            )
    return documents


def library_of(documents: Sequence[Document], encoder: Encoder) -> Library:
    table = tabulate([d for document in documents for d in document.declarations], encoder)
    sizes = [len(document.declarations) for document in documents]
    return Library([document.module for document in documents], table, sizes)


def examples_of(document: Document, library: Library, encoder: Encoder) -> Iterator[Example]:
    """Each theorem that names a lemma, as an editor would see it before the proof was written."""
    theorems = [d for d in document.declarations if d.kind == "theorem" and not d.deprecated]
    if not any(theorem.named for theorem in theorems):
        return
    module = document.module
    imports = [imported.module for imported in module.imports]
    view = View.of(library, module.name, imports, public_only=header(document.source).is_module)
    own = tabulate_file(document.declarations, blank_comments(document.source), library, encoder)
    first_lines = References.read(module.olean).first_lines
    for theorem in theorems:
        # Counted from its attributes, which may declare a twin such as the additive version.
        earlier = int((own.facts["line"] < first_lines.get(theorem.name, theorem.line)).sum())
        place = Place(view, own.head(earlier), theorem.name.rpartition(".")[0])
        rows = place.find(np.array([key_of(name) for name in theorem.named], np.uint32))
        if len(answers := np.unique(rows[place.offered[rows]])):
            yield Example(theorem, place, answers)


def without_structure(goal: Statement) -> Statement:
    """The goal as it is guessed from its text when the plugin is missing."""
    relation = {"eq": " = ", "iff": "↔", "other": ""}[goal.shape]
    return guess_statement("", relation, constants_in(["@", *goal.terms]))


def later_goal(goal: Statement, lemma: Statement, rng: random.Random) -> Statement:
    """A goal that a proof of `goal` might reach, and that `lemma` closes or rewrites.

    Opening goals are seldom instances of one lemma, while the last goals of a proof mostly are.
    """
    small = [term for term in subterms(goal.conclusion) if len(list(subterms(term))) <= 3]
    values: dict[int, Term] = {}
    specialised = rng.choice((0, 0.4))

    def instance(term: Term) -> Term:
        if isinstance(term, int):
            chosen = rng.choice(small) if small and rng.random() < specialised else term
            return values.setdefault(term, chosen)
        return [term[0], *map(instance, term[1:])]

    def planted(term: Term, seed: Term) -> Term:
        if isinstance(term, int) or len(term) == 1:
            return seed
        position = rng.randrange(1, len(term))
        child = seed if rng.random() < 0.5 else planted(term[position], seed)
        return [*term[:position], child, *term[position + 1 :]]

    conclusion = instance(lemma.conclusion)
    if lemma.shape != "other" and rng.random() < 0.3:
        assert not isinstance(conclusion, int)
        return replace(goal, conclusion=planted(goal.conclusion, conclusion[1]))
    context = goal if rng.random() < 0.6 else lemma
    given = [instance(term) for term in lemma.hypotheses if rng.random() < 0.7]
    extra = goal.hypotheses if context is goal else []
    return Statement(context.variables, [*extra, *given], conclusion)
