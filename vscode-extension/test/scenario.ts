import assert from "node:assert/strict";
import { it } from "node:test";
import type { Editor } from "./editor";
import { leanMessages } from "./tools";

/** A test in the shared editor. After a failure the rest fail at once, since the editor's state is unknown. */
export function scenarios(editor: Editor): (name: string, body: () => Promise<void>) => void {
  let failed: string | undefined;
  return (name, body) =>
    void it(name, async () => {
      if (failed) assert.fail(`Not run, since "${failed}" failed`);
      try {
        await body();
      } catch (error) {
        failed = name;
        await editor.keepEvidence(name);
        throw error;
      }
    });
}

/** Saves the file once its proofs are filled in, and has plain `lean` judge it. */
export async function assertProved(editor: Editor, name: string): Promise<string> {
  const text = await editor.saved(name, (now) => now !== editor.original(name) && !now.includes("sorry"));
  assert.doesNotMatch(leanMessages(editor.path(name)), /error|sorry|exit status/, text);
  return text;
}

export async function assertOneUndoRestores(editor: Editor, name: string): Promise<void> {
  await editor.press("Control+z");
  await editor.saved(name, (text) => text === editor.original(name));
}
