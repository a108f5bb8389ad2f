"""What an unknown or deprecated name may be called now."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from rapidfuzz import fuzz, process

from copilot.engine import Engine
from copilot.lean.names import IDENTIFIER, name_parts
from copilot.lean.scope import Scope
from copilot.lean.site import Message
from copilot.lean.syntax import IDENT, Syntax
from copilot.premises.retriever import as_written
from copilot.repair.dialects import ALIASES
from copilot.repair.draft import Change, Draft, Fault
from copilot.repair.spots import Spot, uses_index
from copilot.text import Edit

MOST_SPELLINGS = 12
MOST_VARIANTS = 4
LIKELY = 70.0
_LOCAL = re.compile(r"[a-z][\w']*|[A-Z][^A-Za-z]*")
_BINDERS = ("Term.explicitBinder", "Term.implicitBinder")
_PROJECTIONS = re.compile(r"(?<=_)([^.]+)(\.(mpr?|symm|trans|left|right))+$")
_QUOTED = re.compile(r"`([^`\s]+)`|'(\S+)'")


def _words(name: str) -> str:
    return re.sub(r"[._]|(?<=[a-z])(?=[A-Z])", " ", name).lower()


def _likeness(old: str, new: str) -> float:
    """From 0 to 100. A renaming changes, adds or moves a word, or moves to another namespace."""
    last, new_last = (_words(name.rpartition(".")[2]) for name in (old, new))
    whole = fuzz.ratio(old, ".".join(new.split(".")[-old.count(".") - 1 :]))
    return (
        whole + fuzz.token_sort_ratio(last, new_last) + fuzz.token_set_ratio(last, new_last)
    ) / 3


async def _in_scope(engine: Engine, scope: Scope, name: str) -> list[str]:
    """The declarations that are spelt most like a name, as they are written here."""
    namespace, names = await engine.retrievers.at(scope).names(scope)
    lasts = [full.rpartition(".")[2].replace("_", " ") for full in names]
    last = name.rpartition(".")[2].replace("_", " ")
    near = {
        index
        for scorer in (fuzz.ratio, fuzz.token_sort_ratio)
        for _, _, index in process.extract(last, lasts, scorer=scorer, limit=400)
    }
    # Many types have a lemma of the same name, and the file tells which of them are meant.
    spaces = {*namespace.split("."), *IDENTIFIER.findall(scope.text_before[-3000:])}

    def score(index: int) -> float:
        foreign = sum(part not in spaces for part in names[index].split(".")[name.count(".") : -1])
        return _likeness(name, names[index]) - 8 * foreign - 0.01 * len(names[index])

    best = [names[index] for index in sorted(near, key=score, reverse=True)[:MOST_SPELLINGS]]
    return list(filter(None, await as_written(scope, best, None)))


async def _by_meaning(engine: Engine, scope: Scope, name: str) -> list[str]:
    """A name that was made up still says in words what the lemma states."""
    if len(words := _words(name).split()) < 2:
        return []
    found = await engine.retrievers.at(scope).search(scope, " ".join(words), MOST_SPELLINGS)
    names = [premise.name for premise in found if premise.imported]
    return list(filter(None, await as_written(scope, names, None)))


async def bridges(engine: Engine, scope: Scope, fault: Fault) -> list[str]:
    """Lemmas that speak of where a term's type differs from the one that is expected."""
    had, _, wanted = fault.message.text.partition("has type")[2].partition("expected to have type")
    if not wanted or not uses_index(engine):
        return []
    differing = Counter(IDENTIFIER.findall(had))
    differing.subtract(IDENTIFIER.findall(wanted))
    parts = name_parts(" ".join(name for name, count in differing.items() if count))
    return await _by_meaning(engine, scope, "_".join(sorted(it for it in parts if len(it) > 2)[:6]))


async def _namesakes(scope: Scope, name: str, spot: Spot | None) -> list[str]:
    """Mathlib states for all types what Lean has for each, and Lean 3 had `nat.` for `Nat.`."""
    types = [h.head for h in spot.goal.hypotheses if h.head and not h.is_proof] if spot else []
    spaces = dict.fromkeys([*types, "Nat", "Int", "List"])
    names = [name[0].upper() + name[1:]] if "." in name else [f"{it}.{name}" for it in spaces]
    known = await as_written(scope, names, None) if scope.has_queries else []
    return [new for new in [ALIASES.get(name), *known] if new]


def _quoted(message: Message) -> list[str]:
    return [found[1] or found[2] for found in _QUOTED.finditer(message.text)]


def names_in(draft: Draft, start: int, stop: int) -> list[Syntax]:
    return [token for token in draft.command.tokens_in(start, stop) if token.kind == IDENT]


def written(draft: Draft, message: Message) -> tuple[int, str] | None:
    """The name that a message is about: where it is, and as the proof spells it."""
    quoted = next(iter(_quoted(message)), "")
    if "nvalid field" not in message.text:
        quoted = _PROJECTIONS.sub(r"\1", quoted)  # Lean reports all of `List.gone.mp`.
    last = quoted.rpartition(".")[2]
    for found in names_in(draft, message.start, min(message.stop + 1, draft.stop)):
        parts = found.text.split(".")
        if last in parts:
            cut = len(parts) - parts[::-1].index(last)
            # Of `h.foo`, only the field is unknown.
            if "nvalid field" in message.text:
                return found.start + len(".".join(parts[:cut])) - len(last), last
            return found.start, ".".join(parts[:cut])
    return None


def _renamings(draft: Draft, at: int, stop: int, old: str, new: str) -> Iterator[Change]:
    """The name is replaced in the rest of its block, or else only where Lean complains."""
    text = draft.text
    prefix = r"(?<=\.)" if text[at - 1] == "." else r"(?<![\w'.])"
    pattern = re.compile(rf"{prefix}{re.escape(old)}(?![\w'!?])")
    uses = (pattern.finditer(text, max(n.start, at), n.stop) for n in names_in(draft, at, stop))
    starts = [use.start() for found in uses for use in found] or [at]
    is_local = "." not in new + old and len(old) <= 3
    is_namesake = old.lower() == new.lower() or (len(old) > 4 and new.partition(".")[2] == old)
    is_certain = is_namesake or ALIASES.get(old) == new
    # Some constant of the library is spelt nearly like any short word.
    is_alike = _likeness(old, new) >= LIKELY and (len(old) > 5 or "." not in new)
    likely = is_alike or is_local or is_certain
    for chosen in dict.fromkeys([tuple(starts), (at,)]):
        pieces = [Edit(start, start + len(old), new) for start in chosen]
        change = Change.of(pieces, text, "name", f"replace {old} with {new}")
        yield replace(change, likely=likely, is_certain=is_certain)


def successors(draft: Draft, warning: Message) -> Iterator[Change]:
    """The name that a deprecation recommends, written as briefly as the old one if possible."""
    place, advised = written(draft, warning), _quoted(warning)[1:2]
    if place and advised:
        at, old = place
        parts = advised[0].split(".")
        forms = [".".join(parts[-old.count(".") - 1 :]), advised[0]]
        if "." in old and not _quoted(warning)[0].endswith(old):
            forms.insert(0, f"{old.rpartition('.')[0]}.{parts[-1]}")  # As in `h.foo`.
        for new in dict.fromkeys(forms):
            yield from _renamings(draft, at, at, old, new)


def as_function(draft: Draft, fault: Fault) -> Iterator[Change]:
    """Mathlib's `h.trans` for Lean's `Nat.le_trans h`."""
    missing = re.search(r"does not contain `(\S+)\.([^.`]+)`", fault.heading)
    for token in names_in(draft, fault.message.start, fault.message.stop) if missing else ():
        assert missing
        if (subject := token.text.removesuffix(f".{missing[2]}")) != token.text:
            new = f"{missing[1]}_{missing[2]} {subject}"
            edit = Edit(token.start, token.stop, new)
            yield Change(edit, "name", f"replace {token.text} with {new}", True)


async def variants(engine: Engine, scope: Scope, draft: Draft, fault: Fault) -> list[Change]:
    """A name that no longer fits may have left its old meaning to one with a longer name."""
    heads = names_in(draft, fault.message.start, fault.message.stop)[:1]
    if not heads or not uses_index(engine) or heads[0].start > fault.message.start + 1:
        return []
    old = heads[0].text.rpartition(".")[2]
    _, names = await engine.retrievers.at(scope).names(scope) if len(old) > 4 else ("", [])
    lasts = {name.rpartition(".")[2] for name in names}
    longer = sorted((it for it in lasts if it.startswith(old) and it != old), key=len)
    at = heads[0].stop - len(old)
    return [
        Change(Edit(at, heads[0].stop, new), "name", f"replace {old} with {new}", True)
        for new in longer[:MOST_VARIANTS]
    ]


async def renamings(
    engine: Engine, scope: Scope, draft: Draft, fault: Fault, spot: Spot | None
) -> list[Change]:
    if not (place := written(draft, fault.message)):
        return []
    at, old = place
    head = old.partition(".")[0]
    # Lean reports all of `h.symm` when it does not know `h`.
    if fault.heading.startswith("Unknown identifier") and _LOCAL.fullmatch(head) and len(head) <= 4:
        old = head
    is_field = draft.text[at - 1] == "."
    # Lean's own hints, as for an alternative of `cases`.
    scores = {new: _likeness(old, new) for new in _quoted(fault.message)[1:]}
    if not is_field and "." not in old:
        inner = names_in(draft, fault.step.start if fault.step else draft.start, at)
        bound = [name.text for name in inner if len(name.text) <= 4]
        local = [*spot.hypotheses, *bound] if spot else []
        binders = (n for n in names_in(draft, 0, at) if n.parent and n.parent.kind in _BINDERS)
        local += [name.text for name in binders]
        bonus = 0 if "_" in old and len(old) > 8 else 60
        for rank, new in enumerate(dict.fromkeys(local)):
            # One that nothing mentions any more is the likeliest to have been renamed.
            unused = not re.search(rf"\b{re.escape(new)}\b", draft.text[at : draft.stop])
            scores[new] = _likeness(old, new) + bonus + 20 * unused - rank
    if uses_index(engine):
        meant = [name for name in _quoted(fault.message) if name.endswith(f".{old}")]
        for rank, new in enumerate(await _in_scope(engine, scope, next(iter(meant), old))):
            scores.setdefault(new, _likeness(old, new) - rank)
        for rank, new in enumerate(await _by_meaning(engine, scope, old)):
            scores[new] = _likeness(old, new) + 10 - rank
        for rank, premise in enumerate(await spot.premises() if spot else ()):
            scores[premise.text] = _likeness(old, premise.text) + 15 - rank / 4
    if not is_field and (len(old) > 4 or old in ALIASES):
        for rank, new in enumerate(await _namesakes(scope, old, spot)):
            scores[new] = 300 - rank
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    if is_field:
        ranked = [new.rpartition(".")[2] for new in ranked]
    stop = fault.step.block.stop if fault.step else draft.stop
    return [
        change
        for new in dict.fromkeys(ranked)
        if new != old
        for change in _renamings(draft, at, stop, old, new)
    ]
