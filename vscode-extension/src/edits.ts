/** The one way in which commands, links and buttons change a document. */
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { warnOfFailure } from "./notices";
import { endOf, type Place, toRange } from "./place";
import type { TextEdit } from "vscode-languageclient/node";

export const APPLY_COMMAND = "tactful.applyOffer";
const OFFERS_KEPT = 200;

export function editorOf(document: vscode.TextDocument): Thenable<vscode.TextEditor> {
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  return vscode.window.showTextDocument(
    document,
    editors.find((editor) => editor?.document === document)?.viewColumn,
  );
}

export function warnOutdated(): void {
  void vscode.window.showWarningMessage(
    "The file has changed since Lean checked this, so Tactful inserted nothing. Ask again.",
  );
}

/** Applies `edits` as one undo step, unless the document has changed since `place`. */
export async function applyEdits(place: Place, edits: readonly TextEdit[]): Promise<boolean> {
  const editor = place.isCurrent ? await editorOf(place.document) : undefined;
  // `edit` fails by itself when the user's typing has not reached the extension host yet.
  const applied =
    editor !== undefined &&
    place.isCurrent &&
    (await editor.edit((builder) => {
      for (const edit of edits) builder.replace(toRange(edit.range), edit.newText);
    }));
  if (!applied) warnOutdated();
  return applied;
}

/** The part of a suggestion after which the cursor goes: up to its first open goal, or else all of it. */
export function beforeNextGoal(newText: string): string {
  return newText.split(/(?<![\p{L}\p{N}_.'«])sorry(?![\p{L}\p{N}_'!?])/u, 1).join("");
}

/** Applies a suggestion's edit and moves the cursor into it. */
export async function insert(place: Place, edit: TextEdit): Promise<boolean> {
  if (!(await applyEdits(place, [edit]))) return false;
  await moveCursor(place.document, endOf(toRange(edit.range).start, beforeNextGoal(edit.newText)));
  return true;
}

export async function moveCursor(document: vscode.TextDocument, position: vscode.Position): Promise<void> {
  const editor = await editorOf(document);
  editor.selection = new vscode.Selection(position, position);
  editor.revealRange(editor.selection);
}

/**
 * Actions behind hover links and quick fixes. A link carries only an unguessable key, so that a link
 * forged in a docstring, which another extension may render as trusted, can do nothing.
 */
export class Offers implements vscode.Disposable {
  private readonly actions = new Map<string, () => Promise<unknown>>();
  private readonly command = vscode.commands.registerCommand(APPLY_COMMAND, (key: string) =>
    this.actions.get(key)?.().catch(warnOfFailure),
  );

  add(action: () => Promise<unknown>): string {
    const key = randomUUID();
    this.actions.set(key, action);
    for (const old of [...this.actions.keys()].slice(0, -OFFERS_KEPT)) this.actions.delete(old);
    return key;
  }

  dispose(): void {
    this.command.dispose();
  }
}
