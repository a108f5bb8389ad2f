"""Damages a proof as a change to the library would. It shares no code with the repair."""

import random
import re
from collections.abc import Callable, Iterator

from copilot.lean.names import IDENTIFIER
from copilot.lean.textual.source import code

Damage = Callable[[str, str, str, random.Random], Iterator[str]]
"""From the file before it, a statement and its proof: the damaged proofs."""

_TACTICS = re.compile(
    r"simp_\w+|by_\w+|\w+_goals?|rename_i|\w+_cast|split_ifs|fun_\w+|\w+_by|ac_rfl|subst_\w+"
    r"|infer_instance|rotate_\w+|with_\w+|solve_by_elim|apply_\w+|decreasing_\w+|false_or_\w+"
)
# Pairs of the kind that library renamings swap.
_SYNONYMS = [
    pair.split("/")
    for pair in "get/getElem length/size eq/def iff/eq left/fst right/snd succ/add_one nil/empty"
    " flatten/join flatMap/bind self/same comm/symm ne/not_eq pos/zero_lt mem/contains".split()
]


def _old_name(name: str, chance: random.Random) -> str:
    space, dot, last = name.rpartition(".")
    words = last.split("_")
    i = chance.randrange(len(words) - 1)
    others = {a: b for pair in _SYNONYMS for a, b in (pair, pair[::-1])}
    forms = [
        [*words, chance.choice(["eq", "iff", "left", "self", "aux"])],
        [*words[:i], words[i + 1], words[i], *words[i + 2 :]],
        [*words[:i], words[i] + words[i + 1].capitalize(), *words[i + 2 :]],
        [*words[: i + 1], *words[i + 2 :]] if len(words) > 2 else [last + "'"],
        *([[others.get(word, word) for word in words]] * 2 * bool(others.keys() & words)),
    ]
    return space + dot + "_".join(chance.choice(forms))


def _renamed(proof: str, old: str, new: str) -> str:
    return re.sub(rf"(?<![\w'.]){re.escape(old)}(?![\w'?!])", lambda _: new, proof)


def renamed_lemma(before: str, statement: str, proof: str, chance: random.Random) -> Iterator[str]:
    for name in dict.fromkeys(IDENTIFIER.findall(code(proof))):
        last = name.rpartition(".")[2]
        is_local = name in statement or re.match(r"i?h\w?_", last)
        if "_" in last.strip("_") and not is_local and not _TACTICS.fullmatch(name):
            yield _renamed(proof, name, _old_name(name, chance))


def renamed_hypothesis(
    before: str, statement: str, proof: str, chance: random.Random
) -> Iterator[str]:
    for name in dict.fromkeys(re.findall(r"[({]([hH][\w']{0,3}) :", statement)):
        if old := [o for o in ("h", "H", "hyp", "h₀", "hx", "w") if o not in proof.split()]:
            yield _renamed(proof, name, chance.choice(old))


def _steps(proof: str) -> Iterator[re.Match[str]]:
    """The tactics that take one line or a part of one."""
    step = r"(?:(?<=\n) +(?:· )?|(?<!<); |by |=> )([a-z](?:[^\n;]|(?<=<);)*?)(?=; |\n|$)"
    for found in re.finditer(step, code(proof)):
        balanced = all(found[1].count(a) == found[1].count(b) for a, b in ("()", "[]", "⟨⟩"))
        if balanced and not re.search(r"(\bby|=>|with|<;>|,|:=|:|using)$", found[1]):
            yield found


def missing_step(before: str, statement: str, proof: str, chance: random.Random) -> Iterator[str]:
    for step in _steps(proof):
        start, stop = step.span(1)
        margin = "\n" + " " * (start - proof.rfind("\n", 0, start) - 1)
        if following := re.compile(rf"; |{margin}(?=[^\s|])").match(proof, stop):
            yield proof[:start] + proof[following.end() :]
        elif step[0].startswith("; ") or (
            step[0][: -len(step[1])].isspace()
            and not re.search(r"(\bby|=>|<;>|,|:=)$", proof[:start].rstrip())
        ):
            yield proof[:start].rstrip("; \n") + proof[stop:]


def needless_step(before: str, statement: str, proof: str, chance: random.Random) -> Iterator[str]:
    """A step that an earlier one has come to do too."""
    for step in _steps(proof):
        stop = step.end(1)
        own_line = re.fullmatch(r" +(· )?", step[0][: -len(step[1])])
        gap = "\n" + " " * len(own_line[0]) if own_line else "; "
        again = chance.choice([step[1], step[1], "rfl", "simp", "omega", "dsimp only"])
        yield proof[:stop] + gap + again + proof[stop:]


def changed_list(before: str, statement: str, proof: str, chance: random.Random) -> Iterator[str]:
    """A lemma that has come to be needed, or a rule that no longer applies."""
    lists = r"\b(rwa?|simp\w*(?: only)?|grind) \[([^\[\]⟨(]+)\]"
    stale = [rule.split(", ")[0] for tactic, rule in re.findall(lists, before) if "rw" in tactic]
    for found in re.finditer(lists, code(proof)):
        items, (start, stop) = found[2].split(", "), found.span(2)
        i = chance.randrange(len(items))
        if "rw" in found[1] and stale and (len(items) == 1 or chance.random() < 0.5):
            items.insert(i, chance.choice(stale[-5:]))
        else:
            del items[i]
        inside = f" [{', '.join(items)}]" if items else ""
        yield proof[: start - 2] + inside + proof[stop + 1 :]


DAMAGES: dict[str, Damage] = {
    "renamed lemma": renamed_lemma,
    "renamed hypothesis": renamed_hypothesis,
    "missing step": missing_step,
    "needless step": needless_step,
    "changed lemma list": changed_list,
}
