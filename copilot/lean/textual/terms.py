"""Reads a term that Lean printed without notation, where all is a binder or an application."""

import re
from collections.abc import Iterable
from typing import Literal

from copilot.lean.goals import Term
from copilot.lean.names import IDENTIFIER

_OPTIONS = ("notation", "fieldNotation", "coercions", "structureInstances")
WITHOUT_NOTATION = " ".join(
    [
        *(f"set_option pp.{option} false in" for option in _OPTIONS),
        *(f"set_option pp.{option} true in" for option in ("fullNames", "funBinderTypes")),
    ]
)
_TOKEN = re.compile(rf'(?:{IDENTIFIER.pattern})(?:✝[⁰¹²³⁴-⁹]*)?|-?\d+|"(?:\\.|[^"\\])*"|=>|:=|\S')
_CLOSERS = {"(": ")", "[": "]", "{": "}", "⦃": "⦄", "⟨": "⟩"}
_ENDS = {*_CLOSERS.values(), "→", ",", ":", "=>", ""}
_ARGUMENT = 1024
# Each with its precedence. Arithmetic groups to the left, and all else is written as if to neither.
_INFIX = {
    **{"Iff": ("↔", 20), "Or": ("∨", 30), "And": ("∧", 35), "Eq": ("=", 50), "Ne": ("≠", 50)},
    **{"LE.le": ("≤", 50), "LT.lt": ("<", 50), "GE.ge": ("≥", 50), "GT.gt": (">", 50)},
    **{"Dvd.dvd": ("∣", 50), "BEq.beq": ("==", 50), "HAppend.hAppend": ("++", 65)},
    **{"HAdd.hAdd": ("+", 65), "HSub.hSub": ("-", 65), "List.cons": ("::", 67)},
    **{"HMul.hMul": ("*", 70), "HDiv.hDiv": ("/", 70), "HMod.hMod": ("%", 70)},
    "HPow.hPow": ("^", 75),
}
Binder = tuple[str, Term]


class TermReader:
    """Whatever it does not understand becomes a term of the kind `other`."""

    def __init__(self, variables: Iterable[str] = ()) -> None:
        self._variables = list(variables)
        self._tokens: list[str] = []
        self._known: dict[object, Term] = {}
        self._precedence: dict[Term, int] = {}

    def read(self, text: str) -> Term:
        self._tokens = _TOKEN.findall(text)[::-1]
        return self._term()

    @property
    def _next(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def _takes(self, token: str) -> bool:
        return self._next == token and bool(self._tokens.pop())

    def _shared(self, term: Term, precedence: int = _ARGUMENT) -> Term:
        term = self._known.setdefault((term.kind, term.name, term.parts, term.printed), term)
        self._precedence[term] = precedence
        return term

    def _written(self, term: Term, least: int) -> str:
        return term.printed if self._precedence[term] >= least else f"({term.printed})"

    def _term(self) -> Term:
        if self._next in ("∀", "fun"):
            word = self._tokens.pop()
            return self._under("fun" if word == "fun" else "∀", self._binders())
        if self._next in _CLOSERS:
            before = list(self._tokens)
            if self._opens_binder() and (binders := self._binders()) and self._next == "→":
                return self._under("∀", binders)
            self._tokens = before
        atoms = []
        while self._next not in _ENDS:
            atoms.append(self._term() if self._next in ("∀", "fun") else self._atom())
        term = self._applied(*atoms) if atoms else self._shared(Term("other"))
        if self._takes("→"):
            body = self._term()
            printed = f"{self._written(term, 26)} → {body.printed}"
            return self._shared(Term("→", "", (term, body), printed), 25)
        return term

    def _opens_binder(self) -> bool:
        after = (token for token in reversed(self._tokens[:-1]) if not token[0].isidentifier())
        return self._next == "[" or next(after, "") == ":"

    def _binders(self) -> list[Binder]:
        binders: list[Binder] = []
        while self._next in _CLOSERS:
            named = ":" in self._tokens[-3:] or self._next != "["
            closer, names = _CLOSERS[self._tokens.pop()], []
            while named and self._next not in _ENDS:
                names.append(self._tokens.pop())
            self._takes(":")
            self._variables += names
            domain = self._enclosed(closer)
            del self._variables[len(self._variables) - len(names) :]
            binders += [(name, domain) for name in names or ["inst"]]
            self._variables += names
        del self._variables[len(self._variables) - sum(name != "inst" for name, _ in binders) :]
        return binders

    def _under(self, kind: Literal["∀", "fun"], binders: list[Binder]) -> Term:
        """The body after some binders, with them around it."""
        self._takes(",") or self._takes("=>") or self._takes("→")
        self._variables += [name for name, _ in binders]
        body = self._term()
        for name, domain in reversed(binders):
            self._variables.pop()
            sign = " =>" if kind == "fun" else ","
            printed = f"{kind} ({name} : {domain.printed}){sign} {body.printed}"
            body = self._shared(Term(kind, name, (domain, body), printed), 0)
        return body

    def _enclosed(self, closer: str) -> Term:
        """The first term up to a closing bracket. What follows it, such as its type, is dropped."""
        term = self._term()
        while self._next and not self._takes(closer):
            self._tokens.pop()
            self._term()
        return term

    def _atom(self) -> Term:
        token = self._tokens.pop()
        if token in _CLOSERS:
            inner = self._enclosed(_CLOSERS[token])
            return inner if token == "(" else self._shared(Term("other", "", (inner,), "⋯"))
        if token.isdecimal():
            return self._shared(Term("number", token, (), token))
        if token in self._variables:
            return self._shared(Term("variable", token, (), token))
        if token in ("Prop", "Type", "Sort"):
            return self._shared(Term("sort", "", (), token))
        if not IDENTIFIER.fullmatch(token):
            return self._shared(Term("other", "", (), token), _ARGUMENT * (token[0] != "-"))
        if re.search(r"\.match_\d+$", token):
            return self._shared(Term("match", token, (), token))
        return self._shared(Term("constant", token, (), "[]" if token == "List.nil" else token))

    def _applied(self, head: Term, *arguments: Term) -> Term:
        if not arguments or head.kind == "sort":
            return head
        if head.head == "OfNat.ofNat" and arguments[0].kind == "number":
            return arguments[0]
        if head.head in _INFIX and len(arguments) == 2:
            (sign, precedence), (left, right) = _INFIX[head.name], arguments
            least = precedence + (precedence not in (65, 70))
            printed = f"{self._written(left, least)} {sign} {self._written(right, precedence + 1)}"
        else:
            precedence = _ARGUMENT - 1
            printed = " ".join(self._written(term, _ARGUMENT) for term in (head, *arguments))
        if head.parts:
            return self._shared(Term("other", "", (head, *arguments), printed), precedence)
        return self._shared(Term(head.kind, head.name, arguments, printed), precedence)
