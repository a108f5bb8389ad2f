"""What a tactic of Mathlib or of Lean 3 is called where it is not imported."""

import re
from collections.abc import Callable

from copilot.lean.textual.source import outside_brackets

PLACEHOLDER = "done"
"""It parses, and fails at any goal."""

ALIASES = {
    "Nat.strong_induction_on": "Nat.strongRecOn",
    "Nat.strongInductionOn": "Nat.strongRecOn",
    "Nat.strong_rec_on": "Nat.strongRecOn",
    "congr_arg": "congrArg",
    "congr_fun": "congrFun",
    "by_contra": "Classical.byContradiction",
    "em": "Classical.em",
    "not_not": "Classical.not_not",
    "not_forall": "Classical.not_forall",
    "le_rfl": "(Nat.le_refl _)",
}
_NEGATIONS = (
    "Classical.not_forall, Classical.not_not, not_exists, not_and, not_or, ne_eq, "
    "Nat.not_le, Nat.not_lt, Int.not_le, Int.not_lt"
)
_CLOSERS = ["grind", "omega", "simp_all"]


def items(text: str) -> list[str]:
    """Those of a list with commas."""
    cuts = [found.start() for found in outside_brackets(",", text) if found[0] == ","]
    parts = (text[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(text)], strict=True))
    return [" ".join(part.split()) for part in parts if part.strip()]


def clause(text: str, keyword: str) -> tuple[str, str]:
    """What comes before a keyword, and what after it."""
    for found in outside_brackets(rf"(?<![\w'.]){keyword}(?![\w'])", text):
        return text[: found.start()].strip(), text[found.end() :].strip()
    return text.strip(), ""


def _listed(text: str) -> list[str]:
    found = re.search(r"\[(.*)\]", text, re.S)
    return items(found[1]) if found else []


def _arithmetic(rest: str) -> list[str]:
    hints = [f"have := {hint}; " for hint in _listed(rest)]
    facts = dict.fromkeys(["", "".join(hints), *hints])
    return [fact + closer for fact in facts for closer in ("omega", "grind")]


def _normalizing(rest: str) -> list[str]:
    place = clause(rest, "at")[1]
    spread = "simp only [Nat.mul_add, Nat.add_mul, Int.mul_add, Int.add_mul]"
    return [f"{spread} at {place}"] if place else ["grind", "omega", "ac_rfl", spread]


def _witnesses(rest: str) -> list[str]:
    rest = ", ".join(_listed(rest)) if rest.startswith("[") and len(_listed(rest)) > 1 else rest
    return [f"refine ⟨{rest}, ?_⟩", f"exists {rest}", f"exact ⟨{rest}⟩"]


def _conditions(rest: str) -> list[str]:
    place, names = clause(rest, "with")
    split = f"split {place}".strip()
    named = [f"{split} <;> rename_i {name}" for name in names.split()]
    whole = " <;> ".join([*named[:1], *(f"(try ({one}))" for one in named[1:])])
    forms = [whole] if named else [split, f"repeat' {split}"]
    # Mathlib's also closes the cases whose hypothesis has become absurd.
    closing = [f"({form}) <;> try contradiction" for form in forms]
    return [*closing, *forms] if place else [*forms, *closing]


def _contradiction(rest: str, then: str = "") -> list[str]:
    name = rest.split()[0] if rest else "this"
    starts = (
        f"false_or_by_contra; rename_i {name}",
        f"apply Classical.byContradiction; intro {name}",
    )
    return [start + then.format(name) for start in starts]


def _cases(rest: str) -> list[str]:
    subject, names = clause(rest, "with")
    if not names:
        return [f"cases {subject}"]
    parts = names.split()
    return [
        PLACEHOLDER,
        f"obtain ⟨{', '.join(parts)}⟩ := {subject}",
        f"rcases {subject} with {' | '.join(parts)}",
    ]


def _induction(rest: str) -> list[str]:
    return [PLACEHOLDER if clause(rest, "with")[1] else f"induction {rest}"]


def _abbreviation(rest: str) -> list[str]:
    binding, name = clause(rest, "with")
    left, _, value = (part.strip() for part in binding.partition(":="))
    variable, name = left.partition(":")[0].strip(), name or "this"
    return [
        f"generalize {name} : {value} = {variable} at *; symm at {name}",
        f"let {binding}; have {name} : {variable} = {value} := rfl",
    ]


def _side(side: str) -> Callable[[str], list[str]]:
    def translate(rest: str) -> list[str]:
        place, _, body = rest.partition("=>")
        margin = re.match(r"\n\s*", body)
        return [f"conv {place}=>{margin[0] + side if margin else f' {side};'}{body}"]

    return translate


def _nth(rest: str) -> list[str]:
    number, _, rules = rest.partition(" ")
    rules = rules if rules.startswith("[") else _bracketed(rules)
    return [f"rw (occs := [{number}]) {rules}", f"rw {rules}"]


def _bracketed(rest: str) -> str:
    rule, place = clause(rest, "at")
    return f"[{rule}] at {place}" if place else f"[{rule}]"


def _forward(form: str) -> Callable[[str], list[str]]:
    def translate(rest: str) -> list[str]:
        function, name = clause(rest, "at")
        function = f"({function})" if " " in function else function
        return [f"replace {name} := {form.format(function)} {name}"] if name else _CLOSERS

    return translate


def _converting(rest: str) -> list[str]:
    term = clause(rest, "using")[0]
    return [f"simpa using {term}", f"have := {term}; grind"]


def _fixed(*forms: str) -> Callable[[str], list[str]]:
    return lambda rest: [form.replace("…", rest).strip() for form in forms]


# From all that follows a tactic's name, the tactics that may do its work, likeliest first.
_TRANSLATIONS: dict[str, Callable[[str], list[str]]] = {
    "linarith nlinarith linarith! nlinarith! polyrith positivity bound": _arithmetic,
    "ring ring! ring1 ring_nf abel abel_nf noncomm_ring group": _normalizing,
    "norm_num norm_num1 field_simp": _fixed("simp …", "omega", "decide", "grind"),
    "tauto tauto! itauto aesop finish tidy cc hint library_search": _fixed(*_CLOSERS),
    """gcongr mono linear_combination interval_cases fin_cases mod_cases contrapose contrapose!
    wlog choose lift zify qify trans transitivity order nontriviality""": _fixed(*_CLOSERS),
    "use use! existsi": _witnesses,
    "split_ifs": _conditions,
    "push_neg": _fixed("simp …", f"simp only [{_NEGATIONS}] …"),
    "by_contra by_contradiction": _contradiction,
    "by_contra! by_contra'": lambda rest: _contradiction(rest, "; simp at {}"),
    "cases' cases": _cases,
    "induction' induction": _induction,
    "set": _abbreviation,
    "simp_rw": _fixed("simp only …", "rw …", "simp …"),
    "nth_rewrite nth_rw": _nth,
    "rw rwa erw rewrite": lambda rest: [f"{t} {_bracketed(rest)}" for t in ("rw", "rwa")],
    "conv_lhs": _side("lhs"),
    "conv_rhs": _side("rhs"),
    "apply": _forward("{}"),
    "apply_fun": _forward("congrArg {}"),
    "convert": _converting,
    "exacts": lambda rest: ["; ".join(f"exact {term}" for term in _listed(rest))],
    "absurd": _fixed("refine absurd … ?_"),
    "swap": _fixed("rotate_left"),
    "fconstructor econstructor": _fixed("constructor"),
    "refl reflexivity": _fixed("rfl"),
    "symmetry": _fixed("symm …"),
    "dec_trivial": _fixed("decide"),
    "assume": _fixed("intro …", "intro (…)"),
    "rintros": _fixed("rintro …"),
    "from": _fixed("exact …"),
}
TRANSLATIONS = {word: rule for words, rule in _TRANSLATIONS.items() for word in words.split()}
OLD_FORMS = {
    **dict.fromkeys(("cases", "induction"), r".*\bwith +[^\s|]"),
    **dict.fromkeys(("rw", "rwa", "erw", "rewrite"), r"(?!\[|\((occs|config))\S"),
    "apply": r".* at \S",
}
"""These are tactics of Lean itself, and foreign only if what follows them has this form."""
