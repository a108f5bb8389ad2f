/** The Sorries view in a real editor. tests/test_sorries.py has the cases of how long a mark lasts. */
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { after, before, describe } from "node:test";
import { Editor } from "./editor";
import { scenarios } from "./scenario";
import { lake } from "./tools";

const PROVABLE = "Tactful can prove it";
const FERMAT = "(a b c n : Nat) (h : 2 < n) (e : a ^ n + b ^ n = c ^ n) : a = 0 ∨ b = 0";
const PRICES = `‸namespace Shop.Checkout.Prices

def fee : Nat := 2

theorem fee_small : fee < 5 := by
  sorry

theorem fee_wrong (n : Nat) : n + fee < 3 := by
  sorry

theorem more (n : Nat) : n ≤ n + 1 := by
  sorry

end Shop.Checkout.Prices
`;
const TOTALS = `import Shop.Prices
open Shop.Checkout.Prices

theorem twice : fee + fee = 4 := by
  ‸sorry

opaque k : Nat
theorem gap : k = 7 := by stop rfl
theorem leaning : k = 7 := by
  sorry
`;

const editor = new Editor({
  files: {
    "lakefile.toml":
      'name = "shop"\ndefaultTargets = ["Shop"]\n\n[[lean_lib]]\nname = "Shop"\nglobs = ["Shop.+"]\n',
    // The official extension starts no Lean without this file.
    "lean-toolchain": "leanprover/lean4:v4.33.0\n",
    "Shop/Prices.lean": PRICES,
    "Shop/Totals.lean": TOTALS,
    "Shop/Unsolved.lean": `theorem hard ${FERMAT} := sorry\n`,
  },
  // The last search lasts long enough to be cancelled.
  settings: { "tactful.searchSeconds": 20, "tactful.ghostText": false },
});
const scenario = scenarios(editor);
const row = (label: string) =>
  editor.page.getByRole("treeitem").filter({ has: editor.page.getByText(label, { exact: true }) });
const says = (label: string, text: string | RegExp) => row(label).filter({ hasText: text });

async function clickInsertProof(label: string): Promise<void> {
  await row(label).hover();
  await row(label).getByRole("button", { name: "Insert Proof" }).click();
}

describe("the Sorries view", () => {
  before(async () => {
    lake(editor.workspace, "build");
    await editor.start();
  });
  after(() => editor.stop());

  scenario("marks appear as they are found, and survive Cancel", async () => {
    await editor.open("Shop/Prices.lean");
    await editor.status.waitFor();
    await editor.command("Tactful: Focus on Sorries View");
    // The editor draws only the rows that fit.
    await editor.page.getByRole("button", { name: "Premises Section" }).click();
    await says("fee_small", "Shop.Checkout.Prices").waitFor();
    await editor.command("Tactful: Try All Sorries in Project");
    await says("leaning", "conditional on gap").waitFor();
    await editor.notification("Trying").getByRole("button", { name: "Cancel" }).click();
    await editor.notification("Trying").waitFor({ state: "hidden" });
    await editor.waitForStatus("ready");
    await says("fee_small", PROVABLE).waitFor();
    await says("fee_wrong", "false for n :=").waitFor();
  });

  scenario("rows follow typing, and a click lands on its sorry", async () => {
    await editor.open("Shop/Prices.lean");
    await editor.type("-- Prices\n\ntheorem fresh : True := sorry\n");
    await row("more").click();
    await editor.waitForCursor(15, 3);
    await row("fresh").waitFor();
    await editor.press("Shift+End");
    await editor.type("omega ");
    await row("more").waitFor({ state: "hidden" });
    await says("fee_small", PROVABLE).waitFor();
    await says("leaning", "conditional on gap").waitFor();
  });

  scenario("a mark goes with the definition that it rests on, and comes back on undo", async () => {
    await editor.press("Control+Home", ...Array<string>(5).fill("ArrowDown"), "End");
    await editor.type("0");
    await says("fee_small", PROVABLE).waitFor({ state: "hidden" });
    await says("twice", "skipped").waitFor();
    await says("Not checked", /Shop\.Prices.*not saved/).waitFor();
    await says("fee_wrong", "false for n :=").waitFor();
    assert.equal(await says("fee_small", PROVABLE).count(), 0);
    await editor.press("Control+z");
    await says("fee_small", PROVABLE).waitFor();
    await says("twice", PROVABLE).waitFor();
    await editor.command("File: Revert File");
    await says("more", PROVABLE).waitFor();
  });

  scenario("Insert Proof says that a proof is conditional, and is one undo step", async () => {
    await clickInsertProof("leaning");
    await row("leaning").waitFor({ state: "hidden" });
    await editor.notification("The proof of leaning uses gap, which is not proved").waitFor();
    await says("twice", PROVABLE).waitFor();
    await editor.press("Control+z");
    await says("leaning", "conditional on gap").waitFor();
    await editor.command("Notifications: Clear All Notifications");
  });

  scenario("a file of Lean's own keeps the list, and a renamed file its marks", async () => {
    await editor.command("Tactful: Search Premises");
    await editor.panel.getByRole("searchbox").fill("Nat.gcd_comm");
    const premise = editor.panel.locator('.row[data-name="Nat.gcd_comm"]');
    await premise.hover();
    await premise.getByRole("button", { name: "Go to Definition" }).click();
    await editor.page.locator('.monaco-editor[data-uri$="/Gcd.lean"]').waitFor();
    await editor.page.getByRole("button", { name: "Premises Section" }).click();
    fs.renameSync(editor.path("Shop/Totals.lean"), editor.path("Shop/Sums.lean"));
    await row("Sums.lean").waitFor();
    await says("twice", PROVABLE).waitFor();
    assert.equal(await row("Totals.lean").count(), 0);
  });

  scenario("Insert All Proofs fills every file, and one undo takes it back", async () => {
    await editor.open("Shop/Prices.lean");
    await editor.page.getByRole("button", { name: /^Sorries.*Section/ }).hover();
    await editor.page.getByRole("button", { name: "Insert All Proofs" }).click();
    await editor.notification(/Inserted 4 proofs in 2 files.*leaning uses gap/).waitFor();
    await row("twice").waitFor({ state: "hidden" });
    assert.equal(await says("gap", "hidden sorry").count(), 1);
    await editor.open("Shop/Prices.lean");
    await editor.press("Control+z");
    for (const label of ["fee_small", "more", "twice"]) await says(label, PROVABLE).waitFor();
  });

  scenario("Insert Proof says why it inserts nothing", async () => {
    fs.rmSync(editor.path(".lake/build"), { recursive: true });
    await says("Not checked", "lake build").waitFor();
    await clickInsertProof("twice");
    await editor.notification(/Nothing was inserted in twice: .*lake build/).waitFor();
  });
});
