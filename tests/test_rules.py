"""The table of rules."""

import ast
import asyncio
import random
import re
import string
from pathlib import Path
from types import SimpleNamespace

import pytest

import copilot
from copilot.lean.goals import Definition, Goal, Hypothesis, Term
from copilot.propose import Candidate, Situation, Source, rules
from copilot.propose.automation import Automation
from copilot.propose.inductions import Inductions
from copilot.propose.inequalities import Inequalities
from copilot.propose.loops import Loops, closers
from copilot.propose.mathematics import Mathematics
from copilot.propose.structure import Structure


def test_every_rule_has_chances_and_a_time():
    for rule in (rule for rows in rules.table().values() for rule in rows):
        assert rule.chance > 0 and 0 <= rule.promise <= 1 and rule.ms > 0 < rule.seconds, rule


def test_a_list_of_lemmas_takes_many_items_and_goes_when_it_is_empty():
    rule = rules.Rule("", 0.5, r"simp [{own}, ← {name}] at {h}\ngrind [{none}]")
    slots = {"own": ["f", "{g}", "f"], "name": "x[0]", "h": "h", "none": []}
    assert rule.written(slots) == "simp [f, {g}, ← x[0]] at h\ngrind"


def test_the_way_to_a_goal_lowers_the_chances_of_a_repeated_kind():
    rule = rules.Rule("", 0.5, "fun_induction f", promise=0.5, again=0.1, after=0.5)
    first = Candidate.of(rule, {}, 1, [rules.INTRO])
    third = Candidate.of(rule, {}, 1, [rules.INDUCTION, rules.INTRO, rules.FUN_INDUCTION])
    assert (first.chance, first.promise) == (0.5, 0.5)
    assert (third.chance, round(third.promise, 6)) == (0.25, 0.005)


@pytest.fixture(scope="module")
def modules():
    folders = (Path(copilot.__file__).parent / it for it in ("propose", "engine"))
    return [ast.parse(it.read_text("utf-8")) for one in folders for it in one.glob("*.py")]


def called(node):
    return ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else None


def test_an_occasion_that_a_call_spells_out_has_rows_and_gets_their_slots(modules):
    checked = 0
    for function in (it for module in modules for it in module.body):
        nodes = list(ast.walk(function))
        shared = [word.arg for it in nodes if called(it) == "partial" for word in it.keywords]
        for call in (it for it in nodes if called(it) in ("offer", "forms", "factor")):
            first, given = call.args[0], {"own", *shared, *(word.arg for word in call.keywords)}
            options = (first.body, first.orelse) if isinstance(first, ast.IfExp) else (first,)
            for occasion in (it.value for it in options if isinstance(it, ast.Constant)):
                rows, checked = rules.table()[occasion], checked + 1
                if called(call) == "factor":
                    assert [row.tactic for row in rows] == [""], occasion
                pieces = (it for row in rows for it in string.Formatter().parse(row.tactic))
                # What a `**` passes is left to the test on random goals.
                assert None in given or {it[1] for it in pieces} - {None} <= given, occasion
    assert checked > 100


def test_no_occasion_is_left_that_the_code_cannot_name(modules):
    nodes = [it for module in modules for it in ast.walk(module)]
    spelled = {it.value for it in nodes if isinstance(it, ast.Constant)}
    composed = [
        "".join(re.escape(it.value) if isinstance(it, ast.Constant) else ".+" for it in text.values)
        for text in nodes
        if isinstance(text, ast.JoinedStr)
    ]
    patterns = [it for it in composed if re.search("[a-z]{2}", it)]
    for occasion in {it.removesuffix(" and a function") for it in rules.table()} - spelled:
        assert any(re.fullmatch(it, occasion) for it in patterns), occasion


ARITIES = {
    1: "Neg.neg Inv.inv abs Nat.cast Array.toList Finset.range Nat.factorial f",
    2: "HAdd.hAdd HSub.hSub HMul.hMul HDiv.hDiv HMod.hMod HPow.hPow Nat.gcd HAppend.hAppend "
    "List.cons List.take Finset.sum",
}
NAMES = ["x", "ih", "«{a} (»", "r?"]


def random_goal(chance):
    """A function may be given too few arguments or too many, and a large goal's terms are cut."""

    def cut(*parts):
        return () if chance.random() < 0.05 else parts

    def value(depth):
        if not depth or chance.random() < 0.3:
            number = Term("number", chance.choice(["0", "1", "2", "3", str(10**400)]))
            return chance.choice([number, Term("variable", chance.choice(NAMES))])
        arity = chance.choice([1, 2, 2, 2])
        head, count = (
            chance.choice(ARITIES[arity].split()),
            arity + chance.choice([-1, 1, *[0] * 9]),
        )
        return Term("constant", head, cut(*(value(depth - 1) for _ in range(count))))

    def type_():
        return Term("constant", chance.choice(["Nat", "Nat", "Int", "Real", "List", "Array"]))

    def claim(depth):
        name, shape = chance.choice(NAMES), chance.randrange(10) if depth else 9
        if shape < 2:
            body = Term("fun", name, cut(type_(), claim(depth - 1)))
            return Term("constant", "Exists", cut(body))
        if shape < 4:
            kind, domain = ("∀", type_()) if shape == 2 else ("→", claim(0))
            return Term(kind, name, cut(domain, claim(depth - 1)))
        if shape == 4:
            return Term("constant", chance.choice(["And", "Or"]), cut(claim(0), claim(depth - 1)))
        head = chance.choice(["Eq", "Eq", "Ne", "LE.le", "LT.lt", "GT.gt", "Dvd.dvd"])
        return Term("constant", head, cut(value(2), value(3)))

    values = [Hypothesis(it, type_(), False, None, 2, True) for it in NAMES]
    facts = [
        Hypothesis(name, it := claim(3), True, it.head, 1, mentions=tuple(NAMES[:1]))
        for name in ("h", "ih₁")[: chance.randrange(3)]
    ]
    target = claim(3)
    own = Definition("f", "f", "file", chance.random() < 0.5, loops=chance.random() < 0.5)
    rules = ("Exists.intro",) * (target.head == "Exists")
    return Goal(0, (*values, *facts), target, rules, definitions=(own,), mentions=tuple(NAMES))


class WithMathlib:
    """Every tactic parses, and none succeeds."""

    scope = SimpleNamespace(has_plugin=True, project=None, imports=(), module="A")

    async def parsing(self, tactics):
        return set(tactics)

    async def screen(self, state, scripts):
        return [SimpleNamespace(goals=None) for _ in scripts]


def proposed(goals):
    async def run():
        sources = [Automation(), Structure(), Inductions(None), Loops(), Inequalities()]
        for goal in goals:
            situation = Situation(WithMathlib(), goal, (), "", None)
            yield closers(situation)
            for source in (*sources, Mathematics()):
                yield await source.propose(situation)

    async def tactics():
        return {it.tactic async for some in run() for it in some}

    return asyncio.run(tactics())


def test_no_source_fails_on_an_odd_goal():
    tactics = proposed(random_goal(random.Random(seed)) for seed in range(600))
    assert {"linear_combination", "refine", "nlinarith"} <= {it.split()[0] for it in tactics}


def test_a_long_literal_list_is_no_trouble():
    items = Term("constant", "List.nil")
    for _ in range(2000):
        items = Term("constant", "List.cons", (Term("number", "0"), items))
    assert "simp" in proposed([Goal(0, (), Term("constant", "List.Nodup", (items,)))])


def test_a_bug_in_a_source_is_told_once_and_costs_only_its_candidates(caplog):
    class Broken(Source):
        name = "broken"

        async def propose(self, situation):
            return {}["slot"]

    source, told = Broken(), []
    source.on_problem = told.append
    assert [asyncio.run(source.ask(None)) for _ in range(2)] == [[], []]
    assert len(told) == 1 and "the broken source failed" in told[0]
    assert "KeyError" in caplog.text
