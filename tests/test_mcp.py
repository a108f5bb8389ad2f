"""`tactful mcp`, through the official SDK's client."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial

import psutil
import pytest
from anyio.from_thread import start_blocking_portal
from editor import CURSOR, judge
from mcp import Client, StdioServerParameters

GAP = "opaque f : Nat → Nat\n"
EASY = "theorem easy (a b : Nat) (h : a < b) : a ≤ b := by\n  sorry\n"
HARD = f"{GAP}theorem hard (a b : Nat) (h : f a < f b) : f (a + b) = 0 := by\n  sorry\n"


class RefusedError(Exception):
    pass


class Agent:
    def __init__(self, portal, client, root):
        self.portal, self.client, self.root = portal, client, root

    def start(self, tool, on_progress=None, **arguments):
        async def hear(*report):
            on_progress(*report)

        call = partial(self.client.call_tool, progress_callback=on_progress and hear)
        return self.portal.start_task_soon(call, tool, arguments)

    def __call__(self, tool, on_progress=None, **arguments):
        result = self.start(tool, on_progress, **arguments).result(300)
        if result.is_error:
            raise RefusedError(result.content[0].text)
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def save(self, marked):
        """Gives the arguments that point at the cursor, if there is one."""
        (self.root / "A.lean").write_bytes(marked.replace(CURSOR, "").encode())
        lines = marked.partition(CURSOR)[0].split("\n")
        return {"path": "A.lean", "line": len(lines), "column": len(lines[-1]) + 1}

    @property
    def saved(self):
        return (self.root / "A.lean").read_bytes().decode()

    def tries(self, marked, *tactics):
        return self("try_tactics", **self.save(marked), tactics=tactics)["results"]


@contextmanager
def connected(root, **options):
    arguments = ["-m", "copilot", "mcp", "--without=model", "--time=1"]
    server = StdioServerParameters(
        command=sys.executable, args=arguments, cwd=root, env={**os.environ}
    )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **options)) as client,
    ):
        yield Agent(portal, client, root)


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    (root := tmp_path_factory.mktemp("mcp") / "my proofs").mkdir()
    with connected(root) as agent:
        yield agent


def workers(root):
    lean = (p for p in psutil.Process().children(recursive=True) if p.name() == "lean")
    return {p.pid for p in lean if p.status() != psutil.STATUS_ZOMBIE and p.cwd() == str(root)}


def test_a_client_of_the_older_protocol_gets_the_tools_and_nothing_outlives_it(tmp_path):
    with connected(tmp_path, mode="legacy") as agent:
        tools = agent.portal.call(agent.client.list_tools).tools
        assert agent.tries(EASY.replace("sorry", "‸sorry"), "omega")[0]["closes"]
        lean = [psutil.Process(pid) for pid in workers(tmp_path)]
    assert lean
    assert not psutil.wait_procs(lean, 30)[1]
    assert {
        tool.name: " ".join(
            name + "?" * (name not in tool.input_schema["required"])
            for name in tool.input_schema["properties"]
        )
        for tool in tools
    } == {
        "finish": "path name? seconds? partial? write?",
        "suggest": "path line column",
        "try_tactics": "path line column tactics",
        "search": "query path?",
        "check_statement": "statement path? same_as?",
        "status": "path",
    }
    assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == ["finish"]


def test_other_commands_do_not_load_the_sdk():
    code = "import sys, copilot.cli as c; c._parser(); sys.exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_finish_writes_only_when_asked_and_keeps_the_line_ends(agent, toolchain):
    draft = f"{EASY}-- é\ntheorem slip (n : Nat) : 0 + n = n := by\n  exact Nat.zero_ad n\n"
    agent.save(draft := draft.replace("\n", "\r\n"))
    found = agent("finish", path="A.lean")
    assert (found["finished"], found["written"], agent.saved) == (True, False, draft)
    assert found["diff"].startswith("--- A.lean\n")
    found = agent("finish", path=str(agent.root / "A.lean"), name="slip", write=True)
    assert [one["declaration"] for one in found["declarations"]] == ["slip"]
    assert agent.saved.startswith(EASY.replace("\n", "\r\n"))
    assert agent("finish", path="A.lean", write=True)["written"]
    assert judge(toolchain, agent.saved) == ([], False)
    assert "\n" not in agent.saved.replace("\r\n", "")


def test_finish_advises_and_does_not_overwrite_what_was_saved_meanwhile(agent):
    agent.save(HARD + EASY)
    reports = []

    def type_on(progress, total, message):
        reports.append(progress)
        if message.startswith("Finishing"):
            agent.save(HARD + EASY + "-- newer\n")

    found = agent("finish", type_on, path="A.lean", seconds=3, write=True)
    assert reports == sorted(set(reports))
    assert (found["written"], agent.saved) == (False, HARD + EASY + "-- newer\n")
    assert "changed while Tactful worked" in found["notWritten"]
    assert "-  sorry" in found["diff"]
    (goal,) = found["declarations"][0]["goals"]
    assert (goal["line"], goal["column"], goal["result"]) == (3, 3, "open")
    assert goal["advice"]["goals"][0].endswith("⊢ f (a + b) = 0")


def test_calls_that_write_one_file_at_once_all_count(agent):
    agent.save(EASY + EASY.replace("easy", "other"))
    calls = [agent.start("finish", path="A.lean", name=it, write=True) for it in ("easy", "other")]
    assert [call.result(300).structured_content["written"] for call in calls] == [True, True]
    assert "sorry" not in agent.saved


def test_a_slip_in_a_call_is_named_and_nothing_is_done(agent):
    at = agent.save("‸" + EASY)
    with pytest.raises(RefusedError, match="finish has no argument only: it has path, name,"):
        agent("finish", path="A.lean", only="other", write=True)
    assert agent.saved == EASY
    with pytest.raises(RefusedError, match="no open goal here: point at a tactic"):
        agent("try_tactics", **at, tactics=["omega"])
    (agent.root / "empty").mkdir()
    with pytest.raises(RefusedError, match="has no Lean files"):
        agent("status", path="empty")


def test_long_messages_are_cut_and_keep_their_ends(agent):
    long = f'fail "cause {"x" * 9000} end"'
    grind, failure = agent.tries(HARD.replace("sorry", "‸sorry"), "grind", long)
    assert grind["error"].endswith("⊢ False")
    assert len(failure["error"]) < 2100
    assert failure["error"].startswith("cause ")
    assert failure["error"].endswith("⊢ f (a + b) = 0")


def test_a_cancelled_call_writes_nothing_and_leaves_lean_warm(agent):
    agent.save(EASY + HARD)
    searching = threading.Event()
    call = agent.start(
        "finish",
        lambda _done, _total, message: message.startswith("Finishing") and searching.set(),
        path="A.lean",
        seconds=2,
        write=True,
    )
    call.add_done_callback(lambda _: searching.set())
    assert searching.wait(300)
    assert call.cancel()
    before = workers(agent.root)
    # This takes longer than the cancelled call would have.
    assert not agent("finish", path="A.lean", seconds=3)["finished"]
    assert (agent.saved, workers(agent.root)) == (EASY + HARD, before)


def test_suggest_reads_the_file_afresh(agent):
    at = agent.save(EASY.replace("sorry", "‸sorry"))
    found = agent("suggest", **at)
    assert found["result"] == "proved"
    assert found["suggestions"][0]["edit"]["start"] == {"line": 2, "column": 3}
    agent.save(EASY.replace("a ≤ b", "b ≤ a"))
    assert agent("suggest", **at)["counterexample"]["theorem"]
    with pytest.raises(RefusedError, match="has no line 9: its lines are 1 to 2"):
        agent("suggest", **{**at, "line": 9})


def test_try_tactics_gives_the_goals_or_the_error_of_each(agent):
    text = "theorem t (n : Nat) : 0 + n = n := by\n  ‸sorry\n"
    tactics = [
        "omega",
        "cases n",
        "exact h",
        "lin arith",
        "induction n\nrfl\nomega -- done",
        "omega",
    ]
    closes, splits, fails, garbled, long, again = agent.tries(text, *tactics)
    assert closes == again == {"tactic": "omega", "goals": [], "closes": True}
    assert splits["goals"] == [
        "case zero\n⊢ 0 + 0 = 0",
        "case succ\nn✝ : Nat\n⊢ 0 + (n✝ + 1) = n✝ + 1",
    ]
    assert "Unknown identifier `h`" in fails["error"]
    assert garbled["error"].startswith("Lean cannot parse it")
    assert long["closes"]
    assert "error" in agent.tries(text, "cases n\n· exact h")[0]


@pytest.mark.parametrize(
    ("proof", "closing", "failing"),
    [
        ("by\n  ‸rfl\n  omega", "omega", "rfl"),
        ("by\n‸  linarith [h] -- not imported", "omega", "rfl"),
        ("by\n  cases h with\n  | refl => om‸ega\n  | step => omega", "exact Nat.le_succ _", "rfl"),
        (
            "by\n  cases h\n  · omega\n  ‸· rfl",
            "rename_i m k; exact Nat.le_of_lt (.step k)",
            "cases m",
        ),
        ("by\n  cases h‸", "all_goals first | omega | exact Nat.le_of_lt (.step ‹_›)", "done"),
        ("by\n  cases h\n  ‸sorry\n  sorry", "omega", "omega; omega"),
        ("id ‸sorry", "omega", "exact t a b h"),
        ("by\n  intros\n  ‸\n", "omega", "sorry"),
    ],
)
def test_try_tactics_closes_only_what_would_close_in_the_file(agent, proof, closing, failing):
    text = f"theorem t (a b : Nat) (h : a < b) : a ≤ b := {proof}\n"
    good, bad = agent.tries(text, closing, failing)
    assert good["closes"], good
    assert "error" in bad


def test_try_tactics_names_unproved_lemmas_and_rejects_false_ones(agent):
    text = f"""{GAP}theorem gap : f 0 = 0 := sorry
theorem wrong (n : Nat) : n < 0 := sorry
theorem t : f 0 = 0 := by ‸sorry"""
    leaning, absurd = agent.tries(text, "exact gap", "exact absurd (wrong 0) (by decide)")
    assert (leaning["closes"], leaning["unproved"]) == (True, ["gap"])
    assert "wrong, which is false" in absurd["error"]


@pytest.mark.parametrize("proof", ["‸sorry", "cases n\n  ‸sorry\n  sorry", "cases n‸"])
def test_no_text_of_a_caller_runs_code(agent, proof):
    write = 'IO.FS.writeFile "ran" ""'
    term = f"by_elab do {write}; return Lean.mkNatLit 0"
    text = f'import Lean\nmacro "hidden" : term => `({term})\n'
    text += f"theorem t (n : Nat) : n = n := by\n  {proof}\n"
    tactics = [
        f"run_tac {write}",
        "have := hidden",
        "native_decide",
        f"rfl)\n#eval {write}\n#check (0",
    ]
    assert all("error" in one for one in agent.tries(text, *tactics))
    for statement in (f"({term}) = 0", "hidden = 0"):
        with pytest.raises(RefusedError, match="would run code"):
            agent("check_statement", statement="True", same_as=statement, path="A.lean")
    assert not (agent.root / "ran").exists()


def test_a_tactic_that_ends_lean_costs_no_other(agent):
    text = (
        'import Lean\nelab "die" : tactic => IO.Process.forceExit 1\nexample : 1 = 1 := by ‸sorry'
    )
    before, fatal, after = agent.tries(text, "rfl", "die", "decide")
    assert (before["closes"], after["closes"]) == (True, True)
    assert fatal["error"].startswith("Lean stopped")


def test_search_check_and_status(agent):
    agent.save(f"{EASY}theorem user : 0 ≤ 1 := easy 0 1 (by decide)\nexample : 1 = 2 := rfl\n")
    found = agent("search", query="lenght_reverse", path="A.lean")["lemmas"]
    assert "List.length_reverse" in [one["name"] for one in found]
    review = agent("check_statement", statement="∀ n : Nat, n - 1 < n", path="A.lean", same_as="")
    assert (review["ok"], review["counterexample"]["values"]) == (False, {"n": "0"})
    status = agent("status", path=".")
    assert not status["finished"]
    assert status["sorries"] == [
        {"path": "A.lean", "line": 2, "column": 3, "declaration": "easy"}
        | {"blocks": 1, "dependents": ["user"]}
    ]
    assert {one["line"] for one in status["rejected"]} == {4}


def test_only_lean_files_under_the_folder_are_touched(agent):
    (outside := agent.root.parent / "my proofs too").mkdir()
    (secret := outside / "B.lean").write_text(EASY)
    (inner := agent.root / ".links").mkdir()
    (inner / "notes.txt").write_text(EASY)
    for name, target in {"B.lean": secret, "out": outside, "N.lean": "notes.txt"}.items():
        (inner / name).symlink_to(target)
    (inner / "Loop.lean").symlink_to("Loop.lean")
    at = {"line": 2, "column": 3}
    calls = {
        "finish": {"write": True},
        "suggest": at,
        "try_tactics": {**at, "tactics": ["omega"]},
        "search": {"query": "easy"},
        "check_statement": {"statement": "easy"},
        "status": {},
    }
    paths = {
        "leads out of": [secret, "../my proofs too/B.lean", ".links/B.lean", ".links/out/B.lean"],
        "is not a Lean file": [".links/notes.txt", ".links/N.lean"],
        "does not exist|is not a path": ["Nope.lean", ".links/Loop.lean", "A\0.lean"],
    }
    for tool, arguments in calls.items():
        for reason, path in ((why, path) for why in paths for path in paths[why]):
            with pytest.raises(RefusedError, match=reason):
                agent(tool, path=str(path), **arguments)
    for folder in ("..", ".links", ".links/out"):
        with pytest.raises(RefusedError, match="leads out of"):
            agent("status", path=folder)
    assert secret.read_text() == (inner / "notes.txt").read_text() == EASY
