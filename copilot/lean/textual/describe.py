"""A goal as terms, from its print without notation and from `#print` of its constants."""

import re
from collections.abc import Iterator, Mapping

from copilot.lean.goals import Definition, Goal, Hypothesis, Term
from copilot.lean.textual.constants import Constant
from copilot.lean.textual.goals import parse_goal
from copilot.lean.textual.terms import TermReader

# These are fields of classes, whose instances Lean's print leaves out.
_UNFOLDS_TO = {"Dvd.dvd": "Exists"}
_BINDERS = {
    **dict.fromkeys(("Not", "Ne"), (("", True),)),
    "HasSubset.Subset": (("x", False), ("", True)),
}
_MADE_BY_LEAN = re.compile(r"\._|\.(?:brecOn|casesOn|recOn|below)(?:_\d+)?$|(?:^|\.)inst[A-Z]")


def _free(term: Term, bound: frozenset[str] = frozenset()) -> Iterator[Term]:
    """The subterms that have no bound variable, outermost first."""
    if not (bound and any(p.kind == "variable" and p.name in bound for p in term.subterms())):
        yield term
    for part in term.parts:
        yield from _free(part, bound | {term.name} if term.kind in ("∀", "fun") else bound)


def _is_writable(term: Term) -> bool:
    return not any(part.kind in ("other", "match", "sort") for part in term.subterms())


def _constants(*terms: Term) -> list[str]:
    parts = (part for term in terms for part in term.subterms())
    return list(dict.fromkeys(part.name for part in parts if part.kind == "constant"))


class Description:
    def __init__(self, printed: str, constants: Mapping[str, Constant]) -> None:
        """`constants` must have gained all that is `missing` before the goal is asked for."""
        goal, self._known = parse_goal(printed), constants
        reader = TermReader(name for name, _ in goal.hypotheses)
        self._types = {n: reader.read(type_) for n, type_ in goal.hypotheses if "✝" not in n}
        self._target = reader.read(goal.target)

    @property
    def missing(self) -> list[str]:
        """Constants of the goal, and of the definitions in it that matter."""
        names = _constants(self._target, *self._types.values())
        for constant in [self._known[name] for name in names if name in self._known]:
            if constant.body and constant.origin == "file":
                names += _constants(constant.body)
            elif constant.body and constant.is_predicate:
                names += _constants(constant.body)[:1]
        return [name for name in dict.fromkeys(names) if name not in self._known]

    def _constant(self, name: str) -> Constant:
        return self._known.get(name, Constant())

    def _is_proposition(self, term: Term) -> bool:
        head = term.conclusion
        if head.kind == "variable" and head.name in self._types:
            return self._types[head.name].conclusion.printed == "Prop"
        return head.kind == "match" or self._constant(head.head).is_predicate

    def _unfolded(self, term: Term) -> Term:
        constant = self._constant(term.head)
        return constant.body if constant.body and not constant.recursive else term

    def _inductive(self, term: Term) -> tuple[str | None, Constant]:
        name = _UNFOLDS_TO.get(term.head) or self._unfolded(term).head
        if name == "Exists":
            return name, Constant(True, None, ("Exists.intro",))
        constant = self._constant(name)
        return (None, Constant()) if constant.constructors is None else (name, constant)

    def _variables(self, term: Term) -> tuple[str, ...]:
        found = {part.name for part in term.subterms() if part.kind == "variable"}
        return tuple(name for name in self._types if name in found)

    def _hypothesis(self, name: str, type_: Term) -> Hypothesis:
        unfolds_to, inductive = self._inductive(type_)
        count = None if inductive.constructors is None else len(inductive.constructors)
        # A head such as `ite` does not tell, and there the name is the best sign.
        is_proof = self._is_proposition(type_) or (name.startswith(("h", "ih")) and not unfolds_to)
        is_proof &= type_.conclusion.kind != "sort" and not name.startswith(("head", "hd"))
        mentions = self._variables(type_)
        return Hypothesis(name, type_, is_proof, unfolds_to, count, inductive.recursive, mentions)

    def _binders(self, term: Term, unfolds: bool = True) -> tuple[tuple[str, bool], ...]:
        if term.kind in ("∀", "→"):
            domain, body = term.parts
            is_proof = term.kind == "→" or self._is_proposition(domain)
            return ((term.name.partition("✝")[0], is_proof), *self._binders(body, unfolds))
        if term.head in _BINDERS or not unfolds:
            return _BINDERS.get(term.head, ())
        return self._binders(self._unfolded(term), False)

    def _definitions(self, facts: list[Term], terms: list[Term]) -> Iterator[Definition]:
        direct = _constants(*facts)
        own = [it.body for it in map(self._constant, direct) if it.body and it.origin == "file"]
        nested = [name for name in _constants(*own) if self._constant(name).origin == "file"]
        for name in dict.fromkeys([*direct, *nested]):
            if (constant := self._constant(name)).body and not _MADE_BY_LEAN.search(name):
                calls = [t for t in terms if t.head == name and constant.recursive][:3]
                yield Definition(
                    name,
                    name,
                    constant.origin,
                    constant.recursive,
                    name in self._target.heads,
                    tuple(tuple(part.printed for part in call.parts) for call in calls),
                    int(name not in direct),
                    is_predicate=constant.is_predicate,
                )

    def _witnesses(self, terms: list[Term]) -> tuple[str, ...]:
        """A compound term's type is not known, and one of the wrong type fails at once."""
        if self._inductive(self._target)[0] != "Exists":
            return ()
        bound = [part.parts[0] for part in self._target.parts if part.kind == "fun"]
        variables = [name for name, type_ in self._types.items() if type_ in bound or not bound]
        values = [t for t in terms if t.parts and t.kind == "constant" and t not in bound]
        usable = [t.printed for t in values if _is_writable(t) and not self._is_proposition(t)]
        return (*variables, *usable)[:12]

    def goal(self, state: int) -> Goal:
        hypotheses = tuple(self._hypothesis(*pair) for pair in self._types.items())
        facts = [self._target, *(h.type for h in hypotheses if h.is_proof)]
        terms = list(dict.fromkeys(term for fact in facts for term in _free(fact)))
        conditions = (t.parts[0] for t in terms if t.head in ("ite", "dite") and t.parts)
        return Goal(
            state,
            hypotheses,
            self._target,
            self._inductive(self._target)[1].constructors or (),
            self._binders(self._target),
            tuple(self._definitions(facts, terms)),
            self._variables(self._target),
            self._witnesses(terms),
            tuple(dict.fromkeys(term.printed for term in conditions if _is_writable(term)))[:4],
        )
