/** The list of what the last filling or finishing of a file left to do. Its rows follow the user's edits. */
import * as path from "node:path";
import * as vscode from "vscode";
import { moveCursor } from "../edits";
import { iconFor } from "../looks";
import { moved, narrowed, replaces } from "../positions";
import type { Leftover } from "./report";

const VIEW = "tactful.leftovers";
const OPEN_COMMAND = "tactful.openLeftover";

const WORDS: Record<Leftover["kind"], string> = {
  false: "False",
  error: "Lean error",
  conditional: "Conditional",
  open: "Open",
};

export class LeftoversView implements vscode.TreeDataProvider<Leftover>, vscode.Disposable {
  private document: vscode.TextDocument | undefined;
  private command = "";
  private rows: Leftover[] = [];
  /** The document before its latest change. */
  private lines: string[] = [];
  /** Accepting ghost text empties a line and then writes it anew, which leaves the rest of it as it was. */
  private emptied: { line: number; text: string; rows: Leftover[] } | undefined;
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView(VIEW, { treeDataProvider: this });
  private readonly subscriptions = vscode.Disposable.from(
    this.view,
    vscode.commands.registerCommand(OPEN_COMMAND, async ({ position }: Leftover) => {
      if (this.document)
        await moveCursor(this.document, new vscode.Position(position.line, position.character));
    }),
    vscode.workspace.onDidChangeTextDocument((event) => this.follow(event)),
    vscode.workspace.onDidCloseTextDocument((closed) => {
      if (closed === this.document) this.list([]);
    }),
  );

  dispose(): void {
    this.subscriptions.dispose();
  }

  async show(document: vscode.TextDocument, command: string, rows: Leftover[]): Promise<void> {
    this.command = command;
    this.document = document;
    this.emptied = undefined;
    this.list(rows);
    if (rows.length === 0) return;
    // The tab stays from then on. If it went while in front, the editor would start a terminal in its place.
    await vscode.commands.executeCommand("setContext", "tactful.hasLeftovers", true);
    await vscode.commands.executeCommand(`${VIEW}.focus`, { preserveFocus: true });
  }

  getChildren(parent?: Leftover): Leftover[] {
    return parent ? [] : this.rows;
  }

  getTreeItem(row: Leftover): vscode.TreeItem {
    const word = WORDS[row.kind];
    const line = `line ${row.position.line + 1}`;
    const item = new vscode.TreeItem(`${word}: ${row.declaration ? `${row.declaration}, ${line}` : line}`);
    item.iconPath = iconFor(row.kind);
    item.description = row.message.replace(/\s+/g, " ") + (row.advice ? ` (${row.advice.summary})` : "");
    item.tooltip = row.advice ? `${row.message}\n${row.advice.text}` : row.message;
    item.command = { title: "Go There", command: OPEN_COMMAND, arguments: [row] };
    return item;
  }

  /** A row goes when the text that it speaks of is replaced. */
  private follow({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const { emptied } = this;
    const [change] = contentChanges;
    if (document !== this.document || !change || (this.rows.length === 0 && !emptied)) return;
    const { line } = change.range.start;
    const isInOneLine = contentChanges.length === 1 && change.range.isSingleLine;
    const isRewritten = isInOneLine && emptied?.line === line;
    const edits = isRewritten
      ? [narrowed(line, emptied.text, change.text)]
      : contentChanges.map(({ range, text }) => ({ range, newText: text }));
    const rows = isRewritten ? emptied.rows : this.rows;
    const isEmptied = isInOneLine && !change.text && !document.lineAt(line).text;
    this.emptied = isEmptied ? { line, text: this.lines[line] ?? "", rows } : undefined;
    const kept = rows.filter(({ position }) => !edits.some((edit) => replaces(edit, position)));
    // In place, since a click may come before the editor has drawn the new rows.
    for (const row of kept) row.position = moved(row.position, edits);
    this.list(kept);
  }

  private list(rows: Leftover[]): void {
    this.rows = rows;
    this.lines = this.document?.getText().split(/\r?\n/) ?? [];
    this.changed.fire(undefined);
    this.view.message =
      this.document && rows.length > 0
        ? `What ${this.command} left in ${path.basename(this.document.fileName)}:`
        : "Run “Finish This File” or “Fill All Sorries in File” to see what is left to do in a file.";
  }
}
