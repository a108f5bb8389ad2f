"""Reads the arithmetic in terms, and writes terms as Lean text."""

from copilot.lean.goals import Term
from copilot.propose.structure import atom

ORDERS = ("LE.le", "LT.lt", "GE.ge", "GT.gt")
FIELDS = ("Real", "Rat")
INTEGERS = ("Nat", "Int")
CASTS = ("Nat.cast", "Int.cast", "Rat.cast")
# The sign, and how tightly it binds its left and its right side.
_INFIXES = {
    "HAdd.hAdd": ("+", 65, 66),
    "HSub.hSub": ("-", 65, 66),
    "HMul.hMul": ("*", 70, 71),
    "HDiv.hDiv": ("/", 70, 71),
    "HMod.hMod": ("%", 70, 71),
    "HPow.hPow": ("^", 81, 80),
}
_TIGHTEST = 1024


def _with_precedence(term: Term) -> tuple[str, int]:
    parts = term.parts
    if term.head in _INFIXES and len(parts) == 2:
        sign, left, right = _INFIXES[term.head]
        return f"{written(parts[0], left)} {sign} {written(parts[1], right)}", min(left, right)
    if term.kind == "fun" and parts:
        return f"fun {term.name} => {written(parts[1])}", 0
    if term.kind not in ("constant", "variable", "number"):
        return "_", _TIGHTEST
    if len(parts) == 1 and term.head == "abs":
        return f"|{written(parts[0])}|", _TIGHTEST
    if len(parts) == 1 and term.head == "Inv.inv":
        return f"{argument(parts[0])}⁻¹", _TIGHTEST
    if len(parts) == 1 and term.head == "Neg.neg":
        return f"-{written(parts[0], 75)}", 65
    if len(parts) == 1 and term.head in CASTS:
        return f"↑{argument(parts[0])}", _TIGHTEST
    return " ".join([term.name, *map(argument, parts)]), _TIGHTEST - bool(parts)


def written(term: Term, precedence: int = 0) -> str:
    """In brackets if it binds less tightly than that."""
    text, own = _with_precedence(term)
    return text if own >= precedence else f"({text})"


def argument(term: Term) -> str:
    return written(term, _TIGHTEST)


def applied(function: str, *arguments: str) -> str:
    return " ".join([function, *map(atom, arguments)])


def is_variable(term: Term) -> bool:
    return term.kind == "variable" and not term.parts


def variables(term: Term) -> set[str]:
    return {part.name for part in term.subterms() if part.kind == "variable"}


def is_nonlinear(term: Term) -> bool:
    """Whether it has a power of a variable, or a product of two."""
    return any(
        it.parts and variables(it.parts[0]) and (it.head == "HPow.hPow" or variables(it.parts[-1]))
        for it in term.subterms()
        if it.head in ("HPow.hPow", "HMul.hMul")
    )


def sides(term: Term) -> tuple[Term, Term] | None:
    """The smaller and the larger side of an inequality."""
    if term.head not in ORDERS or len(term.parts) != 2:
        return None
    left, right = term.parts
    return (left, right) if term.head in ORDERS[:2] else (right, left)


def is_strict(term: Term) -> bool:
    return term.head in ("LT.lt", "GT.gt")


def positive(term: Term) -> Term | None:
    """The term of which a proposition says that it is greater than zero."""
    found = sides(term)
    return found[1] if found and is_strict(term) and found[0].number == 0 else None


def operands(term: Term, connective: str) -> list[Term]:
    """Of a nest of `And`, or of `Or`."""
    if term.head != connective or not term.parts:
        return [term]
    return [one for part in term.parts for one in operands(part, connective)]


def existence(term: Term) -> tuple[str, str, Term] | None:
    """Of `∃ x : T, claim`, those three parts."""
    if term.head != "Exists" or not term.parts:
        return None
    binder = term.parts[0]
    if binder.kind != "fun" or not binder.parts:
        return None
    return binder.name, binder.parts[0].head, binder.parts[1]
