/** The premise panel's surface. What it lists, and why, is tested in Python. */
import assert from "node:assert/strict";
import { after, before, describe } from "node:test";
import { Editor, until } from "./editor";
import { assertOneUndoRestores, assertProved, scenarios } from "./scenario";
import { lake } from "./tools";

const SHOP = `def discount (p d : Nat) := p - d

/-- A discount **never** raises the price.

* See [the manual](https://example.org/shop), and not [this](command:workbench.action.closeAllEditors).
* ![logo](https://example.org/logo.png) <img src="x" onerror="alert(1)">

\`\`\`lean
example : discount 5 2 ≤ 5 := discount_le 5 2
\`\`\` -/
theorem discount_le (p d : Nat) : discount p d ≤ p := Nat.sub_le p d
`;

const editor = new Editor({
  files: {
    "shop/lakefile.toml": 'name = "shop"\ndefaultTargets = ["Shop"]\n[[lean_lib]]\nname = "Shop"\n',
    "shop/Shop.lean": `‸${SHOP}`,
    "shop/Use.lean": "import Shop\n\ntheorem t (p : Nat) : discount p 3 ≤ p := by\n  ‸sorry\n",
    "Powers.lean": "theorem t (a b : Nat) (h : a ≤ b) : a * 2 ≤ b * 2 := by\n  ‸sorry\n",
  },
  settings: { "lean4.input.customTranslations": { atmost: "≤" } },
});
const scenario = scenarios(editor);
const row = (name: string) => editor.panel.locator(`.row[data-name="${name}"]`);
const box = () => editor.panel.getByRole("searchbox");
const settled = () => editor.panel.locator('#rows[aria-busy="false"]').waitFor();

describe("the premise panel", () => {
  before(async () => {
    lake(editor.path("shop"), "build");
    await editor.start();
  });
  after(() => editor.stop());

  scenario("abbreviations expand in the box as they do in a file", async () => {
    await editor.open("Powers.lean");
    await editor.command("Tactful: Search Premises");
    await row("Nat.mul_le_mul_right").waitFor();
    await box().click();
    await editor.type("2 ^ a \\le 2 ^ b");
    assert.equal(await box().inputValue(), "2 ^ a ≤ 2 ^ b");
    await row("Nat.pow_le_pow_right").waitFor();

    await box().fill("");
    await editor.type("\\a\\atmost \\<>x");
    await editor.press("End");
    await editor.type(" \\lz");
    await editor.press("Backspace", "Backspace");
    await editor.type("\\le");
    await editor.press("Tab");
    assert.equal(await box().inputValue(), "α≤ ⟨x⟩ ≤");
    await box().fill("");
  });

  scenario("a double click inserts once, warns of nothing and leaves the focus in the file", async () => {
    await row("Nat.mul_le_mul_right").locator(".closes").waitFor();
    await settled();
    await row("Nat.mul_le_mul_right").locator(".closes").dblclick({ delay: 120 });
    await editor.page.locator(".monaco-editor.focused").waitFor();
    assert.equal((await assertProved(editor, "Powers.lean")).match(/mul_le_mul_right/g)?.length, 1);
    assert.equal(await editor.notification("Tactful").count(), 0);
    await assertOneUndoRestores(editor, "Powers.lean");
  });

  scenario("a docstring is Markdown that loads and runs nothing", async () => {
    await editor.open("shop/Use.lean");
    const doc = row("discount_le").locator(".doc");
    assert.equal(await doc.locator("strong").textContent(), "never");
    assert.equal(await doc.locator("li").count(), 2);
    assert.match((await doc.locator("pre").textContent()) ?? "", /^example/);
    assert.match((await doc.textContent()) ?? "", /<img src="x"/);
    assert.equal(await editor.panel.locator('img, a:not([href^="https:"])').count(), 0);
  });

  scenario("Go to Definition follows an unsaved edit, and keeps the list and its buttons", async () => {
    await editor.open("shop/Shop.lean");
    await editor.press("Enter", "Enter", "Enter");
    await editor.open("shop/Use.lean");
    await row("discount_le").locator(".closes").waitFor();
    await settled();
    const listed = await editor.panel.locator(".row .name").allTextContents();
    await row("discount_le").press("F12");
    await editor.waitForCursor(14, 9);
    await until("the new file's status", () => editor.status.isVisible());
    await editor.page.waitForTimeout(1500);
    await settled();
    assert.deepEqual(await editor.panel.locator(".row .name").allTextContents(), listed);
    await row("discount_le").locator(".closes").click();
    await editor.line(/discount_le\sp\s3/).waitFor();
  });
});
