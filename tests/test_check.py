"""`tactful check`: every claim about a statement is one that Lean bears out."""

import asyncio
import json

import pytest
from editor import Editor, RequestError, judge

from copilot.check import check_statement
from copilot.engine import Engine
from copilot.errors import TactfulError

FILE = """set_option warningAsError true
opaque f : Nat → Nat
namespace N
def double (n : Nat) := 2 * n
variable (k : Nat)
/-- Wrong. -/
@[simp] private theorem grows : k < double k := by omega
end N
theorem gap (n : Nat) : f (f n) = n := sorry
theorem turned (m : Nat) : m = f (f m) := sorry
theorem «my own».small (n : Nat) : n < 3 := sorry
opaque g : Int → Int
theorem garbled (n : Nat) : n + = 1 := sorry
"""


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("check") / "A.lean"


@pytest.fixture(scope="module")
def running():
    with asyncio.Runner() as runner:
        yield runner.run, (engine := Engine(["model"]))
        runner.run(engine.close())


@pytest.fixture
def check(running, path):
    run, engine = running

    def check(statement, same_as=None, text=FILE):
        return run(check_statement(engine, path, text, statement, same_as, 1.0)).to_json()

    return check


@pytest.mark.parametrize(
    "statement",
    [
        "∀ n : Nat, n - 1 < n",
        "(n : Nat) : n - 1 < n -- a comment",
        "/-- Doc. -/\r\n@[simp] lemma gap (n : Nat) :\r\n    n - 1 < n := by\r\n  linarith",
        "/- A note. -/ example (n : Nat) : n - 1 < n := by omega",
        "theorem N.t : ∀ n, n - 1 < double n\n  | 0 => sorry\n  | _ + 1 => sorry",
    ],
)
def test_a_statement_may_be_written_in_any_form(check, statement):
    found = check(statement)
    assert (found["ok"], found["counterexample"]["values"]) == (False, {"n": "0"})


def test_a_theorem_of_the_file_is_checked_where_it_stands(check):
    assert check("grows")["counterexample"]["values"] == {"k": "0"}
    found = check("gap")
    assert (found["ok"], found["result"]) == (True, "open")
    assert found["advice"]["counterexampleSearch"] == "cannot evaluate"
    assert check("small")["counterexample"]["values"] == {"n": "3"}


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("garbled", "cannot parse garbled: mend line 13"),
        ("open Nat in\ntheorem t : succ 0 = 1 := rfl", "put `open`"),
        ("import Std\n\nexample : 1 = 1", "put `import`"),
    ],
)
def test_what_is_no_statement_is_refused_with_the_remedy(check, statement, reason):
    with pytest.raises(TactfulError, match=reason):
        check(statement)


@pytest.mark.parametrize(
    ("statement", "error", "meant"),
    [
        ("(n : Nat) : n + = 3", "unexpected token '='", []),
        ("∀ n : Nat, (n = 3", "unexpected end of the statement", []),
        ("Nat", "the statement is not a proposition", []),
        ("(xs : List α) : xs.lenght = 0", "lenght", ["List.length"]),
        ("(x : ℕ) : x + 0 = x", "failed to synthesize", ["Nat"]),
        ("(n : Nat) (h : n = sorry) : n = 1", "has a `sorry`", []),
        ("doubel 2 = 4", "doubel", ["N.double"]),
    ],
)
def test_a_statement_that_does_not_elaborate(check, statement, error, meant):
    found = check(statement)
    assert (found["ok"], found["elaborates"]) == (False, False)
    assert error in found["errors"][0]
    assert [one["meant"] for one in found["unknownNames"]] == meant


@pytest.mark.parametrize(
    ("statement", "name", "meant"),
    [
        ("(count : Nat) : cuont * count = count * cuont", "cuont", "count"),
        ("(n : Nat) : N.double m = 2 * m", "m", "n"),
        ("(x : ℤ) : x = x", "ℤ", "Int"),
        ("(xs : List α) : xs.reverse.length = xs.length", "α", None),
    ],
)
def test_a_name_that_lean_binds_is_a_problem_only_if_it_looks_like_a_slip(
    check, statement, name, meant
):
    found = check(statement)
    assert [(one["name"], one["meant"]) for one in found["unknownNames"]] == [(name, meant)]
    assert (found["result"], found["ok"]) == ("proved", meant is None)


def test_contradictory_hypotheses_come_with_their_proof(check, toolchain):
    statement = "∀ n : Nat, n < 3 → 5 < n → f n = 0"
    found = check(statement)
    assert not found["ok"]
    proof = found["contradiction"].replace("\n", "\n  ")
    theorem = f"opaque f : Nat → Nat\nexample : {statement} := by\n  {proof}"
    assert judge(toolchain, theorem) == ([], False)
    assert check("(n : Nat) (h : n < 3) (k : 5 < n) : False")["ok"]


@pytest.mark.parametrize(
    ("statement", "needless"),
    [
        ("(n m : Nat) (h : 0 < m) (k : n < 3) : n + n < 6", [("h : 0 < m", "unused")]),
        ("∀ n : Nat, 2 < n → 0 < n → f n = 0", [("0 < n", "implied")]),
        ("(n : Nat) (h : 0 < n) (k : n ≠ 0) : n - 1 < n", [("k : n ≠ 0", "implied")]),
        ("(a : Array Nat) (h : 0 < a.size) : a[0] < a[0] + 1", []),
    ],
)
def test_the_needless_hypotheses_can_all_go_together(check, statement, needless):
    found = check(statement)
    assert [(one["hypothesis"], one["reason"]) for one in found["needless"]] == needless
    assert (found["contradiction"], found["hypothesesHoldFor"] is None) == (None, False)


@pytest.mark.parametrize(
    ("statement", "lemmas"),
    [
        ("(a b : List Nat) : a.length + b.length = (a ++ b).length", ["List.length_append"]),
        ("∀ a b : Nat, a ≤ b → b ≤ a → a = b", ["Nat.le_antisymm"]),
        ("(xs : List Nat) (h : xs ≠ []) : 0 < xs.length", ["List.length_pos_iff"]),
        ("2 + 2 = 4", []),
        ("(n : Nat) (h : f n = n + 7) : f n = n + 7", []),
        ("(m : Nat) : f (f m) = m", []),
    ],
)
def test_only_a_proved_lemma_that_states_it_counts_as_the_library(check, statement, lemmas):
    names = [one["name"] for one in check(statement)["library"]]
    assert set(lemmas) <= set(names) if lemmas else not names


@pytest.mark.parametrize(
    ("first", "second", "verdict", "values"),
    [
        ("(n : Nat) : n > 0", "∀ m : Nat, m ≥ 1", "equivalent", None),
        ("(n : Nat) : n > 0", "(n : Nat) : n > 1", "different", {"n": "1"}),
        ("∀ a b, a < b → f a = b", "∀ b a, f a ≠ b → b ≤ a", "equivalent", None),
        ("∀ a, f a = 0", "¬ ∃ a, 0 < f a", "equivalent", None),
        ("∀ a, f a = 0", "∀ a, f a = 1", "unknown", None),
        ("∀ n : Nat, n = n", "1 < 2", "both true", None),
        ("1 < 2", "∀ n : Nat, n = 0", "different", {"n": "1"}),
        ("1 < 2", "1 < nope 2", "broken", None),
        ("∀ n : Nat, n = 0", "1 = 2", "both false", {}),
        ("(n : Nat) : g n = 0", "(n : Int) : g n = 0", "unknown", None),
        ("(α : Sort u) (a b : α) : a = b", "(α : Prop) (a b : α) : a = b", "unknown", None),
        (
            "(xs : List α) : f xs.length = 0",
            "∀ {β} (l : List β), f l.length < 1",
            "equivalent",
            None,
        ),
        ("gap", "turned", "equivalent", None),
        ("(k : Nat) : k < 2 * k", "grows", "equivalent", None),
        ("∀ a b : Nat, b + a = a + b", "Nat.add_comm", "both true", None),
    ],
)
def test_two_wordings(check, first, second, verdict, values):
    found = check(first, second)["sameAs"]
    assert (found["verdict"], found["values"]) == (verdict, values)


def test_a_statement_starts_no_command_and_runs_no_code(check, running, path):
    write = 'IO.FS.writeFile "ran" ""'
    term = f"(by_elab do {write}; return Lean.mkNatLit 0)"
    command = f'elab "#go" : command => {write}\n#go\ntheorem u : True'
    text = f'import Lean\nmacro "hidden" : term => `({term})\n'
    refused = [
        f"{term} = 0",
        f"(n := {term}) : hidden = n",
        f"{term} = (",
        '(include_str "A.lean") = ""',
        "(by native_decide : 1 = 1) = rfl",
        f"True := trivial\n{command}",
        " ",
    ]
    for statement in refused:
        with pytest.raises(TactfulError):
            check(statement, text=text)
    for statement in (f"True\n{command}", f"True)\n{command} ∧ (True", "True /-", command):
        assert not check(statement, text=text)["elaborates"]
    with pytest.raises(TactfulError, match="mend its last lines"):
        check(f"-/ {command}", text=f"{text}/- never closed\n")

    async def read_as_patterns(engine):
        async with engine.workspace.open(path, text, len(text), len(text)) as site:
            asked = ({"pattern": f"{it} = 0", "types": []} for it in (term, "hidden", "1"))
            return [bool(await site.scope.call("premises/pattern", it)) for it in asked]

    run, engine = running
    assert run(read_as_patterns(engine)) == [False, False, True]
    assert not (path.parent / "ran").exists()


def test_the_command(tactful, tmp_path):
    done = tactful("check", "∀ a b : Nat, a + b = b + a", "--without=model", cwd=tmp_path)
    assert done.returncode == 0
    assert "already proved, as `Nat.add_comm`" in done.stdout
    (tmp_path / "A.lean").write_text(FILE, "utf-8")
    done = tactful("check", "N.grows", "--file=A.lean", "--json", "--without=model", cwd=tmp_path)
    assert (done.returncode, json.loads(done.stdout)["result"]) == (1, "false")
    assert tactful("check", "True", "--file=B.lean", cwd=tmp_path).returncode == 2


def test_the_quick_fix_on_a_theorem(path):
    with Editor({"searchSeconds": 1, "without": ["model"]}) as editor:
        _, at = editor.open(path, FILE.replace(": k <", ": ‸k <"))

        def checks(position, trigger):
            context = {"diagnostics": [], "triggerKind": trigger}
            params = {**at, "range": {"start": position, "end": position}, "context": context}
            return [a for a in editor.request("textDocument/codeAction", params) if "command" in a]

        on_definition = {"line": 3, "character": 6}
        assert checks(at["position"], 2) == checks(on_definition, 1) == []
        (action,) = checks(at["position"], 1)
        editor.request("workspace/executeCommand", action["command"])
        (shown,) = editor.notifications_of("window/showMessage")
        assert shown == {"type": 2, "message": "Tactful: The statement is false for k := 0."}
        assert editor.request("tactful/checkStatement", at)["goal"] == "k : Nat\n⊢ k < double k"
        with pytest.raises(RequestError, match="there is no theorem here"):
            editor.request("tactful/checkStatement", {**at, "position": on_definition})
