"""Whatever is mistyped, a command that writes leaves all other text as it was."""

import asyncio
import itertools
import json
import random
import re
import subprocess

import pytest
from editor import Editor, RequestError, apply, judge
from test_repair import code_actions

from copilot.engine.amended import Amended
from copilot.engine.edits import breaks_only, check_edits
from copilot.files import lean_files
from copilot.lean.workspace import Workspace
from copilot.text import Edit

QUICK = ["--time", 0.5, "--without=model", "--without=memory", "--without=premises"]
# `⟪…⟫` is a proof, which may change. All else is the user's, and must not.
FILE = """/- Copyright "somebody" -/
namespace Mine

/-- The first. -/
theorem one (n : Nat) (h' : n = 1) : n ≤ 1 := ⟪by
  rw [h']⟫ -- it's "short"
⟪  exact Nat.le_refl (1)⟫

def «greeting text» := "hello (you)" -- a remark

  theorem two (a b : Nat) (h : a < b) : a ≤ b ∧ 0 < b := ⟪by
    constructor
    · exact (Nat.le_of_lt h)⟫
    /- why -/
⟪    · sorry⟫

  open Nat
  def value : Nat := 7

theorem three (p q : Prop) (h : p ∧ q) : q ∧ p :=
  ⟪And.intro (h.right) (gone h)⟫

variable (spare : Nat)

example (xs : List Nat) : xs ++ [] = xs := ⟪by simp [List.append_nil, missing]⟫

end Mine
"""
MARKS = ['"', "'", "/-", "-/", "--", "(", ")", "[", "]", "⟨", "⟩", "{", "}", "«", "»", "`"]
KEYWORDS = re.compile(r"\b(theorem|def|open|variable|example|end|exact|constructor|simp|by)\b")


def damaged(seed):
    """One to three slips. Gives the text, and its parts outside the proofs."""
    chance, parts = random.Random(seed), re.split("[⟪⟫]", FILE)
    for _ in range(chance.randint(1, 3)):
        kind = chance.choice(["mark", "mark", "loss", "keyword"])
        if kind == "keyword":
            places = [(i, m) for i, part in enumerate(parts) for m in KEYWORDS.finditer(part)]
            index, word = chance.choice(places)
            at = chance.randrange(*word.span())
            edit = Edit(at, at + 1, "")
        else:
            index = chance.randrange(1, len(parts), 2)
            closers = [m.start() for m in re.finditer(r"[)\]]", parts[index])]
            at = chance.choice(closers) if kind == "loss" and closers else None
            if at is None:
                at = chance.randrange(len(parts[index]) + 1)
                edit = Edit(at, at, chance.choice(MARKS))
            else:
                edit = Edit(at, at + 1, "")
        parts[index] = edit.applied_to(parts[index])
    return "".join(parts), parts[::2]


def assert_kept(text, outside, after):
    """Comments inside a proof may move to other lines, but every declaration stays as it is."""
    pieces = [part.strip() if part.strip()[:2] in ("--", "/-") else part for part in outside]
    pattern = ".*".join(map(re.escape, [outside[0].rstrip(), *map(str.rstrip, pieces[1:])]))
    assert re.fullmatch(pattern + r"\s*", after, re.S), f"{text}\nbecame\n{after}"


@pytest.mark.parametrize("command", ["prove", "repair", "finish --partial"])
def test_slips_cost_no_other_text_in_a_command(tactful, toolchain, tmp_path, command):
    cases = {tmp_path / f"Slip{seed}.lean": damaged(seed) for seed in range(16)}
    for path, (text, _) in cases.items():
        path.write_text(text, "utf-8")
    report = json.loads(tactful(*command.split(), tmp_path, "--write", "--json", *QUICK).stdout)
    files = {file["path"]: file for file in report["files"]}
    assert sum(file["written"] for file in files.values()) >= 4
    for path, (text, outside) in cases.items():
        after, file = path.read_text("utf-8"), files[str(path)]
        assert_kept(text, outside, after)
        assert file["error"] is None
        assert bool(file["errors"]) == bool(judge(toolchain, after)[0]), after


def test_slips_cost_no_other_text_in_the_editor(tmp_path):
    options = {"searchSeconds": 0.3, "without": ["model", "memory", "premises"]}
    edits = 0
    with Editor(options) as editor:
        _, at = editor.open(tmp_path / "A.lean", "‸")
        for seed in range(100, 110):
            text, outside = damaged(seed)
            editor.change(at, {"text": text})
            offered = editor.request("tactful/fillSorries", at)["edits"]
            for line in (5, 13, 20):
                position = {"line": line, "character": 5}
                for action in code_actions(editor, {**at, "position": position}, trigger=1):
                    offered += next(iter(action["edit"]["changes"].values()))
            for edit in offered:
                assert_kept(text, outside, apply(text, edit["range"], edit["newText"]))
            edits += len(offered)
    assert edits >= 10


BROKEN = "theorem a (n : Nat) (h' : n = 1) : n < 2 := "
KEPT = {
    "two stray quotes": (
        'by\n  rw [h"]',
        '\n\ndef mine := 1\n\ntheorem b : 1 = 1 := by\n  rw [k"]\n',
    ),
    "two guillemets": ("by\n  exact «h", "\n\ndef mine := 1 -- »\n"),
    "an open comment": ("by\n  exact nope /- so", "\n\ndef mine := 1\n"),
    "a keyword as a tactic": ("by\n  omega", "\n  theorm mine : 1 = 1 := rfl\n"),
    "a keyword where a goal is open": ("by\n  skip", "\n  opne Nat\n"),
    "a keyword as an argument": ("\n  nope", "\n\nvaraible (mine : Nat)\n"),
    "an indented keyword as an argument": ("by\n  exact nope", "\n\n    lemma mine (b : Nat)\n"),
    "a keyword right below a term": ("\n  nope", "\n  oepn Nat\n"),
    "a comment with one dash": ("nope", "\n\n- mine\n"),
    "a note below a tactic": ("by\n  exact nope", "\n  * mine\n"),
    "words below a correct proof": ("by\n  exact h' ▸ Nat.lt_succ_self 1", "\n    remember this\n"),
    "a helper that others use": ("", "\n  let rec mine := 17\n  nope mine\n"),
    "a comment behind a quote": ('by\n  rw [h"]', " -- mine\n  omega\n"),
}


@pytest.fixture(scope="module", params=["repair", "finish --partial"])
def kept(tactful, tmp_path_factory, request):
    folder = tmp_path_factory.mktemp("kept")
    for name, parts in KEPT.items():
        (folder / f"{name}.lean").write_text(BROKEN + "".join(parts), "utf-8")
    tactful(*request.param.split(), folder, "--write", *QUICK)
    return folder


@pytest.mark.parametrize("name", KEPT)
def test_what_a_slip_swallows_is_kept(kept, name):
    after = (kept / f"{name}.lean").read_text("utf-8")
    assert KEPT[name][1].partition('"')[0].removesuffix("rw [k") in after


@pytest.mark.parametrize("seed", range(20))
def test_edits_that_follow_each_other_are_edits_of_the_first_text(seed):
    chance, text = random.Random(seed), FILE[:80]
    amended = Amended(text)
    for _ in range(30):
        start = chance.randint(0, len(text))
        stop = min(len(text), start + chance.choice([0, 1, 5]))
        edit = Edit(start, stop, chance.choice(["", "x", "𝔸\ny"]))
        text, amended = edit.applied_to(text), amended.then(edit)
        assert Amended(amended.original, amended.edits).text == text
        assert all(a.stop < b.start for a, b in itertools.pairwise(amended.edits))


def test_a_package_in_a_folder_that_is_not_hidden_is_left_out(tmp_path):
    entry = {"name": "dep", "type": "git"}
    manifest = {"packagesDir": "deps", "packages": [entry]}
    (tmp_path / "deps/dep").mkdir(parents=True)
    for name in ("lakefile.toml", "Own.lean", "deps/dep/lakefile.toml", "deps/dep/Dep.lean"):
        (tmp_path / name).touch()
    (tmp_path / "lake-manifest.json").write_text(json.dumps(manifest))
    assert lean_files([tmp_path]) == [tmp_path / "Own.lean"]
    assert lean_files([tmp_path / "deps/dep"]) == [tmp_path / "deps/dep/Dep.lean"]


def test_the_check_refuses_all_but_a_change_to_the_proof(tmp_path):
    text = "theorem t : 1 = 1 := by\n  skip -- why\n  rfl\n\ndef next := 1 -- -/\n"
    proof = text.index("by"), text.index("rfl") + 3

    def replacing(old, new):
        return Edit(text.index(old), text.index(old) + len(old), new)

    edits = {
        replacing("rfl", "decide"): True,
        replacing("1 = 1", "2 = 2"): False,
        replacing("skip -- why", "skip"): False,
        replacing("rfl\n\ndef next := 1", "rfl"): False,
        replacing("rfl", "rfl /-"): False,
        replacing("rfl", "rfl\ndef extra := 2"): False,
        replacing("rfl", "stop rfl"): False,
        replacing("rfl", "native_decide"): False,
        replacing("rfl", "set_option debug.skipKernelTC true in rfl"): False,
    }

    async def check():
        workspace = Workspace()
        try:
            async with workspace.open(tmp_path / "A.lean", text, 0, 1) as site:
                checks = {e: check_edits(site, site.baseline, [(proof, e)], 60) for e in edits}
                return {edit: bool(await check) for edit, check in checks.items()}
        finally:
            await workspace.close()

    assert asyncio.run(check()) == edits


def test_the_authors_text_comes_back_only_if_the_other_branches_still_hold(tmp_path):
    form = "theorem t : 1 = 1 ∧ 2 = 2 := by\n  constructor\n  {}\n  rfl\ndef next := 1\n"
    start = form.index("{}")
    olds = {"· exact gone": True, "· gone_tactic": True, "all_goals rfl": False}

    async def check():
        workspace, verdicts = Workspace(), {}
        try:
            for old in ["sorry", *olds]:
                async with workspace.open(tmp_path / "A.lean", form.format(old), 0, 1) as site:
                    verdicts[old] = site.baseline
        finally:
            await workspace.close()
        return verdicts

    verdicts = asyncio.run(check())
    for old, holds in olds.items():
        assert breaks_only(verdicts["sorry"], verdicts[old], [(start, start + len(old))]) == holds


@pytest.fixture(scope="module")
def library(tmp_path_factory, toolchain):
    root = tmp_path_factory.mktemp("imports")
    (root / "lakefile.toml").write_text('name = "p"\n[[lean_lib]]\nname = "Old"\n')
    (root / "Old.lean").write_text("theorem zork_frobnicate : 1 = 1 := rfl\ndef taken := 1\n")
    subprocess.run(
        [toolchain.lake, "build", "Old"], cwd=root, env=toolchain.environment, check=True
    )
    with Editor({"searchSeconds": 120}) as editor:
        yield editor, root


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("/- Copyright\n\nMe -/\n\n-- On x.\ndef x := 1\n", "Me -/\n\nimport Old\n\n-- On x.\n"),
        ("-- Copyright\n/-! Title -/\n", "-- Copyright\nimport Old\n/-! Title -/\n"),
        ("import Std -- why\ndef x : Nat := true\n", "import Std -- why\nimport Old\ndef x"),
        ("module\ndef x := 1\n", None),
        ("def taken := 2\n", None),
    ],
)
def test_an_import_is_offered_only_if_it_breaks_nothing(library, text, wanted):
    editor, root = library
    _, at = editor.open(root / "New.lean", text + "‸")
    asking = {**at, "query": "zork_frobnicate", "limit": 1}
    assert (
        editor.request("tactful/premises", {**asking, "importEdits": False})[0]["importEdit"]
        is None
    )
    edit = editor.request("tactful/premises", asking)[0]["importEdit"]
    if wanted:
        assert wanted in apply(text, edit["range"], edit["newText"])
        assert editor.request("tactful/importEdit", {**at, "module": "Old"})["edit"] == edit
    else:
        assert edit is None
        with pytest.raises(RequestError, match=r"Old cannot be imported here: .*(module|taken)"):
            editor.request("tactful/importEdit", {**at, "module": "Old"})
