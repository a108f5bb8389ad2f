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
# Such as `n`, `xs`, `α₁` and `ys'`, which people leave to Lean on purpose.
_USUAL = re.compile(r"[^\W\d]s?[\d₀-₉'_]*")


def _nearest(name: str, spellings: Mapping[str, str] | Iterable[str]) -> str | None:
    choices = spellings if isinstance(spellings, Mapping) else {one: one for one in spellings}
    found = process.extractOne(
        name, choices, scorer=OSA.distance, processor=str.lower, score_cutoff=1 + (len(name) > 5)
    )
    return str(found[2]) if found else None


async def _declared(engine: Engine, site: Site, name: str) -> str | None:
    """The declaration that is spelt most like a name, as it is written here."""
    await engine.await_index(site)
    _, names = await engine.retrievers.at(site.scope).names(site.scope)
    parts = name.count(".") + 1
    # The file's own come last, and are the likeliest to be meant.
    ordered = sorted(names[::-1], key=lambda full: max(full.count("."), parts))
    full = _nearest(name, {full: ".".join(full.split(".")[-parts:]) for full in ordered})
    return full and (await as_written(site.scope, [full], None))[0]


async def unknown_names(engine: Engine, site: Site) -> tuple[UnknownName, ...]:
    """Lean tells them, when it reads the statement with automatic binding switched off."""
    command = site.baseline.command
    strict = Edit(command.node.start, command.node.start, "set_option autoImplicit false in\n")
    verdict = await site.check(strict.applied_to(command.text), READ_SECONDS, trusted=True)
    said = _UNKNOWN.findall("\n".join(errors_of(verdict))) if verdict else []
    types, unused = dict[str, str](), list[str]()
    if broken := bool(errors_of(site.baseline)):
        names = [a or b for a, b in said]
    else:
        (outcome,) = await site.screen(site.visits[0].goals[0].state, [("intros", READ_SECONDS)])
        state = (outcome.goals or site.visits[0].goals)[0].state
        goal, types = (
            await site.describe(state),
            dict(parse_goal(await site.show(state)).hypotheses),
        )
        used = {*goal.mentions, *(name for one in goal.hypotheses for name in one.mentions)}
        unused = [it.name for it in goal.hypotheses if not it.is_proof and it.name not in used]
        names = [root for a, b in said if (root := (a or b).partition(".")[0]) in types]
    found = []
    for name in dict.fromkeys(names):
        if _USUAL.fullmatch(name):
            # A variable that the statement never uses is the one that was meant.
            meant = next((one for one in unused if types.get(one) == types[name]), None)
            if broken and name not in " ".join(errors_of(site.baseline)).split("`"):
                continue
        else:
            local = [one for one in types if one not in names]
            meant = _nearest(name, local) or await _declared(engine, site, name)
        suspect = broken or bool(meant) or not _USUAL.fullmatch(name)
        found.append(UnknownName(name, types.get(name), meant, suspect))
    return tuple(found)
