/** Takes the pictures in docs/images from the packaged extension. Run `./check --prepare` first. */
import * as path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Editor } from "../test/editor";
import { REPOSITORY } from "../test/tools";

const IMAGES = path.join(REPOSITORY, "docs", "images");
const THEMES = { light: "Light Modern", dark: "Dark Modern" };
const VIEWPORT = { width: 960, height: 470 };

const FILES = {
  "Tree.lean": `inductive Tree (α : Type) where
  | leaf
  | node (left : Tree α) (value : α) (right : Tree α)

def Tree.mirror : Tree α → Tree α
  | leaf => leaf
  | node l v r => node r.mirror v l.mirror

def Tree.toList : Tree α → List α
  | leaf => []
  | node l v r => l.toList ++ v :: r.toList

/-- Mirroring a tree reverses its elements. -/
theorem Tree.toList_mirror (t : Tree α) :
    t.mirror.toList = t.toList.reverse := by
  sorry‸
`,
  "Lengths.lean": `theorem length_le_length_append (xs ys : List Nat) :
    xs.length ≤ (xs ++ ys).length := by
  sorry‸
`,
  "Triangle.lean": `def triangle : Nat → Nat
  | 0 => 0
  | n + 1 => triangle n + (n + 1)

#eval triangle 10

theorem triangle_succ (n : Nat) :
    triangle (n + 1) = triangle n + (n + 1) := rfl

theorem triangle_le_succ (n : Nat) :
    triangle n ≤ triangle (n + 1) := by
  sorry‸
`,
  "Sublists.lean": `variable {α : Type} (p : α → Bool) (xs ys : List α)

/-- A sublist has no more matches than the list. -/
theorem length_filter_mono (h : xs.Sublist ys) :
    (xs.filter p).length ≤ (ys.filter p).length := by
  apply List.Sublist.length_le
  sorry‸
`,
};

async function widenSideBar({ page }: Editor): Promise<void> {
  const box = await page.locator(".part.sidebar").boundingBox();
  if (!box) throw new Error("The side bar is not open");
  await page.mouse.move(box.x + box.width, 200);
  await page.mouse.down();
  await page.mouse.move(410, 200, { steps: 4 });
  await page.mouse.up();
}

async function photograph(shade: string, theme: string): Promise<void> {
  const editor = new Editor({
    files: FILES,
    viewport: VIEWPORT,
    scale: 2,
    settings: {
      "workbench.colorTheme": theme,
      "workbench.layoutControl.enabled": false,
      "window.commandCenter": false,
      "chat.disableAIFeatures": true,
      "breadcrumbs.enabled": false,
      "editor.fontFamily": "'DejaVu Sans Mono', monospace",
      "editor.minimap.enabled": false,
      "editor.cursorBlinking": "solid",
      "editor.padding.top": 8,
      "editor.stickyScroll.enabled": false,
      "editor.scrollBeyondLastLine": false,
      "editor.guides.indentation": false,
      "workbench.editor.showTabs": "single",
      "editor.occurrencesHighlight": "off",
    },
  });
  const shoot = async (name: string) => {
    await editor.waitForStatus("ready");
    await sleep(1000);
    await editor.page.screenshot({ path: path.join(IMAGES, `${name}-${shade}.png`) });
  };
  try {
    await editor.start();
    await editor.command("View: Toggle Primary Side Bar Visibility");

    await editor.open("Tree.lean");
    await editor.page.getByText("Lean InfoView").first().waitFor();
    await editor.command("View: Close Editors in Other Groups");
    // The ghost text may have gone with the focus.
    await editor.press("Home", "End");
    await editor.waitForGhostProof();
    await editor.page.mouse.move(1, 1);
    await shoot("ghost-text");

    await editor.open("Lengths.lean");
    await editor.waitForGhostProof();
    await editor.waitForStatus("ready");
    await editor.press("Escape");
    await editor.hover("sorry", "closes the goal");
    await shoot("hover");

    await editor.open("Triangle.lean");
    await editor.page.mouse.move(1, 1);
    await editor.waitForGhostProof();
    await editor.press("Escape");
    await editor.press("Control+Alt+Enter");
    await editor.pickRows.filter({ hasText: "closes the goal" }).first().waitFor();
    await shoot("quick-pick");
    await editor.press("Escape");

    await editor.open("Sublists.lean");
    await editor.waitForGhostProof();
    await editor.press("Escape");
    await editor.command("View: Close Editors in Other Groups");
    await editor.command("Tactful: Search Premises");
    await editor.panel.locator(".insert").first().waitFor();
    await widenSideBar(editor);
    await editor.panel.getByRole("searchbox").click();
    await editor.page.mouse.move(1, 1);
    await shoot("premises");
  } finally {
    await editor.stop();
  }
}

async function main(): Promise<void> {
  for (const [shade, theme] of Object.entries(THEMES)) await photograph(shade, theme);
}

void main();
