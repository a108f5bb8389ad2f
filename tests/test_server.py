"""Conversations with a real `tactful serve`."""

import subprocess

import psutil
import pytest
from editor import Editor, RequestError, apply, judge, with_cursor

EASY = "theorem t (a b : Nat) (h : a < b) : a ≤ b := by\n  ‸sorry\n"
HARD = """opaque p : Nat → Prop
theorem t (xs : List Nat) (h : p 0) : p xs.length ∧ p (xs.sum * 2) := by
  ‸sorry
"""
CAPABILITIES = {
    "general": {"positionEncodings": ["utf-8", "utf-16"]},
    "workspace": {"workspaceEdit": {"documentChanges": True}},
}


@pytest.fixture(scope="module")
def editor():
    with Editor({"searchSeconds": 600}, capabilities=CAPABILITIES) as editor:
        yield editor


def workers(editor):
    family = psutil.Process(editor.process.pid).children(recursive=True)
    return [p for p in family if p.status() != "zombie" and "--worker" in p.cmdline()]


def test_capabilities(editor):
    assert editor.capabilities["positionEncoding"] == "utf-16"
    assert "inlineCompletionProvider" in editor.capabilities


def test_hover_and_code_action_show_the_same_proof(editor, toolchain, tmp_path):
    text, at = editor.open(tmp_path / "A.lean", EASY)
    span = {"start": at["position"], "end": at["position"]}
    params = {"textDocument": at["textDocument"], "range": span, "context": {"diagnostics": []}}
    (change,) = editor.request("textDocument/codeAction", params)[0]["edit"]["documentChanges"]
    (edit,) = change["edits"]
    assert change["textDocument"]["version"] is not None
    assert judge(toolchain, apply(text, edit["range"], edit["newText"])) == ([], False)
    assert edit["newText"] in editor.request("textDocument/hover", at)["contents"]["value"]


def test_typing_gets_steps_while_the_search_goes_on_until_an_edit(editor, toolchain, tmp_path):
    text, at = editor.open(tmp_path / "A.lean", HARD)
    items = editor.ghost_text(at, typing=True)
    assert judge(toolchain, apply(text, items[0]["range"], items[0]["insertText"])) == ([], True)
    assert editor.request("tactful/suggest", {**at, "mode": "cached"})["searching"]
    waiting = editor.send("tactful/suggest", {**at, "mode": "invoked"})
    editor.change(at, {"text": text + "\n"})
    assert editor.wait(waiting)["suggestions"] == []


@pytest.mark.parametrize(
    "proof",
    [
        "induction n with\n  | zero => ‸\n  | succ n ih =>",
        "cases n\n  · ‸sorry\n  · linarith",
        "cases n\n  · om‸\n  · rw [",
    ],
)
def test_a_case_is_proved_while_a_later_one_does_not_parse(editor, tmp_path, proof):
    _, at = editor.open(tmp_path / "A.lean", f"theorem t (n : Nat) : 0 + n = n := by\n  {proof}\n")
    assert editor.request("tactful/suggest", at)["result"] == "proved"


def test_cancelling_ends_the_search(editor, tmp_path):
    _, at = editor.open(tmp_path / "Cancel.lean", HARD)
    number = editor.send("tactful/suggest", {**at, "mode": "invoked"})
    editor.wait_for("tactful/suggestions", lambda r: "Cancel" in r["uri"] and r["goals"])
    editor.notify("$/cancelRequest", {"id": number})
    with pytest.raises(RequestError, match="-32800"):
        editor.wait(number)
    editor.wait_for("tactful/suggestions", lambda r: "Cancel" in r["uri"] and not r["searching"])


def test_an_unsaved_lemma_is_a_premise_and_a_line_separator_is_no_line_end(editor, tmp_path):
    _, at = editor.open(
        tmp_path / "A.lean", "-- \u2028\nopaque k : Nat\n\nexample : k = 7 := ‸sorry"
    )
    lemma = "/-- It is seven. -/ axiom My.k_eq : k = 7"
    start = {"line": 2, "character": 0}
    editor.change(at, {"range": {"start": start, "end": start}, "text": lemma})
    best = editor.request("tactful/premises", {**at, "limit": 3})[0]
    assert (best["name"], best["doc"].strip()) == ("My.k_eq", "It is seven.")
    assert "k = 7" in best["signature"]
    names = ["My.k_eq", "List.length_append"]
    tactics = editor.request("tactful/premiseTactics", {**at, "names": names})["tactics"]
    assert {name: t["edit"]["newText"] for name, t in tactics.items()} == {"My.k_eq": "My.k_eq"}


def test_search_by_name_leads_to_the_definition(editor, tmp_path):
    _, at = editor.open(tmp_path / "A.lean", EASY)
    found = editor.request("tactful/premises", {**at, "query": "List.length_append", "limit": 2})
    assert [len(found), found[0]["name"]] == [2, "List.length_append"]
    location = editor.request("tactful/premiseLocation", {**at, **found[0]})
    assert location["uri"].endswith(found[0]["module"].replace(".", "/") + ".lean")


def test_fill_sorries_reports_progress(editor, toolchain, tmp_path):
    text, at = editor.open(tmp_path / "A.lean", EASY + "example : 1 < 2 ∧ True := ⟨sorry, sorry⟩")
    result = editor.request("tactful/fillSorries", {**at, "workDoneToken": "fill"})
    for edit in reversed(result["edits"]):
        text = apply(text, edit["range"], edit["newText"])
    assert judge(toolchain, text) == ([], False)
    kinds = [
        n["params"]["value"]["kind"] for n in editor.notifications if n["method"] == "$/progress"
    ]
    assert (kinds[0], kinds[-1]) == ("begin", "end")


def test_bad_parameters_are_named(editor, tmp_path):
    _, at = editor.open(tmp_path / "A.lean", EASY)
    with pytest.raises(RequestError, match="limit must be"):
        editor.request("tactful/premises", {**at, "limit": "ten"})
    with pytest.raises(RequestError, match="is not open"):
        editor.request("tactful/premises", {**at, "textDocument": {"uri": "file:///No.lean"}})
    assert editor.ghost_text({**at, "position": {"line": 99, "character": 99}}) == []


def test_a_killed_worker_is_replaced(editor, tmp_path):
    text, at = editor.open(tmp_path / "A.lean", EASY)
    assert editor.ghost_text(at)
    (worker,) = workers(editor)
    worker.kill()
    editor.change(at, {"text": text + "\n"})
    assert editor.ghost_text(at)


def test_stale_imports_are_reported_and_a_rebuild_is_noticed_unasked(editor, toolchain, tmp_path):
    def build(value):
        (tmp_path / "Base.lean").write_text(f"def k := {value}\n")
        command = [toolchain.lake, "build", "Base"]
        subprocess.run(command, cwd=tmp_path, env=toolchain.environment, check=True)

    def ask():
        return editor.request("tactful/suggest", {**at, "mode": "invoked"})

    (tmp_path / "lakefile.toml").write_text('name = "p"\n[[lean_lib]]\nname = "Base"\n')
    build(1)
    (tmp_path / "Base.lean").write_text("def k := 7\n")
    _, at = editor.open(tmp_path / "Use.lean", "import Base\nexample : k = 7 := ‸sorry\n")
    assert ask()["message"].startswith("run `lake build`")
    editor.notifications.clear()
    build(7)
    editor.wait_for("tactful/status", lambda status: status["state"] != "problem")
    assert ask()["suggestions"][0]["closes"]
    build(8)
    editor.wait_for("tactful/outdated", lambda document: document == at["textDocument"])
    assert ask()["counterexample"] == {"values": {}, "theorem": True}


def test_no_connection_is_opened_and_no_child_outlives_a_killed_server(tmp_path, chosen_model):
    with Editor({"searchSeconds": 600}) as editor:
        _, at = editor.open(tmp_path / "A.lean", HARD)
        editor.ghost_text(at, typing=True)
        server = psutil.Process(editor.process.pid)
        children = server.children(recursive=True)
        assert workers(editor)
        assert [c for p in [server, *children] for c in p.net_connections("inet")] == []
        editor.process.kill()
        editor.process.wait()
        _, alive = psutil.wait_procs(children, timeout=10)
        assert [p.cmdline() for p in alive if p.status() != "zombie"] == []


STATEMENT = """def total : List Nat → Nat | [] => 0 | x :: xs => x + total xs
theorem t (xs ys : List Nat) : total (xs ++ ys) = total xs + total ys :="""


def typed(editor, at, marked):
    text, position = with_cursor(marked)
    editor.change(at, {"text": text})
    return text, editor.ghost_text({**at, "position": position}, typing=True)


@pytest.mark.parametrize(
    "keys",
    [
        [" b", " by", " by\n  "],
        [" by\n  "],
        [" by", " by "],
        [" by\n    "],
        [" b", "", " by\n  "],
    ],
)
def test_a_search_that_began_at_the_statement_serves_any_layout(editor, toolchain, tmp_path, keys):
    _, at = editor.open(tmp_path / "A.lean", STATEMENT + "‸\n")
    assert editor.ghost_text(at, typing=True) == []
    for key in keys:
        text, _ = typed(editor, at, f"{STATEMENT}{key}‸\n")
    _, position = with_cursor(f"{STATEMENT}{keys[-1]}‸\n")
    item = editor.ghost_text({**at, "position": position})[0]
    assert judge(toolchain, apply(text, item["range"], item["insertText"])) == ([], False)


def test_a_search_that_began_at_another_statement_is_not_shown(editor, tmp_path):
    _, at = editor.open(tmp_path / "A.lean", STATEMENT + "‸\n")
    editor.ghost_text(at, typing=True)
    editor.wait_for("tactful/status", lambda status: status["state"] == "ready")
    assert typed(editor, at, STATEMENT.replace("+ total ys", "+ 1") + " by\n  ‸\n")[1] == []
