/**
 * A suggestion as an item that the editor inserts by itself, so that no key can come between Tab and the edit.
 *
 * The editor shows no item that deletes text, but it does show a snippet with the defaults of its variables. The
 * item therefore replaces the whole line, and what is only to be seen is the default of `TM_CURRENT_LINE`. On
 * acceptance the editor empties the line first, so that variable inserts nothing. A snippet also places the
 * cursor, and is never accepted word by word.
 */
import { createHash } from "node:crypto";
import * as vscode from "vscode";
import { beforeNextGoal, warnOutdated } from "../edits";
import { warn } from "../notices";
import { endOf, type Place, toRange } from "../place";
import type { Suggestion } from "../protocol";
import { layOut } from "./layout";

const CHECK_COMMAND = "tactful.checkAcceptance";
/** The editor refuses an edit whenever the user has typed on. */
const MOST_TRIES = 100;

export interface Ghost {
  item: vscode.InlineCompletionItem;
  /** The text that acceptance will delete. */
  replaced: vscode.Range | undefined;
}

interface Acceptance {
  line: number;
  oldLine: string;
  newLines: string;
  /** Of the document that Lean checked. */
  fingerprint: string;
}

/** The editor drops its own indentation of blank lines. */
function fingerprintOf(text: string): string {
  return createHash("sha256")
    .update(text.replace(/^[ \t]+$/gm, ""))
    .digest("hex");
}

export function fitsOnLine({ position }: Place, { edit: { range } }: Suggestion): boolean {
  return range.start.line === position.line && range.end.line === position.line;
}

export function toGhost({ document, position }: Place, { edit, unproved }: Suggestion): Ghost {
  const range = toRange(edit.range);
  const line = document.lineAt(position);
  const [from, to] = [range.start.character, range.end.character];
  const { before, aside, after, replaces } = layOut(
    { line: line.text, from, to, newText: edit.newText, cursor: position.character },
    unproved,
  );
  const cursor = Math.max(0, from + beforeNextGoal(edit.newText).length - before.length);
  const snippet = new vscode.SnippetString()
    .appendText(before)
    .appendVariable("TM_CURRENT_LINE", (shown) => shown.appendText(aside))
    .appendText(after.slice(0, cursor))
    .appendPlaceholder("", 0)
    .appendText(after.slice(cursor));
  const text = document.getText();
  const acceptance: Acceptance = {
    line: line.lineNumber,
    oldLine: line.text,
    newLines: before + after,
    fingerprint: fingerprintOf(
      text.slice(0, document.offsetAt(range.start)) + edit.newText + text.slice(document.offsetAt(range.end)),
    ),
  };
  const command = { title: "Accept", command: CHECK_COMMAND, arguments: [acceptance] };
  const firstWord = range.start.translate(0, document.getText(range).search(/\S|$/));
  return {
    item: new vscode.InlineCompletionItem(snippet, line.range, command),
    replaced: replaces ? range.with(firstWord) : undefined,
  };
}

/**
 * Another program can change the file in the instant before Tab, too late for the ghost text to be withdrawn. This
 * sees the document as the acceptance left it, whatever was typed next, and takes such an acceptance back.
 */
async function check({ line, oldLine, newLines, fingerprint }: Acceptance): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor || fingerprintOf(editor.document.getText()) === fingerprint) return;
  const start = new vscode.Position(line, 0);
  const inserted = new vscode.Range(start, endOf(start, newLines));
  // Not `undo`, which would take back what the user has typed since.
  for (let tries = 0; tries < MOST_TRIES && editor.document.getText(inserted) === newLines; tries++) {
    if (await editor.edit((builder) => builder.replace(inserted, oldLine))) return warnOutdated();
  }
  warn(`The file changed as you accepted, so Lean has not checked line ${line + 1} as it is now.`);
}

export function registerAcceptanceCheck(): vscode.Disposable {
  return vscode.commands.registerCommand(CHECK_COMMAND, check);
}
