/** The rows that the Sorries view shows. They move with each key, ahead of the sidecar's next listing. */
import * as vscode from "vscode";
import type { Position } from "vscode-languageclient/node";
import { iconFor } from "../looks";
import { moved } from "../positions";
import type { Listing, Row } from "./protocol";

export const OPEN_COMMAND = "tactful.openSorry";

/** A file, or one of its rows. The editor holds on to these, so where a row is has to be looked up. */
export interface Node {
  uri: string;
  row?: Row;
}

export class SorriesTree implements vscode.TreeDataProvider<Node> {
  private files = new Map<string, Row[]>();
  private drawn = "";
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;

  show(files: Listing["files"]): void {
    this.files = new Map(files.map(({ uri, rows }) => [vscode.Uri.parse(uri).toString(), rows]));
    this.draw();
  }

  follow({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const uri = document.uri.toString();
    const edits = contentChanges.map(({ range, text }) => ({ range, newText: text }));
    for (const row of this.files.get(uri) ?? []) row.position = moved(row.position, edits);
  }

  positionOf({ uri, row }: Node): Position | undefined {
    return this.files.get(uri)?.find(({ key }) => key === row?.key)?.position;
  }

  getChildren(node?: Node): Node[] {
    if (!node) return [...this.files.keys()].map((uri) => ({ uri }));
    return node.row ? [] : (this.files.get(node.uri) ?? []).map((row) => ({ uri: node.uri, row }));
  }

  getTreeItem(node: Node): vscode.TreeItem {
    const { uri, row } = node;
    if (!row) {
      const item = new vscode.TreeItem(vscode.Uri.parse(uri), vscode.TreeItemCollapsibleState.Expanded);
      return Object.assign(item, { id: uri, iconPath: vscode.ThemeIcon.File, description: true });
    }
    return Object.assign(new vscode.TreeItem(row.label), {
      id: `${uri} ${row.key}`,
      description: row.description,
      tooltip: row.tooltip,
      iconPath: iconFor(row.look),
      contextValue: row.insertable ? "provable" : undefined,
      command: { title: "Go There", command: OPEN_COMMAND, arguments: [node] },
    });
  }

  /** A click is lost while the editor redraws, so rows that have only moved are left as they are. */
  private draw(): void {
    const looks = JSON.stringify([...this.files], (key, value: unknown) => (key === "position" ? 0 : value));
    if (looks === this.drawn) return;
    this.drawn = looks;
    this.changed.fire(undefined);
    const hasProofs = [...this.files.values()].flat().some(({ insertable }) => insertable);
    void vscode.commands.executeCommand("setContext", "tactful.hasProofs", hasProofs);
  }
}
