/** The premise panel's side in the extension: it follows the cursor, asks the sidecar and acts on rows. */
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { editorOf, insert, warnOutdated } from "../edits";
import { LatestTask, stopIfCancelled } from "../latestTask";
import { addImport } from "../longSearches";
import { warnOfFailure } from "../notices";
import { onDidChangePlace, Place, toRange } from "../place";
import {
  type Premise,
  premiseLocationRequest,
  premisesRequest,
  premiseTacticsRequest,
  type Suggestion,
} from "../protocol";
import type { Sidecar } from "../sidecar";
import { iconOf, messageOf, outcome, target } from "../wording";
import type { FromPage, InputSettings, RowClick, ToPage } from "./messages";

const VIEW = "tactful.premises";
const INPUT = "lean4.input";
const ROWS = 30;
const FOLLOW_MS = 400;
const TYPING_MS = 200;

interface List {
  id: number;
  place: Place;
  heading: string;
  premises: Premise[];
  tactics: Map<string, Suggestion>;
}

export class PremisePanel implements vscode.WebviewViewProvider, vscode.Disposable {
  private view: vscode.WebviewView | undefined;
  private wantsFocus = false;
  private query = "";
  /** Kept while the focus is in something else than a Lean file, such as the infoview. */
  private place = Place.atCursor();
  /** Where Go to Definition has put the cursor. The list stays until the user moves on from there. */
  private visit: Place | "arriving" | undefined;
  private list: List | undefined;
  private placesSeen = 0;
  private readonly importing = new Set<string>();
  private readonly search = new LatestTask((error) => this.notify(messageOf(error)));
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly sidecar: Sidecar,
    private readonly extensionUri: vscode.Uri,
  ) {
    this.subscriptions = vscode.Disposable.from(
      this.search,
      vscode.window.registerWebviewViewProvider(VIEW, this, {
        webviewOptions: { retainContextWhenHidden: true },
      }),
      onDidChangePlace(() => this.follow()),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration(INPUT)) this.post({ kind: "input", settings: inputSettings() });
      }),
      sidecar.onDidBecomeUsable(() => this.refresh(FOLLOW_MS)),
      sidecar.onDidChangeStatus(({ state }) => {
        if (state === "paused" || state === "missing") this.refresh(0);
      }),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  async focusSearch(): Promise<void> {
    // A page that is still loading takes the focus when it reports that it is ready.
    this.wantsFocus = !this.view;
    await vscode.commands.executeCommand(`${VIEW}.focus`);
    this.post({ kind: "focus" });
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    const dist = vscode.Uri.joinPath(this.extensionUri, "dist");
    view.webview.options = { enableScripts: true, localResourceRoots: [dist] };
    view.webview.html = page(view.webview, dist);
    view.webview.onDidReceiveMessage((message: FromPage) => this.receive(message));
    view.onDidChangeVisibility(() => this.refresh(0));
    view.onDidDispose(() => (this.view = undefined));
  }

  private receive(message: FromPage): void {
    if ("query" in message) {
      if (message.kind === "ready") this.post({ kind: "input", settings: inputSettings() });
      if (message.kind === "ready" && this.wantsFocus) this.post({ kind: "focus" });
      this.query = message.query.trim();
      this.refresh(TYPING_MS);
    } else {
      this.act(message).catch(warnOfFailure);
    }
  }

  private follow(): void {
    const place = Place.atCursor();
    if (!place || this.visit === "arriving" || place.equals(this.visit)) return;
    this.visit = undefined;
    if (place.equals(this.place)) return;
    this.place = place;
    this.refresh(FOLLOW_MS);
  }

  private refresh(delayMs: number): void {
    if (!this.view?.visible) {
      this.search.dispose();
      return;
    }
    this.search.schedule(delayMs, async (token) => {
      if (!this.place || this.place.document.isClosed) {
        this.notify("Open a Lean file to search its premises.");
        return;
      }
      this.post({ kind: "busy", busy: true });
      await this.fetch(new Place(this.place.document, this.place.position), token);
    });
  }

  /** Rows appear first. Lean takes longer to say which of them apply. */
  private async fetch(place: Place, token: vscode.CancellationToken): Promise<void> {
    const { query } = this;
    const premises = await this.sidecar.request(
      premisesRequest,
      { ...place.params, ...(query && { query }), limit: ROWS, importEdits: false },
      token,
    );
    const { goals } = await this.sidecar.suggest(place, "cached", token);
    stopIfCancelled(token);
    if (premises.length === 0) {
      this.notify(
        query
          ? "No lemma matches this search."
          : "Put the cursor in a proof to see lemmas for its goal, or search above.",
      );
      return;
    }
    // What Lean has confirmed at this very place still holds.
    const { id, tactics: known } = this.list?.place.equals(place)
      ? this.list
      : { id: ++this.placesSeen, tactics: new Map<string, Suggestion>() };
    const list = { id, place, premises, heading: goals[0] ? target(goals[0]) : "", tactics: known };
    this.draw(list);

    const names = premises.filter((premise) => premise.imported).map((premise) => premise.name);
    const { version, tactics } = await this.sidecar.request(
      premiseTacticsRequest,
      { ...place.params, names },
      token,
    );
    stopIfCancelled(token);
    if (version === place.version) this.draw({ ...list, tactics: new Map(Object.entries(tactics)) });
    this.post({ kind: "busy", busy: false });
  }

  private draw(list: List): void {
    this.list = list;
    const rows = list.premises.map(({ name, signature, module, doc, imported }) => {
      const tactic = imported ? list.tactics.get(name) : undefined;
      return {
        name,
        signature,
        module,
        doc: doc ?? "",
        canImport: !imported,
        tactic: tactic ? { text: tactic.text, icon: iconOf(tactic), outcome: outcome(tactic) } : null,
      };
    });
    this.post({ kind: "state", state: { listId: list.id, heading: list.heading, rows, notice: "" } });
  }

  private notify(notice: string): void {
    this.list = undefined;
    this.post({ kind: "state", state: { listId: 0, heading: "", rows: [], notice } });
    this.post({ kind: "busy", busy: false });
  }

  private post(message: ToPage): void {
    void this.view?.webview.postMessage(message);
  }

  /** The page only names a row. Every edit comes from the sidecar's answer, which is kept here. */
  private async act({ kind: action, listId, name, module }: RowClick): Promise<void> {
    const { list } = this;
    const premise = list?.premises.find(
      (candidate) => candidate.name === name && candidate.module === module,
    );
    if (!list || !premise) return;
    const tactic = list.tactics.get(name);
    if (action === "copy") {
      await vscode.env.clipboard.writeText(name);
      vscode.window.setStatusBarMessage(`Copied ${name}`, 3000);
    } else if (action === "define") {
      await this.goToDefinition(list.place, premise);
    } else if (action === "import") {
      await this.addImport(list.place, premise);
    } else if (list.id !== listId) {
      warnOutdated();
    } else if (tactic) {
      // The edit outdates every button, so they go before a second click can find one.
      this.draw({ ...list, tactics: new Map() });
      await insert(list.place, tactic.edit);
    }
  }

  /** The check takes a while, and the button stays in the meantime. */
  private async addImport({ document, position }: Place, { module }: Premise): Promise<void> {
    if (this.importing.has(module)) return;
    this.importing.add(module);
    await addImport(this.sidecar, new Place(document, position), module).finally(() =>
      this.importing.delete(module),
    );
  }

  private async goToDefinition(place: Place, { name, module }: Premise): Promise<void> {
    const location = await this.sidecar.request(premiseLocationRequest, {
      textDocument: place.params.textDocument,
      name,
      module,
    });
    if (!location) throw new Error(`The source of ${module} is not on this computer.`);
    const { start } = toRange(location.range);
    this.visit = "arriving";
    try {
      // The definition opens in the proof's group, where it would close the proof if that is a preview.
      const { viewColumn } = await editorOf(place.document);
      await vscode.commands.executeCommand("workbench.action.keepEditor");
      const { document } = await vscode.window.showTextDocument(vscode.Uri.parse(location.uri), {
        viewColumn,
        selection: new vscode.Range(start, start),
        preview: true,
      });
      this.visit = new Place(document, start);
    } catch (error) {
      this.visit = undefined;
      throw error;
    }
  }
}

/** The official extension's settings for abbreviations, or its defaults where it is not installed. */
function inputSettings(): InputSettings | null {
  const settings = vscode.workspace.getConfiguration(INPUT);
  return settings.get<boolean>("enabled", true)
    ? {
        abbreviationCharacter: settings.get("leader", "\\"),
        customTranslations: { ...settings.get("customTranslations", {}) },
        eagerReplacementEnabled: settings.get("eagerReplacementEnabled", true),
      }
    : null;
}

function page(webview: vscode.Webview, dist: vscode.Uri): string {
  const nonce = randomUUID();
  const resource = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="UTF-8">
  <meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${webview.cspSource}; font-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
  <link rel="stylesheet" href="${resource("premises.css")}">
</head>
<body>
  <header>
    <input id="query" type="search" placeholder="Name, statement or words" aria-label="Search premises" spellcheck="false">
    <div id="goal" class="code"></div>
    <div id="progress"></div>
  </header>
  <p id="notice" role="status"></p>
  <ul id="rows" aria-label="Premises"></ul>
  <script nonce="${nonce}" src="${resource("premises.js")}"></script>
</body>
</html>`;
}
