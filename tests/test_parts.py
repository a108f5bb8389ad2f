"""A piece of our Lean code that breaks, as on another release of Lean, costs only itself."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from copilot.lean import build, parts, selftest
from copilot.lean.build import BuildError, build_library
from copilot.lean.parts import INDEXER, PLUGIN, TRACER
from copilot.paths import cache_dir

GOALS = """def twice (n : Nat) : Nat := n + n
theorem holds (n : Nat) : twice n = 2 * n := sorry
theorem cites (xs : List Nat) : xs.reverse.length = xs.length := sorry
theorem fails (n : Nat) : n < 3 := sorry
"""
INTERRUPT = "from signal import *; signal(SIGINT, SIG_DFL); raise_signal(SIGINT)"
BROKEN = {
    parts.GOALS: ("does not compile", "def describe := Lean.renamedSinceThen"),
    parts.COUNTEREXAMPLES: (
        "answers wrongly",
        'import Tactful.Query\ninitialize Tactful.registerQuery "refute" fun _ _ =>\n'
        '  return Lean.toJson [("n", "7")]',
    ),
    parts.QUERIES: ("does not run", 'builtin_initialize throw (.userError "no such hook")'),
    parts.CONJECTURES: ("answers wrongly", "def registersNothing := 1"),
    parts.LOOPS: ("does not compile", "def loop := Lean.renamedSinceThen"),
    parts.MATCHING: ("answers wrongly", "def matchesNothing := 1"),
    parts.AUDIT: (
        "hangs",
        'import Tactful.Requests\ninitialize Tactful.register "audit" fun _ _ _ => do\n'
        "  IO.sleep 10000000\n  return .null",
    ),
}


@pytest.fixture
def sources(toolchain, tmp_path, monkeypatch):
    """A copy of our Lean code that is built in its place, starting from the real build."""
    for name in (PLUGIN, INDEXER):
        build_library(toolchain, name)
    copy = shutil.copytree(Path(parts.__file__).parent / "src", tmp_path / "src")
    monkeypatch.setenv("TACTFUL_LEAN_SOURCES", str(copy))
    cache, real = tmp_path / "cache", cache_dir()
    for name in (PLUGIN, INDEXER):
        folder = build_library(toolchain, name).oleans.parents[3]
        shutil.copytree(folder, cache / folder.relative_to(real))
    (real / "index").mkdir(exist_ok=True)
    (cache / "index").symlink_to(real / "index")
    monkeypatch.setenv("TACTFUL_CACHE_DIR", str(cache))
    return copy


def change(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def results(tactful, path, text=GOALS):
    path.write_text(text, "utf-8")
    done = tactful("prove", path, "--json", "--without=model", "--time", 60)
    return [it["result"] for it in json.loads(done.stdout)["files"][0]["sorries"]], done.stderr


@pytest.mark.parametrize("part", parts.PARTS[PLUGIN], ids=lambda part: part.name)
def test_a_broken_part_costs_only_itself(part, sources, toolchain, tactful, tmp_path, monkeypatch):
    how, text = BROKEN[part]
    (sources / parts.file_of(part.module)).write_text(text + "\n")
    monkeypatch.setattr(build, "FIRST_WAIT_SECONDS", 3600)
    if how == "hangs":
        monkeypatch.setattr(selftest, "QUIET_SECONDS", 5)
        monkeypatch.setattr(selftest, "MOST_SECONDS", 60)
    off = build_library(toolchain, PLUGIN).off
    assert list(off) == [part]
    assert off[part].startswith(how)

    refutes = part != parts.COUNTEREXAMPLES
    text = GOALS if refutes else GOALS.rpartition("theorem")[0]
    found, said = results(tactful, tmp_path / "A.lean", text)
    assert found == ["proved", "proved"] + ["false"] * refutes
    assert part.loss in said
    if part == parts.QUERIES:
        assert "List.length_reverse" in tactful("search", "length_reverse", cwd=tmp_path).stdout
    if part == parts.AUDIT:
        (tmp_path / "B.lean").write_text("theorem wrong : 1 = 2 := rfl\n")
        assert tactful("status", tmp_path / "B.lean").returncode == 1


def test_a_plugin_that_calls_anything_a_proof_is_not_used(sources, toolchain, tactful, tmp_path):
    requests = sources / "Tactful" / "Requests.lean"
    change(requests, '[("timeout", timeout),', '[("goals", .arr #[]), ("timeout", timeout),')
    with pytest.raises(BuildError, match="answers wrongly: what tactics leave"):
        build_library(toolchain, PLUGIN)
    found, said = results(tactful, tmp_path / "A.lean", "example : 1 < 2 := sorry\n")
    assert found == ["proved"]
    assert "going on without the plugin" in said


def test_doctor_says_what_is_off_and_why(sources, tactful, tmp_path):
    (sources / "Tactful" / "Refute.lean").write_text("#check Lean.goneFromRefute\n")
    (sources / f"{TRACER}.lean").write_text("def recordsNothing := 1\n")
    (sources / f"{INDEXER}.lean").write_text("builtin_initialize IO.Process.exit 3\n")
    done = tactful("doctor", "--json", cwd=tmp_path)
    checks = {it["name"]: it for it in json.loads(done.stdout)["checks"]}
    assert (done.returncode, checks["plugin"]["status"]) == (0, "ok")
    reasons = {"counterexamples": "goneFromRefute", "tracer": "wrongly", "indexer": "not run"}
    for name, reason in reasons.items():
        assert checks[name]["status"] == "warning"
        assert reason in checks[name]["detail"]


def test_a_module_that_lean_has_moved_is_found(sources, toolchain):
    change(sources / "Tactful" / "Refute.lean", "Lean.Util.ForEachExpr", "Lean.Meta.Moved")
    assert not build_library(toolchain, PLUGIN).off


@pytest.mark.skipif(sys.platform == "win32", reason="Lake's stand-in is a shell script")
@pytest.mark.parametrize(
    ("fault", "cure"),
    [
        ("echo 'error: TactfulIndex.lean:1:0: No space left on device'; exit 1", "nothing"),
        ("kill -9 $$", "time"),
        (f'exec "{sys.executable}" -c "{INTERRUPT}"', "nothing"),
        ("echo 'error: TactfulIndex.lean:1:0: unknown constant'; exit 1", "doctor"),
    ],
)
def test_only_what_is_sure_to_fail_again_is_remembered(
    fault, cure, toolchain, sources, monkeypatch
):
    prefix = sources.with_name("toolchain")
    (prefix / "bin").mkdir(parents=True)
    for name in ("lib", "bin/lean"):
        (prefix / name).symlink_to(toolchain.prefix / name)
    flaky = replace(toolchain, prefix=prefix)

    def works(script=f'exec "{toolchain.lake}" "$@"', retry=False):
        flaky.lake.write_text(f"#!/bin/sh\n{script}\n")
        flaky.lake.chmod(0o755)
        try:
            return build_library(flaky, INDEXER, retry=retry).shared.exists()
        except (BuildError, InterruptedError):
            return False

    assert not works(fault)
    assert works() == (cure == "nothing")
    monkeypatch.setattr(build._Record, "expired", property(lambda it: it.wait is not None))
    assert works() == (cure != "doctor")
    assert works(retry=True)
    monkeypatch.setattr(selftest, "self_test", pytest.fail)
    assert works(fault)


# What differed in 4.26, as far as this Lean can stand in for it.
OLDER = """
def Lean.Environment.addDeclOfOld (env : Environment) (heartbeats : USize) (decl : Declaration)
    (token : Option IO.CancelToken) (check := true) : Except Kernel.Exception Environment := by
  first
  | exact env.addDeclCore heartbeats 512 decl token check
  | exact env.addDeclCore heartbeats decl token check
def CollectOfOld.collect := ()
namespace Tactful
"""


def test_the_alternatives_for_older_releases_work(sources, toolchain, tactful, tmp_path):
    compat = sources / "Tactful" / "Compat.lean"
    change(compat, "addDeclCore", "addDeclOfOld")
    change(compat, "CollectAxioms.collect", "CollectOfOld.collect")
    change(compat, "some (collectAxioms", "some (notToBeChosen")
    change(compat, "\nnamespace Tactful\n", OLDER)
    legacy = [toolchain.lean, "-Dbackward.do.legacy=true", "--stdin"]
    if subprocess.run(legacy, input=b"", capture_output=True).returncode == 0:
        for path in sources.rglob("*.lean"):
            text = path.read_text("utf-8")
            older = text.replace("\nnamespace ", "\nset_option backward.do.legacy true\nnamespace ")
            path.write_text(older, "utf-8")
    for name in parts.PARTS:
        assert not build_library(toolchain, name).off

    (tmp_path / "Base.lean").write_text(
        "inductive Odd : Nat → Prop | one : Odd 1 | more : Odd n → Odd (n + 2)\n"
        "opaque p : Nat → Prop\ntheorem gap : p 0 := sorry\n"
        "@[simp] theorem above : p 0 := gap\n@[simp] theorem sound : Odd 9 :=\n"
        "  .more (.more (.more (.more .one)))\n",
        "utf-8",
    )
    subprocess.run([toolchain.lean, "Base.lean", "-o", "Base.olean"], cwd=tmp_path, check=True)
    (path := tmp_path / "A.lean").write_text(
        "import Base\nexample : p 0 := sorry\nexample : Odd 9 := sorry\n"
        "example (n : Nat) : n < 3 := sorry\n"
    )
    plain = [f"--without={source}" for source in ("premises", "memory", "model")]
    search = {"LEAN_PATH": os.fspath(tmp_path)}
    report = json.loads(tactful("prove", path, "--json", *plain, env=search).stdout)
    found = [it["result"] for it in report["files"][0]["sorries"]]
    assert found == ["conditional", "proved", "false"]

    # A `module` file sees no proofs of its imports.
    (tmp_path / "lakefile.toml").write_text('name = "base"\n[[lean_lib]]\nname = "Base"\n')
    change(tmp_path / "Base.lean", "inductive", "module\npublic section\ninductive")
    subprocess.run([toolchain.lake, "build", "Base"], cwd=tmp_path, check=True)
    change(path, "import", "module\nimport")
    report = json.loads(tactful("prove", path, "--json", *plain).stdout)
    assert [it["result"] for it in report["files"][0]["sorries"]] == found
    path.write_text("module\nimport Base\ntheorem a : p 0 := above\ntheorem b : Odd 9 := sound\n")
    status = json.loads(tactful("status", path, "--json").stdout)
    assert [it["declaration"] for it in status["resting"]] == ["a"]
