"""The names in a statement that nothing declares, and what they may be slips for."""

import re
from collections.abc import Iterable, Mapping

from rapidfuzz import process
from rapidfuzz.distance import OSA

from copilot.check.review import UnknownName
from copilot.check.statements import READ_SECONDS, errors_of
from copilot.engine import Engine
from copilot.lean.site import Site
from copilot.lean.textual.goals import parse_goal
from copilot.premises.retriever import as_written
from copilot.text import Edit

_UNKNOWN = re.compile(
    r"(?:[Uu]nknown (?:identifier|constant)|does not contain) (?:`([^`\s]+)`|'(\S+)')"
)
# Mathlib's notation, with what Lean has without it.
_NOTATION = {"ℕ": "Nat", "ℤ": "Int", "ℚ": "Rat", "ℝ": None, "ℂ": None, "π": None}
# Such as `n`, `xs`, `α₁` and `ys'`, which people leave to Lean on purpose.
_USUAL = re.compile(rf"(?![{''.join(_NOTATION)}])[^\W\d]s?[\d₀-₉'_]*")


def _nearest(name: str, spellings: Mapping[str, str] | Iterable[str]) -> str | None:
    choices = spellings if isinstance(spellings, Mapping) else {one: one for one in spellings}
    found = process.extractOne(
        name, choices, scorer=OSA.distance, processor=str.lower, score_cutoff=1 + (len(name) > 5)
    )
    return str(found[2]) if found else None


async def _declared(engine: Engine, site: Site, name: str) -> str | None:
    """The declaration that is spelt most like a name, as it is written here."""
    if name in _NOTATION:
        return _NOTATION[name]
    await engine.await_index(site)
    _, names = await engine.retrievers.at(site.scope).names(site.scope)
    parts = name.count(".") + 1
    # The file's own come last, and are the likeliest to be meant.
    ordered = sorted(names, key=lambda full: -max(full.count("."), parts))[::-1]
    full = _nearest(name, {full: ".".join(full.split(".")[-parts:]) for full in ordered})
    return full and (await as_written(site.scope, [full], None))[0]


async def _undeclared(site: Site) -> list[str]:
    """Lean tells them, when it reads the statement with automatic binding switched off."""
    command = site.baseline.command
    strict = Edit(command.node.start, command.node.start, "set_option autoImplicit false in\n")
    verdict = await site.check(strict.applied_to(command.text), READ_SECONDS, trusted=True)
    errors = [*errors_of(site.baseline), *(errors_of(verdict) if verdict else ())]
    return list(dict.fromkeys(a or b for a, b in _UNKNOWN.findall("\n".join(errors))))


async def misspelt_names(engine: Engine, site: Site) -> tuple[UnknownName, ...]:
    """In a statement that does not elaborate."""
    names = [name for name in await _undeclared(site) if not _USUAL.fullmatch(name.split(".")[0])]
    return tuple([UnknownName(it, None, await _declared(engine, site, it), True) for it in names])


async def bound_names(engine: Engine, site: Site) -> tuple[UnknownName, ...]:
    """In a statement that elaborates, the names that Lean has bound automatically."""
    root = site.visits[0].goals[0]
    (outcome,) = await site.screen(root.state, [("intros", READ_SECONDS)])
    state = (outcome.goals or [root])[0].state
    goal, types = await site.describe(state), dict(parse_goal(await site.show(state)).hypotheses)
    roots = dict.fromkeys(name.partition(".")[0] for name in await _undeclared(site))
    declared = [name for name in types if name not in roots]
    used = {*goal.mentions, *(name for one in goal.hypotheses for name in one.mentions)}
    unused = [one.name for one in goal.hypotheses if not one.is_proof and one.name not in used]
    found = []
    for name in (name for name in roots if name in types):
        if usual := _USUAL.fullmatch(name):
            # A variable that the statement never uses is the one that was meant.
            meant = next((one for one in unused if types.get(one) == types[name]), None)
        else:
            local = None if name in _NOTATION else _nearest(name, declared)
            meant = local or await _declared(engine, site, name)
        found.append(UnknownName(name, types[name], meant, bool(meant) or not usual))
    return tuple(found)
