/** The check of a statement, the advice on a failed search, and the server for coding agents. */
import { after, before, describe } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Editor, until } from "./editor";
import { scenarios } from "./scenario";

const editor = new Editor({
  files: {
    "Slip.lean": "theorem t (count : Nat) : ‸cuont + 0 = count := by\n  sorry\n",
    "Half.lean": "opaque p : Prop\n\ntheorem t : p ∧ 1 = 1 := by\n  ‸sorry\n",
  },
  settings: { "tactful.searchSeconds": 2, "chat.disableAIFeatures": false },
});
const scenario = scenarios(editor);

describe("for statements, failures and agents", () => {
  before(() => editor.start());
  after(() => editor.stop());

  scenario("a quick fix checks a statement", async () => {
    await editor.open("Slip.lean");
    await until("the quick fix", async () => {
      await editor.press("Control+.");
      await sleep(1500);
      return editor.page.locator(".action-widget").getByText("Check this statement").isVisible();
    });
    await editor.press("Enter");
    await editor.notification(/Did you mean “count”\? The statement is false for/).waitFor();
    await editor.command("Notifications: Clear All Notifications");
  });

  scenario("the hover has the best partial proof of a goal that stays open", async () => {
    await editor.open("Half.lean");
    await editor.hover("sorry", "1 of 2 cases closed");
  });

  scenario("the editor starts the server for agents, and finds its tools", async () => {
    await editor.command("MCP: List Servers");
    await editor.pickRows.filter({ hasText: "Tactful" }).first().click();
    await editor.pickRows.filter({ hasText: "Start Server" }).click();
    await editor.page.locator(".view-line", { hasText: /Discovered\s6\stools/ }).waitFor();
  });
});
