"""A search that fails says what it has learnt, and all of that is so."""

import json
from textwrap import indent

import pytest
from editor import Editor, judge

DEFINITIONS = """opaque f : Nat → Nat
inductive C | a | b | c | d | e
def v : C → Nat | .a => 1 | .b => f 0 | .c => 3 | .d => f 1 | .e => 5
theorem real : f 7 ≤ f 7 + 1 := by omega
private theorem hollow (n : Nat) : f n ≤ f (n + 1) := sorry
"""
STATEMENTS = {
    "cases": ": ∀ x, 0 < v x",
    "parts": "(n : Nat) : f n = 0 ∧ n ≤ n + 1 ∧ f n = 1 ∧ (0 < n → n ≠ 0)",
    "lemmas": ": f 7 ≤ f 5 + 1",
    "tested": "(a b c : Nat) (h : 0 < a * b) : a ^ 3 + b ^ 3 ≠ c ^ 3",
    "starved": "(n : Nat) (h : f n = 3) : n = 4",
    "easy": ": 1 < 2",
    "wrong": "(n : Nat) : n = 4",
}


@pytest.fixture(scope="module")
def advice(tactful, tmp_path_factory):
    path = tmp_path_factory.mktemp("advice") / "A.lean"
    examples = (f"example {statement} := by\n  sorry\n" for statement in STATEMENTS.values())
    path.write_text(DEFINITIONS + "".join(examples), "utf-8")
    done = tactful("prove", path, "--json", "--time=1.5", "--without=model")
    _, *sorries = json.loads(done.stdout)["files"][0]["sorries"]
    return {name: one["advice"] for name, one in zip(STATEMENTS, sorries, strict=True)}


@pytest.mark.parametrize(("name", "gaps"), [("cases", 2), ("parts", 2)])
def test_the_partial_proof_closes_the_cases_after_a_hard_one_too(advice, toolchain, name, gaps):
    partial = advice[name]["partial"]
    assert len(partial["goals"]) == partial["proof"].count("sorry") == gaps
    assert partial["cases"] == partial["closed"] + gaps == {"cases": 5, "parts": 4}[name]
    text = f"{DEFINITIONS}example {STATEMENTS[name]} := by\n{indent(partial['proof'], '  ')}"
    assert judge(toolchain, text)[0] == []


def test_the_lemmas_are_near_and_proved(advice):
    names = [one["name"] for one in advice["lemmas"]["lemmas"]]
    assert "real" in names
    assert "hollow" not in names
    assert advice["lemmas"]["goals"] == ["⊢ f 7 ≤ f 5 + 1"]


def test_it_says_whether_a_counterexample_search_could_run(advice):
    assert {name: one and one["counterexampleSearch"] for name, one in advice.items()} == {
        "cases": "passed in part",
        "parts": "cannot evaluate",
        "lemmas": "cannot evaluate",
        "tested": "passed",
        "starved": "no values",
        "easy": None,
        "wrong": None,
    }
    assert advice["tested"]["ranOut"] == "time"


@pytest.mark.parametrize("command", ["prove", "finish", "suggest", "status"])
def test_the_terminal_shows_it(tactful, tmp_path, command):
    (path := tmp_path / "A.lean").write_text(
        "opaque p : Prop\nexample : p ∧ 1 = 1 := by\n  sorry\n", "utf-8"
    )
    if command == "finish":
        path.write_text(path.read_text("utf-8").replace("sorry", "simp_arith_all"), "utf-8")
    where = f"{path}:3:3" if command == "suggest" else path
    without = [f"--without={source}" for source in ("model", "premises", "memory")]
    done = tactful(command, where, "--time=60", *without)
    said = done.stdout + done.stderr
    assert "1 of 2 cases closed" in said
    assert ("out of ideas" if command == "status" else "The ideas ran out") in said


def test_the_editor_gets_it(tmp_path):
    with Editor({"searchSeconds": 1, "without": ["model"]}) as editor:
        text = f"{DEFINITIONS}example {STATEMENTS['cases']} := by\n  ‸sorry"
        _, at = editor.open(tmp_path / "A.lean", text)
        assert editor.request("tactful/suggest", at)["advice"]["partial"]["closed"] == 3
        assert (
            "3 of 5 cases closed" in editor.request("textDocument/hover", at)["contents"]["value"]
        )
