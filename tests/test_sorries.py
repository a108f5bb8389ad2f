"""The editor's list of sorries, over real LSP: its rows, how long a mark lasts, and inserting."""

import asyncio
import random
import subprocess
from pathlib import Path

import pytest
from editor import CURSOR, Editor, RequestError, apply, judge

from copilot.lean.textual.outline import guess_outline
from copilot.lean.worker import Worker
from copilot.project.jobs import Limits
from copilot.project.survey import Surveyor
from copilot.sorries.following import Sheet
from copilot.text import Document

PROVABLE, CHECKING = "Tactful can prove it", "checking again"
SHOP = """\
namespace Shop
def fee : Nat := 2
theorem other : 1 < 2 := by decide
theorem cheap : fee < 5 := by
  sorry
theorem wrong (n : Nat) : n + fee < 3 := by
  sorry
theorem both (𝓍 : Nat) : 𝓍 ≤ 𝓍 + 1 ∧ 𝓍 + 0 = 𝓍 := ⟨sorry, sorry⟩
end Shop
"""


class View:
    """Asks as the extension does."""

    def __init__(self, editor):
        self.editor, self.texts, self.project = editor, {}, None

    def open(self, path, text=None):
        if text is not None:
            path.write_bytes(text.encode())
        self.texts[path], _ = self.editor.open(path, path.read_bytes().decode() + CURSOR)
        shown = self.project and self.project.as_uri()
        answer = self.editor.request("tactful/sorryRows", {**about(path), "shown": shown})
        self.project = answer["project"] and Path(answer["project"].removeprefix("file://"))

    def close(self, path):
        del self.texts[path]
        self.editor.notify("textDocument/didClose", about(path))

    def set(self, path, text):
        self.texts[path] = text
        self.editor.change(about(path), {"text": text})

    def edit(self, path, old, new):
        assert old in self.texts[path]
        self.set(path, self.texts[path].replace(old, new, 1))

    def rows(self):
        answer = self.editor.request("tactful/sorryRows", about(self.project))
        return [{**row, "uri": file["uri"]} for file in answer["files"] for row in file["rows"]]

    def row(self, label):
        return next(row for row in self.rows() if row["label"] == label)

    def says(self, label):
        return self.row(label)["description"].split(" · ")[0]

    def looks(self):
        return [(row["label"], row["look"]) for row in self.rows()]

    def check(self, search=False):
        params = {**about(self.project), "search": search}
        return self.editor.request("tactful/checkSorries", params)["skipped"]

    def edits(self, label=None):
        row = label and self.row(label)
        at = row and {"textDocument": {"uri": row["uri"]}, "position": row["position"]}
        return self.editor.request("tactful/sorryEdits", at or about(self.project))

    def insert(self, path, label=None):
        answer = self.edits(label)
        (file,) = answer["files"]
        self.set(path, edited(self.texts[path], file))
        return answer["warning"]


def about(path):
    return {"textDocument": {"uri": path.as_uri()}}


def edited(text, file):
    for edit in reversed(file["edits"]):
        text = apply(text, edit["range"], edit["newText"])
    return text


@pytest.fixture(scope="module")
def editor():
    with Editor({"without": ["model", "memory", "premises"], "searchSeconds": 3}) as editor:
        yield editor


@pytest.fixture
def view(editor):
    view = View(editor)
    yield view
    for path in list(view.texts):
        view.close(path)


@pytest.fixture
def shop(view, tmp_path):
    view.open(path := tmp_path / "Shop.lean", SHOP)
    assert view.check(search=True) == []
    return path


@pytest.fixture
def build(toolchain):
    def run(root):
        subprocess.run([toolchain.lake, "build"], cwd=root, env=toolchain.environment, check=True)

    return run


def write_project(root, settings="", **modules):
    (root / "P").mkdir(parents=True)
    library = '[[lean_lib]]\nname = "P"\nglobs = ["P.+"]\n'
    (root / "lakefile.toml").write_text(f'name = "p"\ndefaultTargets = ["P"]\n{settings}{library}')
    for name, text in modules.items():
        (root / "P" / f"{name}.lean").write_bytes(text.encode())
    return [root / "P" / f"{name}.lean" for name in modules]


MARKED = [("cheap", "closable"), ("wrong", "false"), ("both", "closable"), ("both", "closable")]


def test_rows_follow_typing_before_lean_has_looked(view, shop):
    assert view.looks() == MARKED
    assert view.row("cheap")["description"] == f"{PROVABLE} · Shop"
    view.edit(shop, "theorem other", "-- A note.\n\ntheorem «a.b» : 2 < 3 := sorry\ntheorem other")
    view.edit(shop, "theorem cheap", "theorem low")
    view.edit(shop, "end Shop", "example : True := by admit\nend Shop")
    assert [(r["label"], r["look"], *r["position"].values()) for r in view.rows()] == [
        ("«a.b»", "open", 4, 25),
        ("low", "closable", 7, 2),
        ("wrong", "false", 9, 2),
        ("both", "closable", 10, 56),
        ("both", "closable", 10, 63),
        ("example", "open", 11, 21),
    ]
    view.edit(shop, "5 := by\n  sorry", "5 := by\n  decide")
    assert view.looks() == [("«a.b»", "open"), *MARKED[1:], ("example", "open")]


def test_a_mark_lasts_as_long_as_what_it_depends_on(view, shop):
    view.edit(shop, "fee < 5", "fee < 1")
    assert view.looks() == [("cheap", "open"), *MARKED[1:]]
    view.check()
    assert view.looks() == [("cheap", "open"), *MARKED[1:]]
    view.set(shop, SHOP)
    assert view.looks() == MARKED

    view.edit(shop, ":= 2", ":= 9")
    assert {view.says(name) for name in ("cheap", "wrong", "both")} == {CHECKING}
    view.check()
    assert view.looks() == [("cheap", "open"), *MARKED[1:]]
    assert view.says("wrong").startswith("false for n := ")
    refused = view.edits("cheap")
    assert (refused["files"], "Nothing was inserted in Shop.cheap" in refused["warning"]) == (
        [],
        True,
    )
    view.set(shop, SHOP)
    assert view.looks() == MARKED


@pytest.mark.parametrize(
    ("above", "before", "after"),
    [
        ("variable (n : Nat) (h : n < 2)\ninclude h\n", "n < 2", "n < 9"),
        ("def n := 1\ntheorem x : True := sorry\n", "def n := 1", "def n := 3"),
        ('theorem x : True := sorry\nnotation "n" => 1\n', "=> 1", "=> 3"),
        ('def n := "a".length\n', '"a"', '"aaa"'),
        ("mutual\ndef n : Nat := m\ndef m : Nat := 1\nend\n", ":= 1", ":= 3"),
    ],
)
def test_whatever_changes_the_meaning_ends_the_mark(view, tmp_path, above, before, after):
    view.open(path := tmp_path / "A.lean", above + "theorem t : n < 3 := by sorry\n")
    view.check(search=True)
    assert view.says("t") == PROVABLE
    view.edit(path, before, after)
    assert not view.row("t")["insertable"]


COUNT = "def n := Id.run do\n  let mut x := 0\n  if x > 0 then\n    x := 9\n    x := 4\n  pure x\n"
BOTH = "def A.n := 3\ndef B.n := 4\n"


@pytest.mark.parametrize(
    ("text", "before", "after", "meanwhile"),
    [
        (COUNT + "theorem t", "    x := 4", "  x := 4", CHECKING),
        (BOTH + "theorem A.t", "A.t", "B.t", CHECKING),
        (BOTH + "theorem x : True := trivial\n  open A\ntheorem t", "open A", "open B", CHECKING),
    ],
)
def test_a_statement_that_has_become_true_loses_its_mark(
    view, tmp_path, text, before, after, meanwhile
):
    # Marks are kept by statement, and no other case may lend this one a proof.
    view.open(path := tmp_path / "A.lean", f"{text} : n + {len(text)} = 4 + {len(text)} := sorry\n")
    view.check(search=True)
    assert view.says("t") == "false"
    view.edit(path, before, after)
    assert view.says("t") == meanwhile
    view.check()
    view.check(search=True)
    assert view.says("t") == PROVABLE


def test_marks_survive_the_filling_of_a_neighbour(view, shop, toolchain):
    assert view.insert(shop, "cheap") is None
    assert view.looks() == MARKED[1:]
    assert view.insert(shop, "both") is None
    view.check()
    assert view.looks() == MARKED[1:3]
    view.set(shop, SHOP.replace("\n", "\r\n"))
    assert view.insert(shop) is None
    assert view.looks() == [("wrong", "false")]
    assert judge(
        toolchain, view.texts[shop].replace("n + fee < 3 := by\r\n  sorry", "n = n := rfl")
    ) == ([], False)
    assert "\n" not in view.texts[shop].replace("\r\n", "")


def test_a_proof_from_an_unproved_lemma_says_so_until_that_is_proved(view, tmp_path):
    text = "opaque k : Nat\naxiom fact : k = 7 ∧ True\n@[simp] theorem gap : k = 7 := sorry\n"
    view.open(path := tmp_path / "A.lean", text + "theorem t : k + 1 = 8 := by sorry\n")
    view.check(search=True)
    assert view.says("t") == "conditional on gap"
    assert view.edits("t")["warning"] == "The proof of t uses gap, which is not proved."
    view.edit(path, ":= sorry", ":= fact.1")
    assert view.says("t") == CHECKING
    view.check()
    assert view.says("t") == PROVABLE
    view.edit(path, "fact.1", "fact.2")
    assert view.says("t") == CHECKING
    view.check()
    assert view.says("t") == "conditional on gap"


def test_a_mark_returns_after_a_slip_is_mended(view, shop):
    view.edit(shop, ":= 2", ":= oops +")
    view.check()
    assert not view.row("cheap")["insertable"]
    view.edit(shop, "oops +", "3")
    view.check()
    assert view.looks() == MARKED


def test_nothing_is_inserted_in_a_text_that_changed_meanwhile(view, editor, shop):
    # Lean turns to another file, and so has to start again before it can check anything.
    view.open(shop.with_name("Other.lean"), "theorem t : True := sorry\n")
    view.check(search=True)
    asked = editor.send("tactful/sorryEdits", {**about(shop), "workDoneToken": "inserting"})
    editor.wait_for("$/progress", lambda progress: progress["token"] == "inserting")
    view.edit(shop, "fee < 5", "fee < 1")
    with pytest.raises(RequestError, match="nothing was inserted"):
        editor.wait(asked)


def test_marks_appear_as_they_are_found_and_survive_cancel(view, editor, tmp_path):
    fermat = "(a b c n : Nat) (h : 2 < n) (e : a ^ n + b ^ n = c ^ n) : a = 0 ∨ b = 0"
    hard = "".join(f"theorem hard{n} {fermat} := sorry\n" for n in range(20))
    view.open(tmp_path / "A.lean", "theorem easy : 4 < 77 := sorry\n" + hard)
    params = {**about(view.project), "search": True, "workDoneToken": "trying"}
    searching = editor.send("tactful/checkSorries", params)
    editor.wait_for("$/progress", lambda p: p["value"].get("message") == "1 of 21")
    assert view.says("easy") == PROVABLE
    editor.notify("$/cancelRequest", {"id": searching})
    with pytest.raises(RequestError, match="-32800"):
        editor.wait(searching)
    view.check()
    assert (view.says("easy"), view.says("hard19")) == (PROVABLE, "")


def test_marks_follow_imports_builds_and_renames(view, tmp_path, build):
    base = "def fee : Nat := 2\ntheorem first : 0 < 8 := sorry\n"
    use = "import P.Middle\ntheorem cheap : fee < 5 := by\n  sorry\n"
    low, _, top = write_project(tmp_path, Base=base, Middle="import P.Base\n", Use=use)
    build(tmp_path)
    view.open(low)
    view.open(top)
    assert view.check(search=True) == []
    assert view.looks() == [("first", "closable"), ("cheap", "closable")]

    view.insert(low, "first")
    view.check()
    assert view.says("cheap") == PROVABLE
    view.edit(low, ":= 2", ":= 9")
    assert view.says("cheap") != PROVABLE
    (skipped,) = view.check(search=True)
    assert skipped.startswith("Use.lean imports P.Base, which has changes that are not saved")
    assert view.says("cheap") == "skipped"
    assert skipped in view.row("cheap")["tooltip"]

    # The worker for Use.lean still runs with the old build, and would accept the old proof.
    low.write_text(view.texts[low])
    view.close(low)
    assert "run `lake build`" in view.check(search=True)[0]
    assert view.says("cheap") == "skipped"
    build(tmp_path)
    view.check()
    assert view.looks() == [("cheap", "open")]

    low.write_text(base)
    assert view.says("cheap") == PROVABLE
    build(tmp_path)
    view.close(top)
    top.rename(moved := top.with_name("Moved.lean"))
    assert view.looks() == [("first", "closable")]
    view.check()
    assert (view.row("cheap")["uri"], view.says("cheap")) == (moved.as_uri(), PROVABLE)
    low.unlink()
    assert view.says("cheap") != PROVABLE
    assert view.check() == ["Moved.lean imports P.Base, whose file is gone"]
    assert view.says("cheap") == "skipped"


def test_insert_all_reaches_closed_files_and_a_library_keeps_the_list(
    view, tmp_path, build, toolchain
):
    (tmp_path / "dep").mkdir()
    (tmp_path / "dep/lakefile.toml").write_text('name = "dep"\n[[lean_lib]]\nname = "Dep"\n')
    (tmp_path / "dep/Dep.lean").write_text("theorem theirs : 1 < 6 := sorry\n")
    base = "import Dep\r\nopaque k : Nat\r\naxiom fact : k = 7\r\n"
    base += "@[simp] theorem gap : k = 7 := by\r\n  have := fact\r\n  sorry\r\n"
    use = "import P.Base\ntheorem t : k + 1 = 8 := by\n  sorry\n"
    require = '[[require]]\nname = "dep"\npath = "../dep"\n'
    low, top = write_project(root := tmp_path / "p", require, Base=base, Use=use)
    build(root)
    view.open(top)
    for library in (tmp_path / "dep/Dep.lean", toolchain.prefix / "src/lean/Init/Omega.lean"):
        view.open(library)
        assert view.project == root
    view.check(search=True)
    assert (view.says("gap"), view.says("t")) == (PROVABLE, "conditional on gap")
    answer = view.edits()
    assert answer["warning"] is None
    for path, file in zip((low, top), answer["files"], strict=True):
        assert (file["uri"], file["text"]) == (path.as_uri(), path.read_text())
        path.write_bytes(edited(path.read_bytes().decode(), file).encode())
    view.close(top)
    build(root)
    view.check()
    assert view.rows() == []


def test_unbuilt_files_are_audited_side_by_side(tmp_path, monkeypatch):
    both, start = asyncio.Barrier(2), Worker.start

    async def together(worker, *args):
        await asyncio.wait_for(both.wait(), 120)
        await start(worker, *args)

    monkeypatch.setattr(Worker, "start", together)
    for name in "AB":
        (tmp_path / f"{name}.lean").write_text(f"theorem {name} : True := by stop trivial\n")
    found = asyncio.run(Surveyor(limits=Limits(2, memory=2**40)).survey(tmp_path))
    assert [sorry.vertex.name for sorry in found.sorries] == ["A", "B"]


@pytest.mark.parametrize("seed", range(20))
def test_after_any_edit_each_row_is_at_a_sorry(seed):
    random_, sheet = random.Random(seed), Sheet(Path("A.lean"), "A").following(Document(SHOP))
    pieces = ["", "x", " sorry ", "\n", "/-", "-/", "--", '"', "\ntheorem t : p := ", "𝓍"]
    for _ in range(40):
        text = sheet.document.text
        at = random_.randrange(len(text) + 1)
        text = text[:at] + random_.choice(pieces) + text[at + random_.choice([0, 0, 1, 6]) :]
        sheet = sheet.following(Document(text))
        shown = {(s.start, s.stop) for command in guess_outline(text) for s in command.sorries}
        assert {(gap.start, gap.stop) for gap in sheet.gaps} <= shown
