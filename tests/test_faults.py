"""After each fault the next request is answered, with no help from the user."""

import asyncio
import json
import os
import resource
import shutil
import subprocess
import sys
import time

import psutil
import pytest
from editor import Editor
from test_confirm import Says

from copilot.engine import Effort, Engine
from copilot.errors import TactfulError
from copilot.files import rewrite
from copilot.lean import workspace
from copilot.lean.build import build_library
from copilot.paths import cache_dir
from copilot.system import LIBRARY_SUFFIX

EASY = "theorem t (a b : Nat) (h : a < b) : a ≤ b := by\n  ‸sorry\n"
HARD = "opaque p : Nat → Prop\ntheorem t (xs : List Nat) (h : p 0) : p xs.sum := by\n  ‸sorry\n"
# Its imports take a moment to index.
SMALL = "prelude\nimport Init.SimpLemmas\nexample (p : Prop) : (p ∧ True) = p := by\n  ‸sorry\n"


def children(pid, word):
    family = psutil.Process(pid).children(recursive=True)
    return [p for p in family if p.status() != "zombie" and word in p.cmdline()]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def with_engine(work, *tactics):
    async def run():
        async with Engine(sources=[Says(*tactics)]) as engine:
            return await work(engine)

    return asyncio.run(run())


def ask(engine, path, marked):
    return engine.suggest(path, marked.replace("‸", ""), marked.index("‸"), Effort(60))


@pytest.fixture
def own_cache(toolchain, tmp_path):
    """A cache with the compiled libraries and no index."""
    for name in ("TactfulPlugin", "TactfulIndex"):
        folder = build_library(toolchain, name).oleans.parents[3]
        shutil.copytree(folder, tmp_path / "cache" / folder.relative_to(cache_dir()))
    return tmp_path / "cache"


@pytest.mark.parametrize("victim", ["--worker", "copilot.model.worker"])
def test_a_child_that_is_killed_in_mid_request_is_replaced(tmp_path, victim, chosen_model):
    with Editor({"searchSeconds": 600}) as editor:
        _, at = editor.open(tmp_path / "A.lean", HARD)
        for attempt in range(3):
            editor.change(at, {"text": HARD.replace("‸", "") + "\n" * attempt})
            waiting = editor.send("tactful/suggest", {**at, "mode": "invoked"})
            wait_until(lambda: children(editor.process.pid, victim))
            time.sleep(1)
            for child in children(editor.process.pid, victim):
                child.kill()
                child.wait(30)
        editor.change(at, {"text": "\n" + EASY.replace("‸", "")})
        assert editor.wait(waiting)["suggestions"] == []
        assert editor.ghost_text(at)
        editor.change(at, {"text": HARD.replace("‸", "")})
        editor.send("tactful/suggest", {**at, "mode": "invoked"})
        wait_until(lambda: children(editor.process.pid, victim))


def test_a_tactic_that_overflows_the_stack_costs_only_itself(tmp_path):
    text = """import Lean
partial def deep (n : Nat) : Nat := deep (n + 1) + 1
elab "overflow" : tactic => do if deep (← IO.monoMsNow) == 0 then throwError "never"
example : 1 = 1 := by
  ‸sorry
"""
    found = with_engine(lambda engine: ask(engine, tmp_path / "A.lean", text), "overflow", "rfl")
    assert found.proof.script == "rfl"


def test_a_worker_past_the_memory_cap_is_restarted_and_an_unused_one_closes(tmp_path, monkeypatch):
    async def work(engine):
        async def workers_after_a_request():
            assert (await ask(engine, tmp_path / "A.lean", EASY)).proof
            await asyncio.sleep(0.5)
            return children(os.getpid(), "--worker")

        assert len(kept := await workers_after_a_request()) == 1
        assert await workers_after_a_request() == kept
        with monkeypatch.context() as patch:
            patch.setattr(workspace, "MEMORY_CAP", 1)
            assert await workers_after_a_request() == []
        assert len(await workers_after_a_request()) == 1
        monkeypatch.setattr(workspace, "IDLE_SECONDS", 0.01)
        assert await workers_after_a_request() == []

    with_engine(work, "omega")


def test_a_tactic_that_eats_memory_is_ended(tmp_path, monkeypatch):
    monkeypatch.setattr(workspace, "RUNAWAY_MEMORY", 700 * 2**20)
    monkeypatch.setattr("copilot.lean.plugin.GRACE_SECONDS", 1000)
    text = """import Lean
elab "eat" : tactic => do
  let held ← IO.mkRef (Array.replicate (120000000 + (← IO.monoMsNow) % 2) 0)
  IO.sleep 1000000
  IO.println (← held.get).back!
example : 1 = 1 := by
  ‸sorry
"""
    found = with_engine(lambda engine: ask(engine, tmp_path / "A.lean", text), "eat", "rfl")
    assert found.proof.script == "rfl"


def test_a_damaged_plugin_is_compiled_again(tactful, own_cache, tmp_path):
    (library,) = own_cache.glob(
        f"libraries/*/TactfulPlugin-*/.lake/build/lib/*Plugin{LIBRARY_SUFFIX}"
    )
    whole = library.read_bytes()
    library.write_bytes(whole[: len(whole) // 2].ljust(len(whole), b"\0"))
    (tmp_path / "A.lean").write_text("example (n : Nat) : n < 3 := sorry\n")
    plain = [f"--without={source}" for source in ("premises", "memory", "model")]
    done = tactful("prove", tmp_path / "A.lean", *plain, env={"TACTFUL_CACHE_DIR": str(own_cache)})
    assert "the theorem is false" in done.stderr  # Which only the plugin can tell.
    assert library.read_bytes().endswith(whole[-100:])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit another process")
def test_a_full_disk_costs_the_index_only_until_there_is_room(own_cache, tmp_path):
    with Editor(env={"TACTFUL_CACHE_DIR": str(own_cache)}) as editor:
        pid, unlimited = editor.process.pid, resource.RLIM_INFINITY
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (40_000, unlimited))
        _, at = editor.open(tmp_path / "A.lean", SMALL)
        editor.wait_for("window/showMessage", lambda shown: "index" in shown["message"])
        assert editor.ghost_text(at)
        assert editor.notifications_of("tactful/status")[-1]["state"] != "indexing"
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        time.sleep(3.5)  # A failure stands that long.
        assert "and_true" in [found["name"] for found in editor.request("tactful/premises", at)]


def test_a_write_that_fails_leaves_the_file_as_it_was(tmp_path):
    (path := tmp_path / "A.lean").write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
    try:
        with pytest.raises(TactfulError, match=r"A\.lean was not written: File too large"):
            rewrite(path, "old", "new" * 100)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("A.lean", "old")]


def test_a_write_that_is_killed_leaves_the_file_as_it_was(tmp_path):
    (path := tmp_path / "A.lean").write_text("old")
    script = f"""import os, pathlib, copilot.files
os.fsync = lambda _: os.kill(os.getpid(), 9)
copilot.files.rewrite(pathlib.Path({str(path)!r}), "old", "new")"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    assert path.read_text() == "old"


def test_two_windows_build_one_index(own_cache, tmp_path):
    env = {"TACTFUL_CACHE_DIR": str(own_cache)}
    with Editor(env=env) as one, Editor(env=env) as other:
        text = SMALL.replace("Init.SimpLemmas", "Init.Data.List.Basic")
        places = [(editor, editor.open(tmp_path / "A.lean", text)[1]) for editor in (one, other)]
        asked = [(editor, editor.send("tactful/premises", at)) for editor, at in places]
        first, second = (editor.wait(number) for editor, number in asked)
    assert first == second
    assert "and_true" in [found["name"] for found in first]
    assert len(list(own_cache.glob("index/*/*.sqlite"))) == 1


def test_a_change_of_toolchain_is_picked_up(toolchain, tmp_path):
    # Stands for elan, with a second toolchain whose `lean` says that it is another version.
    other, folder = tmp_path / "other", tmp_path / "work" / "inner"
    for made in (other / "bin", tmp_path / "shims", folder):
        made.mkdir(parents=True)
    for name in ("lib", "src"):
        (other / name).symlink_to(toolchain.prefix / name)
    scripts = {
        tmp_path / "shims" / "lean": f"cat '{tmp_path}/work/lean-toolchain'",
        other / "bin" / "lake": "echo 'error: Plugin.lean:1:0: Lean has changed'; exit 1",
        other / "bin" / "lean": '[ "$1" = --version ] && exec echo "Lean (version 4.99.0, x)"\n'
        f'exec "{toolchain.lean}" "$@"',
    }
    for path, script in scripts.items():
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
    (choice := tmp_path / "work" / "lean-toolchain").write_text(str(toolchain.prefix))
    env = {"PATH": os.pathsep.join([str(tmp_path / "shims"), os.environ["PATH"]])}
    with Editor({"searchSeconds": 60}, env=env) as editor:
        _, at = editor.open(folder / "A.lean", SMALL)
        assert editor.ghost_text(at)
        assert not children(editor.process.pid, "--server")
        choice.write_text(str(other))
        assert editor.request("tactful/suggest", {**at, "mode": "cached"})["suggestions"] == []
        assert editor.ghost_text(at)
        assert children(editor.process.pid, "--server")
    for made in cache_dir().glob("*/4.99.0-*"):
        shutil.rmtree(made)


def test_what_is_too_large_is_refused_in_one_line(tactful, tmp_path):
    (tmp_path / "Long.lean").write_text("-- x\n" * 1_000_001 + "example : True := sorry\n")
    assert "more than 5,000,000 characters" in tactful("prove", tmp_path / "Long.lean").stderr
    assert "more than 2,000 characters" in tactful("search", "x " * 1001, cwd=tmp_path).stderr
    (tmp_path / "Wide.lean").write_text(
        "import Lean\nopen Lean in def big : Nat → Nat → Expr\n  | 0, n => mkRawNatLit n\n"
        "  | d + 1, n => mkApp2 (mkConst ``Nat.add) (big d (2 * n)) (big d (2 * n + 1))\n"
        'elab "big" : term => pure (big 15 0)\nexample : big = 0 := sorry\n'
    )
    report = json.loads(tactful("prove", tmp_path / "Wide.lean", "--json").stdout)
    assert "more than 50,000" in report["files"][0]["sorries"][0]["message"]
