/** Ghost text under real typing, beside the Lean extension and another provider of ghost text. */
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { after, before, describe } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { Locator } from "playwright-core";
import { Editor, until } from "./editor";
import { GAP, ONE_SORRY } from "./goals";
import { RIVAL } from "./neighbours/install";
import { assertOneUndoRestores, assertProved, scenarios } from "./scenario";
import { lake, leanMessages } from "./tools";

const DOUBLE = "def double : Nat → Nat\n  | 0 => 0\n  | n + 1 => double n + 2\n\n";
const LONG = "theorem a_statement_that_is_wider_than_a_narrow_editor";
/** Only steps are possible. */
const OPEN = "opaque p : Nat → Prop\n\ntheorem t : p 0 ∧ ∀ n, p n → p (n + 1) := by\n  ‸sorry\n";

const env = { RIVAL_LOG: "" };
const editor = new Editor({
  env,
  neighbours: [RIVAL],
  files: {
    "Sorry.lean": "theorem t (𝓍 b : Nat) (h : 𝓍 < b) : 𝓍 ≤ b := by so‸rry -- (why) $1 ${x} \\}\r\n",
    "New.lean": "‸",
    "Hasty.lean": `${DOUBLE}theorem t (n : Nat) : double n = 2 * n := by\n  sorry‸\n`,
    "Lines.lean":
      `${DOUBLE}theorem t («\${n}» : Nat) :\n    double «\${n}» = 2 * «\${n}» := by\n  sorry‸ -- $1 \\}\n`.replaceAll(
        "\n",
        "\r\n",
      ),
    "Word.lean": ONE_SORRY,
    "Typed.lean": "theorem t (f : Nat → Nat) (𝓱 : f 0 = f 1) : f 1 = f 0 := by\n  ‸\n",
    "Keys.lean": "theorem t (p q : Prop) (h : p) : p ∨ q := by\n  ‸\n",
    "Steps.lean": OPEN,
    "Quiet.lean": "theorem done (a : Nat) : a = a := by\n  rfl‸\n\ntheorem t (a : Nat) : a ≤ a + 1 := by\n  ",
    "Stale.lean": "theorem t (a b : Nat) (h : a < b) :\n    a + 1 ≤ b + 2 := by\n  ‸sorry\n",
    "Leaning.lean": `${GAP}theorem t : k = 7 ∧ 0 < 1 := by\n  sorry‸\n\n${LONG} : k = 7 := by sorry`,
    "False.lean": `theorem t (n : Nat) : n < 3 := by\n  sorry‸\n\n${LONG} (m : Nat) : m < 2 := by sorry\n`,
    "Restart.lean": ONE_SORRY,
    "Away.lean": ONE_SORRY,
    "project/lakefile.toml": 'name = "demo"\ndefaultTargets = ["Base"]\n\n[[lean_lib]]\nname = "Base"\n',
    "project/Base.lean": "def answer : Nat := 1\n",
    "project/Use.lean": "import Base\n\ntheorem t : answer = 1 := by\n  ‸sorry\n",
    ".vscode/mine.code-snippets": JSON.stringify({ pair: { prefix: "pair", body: "${1:sorry} -- $2" } }),
  },
});
env.RIVAL_LOG = editor.path("rival.log");
const scenario = scenarios(editor);

const rivalRequests = () => fs.readFileSync(env.RIVAL_LOG, "utf8").split("\n").slice(1, -1);

/** Waits until the search has ended, after which the ghost text stays as it is. */
async function settledGhostText(): Promise<string> {
  await editor.ghost.first().waitFor();
  await editor.waitForStatus("ready");
  await sleep(500);
  return editor.ghostText();
}

async function nextAlternative(): Promise<string> {
  const before = await editor.ghostText();
  await editor.press("Alt+]");
  return until("an alternative", async () => {
    const text = await editor.ghostText();
    return text !== before && text;
  });
}

/** The editor draws a decoration's text with a style sheet, where no locator finds it. */
function counterexample(): Promise<{ text: string; left: number; right: number } | undefined> {
  return editor.page.evaluate(() => {
    for (const span of document.querySelectorAll(".monaco-editor .view-line span")) {
      const { content, marginLeft } = getComputedStyle(span, "::after");
      const { left, right } = span.getBoundingClientRect();
      if (content.includes("false")) return { text: content, left: left + parseFloat(marginLeft), right };
    }
    return undefined;
  });
}

/** The text's own box, without the blanks before it. */
function boxOfText(lines: Locator, text: string): Promise<{ left: number; right: number }> {
  return lines.evaluate((line, wanted) => {
    const start = line.textContent.replaceAll("\u00a0", " ").indexOf(wanted);
    const { left, width } = (line.firstElementChild ?? line).getBoundingClientRect();
    const each = width / line.textContent.length;
    return { left: left + start * each, right: left + (start + wanted.length) * each };
  }, text);
}

async function assertInSight({ left, right }: { left: number; right: number }): Promise<void> {
  const pane = await editor.page.locator(".monaco-editor.focused .editor-scrollable").boundingBox();
  const minimap = await editor.page.locator(".monaco-editor.focused .minimap").boundingBox();
  assert.ok(
    pane && minimap && pane.x <= left + 1 && right <= minimap.x,
    JSON.stringify({ left, right, pane }),
  );
}

describe("while typing", () => {
  before(() => editor.start());
  after(() => editor.stop());

  scenario("ghost text replaces a sorry and nothing else, and one undo brings it back", async () => {
    await editor.open("Sorry.lean");
    await editor.infoview.waitFor();
    await editor.waitForGhostProof();
    assert.equal(await editor.ghostText(), "omega");
    await editor.press("Tab");
    assert.match(await assertProved(editor, "Sorry.lean"), /:= by \S[^]* -- \(why\) \$1 \$\{x\} \\\}\r\n$/);
    await assertOneUndoRestores(editor, "Sorry.lean");
  });

  scenario("Tab accepts in the first column, after a theorem that was just typed", async () => {
    await editor.open("New.lean");
    await editor.type("theorem t (a : Nat) : a \\le a + 1 := by");
    await editor.line(/≤/).waitFor();
    await editor.press("Escape", "Enter");
    await editor.waitForCursor(2, 1);
    await settledGhostText();
    await editor.press("Tab");
    assert.match(await assertProved(editor, "New.lean"), /:= by\n {2}\S/);
  });

  scenario("Tab and at once more keys accept whole, as one undo step, with no help from us", async () => {
    await editor.open("Hasty.lean");
    await editor.waitForGhostProof();
    await editor.whileExtensionsHang(async () => {
      await editor.press("Tab", "Enter");
      await editor.type("--");
      await editor.line(/--/).waitFor();
      assert.equal(await editor.line(/sorry/).count(), 0);
    });
    assert.match(await assertProved(editor, "Hasty.lean"), /:= by\n {2}\w*induction[^]*\n +--\n$/);
    assert.equal(await editor.notification(/Lean (has not )?checked/).count(), 0);
    await editor.press("Control+z");
    await editor.line(/--/).waitFor({ state: "hidden" });
    assert.equal(await editor.line(/induction/).count(), 1);
    await assertOneUndoRestores(editor, "Hasty.lean");
  });

  scenario("a proof of several lines keeps the file's line ends, through undo and redo", async () => {
    await editor.open("Lines.lean");
    await editor.acceptGhostProof();
    const text = await assertProved(editor, "Lines.lean");
    assert.match(text, / -- \$1 \\\}\r\n$/);
    assert.doesNotMatch(text, /[^\r]\n/);
    assert.equal(await editor.notification(/Lean (has not )?checked/).count(), 0);
    await assertOneUndoRestores(editor, "Lines.lean");
    await editor.press("Control+Shift+z");
    await editor.saved("Lines.lean", (now) => now === text);
  });

  scenario("the key for one word accepts the whole suggestion", async () => {
    await editor.open("Word.lean");
    await editor.press("End");
    await editor.waitForGhostProof();
    await editor.press("Control+ArrowRight");
    await assertProved(editor, "Word.lean");
  });

  scenario("ghost text completes a tactic once the completion list is closed", async () => {
    await editor.open("Typed.lean");
    await editor.type("exa");
    await editor.press("Control+Space");
    await editor.completions.first().waitFor();
    await editor.press("Escape");
    await until("the rest of the tactic", async () => (await editor.ghostText()).startsWith("ct "));
    await editor.type("ct 𝓱.");
    await editor.completions.first().waitFor();
    await editor.press("Escape");
    await until("the rest of the term", async () => (await editor.ghostText()) === "symm");
    await editor.press("Tab");
    assert.match(await assertProved(editor, "Typed.lean"), /\n {2}exact /);
  });

  scenario("Tab still serves the completion list, abbreviations and snippets", async () => {
    await editor.open("Keys.lean");
    await settledGhostText();
    await editor.type("exfal");
    await editor.press("Control+Space");
    await editor.completions.first().filter({ hasText: "exfalso" }).waitFor();
    await editor.press("Tab");
    await editor.line(/^\s\sexfalso$/).waitFor();

    await editor.press("Shift+Home", "Delete");
    await settledGhostText();
    await editor.type("\\l");
    await sleep(1000);
    await editor.press("Tab");
    await editor.line(/^\s\s←$/).waitFor();

    await editor.press("Backspace");
    await editor.type("pair");
    await editor.press("Control+Space");
    await editor.completions.first().filter({ hasText: "pair" }).waitFor();
    await editor.press("Tab", "ArrowRight");
    await sleep(1000);
    await editor.waitForStatus("ready");
    await editor.press("Tab");
    await editor.type("here");
    await editor.saved("Keys.lean", (text) => text.endsWith(":= by\n  sorry -- here\n"));
    await editor.press("Escape");
  });

  scenario("alternatives cycle, a step leads to its first goal, and no other provider is asked", async () => {
    const askedBefore = rivalRequests().length;
    await editor.open("Steps.lean");
    const first = await settledGhostText();
    await editor.ghost.first().hover({ force: true });
    await sleep(1000);
    await nextAlternative();
    await editor.press("Alt+[");
    await until("the first again", async () => (await editor.ghostText()) === first);
    const second = await nextAlternative();
    assert.deepEqual(rivalRequests().slice(askedBefore), []);

    await editor.press("Tab");
    const squeeze = (text: string) => text.replace(/\s/g, "");
    const text = await editor.saved("Steps.lean", (now) => squeeze(now).endsWith(`:=by${squeeze(second)}`));
    assert.doesNotMatch(leanMessages(editor.path("Steps.lean")), /error/);
    const lines = text.slice(0, text.indexOf("sorry")).split("\n");
    await editor.waitForCursor(lines.length, (lines.at(-1)?.length ?? 0) + 1);
  });

  scenario("ghost text is silent in a finished proof, in an abbreviation and after Escape", async () => {
    const assertSilent = async () => {
      await sleep(1500);
      assert.equal(await editor.ghostText(), "");
    };
    await editor.open("Quiet.lean");
    await assertSilent();
    await editor.press("Control+End");
    await settledGhostText();
    await editor.press("Escape");
    await assertSilent();
    await editor.type("\\");
    await assertSilent();
    await editor.press("Backspace");
    await editor.ghost.first().waitFor();
  });

  scenario("a suggestion goes when the file changes on disk", async () => {
    await editor.open("Stale.lean");
    await editor.waitForGhostProof();
    editor.write("Stale.lean", editor.original("Stale.lean").replace("a < b", "b < a"));
    await editor.line(/b\s<\sa/).waitFor();
    await editor.ghost.first().waitFor({ state: "hidden" });
  });

  scenario("a suggestion that the editor still shows for an older text is taken back", async () => {
    await editor.press("Control+z");
    await editor.line(/a\s<\sb/).waitFor();
    await editor.open("Stale.lean");
    await editor.waitForGhostProof();
    await editor.whileExtensionsHang(() => editor.press("Control+Shift+z", "Tab"));
    await editor.notification("inserted nothing").waitFor();
    await editor.saved(
      "Stale.lean",
      (text) => text === editor.original("Stale.lean").replace("a < b", "b < a"),
    );
    await editor.command("Notifications: Clear All Notifications");
  });

  scenario("the unproved warning is in sight, and belongs to the alternative that is shown", async () => {
    const warning = editor.page.locator(".monaco-editor .view-line", { hasText: /uses\sunproved\sgap/ });
    await editor.open("Leaning.lean");
    await settledGhostText();
    await assertInSight(await boxOfText(warning, "uses unproved gap"));
    await until("a step without the lemma", async () => !(await nextAlternative()).includes("unproved"));
    assert.doesNotMatch(await editor.ghostText(), /gap/);

    await editor.press("Control+End");
    await warning.waitFor();
    await assertInSight(await boxOfText(warning, "uses unproved gap"));
    await editor.press("Tab");
    assert.doesNotMatch(await editor.saved("Leaning.lean"), /unproved|⚠|by sorry/);
  });

  scenario("resting on a false goal shows its counterexample there, until it is corrected", async () => {
    const assertShown = async (values: RegExp) => {
      await assertInSight(
        await until("the counterexample", async () => {
          const note = await counterexample();
          return note && values.test(note.text) && note;
        }),
      );
    };
    await editor.open("False.lean");
    await assertShown(/false for n := \d/);
    await editor.press("ArrowDown", "ArrowDown", "End");
    await assertShown(/false for m := \d/);
    await editor.press(...Array<string>(" := by sorry".length).fill("ArrowLeft"));
    await editor.type(" + m");
    await editor.press("End", "Control+ArrowLeft");
    await editor.waitForGhostProof();
    assert.equal(await counterexample(), undefined);
  });

  scenario("ghost text stays while the focus is elsewhere, unless it is withdrawn meanwhile", async () => {
    const askedBefore = rivalRequests().length;
    await editor.open("Away.lean");
    const proof = await settledGhostText();
    await editor.press("F1");
    await editor.pickRows.first().waitFor();
    await sleep(300);
    await editor.press("Escape");
    assert.equal(await editor.ghostText(), proof);
    await editor.infoview.click();
    await sleep(300);
    assert.equal(await editor.ghostText(), proof);
    await editor.command("Tactful: Pause");
    await editor.waitForStatus("paused");
    await editor.page.getByRole("tab", { name: /Away/ }).click();
    await editor.ghost.first().waitFor({ state: "hidden" });
    assert.deepEqual(rivalRequests().slice(askedBefore), []);
    await editor.command("Tactful: Resume");
    await editor.acceptGhostProof();
    await assertProved(editor, "Away.lean");
  });

  scenario("ghost text returns after Restart, without a move", async () => {
    await editor.open("Restart.lean");
    await settledGhostText();
    await editor.command("Tactful: Restart");
    await editor.waitForStatus("starting");
    await editor.acceptGhostProof();
    await assertProved(editor, "Restart.lean");
  });

  scenario("a build is noticed without a move, both when it mends and when it refutes", async () => {
    await editor.open("project/Use.lean");
    await editor.waitForStatus("Tactful: run `lake build`");
    lake(editor.path("project"), "build");
    await editor.waitForGhostProof();
    await editor.waitForStatus("ready");
    // Users build in a terminal, so the editor does not have the focus.
    await editor.press("Control+Shift+e");
    editor.write("project/Base.lean", "def answer : Nat := 2\n");
    lake(editor.path("project"), "build");
    await until("the refutation", counterexample);
    await editor.ghost.first().waitFor({ state: "hidden" });
    await editor.press("Control+1");
  });

  scenario("the other provider was never asked explicitly, as its own key does ask it", async () => {
    assert.equal(rivalRequests().includes("explicit"), false);
    await editor.command("Trigger Inline Suggestion");
    await until("the request", () => rivalRequests().includes("explicit"));
  });
});
