"""What the specification of LSP asks of a server, beyond the answers themselves."""

import pytest
from editor import Editor, RequestError

from copilot.paths import cache_dir

EASY = "theorem t (a b : Nat) (h : a < b) : a ≤ b := by\n  ‸sorry\n"
NOWHERE = {"textDocument": {"uri": "file:///A.lean"}, "position": {"line": 0, "character": 0}}


@pytest.fixture(scope="module")
def editor():
    capabilities = {"textDocument": {"hover": {"contentFormat": ["plaintext"]}}}
    with Editor(capabilities=capabilities) as editor:
        yield editor


def test_requests_out_of_turn_get_their_error_codes():
    with Editor(initialize=False) as editor:
        with pytest.raises(RequestError, match="-32002"):
            editor.request("textDocument/hover", NOWHERE)
        with pytest.raises(RequestError, match="searchSeconds must be"):
            editor.initialize({"searchSeconds": 0}, None)
        editor.initialize(None, None)
        with pytest.raises(RequestError, match="-32600"):
            editor.initialize(None, None)
        editor.request("shutdown", None)
        with pytest.raises(RequestError, match="-32600"):
            editor.request("textDocument/hover", NOWHERE)
        editor.notify("exit", None)
        assert editor.process.wait(30) == 0


def test_a_malformed_request_is_answered(editor):
    with pytest.raises(RequestError, match="-32602"):
        editor.request("textDocument/hover", {"position": "here"})


@pytest.mark.parametrize(
    ("method", "params", "complaint"),
    [
        ("suggest", None, "params.textDocument is missing"),
        ("suggest", [1], "params must be an object"),
        ("suggest", {**NOWHERE, "mode": "fast @ once"}, "params.mode must be one of"),
        ("suggest", {**NOWHERE, "position": {"line": -1}}, "line must be.*character is missing"),
        ("sorries", {**NOWHERE, "search": "no"}, "search must be true or false"),
        ("fillSorries", {"textDocument": {"uri": 3}}, "textDocument.uri must be a string"),
        ("fillSorries", {**NOWHERE, "workDoneToken": {}}, "workDoneToken must be"),
        ("premises", {**NOWHERE, "limit": True}, "limit must be a whole number"),
        ("premises", {**NOWHERE, "limit": None, "unknown": 1}, "is not open"),
        ("premiseTactics", {**NOWHERE, "names": "abc"}, "names must be a list"),
        ("premiseLocation", {**NOWHERE, "name": "a"}, "module is missing"),
    ],
)
def test_a_wrong_parameter_is_named(editor, method, params, complaint):
    with pytest.raises(RequestError, match=f"-32602.*{complaint}"):
        editor.request(f"tactful/{method}", params)


def test_a_wrong_option_is_named():
    wrong = {"proveSeconds": "9", "without": "model", "hover": 0}
    with Editor(initialize=False) as editor:
        for name, value in wrong.items():
            with pytest.raises(RequestError, match=f"initializationOptions.{name} must be"):
                editor.initialize({name: value}, None)
        with pytest.raises(RequestError, match="initializationOptions must be an object"):
            editor.initialize([], None)
        editor.initialize({"hover": None, "without": ["model"], "searchSeconds": 1}, None)


def test_a_client_without_markdown_gets_plain_text(editor, tmp_path):
    _, at = editor.open(tmp_path / "A.lean", EASY)
    contents = editor.request("textDocument/hover", at)["contents"]
    assert contents["kind"] == "plaintext"
    assert contents["value"].startswith("Closes the goal\n\n")
    assert "`" not in contents["value"]


def test_a_request_for_other_kinds_of_action_starts_no_search(editor, tmp_path):
    _, at = editor.open(tmp_path / "Save.lean", EASY)
    context = {"diagnostics": [], "only": ["source.organizeImports"]}
    span = {"start": at["position"], "end": at["position"]}
    params = {"textDocument": at["textDocument"], "range": span, "context": context}
    assert editor.request("textDocument/codeAction", params) == []
    assert editor.request("tactful/suggest", {**at, "mode": "cached"})["goals"] == []


def test_a_lone_carriage_return_ends_a_line(editor, tmp_path):
    _, at = editor.open(tmp_path / "A.lean", "-- a\rb\n" + EASY)
    (item, *_) = editor.ghost_text({**at, "position": {"line": 3, "character": 2}})
    assert item["range"]["start"] == {"line": 3, "character": 2}


def test_progress_is_sent_only_on_a_token_that_the_client_has_accepted(tmp_path):
    (tmp_path / "libraries").symlink_to(cache_dir() / "libraries")
    env, window = {"TACTFUL_CACHE_DIR": str(tmp_path)}, {"window": {"workDoneProgress": True}}
    text = "prelude\nimport Init.SimpLemmas\nexample : True := ‸sorry"
    with Editor(env=env, capabilities=window) as editor:
        editor.refuses = True
        editor.request("tactful/premises", editor.open(tmp_path / "A.lean", text)[1])
        assert editor.notifications_of("window/workDoneProgress/create")
        assert editor.notifications_of("$/progress") == []
        editor.refuses = False
        editor.open(tmp_path / "A.lean", text.replace("SimpLemmas", "Data.List.Basic"))
        editor.wait_for("$/progress", lambda progress: progress["value"]["kind"] == "end")
        assert editor.notifications_of("$/progress")[0]["value"]["kind"] == "begin"
