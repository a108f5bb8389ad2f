/** The extension as installed, with the real sidecar, real Lean and the editor's default settings. */
import assert from "node:assert/strict";
import { after, before, describe } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Editor, until } from "./editor";
import { FERMAT, GAP, ONE_SORRY } from "./goals";
import { assertOneUndoRestores, assertProved, scenarios } from "./scenario";
import { lake, leanMessages } from "./tools";

const HOSTILE_DOC =
  '<img src="x" onerror="alert(1)"> <b>bold</b> [run](command:workbench.action.closeAllEditors)';

/** Each project defines the same name in its own way, so a proof from the wrong project would fail. */
function project(folder: string, value: number): Record<string, string> {
  return {
    [`${folder}/lakefile.toml`]: 'name = "demo"\ndefaultTargets = ["Base"]\n\n[[lean_lib]]\nname = "Base"\n',
    [`${folder}/Base.lean`]: `def answer : Nat := ${value}\ntheorem answer_positive : 0 < answer := by decide\n`,
    [`${folder}/Use.lean`]: `import Base\n\ntheorem t : answer = ${value} := by\n  ‸sorry\n`,
  };
}

const editor = new Editor({
  files: {
    "Leaning.lean": `${GAP}theorem a_statement_that_is_wider_than_a_narrow_editor : k = 7 := by\n  ‸sorry\n`,
    "Mixed.lean": `${GAP}theorem wrong (n : Nat) : n ≤ n + 1 ∧ n < 3 := ⟨sorry, sorry⟩\ntheorem leaning : k = 7 := by sorry\ndef datum : Nat := sorry\n`,
    "Slow.lean": FERMAT.replace(" ‸sorry", "\n  ‸omega"),
    "Pair.lean": "theorem pair (n : Nat) : True ∧ n < 3 :=\n  ⟨‸trivial, sorry⟩\n",
    "Rejected.lean": "theorem t : 1 = 1 := «[run](command:workbench.action.closeAllEditors)»\n",
    "Hopeless.lean": "theorem t (n : Nat) : n < 3 := by\n  ‸omega\n",
    "one/Lacking.lean": "-- Copyright\n\ntheorem t : True := by\n  ‸trivial\n",
    "one/Clash.lean": "def answer : Nat := 5\n‸",
    "Fix.lean": ONE_SORRY,
    "Broken.lean": "theorem t (a b : Nat) (hab : a < b) : a ≤ b := by\n  exact Nat.le_of_lt ‸h -- stays\n",
    "Hover.lean": `‸${ONE_SORRY.replace("‸", "")}`,
    "Pick.lean": ONE_SORRY,
    "Stale.lean": ONE_SORRY,
    "Prove.lean": ONE_SORRY,
    "Hard.lean": FERMAT,
    "Fill.lean":
      "theorem s (a : Nat) : a ≤ a + 1 := by\n  sorry\n\ntheorem t (p q : Prop) (h : p ∧ q) : q ∧ p := ⟨sorry, sorry⟩\n",
    "Draft.lean":
      "theorem big : ∃ n : Nat, 3 < n := by\n  use 4 -- the least\n  linarith\n\n" +
      "theorem doubtful (n : Nat) : n ≤ n * n := by\n  -- too bold\n  have h : 1 ≤ n := by linarith\n  exact Nat.le_mul_self n\n",
    "Panel.lean":
      "theorem t (xs ys : List Nat) : (xs ++ ys).reverse = ys.reverse ++ xs.reverse := by\n  ‸sorry\n",
    "Doc.lean": `def Wobbly (n : Nat) : Prop := n = n\n\n/-- ${HOSTILE_DOC} -/\ntheorem wobbly_all (n : Nat) : Wobbly n := rfl\n\ntheorem t : Wobbly 7 := by\n  ‸sorry\n`,
    "Pause.lean": ONE_SORRY,
    "Lone.lean": ONE_SORRY,
    "False.lean": "theorem t (n : Nat) : n < 3 := by\n  ‸sorry\n",
    "two/Base/Todo.lean":
      "theorem easy (a : Nat) : a ≤ a + 1 := by\n  sorry\n\ntheorem user : 1 ≤ 2 := easy 1\n\ntheorem wrong (n : Nat) : n < 3 := by\n  sorry\n",
    "two/Base/Flawed.lean": `${GAP}theorem leaning : k = 7 := by\n  sorry\n`,
    "two/Unbuilt.lean": "import Base.Flawed\n",
    ...project("one", 1),
    ...project("two", 2),
  },
});
const scenario = scenarios(editor);
const premise = (name: string) => editor.panel.locator(`.row[data-name="${name}"]`);
const treeRow = (text: string | RegExp) => editor.page.getByRole("treeitem").filter({ hasText: text });

async function chooseRepair(): Promise<void> {
  // The editor's own request after a move of the cursor cancels one that comes too soon.
  await until("the quick fix", async () => {
    await editor.press("Control+.");
    await sleep(1500);
    return editor.page.locator(".action-widget").getByText("Repair this proof").isVisible();
  });
  await editor.press("Enter");
}

describe("in the editor", () => {
  before(async () => {
    for (const folder of ["one", "two"]) lake(editor.path(folder), "build");
    await editor.start();
  });
  after(() => editor.stop());

  scenario("the hover, the quick pick and Prove This Goal call such a proof conditional", async () => {
    await editor.open("Leaning.lean");
    await editor.waitForGhostProof();
    await editor.waitForStatus("ready");
    await editor.press("Escape");
    const hover = await editor.hover("sorry", "conditional proof; uses gap");
    assert.equal(await hover.locator(".codicon-check").count(), 0);
    await editor.press("Control+Alt+Enter");
    await editor.pickRows.first().filter({ hasText: "conditional proof; uses gap" }).waitFor();
    assert.equal(await editor.pickRows.locator(".label-name .codicon-check").count(), 0);
    await editor.press("Escape");
    await editor.command("Tactful: Prove This Goal");
    await editor.notification("The proof is conditional: it uses gap").waitFor();
    await editor.command("Notifications: Clear All Notifications");
  });

  scenario("the hover starts a search, and then inserts its proof", async () => {
    await editor.open("Hover.lean");
    await (await editor.hover("sorry", "Suggest Next Tactic")).getByText("Suggest Next Tactic").click();
    await editor.pickRows.filter({ hasText: "closes the goal" }).first().waitFor();
    await editor.press("Escape");
    await (await editor.hover("sorry", "closes the goal")).getByText("Insert").first().click();
    await assertProved(editor, "Hover.lean");
  });

  scenario("the quick pick opens by its key and inserts", async () => {
    await editor.open("Pick.lean");
    await editor.press("Control+Alt+Enter");
    await editor.pickRows.first().filter({ hasText: "closes the goal" }).waitFor();
    await editor.press("Enter");
    await assertProved(editor, "Pick.lean");
    await assertOneUndoRestores(editor, "Pick.lean");
  });

  scenario("a quick fix inserts", async () => {
    await editor.open("Fix.lean");
    await editor.waitForGhostProof();
    await editor.press("Control+.");
    await editor.page.locator(".action-widget").getByText("Prove with").first().waitFor();
    await editor.press("Enter");
    await assertProved(editor, "Fix.lean");
  });

  scenario("a quick fix repairs a broken proof", async () => {
    await editor.open("Broken.lean");
    await chooseRepair();
    assert.match(await assertProved(editor, "Broken.lean"), /exact Nat.le_of_lt hab -- stays\n$/);
    await assertOneUndoRestores(editor, "Broken.lean");
  });

  scenario("a repair that fails says why", async () => {
    await editor.open("Hopeless.lean");
    await chooseRepair();
    await editor.notification(/Not mended.*false for n := \d/).waitFor();
    await editor.command("Notifications: Clear All Notifications");
  });

  scenario("a slow repair shows its progress, and can be cancelled", async () => {
    await editor.open("Slow.lean");
    await chooseRepair();
    const progress = editor.notification("Repairing the proof");
    await progress.getByRole("button", { name: "Cancel" }).click();
    await progress.waitFor({ state: "hidden" });
    await editor.waitForStatus("ready");
    assert.equal(await editor.notification("Not mended").count(), 0);
  });

  scenario("a suggestion for an older version of the file is refused", async () => {
    await editor.open("Stale.lean");
    await editor.press("Control+Alt+Enter");
    await editor.pickRows.filter({ hasText: "closes the goal" }).first().waitFor();
    const changed = editor.original("Stale.lean").replace("a < b", "b < a");
    editor.write("Stale.lean", changed);
    await editor.page.locator(".view-line", { hasText: /b\s<\sa/ }).waitFor();
    await editor.press("Enter");
    await editor.notification("inserted nothing").waitFor();
    assert.equal(await editor.saved("Stale.lean"), changed);
    await editor.command("Notifications: Clear All Notifications");
  });

  scenario("Prove This Goal inserts a proof, and can be cancelled", async () => {
    await editor.open("Prove.lean");
    await editor.command("Tactful: Prove This Goal");
    await assertProved(editor, "Prove.lean");

    await editor.open("Hard.lean");
    await editor.command("Tactful: Prove This Goal");
    const progress = editor.notification("Searching for a proof");
    await progress.getByRole("button", { name: "Cancel" }).click();
    await progress.waitFor({ state: "hidden" });
    await editor.waitForStatus("ready");
    assert.equal(await editor.notification("found no proof").count(), 0);
  });

  scenario("a false goal shows its counterexample", async () => {
    await editor.open("False.lean");
    await editor.press("Control+Alt+Enter");
    await editor.page.getByPlaceholder(/false for n := \d/).waitFor();
    assert.equal(await editor.pickRows.count(), 0);
    await editor.press("Escape");
    await editor.hover("sorry", "false for n :=");
  });

  scenario("Fill All Sorries is one edit", async () => {
    await editor.open("Fill.lean");
    await editor.command("Tactful: Fill All Sorries in File");
    await editor.notification("proved 3 of 3 sorries").waitFor();
    await assertProved(editor, "Fill.lean");
    await assertOneUndoRestores(editor, "Fill.lean");
  });

  scenario("Fill All Sorries lists what is left, at its place after the edits", async () => {
    await editor.open("Mixed.lean");
    await editor.command("Tactful: Fill All Sorries in File");
    await editor
      .notification(/proved 1 of 4.*1 rests on an unproved lemma, 1 is false and 1 stayed open.*1 error/)
      .waitFor();
    await editor.command("Notifications: Clear All Notifications");
    const lines = (await editor.saved("Mixed.lean")).split("\n");
    const assertLeadsTo = async (row: RegExp, line: number, word: RegExp, linesAdded = 0) => {
      await treeRow(row).click();
      const column = (lines[line - 1] ?? "").search(word) + 1;
      await editor.waitForCursor(line + linesAdded, column);
    };
    await assertLeadsTo(/False: wrong.*false for n := \d/, 4, /sorry/);
    await assertLeadsTo(/Conditional: leaning.*uses gap/, 5, /(?<=by )/);
    await assertLeadsTo(/Lean error: line 2/, 2, /simp/);
    await editor.press("Control+Home", "Enter");
    await assertLeadsTo(/Open: datum, line 7/, 6, /sorry/, 1);
  });

  scenario("a draft is finished in one edit, and a false step is listed", async () => {
    await editor.open("Draft.lean");
    await editor.command("Tactful: Make This File Compile, with Sorries");
    await editor.notification(/finished 1 of 2 declarations.*1 is false/).waitFor();
    await treeRow(/False: doubtful, line 7.*false for n := \d/).waitFor();
    const text = await editor.saved("Draft.lean", (now) => now.includes("sorry -- by linarith"));
    assert.doesNotMatch(leanMessages(editor.path("Draft.lean")), /error/, text);
    await assertOneUndoRestores(editor, "Draft.lean");
    await editor.command("Notifications: Clear All Notifications");
  });

  scenario("a row of Left to Do outlives ghost text that is accepted on its line", async () => {
    await editor.open("Pair.lean");
    await editor.command("Tactful: Fill All Sorries in File");
    await treeRow(/False: pair/).waitFor();
    await editor.command("Notifications: Clear All Notifications");
    await editor.open("Pair.lean");
    await editor.press("Control+Delete");
    await editor.type("sorry");
    await editor.press("Escape", "ArrowLeft");
    await editor.acceptGhostProof();
    const line = (await editor.saved("Pair.lean", (text) => !text.includes("⟨sorry"))).split("\n")[1] ?? "";
    await treeRow(/False: pair/).click();
    await editor.waitForCursor(2, line.indexOf("sorry") + 1);
  });

  scenario("Fill All Sorries shows the errors of a file without a sorry", async () => {
    await editor.open("Rejected.lean");
    await editor.command("Tactful: Fill All Sorries in File");
    await editor.notification("Lean reports 1 error in this file").waitFor();
    await treeRow(/Lean error: line 1.*\[run\]\(command/).waitFor();
    await editor.command("Notifications: Clear All Notifications");
    await editor.command("View: Toggle Panel Visibility");
  });

  scenario("the panel follows the goal, searches, copies and inserts", async () => {
    await editor.open("Panel.lean");
    await editor.command("Tactful: Search Premises");
    await premise("List.reverse_append").waitFor();

    const search = editor.panel.getByRole("searchbox");
    await search.fill("Nat.gcd_comm");
    await premise("Nat.gcd_comm").getByText("Init.Data.Nat.Gcd").waitFor();
    await premise("Nat.gcd_comm").press("c");
    await until(
      "the name on the clipboard",
      async () => (await editor.page.evaluate("navigator.clipboard.readText()")) === "Nat.gcd_comm",
    );
    await editor.panel.locator('#rows[aria-busy="false"]').waitFor();
    assert.equal(await premise("Nat.gcd_comm").locator(".insert").count(), 0);

    await search.fill("List.reverse_append");
    await editor.panel.locator('.row[data-name="List.reverse_append"]:first-child .closes').waitFor();
    await search.press("ArrowDown");
    await editor.press("Enter");
    await editor.page.locator(".monaco-editor.focused").waitFor();
    assert.match(await assertProved(editor, "Panel.lean"), /reverse_append/);
  });

  scenario("the panel goes to a definition", async () => {
    await editor.panel.getByRole("searchbox").fill("Nat.gcd_comm");
    await premise("Nat.gcd_comm").hover();
    await premise("Nat.gcd_comm").getByRole("button", { name: "Go to Definition" }).click();
    await editor.page
      .locator('.monaco-editor[data-uri$="/Gcd.lean"] .view-line', { hasText: /theorem\sgcd_comm/ })
      .waitFor();
  });

  scenario("a docstring with HTML and a command link stays text", async () => {
    await editor.panel.getByRole("searchbox").fill("");
    await editor.open("Doc.lean");
    assert.equal(await premise("wobbly_all").locator(".doc").textContent(), HOSTILE_DOC);
    assert.equal(await editor.panel.locator("img, b, a").count(), 0);
  });

  scenario("the panel adds an import, or says what the import would break", async () => {
    const addImport = async (name: string) => {
      await editor.open(name);
      await editor.command("Tactful: Search Premises");
      await editor.panel.getByRole("searchbox").fill("answer_positive");
      await premise("answer_positive").getByText("Add import").dblclick();
    };
    await addImport("one/Clash.lean");
    await editor.notification(/Base cannot be imported here.*already been declared/).waitFor();
    await editor.command("Notifications: Clear All Notifications");
    await editor.panel.getByRole("searchbox").fill("");
    await premise("answer_positive").waitFor({ state: "hidden" });
    await addImport("one/Lacking.lean");
    await editor.page.locator(".view-line", { hasText: /import\sBase/ }).waitFor();
    assert.match(await editor.saved("one/Lacking.lean"), /^-- Copyright\n\nimport Base\n\ntheorem/);
    assert.equal(await editor.notification("inserted nothing").count(), 0);
    await editor.panel.getByRole("searchbox").fill("");
  });

  scenario("two projects and a lone file work in one window, with the panel open", async () => {
    for (const folder of ["one", "two"]) {
      await editor.open(`${folder}/Use.lean`);
      await editor.acceptGhostProof();
      await editor.saved(`${folder}/Use.lean`, (text) => !text.includes("sorry"));
      assert.doesNotMatch(lake(editor.path(folder), "env", "lean", "Use.lean"), /error|sorry/);
    }
    await editor.open("Lone.lean");
    await editor.acceptGhostProof();
    await assertProved(editor, "Lone.lean");
    await editor.command("View: Show Explorer");
  });

  scenario("the tree lists a project's sorries, tries them and goes to one", async () => {
    const row = (name: string) =>
      editor.page.getByRole("treeitem").filter({ has: editor.page.getByText(name, { exact: true }) });
    await editor.open("two/Use.lean");
    await editor.status.waitFor();
    await editor.command("Tactful: Focus on Sorries View");
    // The editor draws only the rows that fit.
    await editor.page.getByRole("button", { name: "Premises Section" }).click();
    await row("easy").getByText("blocks 1 declaration").waitFor();
    await row("leaning").getByText("dependents unknown").waitFor();
    await treeRow(/Lean error.*no progress/).waitFor();
    await treeRow(/Not checked.*lake build/).waitFor();
    await editor.command("Tactful: Try All Sorries in Project");
    await row("leaning").getByText("conditional on gap").waitFor();
    await row("easy").getByText("Tactful can prove it").waitFor();
    await row("wrong").getByText("false").click();
    await editor.page.locator('.monaco-editor[data-uri$="/Todo.lean"]').waitFor();
    await editor.page.getByText("Ln 7, Col 3").waitFor();
    await editor.command("View: Show Explorer");
  });

  scenario("the status item pauses and resumes", async () => {
    await editor.open("Pause.lean");
    await editor.ghost.first().waitFor();
    await editor.status.click();
    await editor.pickRows.filter({ hasText: "Pause" }).click();
    await editor.waitForStatus("paused");
    await editor.ghost.first().waitFor({ state: "hidden" });
    await editor.command("Tactful: Suggest Next Tactic");
    await editor.notification("Tactful is paused").waitFor();
    await editor.command("Tactful: Resume");
    await editor.acceptGhostProof();
    await assertProved(editor, "Pause.lean");
  });

  scenario("a wrong setting is named in the status item", async () => {
    await editor.open("Pause.lean");
    editor.configure({ "tactful.path": "bin/tactful" }, "Machine");
    await editor.waitForStatus("tactful.path");
  });
});
