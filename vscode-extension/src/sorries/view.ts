/** The Sorries view. It decides only when to ask; what a row says is up to the sidecar. */
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { moveCursor } from "../edits";
import { LatestTask, stopIfCancelled } from "../latestTask";
import { warn, warnOfFailure } from "../notices";
import { activeLeanEditor, isLean } from "../place";
import { withProgress } from "../progress";
import type { Sidecar } from "../sidecar";
import { count, messageOf, sentence } from "../wording";
import { insertProofs } from "./insertion";
import { checkRequest, type Listing, rowsRequest } from "./protocol";
import { type Node, OPEN_COMMAND, SorriesTree } from "./tree";

const VIEW = "tactful.sorries";
const LIST_MS = 100;
const CHECK_MS = 1000;
const NO_PROJECT = "Open a Lean file to see its project's sorries.";
/** Sources, builds and settings. Of a folder that is renamed or deleted, only the folder is reported. */
const MATTERS = /(\.(lean|olean|trace|toml)|\/(lake-manifest\.json|\.lake|[^./]+))$/;

export class SorriesView implements vscode.Disposable {
  private project: string | undefined;
  /** A file that has come to the front, and may belong to another project. */
  private newcomer = activeLeanEditor()?.document.uri.toString();
  private watcher: vscode.Disposable | undefined;
  private isInserting = false;
  private readonly tree = new SorriesTree();
  private readonly view = vscode.window.createTreeView(VIEW, { treeDataProvider: this.tree });
  private readonly listing = new LatestTask((error) => this.fail(error));
  private readonly checking = new LatestTask((error) => this.fail(error));
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly sidecar: Sidecar) {
    const command = (name: string, run: (node: Node) => Promise<void>) =>
      vscode.commands.registerCommand(name, (node: Node) => run(node).catch(warnOfFailure));
    this.subscriptions = vscode.Disposable.from(
      this.view,
      this.listing,
      this.checking,
      command(OPEN_COMMAND, (node) => this.open(node)),
      command("tactful.insertProof", (node) => this.insert(node)),
      command("tactful.insertAllProofs", () => this.insert()),
      this.view.onDidChangeVisibility(() => this.refresh()),
      sidecar.onDidBecomeUsable(() => this.refresh()),
      vscode.window.onDidChangeActiveTextEditor(() => {
        this.newcomer = activeLeanEditor()?.document.uri.toString() ?? this.newcomer;
        this.list();
      }),
      vscode.workspace.onDidChangeTextDocument((event) => {
        if (!isLean(event.document) || event.contentChanges.length === 0) return;
        this.tree.follow(event);
        this.refresh(CHECK_MS);
      }),
      vscode.workspace.onDidCloseTextDocument((closed) => isLean(closed) && this.refresh(CHECK_MS)),
    );
    this.refresh();
  }

  dispose(): void {
    this.subscriptions.dispose();
    this.watcher?.dispose();
  }

  /** Lists at once, and has Lean check when the changes have paused. */
  refresh(delayMs = 0): void {
    this.list();
    const { project } = this;
    this.checking.dispose();
    if (!this.view.visible || !project) return;
    this.checking.schedule(delayMs, async (token) => {
      await vscode.window.withProgress({ location: { viewId: VIEW } }, async () => {
        const workDoneToken = randomUUID();
        const listener = this.sidecar.onProgress(workDoneToken, () => this.list());
        const params = { textDocument: { uri: project }, search: false, workDoneToken };
        await this.sidecar.request(checkRequest, params, token).finally(() => void listener?.dispose());
      });
      this.list();
    });
  }

  /** Searches for a proof or a counterexample at each sorry. Changes no file. */
  async tryAll(): Promise<void> {
    const textDocument = { uri: await this.currentProject() };
    await vscode.commands.executeCommand(`${VIEW}.focus`);
    const result = await withProgress(
      this.sidecar,
      "Trying the project's sorries",
      (workDoneToken, token) =>
        this.sidecar.request(checkRequest, { textDocument, search: true, workDoneToken }, token),
      () => this.list(),
    ).finally(() => this.refresh());
    const [first, ...others] = result?.skipped ?? [];
    if (first) warn(`Tactful skipped ${count(others.length + 1, "file")}. ${sentence(first)}`);
  }

  private async open(node: Node): Promise<void> {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(node.uri));
    const at = this.tree.positionOf(node);
    if (at) await moveCursor(document, new vscode.Position(at.line, at.character));
  }

  private async insert(node?: Node): Promise<void> {
    const position = node && this.tree.positionOf(node);
    if (this.isInserting || (node && !position)) return;
    this.isInserting = true;
    try {
      await insertProofs(this.sidecar, node?.uri ?? (await this.currentProject()), position);
    } finally {
      this.isInserting = false;
    }
  }

  private ask(token?: vscode.CancellationToken): Promise<Listing> {
    const uri = this.newcomer ?? this.project;
    if (!uri) throw new Error(NO_PROJECT);
    return this.sidecar.request(rowsRequest, { textDocument: { uri }, shown: this.project }, token);
  }

  private async currentProject(): Promise<string> {
    const { project } = await this.ask();
    if (!project) throw new Error(NO_PROJECT);
    return project;
  }

  private list(): void {
    if (!this.view.visible) return;
    this.listing.schedule(LIST_MS, async (token) => {
      const { project, files, sorries, checked } = await this.ask(token);
      stopIfCancelled(token);
      this.newcomer = undefined;
      if (!project) throw new Error(NO_PROJECT);
      this.tree.show(files);
      const whenEmpty = checked ? "This project has no sorry." : "Lean is checking the project…";
      this.view.message = files.length > 0 ? undefined : whenEmpty;
      this.view.description = sorries > 0 ? String(sorries) : undefined;
      if (project !== this.project) this.turnTo(project);
    });
  }

  private turnTo(project: string): void {
    this.project = project;
    const uri = vscode.Uri.parse(project);
    const isFile = uri.path.endsWith(".lean");
    const pattern = new vscode.RelativePattern(
      isFile ? vscode.Uri.joinPath(uri, "..") : uri,
      isFile ? "*" : "**",
    );
    const watcher = vscode.workspace.createFileSystemWatcher(pattern);
    for (const event of [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete]) {
      event(({ path }) => MATTERS.test(path) && !path.includes("/.git/") && this.refresh(CHECK_MS));
    }
    this.watcher?.dispose();
    this.watcher = watcher;
    this.refresh();
  }

  private fail(error: unknown): void {
    this.tree.show([]);
    this.view.message = messageOf(error);
    this.view.description = undefined;
  }
}
