"""The search box, on searches that are drawn from a library: docstrings and conclusions.

python -m benchmarks.retrieval_drawn [FOLDER] [--imports MODULE...] [--half tune]

The texts are those that Lean prints. A search succeeds when one of the first three results is the
drawn declaration, or a twin that would have given the same search: `a + 0 = a` is the conclusion
of a lemma in each of a dozen types, and nothing in it says which was meant.
"""

import argparse
import asyncio
import random
import re
import tempfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from copilot.engine.core import MAX_QUERY_CHARACTERS
from copilot.engine.standalone import header_for
from copilot.lean.names import IDENTIFIER
from copilot.lean.scope import Scope
from copilot.lean.textual.source import header, outside_brackets
from copilot.lean.workspace import Workspace
from copilot.premises import Premise, Retriever
from copilot.premises.index import Index
from copilot.premises.library import View
from copilot.premises.statement import KINDS

TOP = 3
# Nobody types more than a line, or a proof that Lean prints as `⋯`.
LONGEST_CONCLUSION = 80
_BATCH = 200
_NUMERAL = re.compile(r"(?<![\w.'])\d+")
_BINDER = re.compile(r"[({⦃]([^:(){}\[\]]+) : ([^(){}]*)")


def docstring(premise: Premise) -> str:
    return " ".join((premise.doc or "").split())[:MAX_QUERY_CHARACTERS].strip()


def first_sentence(premise: Premise) -> str:
    paragraph = " ".join((premise.doc or "").strip().split("\n\n")[0].split())
    return re.split(r"(?<=\.) (?=[A-Z])", paragraph)[0][:MAX_QUERY_CHARACTERS]


def conclusion(premise: Premise) -> str:
    text, start = " ".join((premise.signature or "").split()), 0
    for found in outside_brackets(r" : | → |∀ |, |∃|↔|¬| fun ", text):
        if found[0] in ("∃", "↔", "¬", " fun ") and not (
            found[0] == "¬" and " → " in text[found.end() :]
        ):
            break
        if found[0] in (" → ", ", ") or (found[0] == " : " and not start):
            start = found.end()
    usable = premise.kind == "theorem" and start and not re.search("[⋯✝]", text[start:])
    return text[start:] if usable and len(text) - start <= LONGEST_CONCLUSION else ""


def _variables(premise: Premise) -> dict[str, str]:
    """Each variable of a signature, with its type."""
    binders = _BINDER.findall(premise.signature or "")
    return {name: type_ for names, type_ in binders for name in names.split()}


def _replaced(text: str, value_of: Callable[[str], str]) -> str:
    def replace(found: re.Match[str]) -> str:
        root, dot, fields = found[0].partition(".")
        is_field = text[: found.start()].endswith((").", "]."))
        return found[0] if is_field else value_of(root) + dot + fields

    return IDENTIFIER.sub(replace, text)


def nameless_conclusion(premise: Premise) -> str:
    variables, numbers = _variables(premise), dict[str, str]()
    return _replaced(
        conclusion(premise),
        lambda name: numbers.setdefault(name, f"?{len(numbers)}") if name in variables else name,
    )


def with_its_numerals(premise: Premise, _: random.Random) -> str:
    return text if _NUMERAL.search(text := conclusion(premise)) else ""


def with_a_numeral_put_in(premise: Premise, rng: random.Random) -> str:
    """As `2 ^ a ≤ 2 ^ b` is to `n ^ a ≤ n ^ b`."""
    text = conclusion(premise)
    names = set(IDENTIFIER.findall(text))
    projected = {name.partition(".")[0] for name in names if "." in name}
    numbers = {
        name for name, type_ in _variables(premise).items() if type_ in ("Nat", "Int", "ℕ", "ℤ")
    }
    if not (choices := sorted(names & numbers - projected)):
        return ""
    chosen, numeral = rng.choice(choices), rng.choice(("2", "3", "5", "10"))
    changed = _replaced(text, lambda name: numeral if name == chosen else name)
    return changed if changed != text else ""


@dataclass(frozen=True)
class Kind:
    name: str
    query: Callable[[Premise, random.Random], str]
    """Empty where a declaration gives no such search."""
    likeness: Callable[[Premise], str]
    """The same for twins."""


DRAWN = (
    Kind("a docstring", lambda premise, _: docstring(premise), docstring),
    Kind(
        "a docstring's first sentence", lambda premise, _: first_sentence(premise), first_sentence
    ),
    Kind("a conclusion that has numerals", with_its_numerals, nameless_conclusion),
    Kind("a conclusion with a numeral for a variable", with_a_numeral_put_in, nameless_conclusion),
)


async def _population(scope: Scope, half: str) -> list[Premise]:
    """What a search may find, in half of the modules. In a project, not the toolchain's."""
    index = Index(scope.project, None)
    await index.ensure(scope.imports)
    library, toolchain = index.library, str(scope.project.olean_roots[-1])
    seen = View.of(library, "", scope.imports, public_only=False).seen

    def premises() -> Iterator[Premise]:
        for row in np.flatnonzero(seen & library.offered):
            module, name = library.modules[library.module_of[row]], library.table.names[row]
            in_half = ("tune", "report")[zlib.crc32(module.name.encode()) % 2] == half
            if in_half and not (scope.project.root and module.olean.startswith(toolchain)):
                kind = KINDS[library.table.facts[row]["kind"]]
                yield Premise(name, module.name, kind, 0, True, name, "other")

    return sorted(premises(), key=lambda premise: premise.name)


async def _draw(
    retriever: Retriever, scope: Scope, args: argparse.Namespace
) -> dict[Kind, list[tuple[Premise, str]]]:
    rng, population = random.Random(args.seed), await _population(scope, args.half)
    rng.shuffle(population)
    drawn: dict[Kind, list[tuple[Premise, str]]] = {kind: [] for kind in DRAWN}
    while population and any(len(searches) < args.count for searches in drawn.values()):
        batch, population = population[:_BATCH], population[_BATCH:]
        for premise in await retriever.describe(scope, batch):
            for kind, searches in drawn.items():
                if len(searches) < args.count and (query := kind.query(premise, rng)):
                    searches.append((premise, query))
    return drawn


async def measure(path: Path, args: argparse.Namespace) -> list[str]:
    workspace = Workspace()
    project = await workspace.project(path)
    retriever, table = Retriever(project), []
    text = "".join(f"import {module}\n" for module in args.imports) or header_for(project)
    print("drawing from", *header(text).imports)
    try:
        async with workspace.open(path, text, len(text), len(text)) as site:
            scope = site.scope
            for kind, searches in (await _draw(retriever, scope, args)).items():
                itself = twins = 0
                for wanted, query in searches:
                    found = await retriever.describe(
                        scope, await retriever.search(scope, query, TOP)
                    )
                    itself += wanted.name in [premise.name for premise in found]
                    if kind.likeness(wanted) in map(kind.likeness, found):
                        twins += 1
                    else:
                        print(f"missed {wanted.name}: {query[:200]}\n   ", *(p.name for p in found))
                table.append(f"| {kind.name} | {len(searches)} | {twins} | {itself} |")
    finally:
        await retriever.close()
        await workspace.close()
    return table


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "folder", type=Path, nargs="?", help="a built project (default: Lean's own)"
    )
    parser.add_argument("--imports", nargs="*", default=[], metavar="MODULE")
    parser.add_argument("--half", choices=("tune", "report"), default="report")
    parser.add_argument("--count", type=int, default=200, help="searches of each kind")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as nowhere:
        table = asyncio.run(measure((args.folder or Path(nowhere)) / "Search.lean", args))
    print("\n| Search | Searches | It or a twin in the top three | Itself |\n|---|---|---|---|")
    print(*table, sep="\n")


if __name__ == "__main__":
    main()
