/**
 * Ghost text.
 *
 * VS Code does not ask for it when the cursor moves, and asking on its behalf wakes every other provider
 * too. So the search runs first, and the editor is made to ask only when there is something to show.
 */
import * as vscode from "vscode";
import { warnOutdated } from "./edits";
import { endsInAbbreviation, layOut, warningOf, withSameWarning } from "./ghostLayout";
import { LatestTask } from "./latestTask";
import { activeLeanEditor, endOf, onDidChangePlace, Place, toRange } from "./place";
import { LEAN, type SearchResult, type Suggestion } from "./protocol";
import type { Sidecar } from "./sidecar";
import { UnprovedWarning } from "./unprovedWarning";
import { messageOf } from "./wording";

const REST_MS = 250;
const ACCEPT_COMMAND = "tactful.acceptGhostText";

interface Ghost {
  item: vscode.InlineCompletionItem;
  /** The text that acceptance will delete. */
  replaced: vscode.Range | undefined;
  start: vscode.Position;
  warning: string | undefined;
}

interface Acceptance {
  document: vscode.TextDocument;
  surplus: vscode.Range | undefined;
  /** The whole document as it must be when the editor has inserted the ghost text. */
  expected: () => string;
}

export class GhostText implements vscode.InlineCompletionItemProvider, vscode.Disposable {
  private current: { place: Place; result: SearchResult; ghosts: Ghost[] } | undefined;
  private readonly search: LatestTask;
  private readonly struck = vscode.window.createTextEditorDecorationType({
    textDecoration: "line-through",
    opacity: "0.55",
  });
  private readonly warning = new UnprovedWarning();
  private registration: vscode.Disposable | undefined;
  /** The editor was told to ask and has not yet. A new provider would leave its request unanswered. */
  private awaitsEditor = false;
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly sidecar: Sidecar) {
    this.search = new LatestTask((error) => sidecar.log.warn(`Ghost text: ${messageOf(error)}`));
    this.subscriptions = vscode.Disposable.from(
      this.search,
      this.struck,
      this.warning,
      vscode.commands.registerCommand(ACCEPT_COMMAND, completeAcceptance),
      vscode.commands.registerCommand("tactful.dismissGhostText", () => this.dismiss()),
      onDidChangePlace(() => this.follow()),
      sidecar.onDidBecomeUsable(() => {
        if (!this.current?.result.suggestions[0]?.closes) this.ask();
      }),
      vscode.window.onDidChangeWindowState(({ focused }) => {
        if (focused) this.restore();
      }),
      sidecar.onDidAdvanceSearch((result) => void this.improve(result)),
      sidecar.onDidChangeStatus(({ state }) => {
        if (state === "paused") this.dismiss();
      }),
    );
  }

  dispose(): void {
    this.registration?.dispose();
    this.subscriptions.dispose();
  }

  provideInlineCompletionItems(
    document: vscode.TextDocument,
    position: vscode.Position,
    context: vscode.InlineCompletionContext,
  ): vscode.InlineCompletionItem[] {
    const { place, ghosts = [] } = this.current ?? {};
    if (!new Place(document, position).equals(place)) return [];
    this.awaitsEditor = false;
    // An open completion list owns Tab.
    const offered = context.selectedCompletionInfo ? [] : ghosts;
    this.decorate(offered[0]);
    return offered.map((ghost) => ghost.item);
  }

  /** Shows again what the editor hid when it lost the focus, if it is still for the cursor's place. */
  restore(): boolean {
    if (!this.current?.ghosts.length || !this.current.place.equals(restingPlace())) return false;
    void vscode.commands.executeCommand("editor.action.inlineSuggest.trigger");
    // The imports may have been rebuilt meanwhile.
    this.search.schedule(0, async (token) => {
      const place = this.current?.place;
      if (!place || (await this.sidecar.suggest(place, "cached", token)).suggestions.length > 0) return;
      if (token.isCancellationRequested) return;
      this.dismiss();
      this.ask();
    });
    return true;
  }

  private follow(): void {
    if (this.restore()) return;
    this.dismiss();
    this.ask();
  }

  private ask(): void {
    this.search.schedule(REST_MS, async (token) => {
      const place = restingPlace();
      if (!place || !this.sidecar.isRunning) return;
      const result = await this.sidecar.suggest(place, "typing", token);
      if (token.isCancellationRequested || result.version !== place.version) return;
      await (this.current?.ghosts.length ? this.improve(result) : this.show(place, result));
    });
  }

  /** Ghost text that changes under the user's eyes is a nuisance, so it does so only for a better kind. */
  private async improve(result: SearchResult): Promise<void> {
    const { current } = this;
    if (!current?.place.matches(result, current.result.range)) return;
    const [best, before] = [result.suggestions[0], current.result.suggestions[0]];
    if (!best) return;
    const shown = result.suggestions.find((other) => other.text === before?.text) ?? before;
    if (
      this.awaitsEditor ||
      !shown ||
      !before ||
      worth(best) > worth(shown) ||
      warningOf(shown) !== warningOf(before)
    ) {
      await this.show(current.place, result);
    } else {
      const others = result.suggestions.filter((other) => other.text !== shown.text);
      this.offer(current.place, { ...result, suggestions: [shown, ...others] });
    }
  }

  /** Sets what the editor gets when it next asks, as it does when the user cycles. */
  private offer(place: Place, result: SearchResult): boolean {
    const ghosts = withSameWarning(
      result.suggestions.flatMap((suggestion) => toGhost(place, suggestion) ?? []),
    );
    this.current = { place, result, ghosts };
    if (ghosts.length === 0) return false;
    // The editor asks only once for a version and position, unless it meets a new provider.
    this.registration?.dispose();
    this.registration = vscode.languages.registerInlineCompletionItemProvider(LEAN, this);
    return true;
  }

  private async show(place: Place, result: SearchResult): Promise<void> {
    if (!this.offer(place, result)) return;
    this.awaitsEditor = true;
    void vscode.commands.executeCommand("setContext", "tactful.hasGhostText", true);
    // The editor would keep the step selected that it shows already.
    await vscode.commands.executeCommand("editor.action.inlineSuggest.hide");
    await vscode.commands.executeCommand("editor.action.inlineSuggest.trigger");
  }

  private dismiss(): void {
    const wasShown = Boolean(this.current?.ghosts.length);
    this.search.dispose();
    this.current = undefined;
    if (!wasShown) return;
    this.decorate(undefined);
    void vscode.commands.executeCommand("setContext", "tactful.hasGhostText", false);
    void vscode.commands.executeCommand("editor.action.inlineSuggest.hide");
  }

  private decorate(ghost: Ghost | undefined): void {
    const active = vscode.window.activeTextEditor;
    for (const editor of vscode.window.visibleTextEditors) {
      editor.setDecorations(this.struck, editor === active && ghost?.replaced ? [ghost.replaced] : []);
    }
    if (active && ghost?.warning) this.warning.show(active, ghost.start, ghost.warning);
    else this.warning.hide();
  }
}

function worth({ closes, unproved }: Suggestion): number {
  return closes ? (unproved.length > 0 ? 1 : 2) : 0;
}

/** The cursor's place, if ghost text is welcome there. */
function restingPlace(): Place | undefined {
  const editor = activeLeanEditor();
  if (!editor || editor.selections.length > 1 || !editor.selection.isEmpty) return undefined;
  const { document, selection } = editor;
  const settings = vscode.workspace.getConfiguration(undefined, document);
  if (!settings.get("tactful.ghostText") || !settings.get("editor.inlineSuggest.enabled")) return undefined;
  const before = document.lineAt(selection.active).text.slice(0, selection.active.character);
  return endsInAbbreviation(before, settings.get("lean4.input.leader", "\\"))
    ? undefined
    : new Place(document, selection.active);
}

function toGhost({ document, position }: Place, suggestion: Suggestion): Ghost | undefined {
  const { edit } = suggestion;
  const range = toRange(edit.range);
  if (!range.isSingleLine || range.start.line !== position.line) return undefined;
  const lineBefore = document.lineAt(position).text.slice(0, range.start.character);
  const oldText = document.getText(range);
  const { shown, surplus } = layOut(lineBefore, oldText, edit.newText);
  const [text, from, to] = [document.getText(), document.offsetAt(range.start), document.offsetAt(range.end)];
  const acceptance: Acceptance = {
    document,
    surplus: surplus ? new vscode.Range(range.start, endOf(range.start, surplus)) : undefined,
    expected: () => text.slice(0, from) + shown + text.slice(to),
  };
  const command = { title: "Accept", command: ACCEPT_COMMAND, arguments: [acceptance] };
  const start = range.start.translate(0, oldText.search(/\S|$/));
  return {
    item: new vscode.InlineCompletionItem(shown, range, command),
    replaced: surplus ? range.with(start) : undefined,
    start,
    warning: warningOf(suggestion),
  };
}

/** Runs just after the editor has inserted the ghost text, and belongs to the same undo step. */
async function completeAcceptance({ document, surplus, expected }: Acceptance): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document !== document) return;
  // The editor drops its own indentation of blank lines, and converts line ends.
  const essence = (text: string) => text.replace(/[ \t]*\r?\n/g, "\n").trimEnd();
  if (essence(document.getText()) !== essence(expected())) {
    warnOutdated();
    await vscode.commands.executeCommand("undo");
  } else if (surplus) {
    await editor.edit((builder) => builder.delete(surplus), { undoStopBefore: false, undoStopAfter: true });
  }
}
