/** The tree of the sorries in the project of the active Lean file. */
import * as vscode from "vscode";
import { LatestTask, stopIfCancelled } from "./latestTask";
import { iconFor } from "./looks";
import { withProgress } from "./progress";
import { activeLeanEditor, isLean } from "./place";
import { sorriesRequest, type Sorry, type Survey } from "./protocol";
import type { Sidecar } from "./sidecar";
import { type Row, rowsOf } from "./sorryRows";
import { messageOf } from "./wording";

const VIEW = "tactful.sorries";
const SETTLE_MS = 300;

const NOTHING: Survey = { sorries: [], resting: [], rejected: [], unchecked: [] };

/** A file's URI, or one of its rows. */
type Node = string | Row;

const keyOf = ({ uri, range, declaration }: Sorry) => JSON.stringify([uri, range, declaration]);

export class SorriesTree implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private rows: Row[] = [];
  /** What the last search found out. It outlives a new listing, until its file is saved. */
  private verdicts = new Map<string, Sorry>();
  private document = activeLeanEditor()?.document;
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView(VIEW, { treeDataProvider: this });
  private readonly listing = new LatestTask((error) => this.show(NOTHING, messageOf(error)));
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly sidecar: Sidecar) {
    this.subscriptions = vscode.Disposable.from(
      this.view,
      this.listing,
      this.view.onDidChangeVisibility(() => this.refresh()),
      sidecar.onDidBecomeUsable(() => this.refresh()),
      vscode.window.onDidChangeActiveTextEditor(() => {
        this.document = activeLeanEditor()?.document ?? this.document;
        this.refresh();
      }),
      vscode.workspace.onDidSaveTextDocument((saved) => {
        if (!isLean(saved)) return;
        for (const [key, { uri }] of this.verdicts) {
          if (vscode.Uri.parse(uri).fsPath === saved.uri.fsPath) this.verdicts.delete(key);
        }
        this.refresh();
      }),
    );
    this.refresh();
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  refresh(): void {
    if (!this.view.visible) return;
    this.listing.schedule(SETTLE_MS, async (token) => {
      const params = { textDocument: this.project(), search: false };
      const survey = await vscode.window.withProgress({ location: { viewId: VIEW } }, () =>
        this.sidecar.request(sorriesRequest, params, token),
      );
      stopIfCancelled(token);
      this.show(survey);
    });
  }

  /** Searches for a proof or a counterexample at each sorry. Changes no file. */
  async tryAll(): Promise<void> {
    const textDocument = this.project();
    await vscode.commands.executeCommand(`${VIEW}.focus`);
    const result = await withProgress(this.sidecar, "Trying the project's sorries", (workDoneToken, token) =>
      this.sidecar.request(sorriesRequest, { textDocument, search: true, workDoneToken }, token),
    );
    if (!result) return;
    this.verdicts = new Map(result.sorries.map((sorry) => [keyOf(sorry), sorry]));
    this.show(result);
  }

  getChildren(node?: Node): Node[] {
    return node ? this.rows.filter(({ uri }) => uri === node) : [...new Set(this.rows.map(({ uri }) => uri))];
  }

  getTreeItem(node: Node): vscode.TreeItem {
    if (typeof node !== "string") return toItem(node);
    const item = new vscode.TreeItem(vscode.Uri.parse(node), vscode.TreeItemCollapsibleState.Expanded);
    return Object.assign(item, { id: node, iconPath: vscode.ThemeIcon.File, description: true });
  }

  private project(): { uri: string } {
    if (!this.document || this.document.isClosed)
      throw new Error("Open a Lean file to see its project's sorries.");
    return { uri: this.document.uri.toString() };
  }

  private show(survey: Survey, whenEmpty = "This project has no sorry."): void {
    const sorries = survey.sorries.map((sorry) => {
      const { state, detail, unproved } = this.verdicts.get(keyOf(sorry)) ?? sorry;
      return { ...sorry, state, detail, unproved };
    });
    this.rows = rowsOf({ ...survey, sorries });
    this.view.message = this.rows.length > 0 ? undefined : whenEmpty;
    this.view.description = sorries.length > 0 ? String(sorries.length) : undefined;
    this.changed.fire(undefined);
  }
}

function toItem({ uri, position, look, label, description, tooltip }: Row): vscode.TreeItem {
  const start = new vscode.Position(position.line, position.character);
  const item = Object.assign(new vscode.TreeItem(label), { description, tooltip, iconPath: iconFor(look) });
  item.command = {
    title: "Open",
    command: "vscode.open",
    arguments: [vscode.Uri.parse(uri), { selection: new vscode.Range(start, start) }],
  };
  return item;
}
