"""Text from Lean and from file names is shown, never obeyed, and pipes get it exactly."""

import contextlib
import json
import os
import pty
import subprocess
import sys

import pytest

ATTACK = "\x1b]0;title\x07\x9b31m\u202e"
EASY = "theorem t (a b : Nat) (h : a < b) : a ≤ b := by\n  sorry\n"
TACTFUL = [sys.executable, "-m", "copilot"]
LATIN = os.fsdecode(b"caf\xe9.lean")


def on_terminal(*args, cwd):
    ours, theirs = pty.openpty()
    env, shown = {**os.environ, "TERM": "xterm", "COLUMNS": "200"}, b""
    with subprocess.Popen([*TACTFUL, *args], cwd=cwd, env=env, stdout=theirs, stderr=theirs):
        os.close(theirs)
        with contextlib.suppress(OSError):  # How Linux reports that the other end has closed.
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()


@pytest.mark.parametrize(
    "command",
    [
        ["search", "zzdoc", "--file", f"{ATTACK}.lean"],
        ["search", "zzdoc", "--file", f"{ATTACK}.lean", "--json"],
        ["prove", "--time", "5", "."],
        ["suggest", "--time", "1", f"{ATTACK}.lean:4:3"],
        ["status", "--no-search", "."],
        ["prove", f"{ATTACK}-missing.lean"],
        ["doctor", ".", ATTACK],
    ],
    ids=["docstring", "json", "diff", "goal", "table", "error", "usage"],
)
def test_control_characters_do_not_reach_the_terminal(tmp_path, command):
    text = f"/-- {ATTACK} -/\ntheorem zzdoc : 1 = 1 := rfl\n"
    text += f"theorem «t{ATTACK}» («a{ATTACK}» : Nat) : 0 ≤ «a{ATTACK}» := by\n  sorry\n"
    (tmp_path / f"{ATTACK}.lean").write_text(text, "utf-8")
    shown = on_terminal(*command, cwd=tmp_path)
    assert "]0;title" in shown
    assert not any(code in shown for code in ("\x1b]", "\x07", "\x9b", "\u202e"))


def test_a_warning_is_made_printable_too(tmp_path):
    (tmp_path / f"{ATTACK}.lean").write_text("\ufeff", "utf-8")
    shown = on_terminal("prove", ".", cwd=tmp_path)
    assert "byte-order mark" in shown
    assert "\x1b]" not in shown


def test_a_diff_into_a_pipe_is_exact(tmp_path):
    (tmp_path / LATIN).write_text(f"-- {ATTACK}\n{EASY}", "utf-8")
    diff = subprocess.check_output([*TACTFUL, "prove", LATIN], cwd=tmp_path)
    subprocess.run(["patch", "-p0", "--fuzz=0"], input=diff, cwd=tmp_path, check=True)
    patched = (tmp_path / LATIN).read_text("utf-8")
    assert ATTACK in patched
    assert "sorry" not in patched


@pytest.mark.parametrize("in_project", [False, True])
def test_a_name_that_is_not_utf8_costs_no_other_file(tactful, tmp_path, in_project):
    if in_project:
        (tmp_path / "lakefile.toml").write_text('name = "p"\n')
        (tmp_path / "lake-manifest.json").write_text('{"version": 7}')
    for name in (LATIN, "z.lean"):
        (tmp_path / name).write_text(EASY, "utf-8")
    status = tactful("status", "--no-search", "--json", "--html", "page.html", cwd=tmp_path)
    assert "z.lean" in [entry["path"] for entry in json.loads(status.stdout)["sorries"]]
    done = tactful("prove", "--write", "--json", ".", cwd=tmp_path)
    assert "Traceback" not in done.stderr
    assert [file["path"] for file in json.loads(done.stdout)["files"]] == [LATIN, "z.lean"]
    assert "sorry" not in (tmp_path / "z.lean").read_text("utf-8")
