/**
 * Makes the editor show one suggestion as ghost text, without its asking any other provider.
 *
 * No extension hears that the editor has lost the focus, so a `sorry` would stay struck out with nothing after
 * it. The manifest's default for `editor.inlineSuggest.keepOnBlur` keeps the ghost text too.
 */
import * as vscode from "vscode";
import { Place } from "../place";
import { LEAN, type Suggestion } from "../protocol";
import { type Ghost, registerAcceptanceCheck, toGhost } from "./acceptance";

const HIDE_COMMAND = "editor.action.inlineSuggest.hide";

export class GhostDisplay implements vscode.InlineCompletionItemProvider, vscode.Disposable {
  private shown: (Ghost & { place: Place }) | undefined;
  /** It was withdrawn while no text editor was active to take the command, so the next one is told. */
  private lingers = false;
  private registration: vscode.Disposable | undefined;
  private readonly check = registerAcceptanceCheck();
  private readonly struck = vscode.window.createTextEditorDecorationType({
    textDecoration: "line-through",
    opacity: "0.55",
  });

  constructor(private readonly extensionId: string) {}

  dispose(): void {
    this.registration?.dispose();
    this.check.dispose();
    this.struck.dispose();
  }

  provideInlineCompletionItems(
    document: vscode.TextDocument,
    position: vscode.Position,
    context: vscode.InlineCompletionContext,
  ): vscode.InlineCompletionItem[] {
    if (!this.shown?.place.equals(new Place(document, position))) return [];
    // An open completion list owns Tab.
    const ghost = context.selectedCompletionInfo ? undefined : this.shown;
    this.strike(ghost?.replaced);
    return ghost ? [ghost.item] : [];
  }

  /** What was shown before stays until the editor has this, so that Tab never finds nothing. */
  async show(place: Place, suggestion: Suggestion): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    // A snippet is indented in the editor's way, and Lean forbids tabs.
    if (editor?.options.insertSpaces === false) editor.options = { insertSpaces: true };
    this.shown = { ...toGhost(place, suggestion), place };
    void vscode.commands.executeCommand("setContext", "tactful.hasGhostText", true);
    await this.haveEditorAsk();
  }

  private async haveEditorAsk(): Promise<void> {
    // The editor asks only once for a version and position, unless it meets a new provider.
    const earlier = this.registration;
    this.registration = vscode.languages.registerInlineCompletionItemProvider(LEAN, this);
    earlier?.dispose();
    // The command acts on whatever has the focus, such as the box for a commit message, and would ask
    // every provider if it found none of ours there.
    const anywhere = vscode.languages.registerInlineCompletionItemProvider("*", this);
    try {
      const request = { providerId: `${this.extensionId}:*`, explicit: false };
      await vscode.commands.executeCommand("editor.action.inlineSuggest.trigger", request);
    } finally {
      anywhere.dispose();
    }
  }

  async hide(): Promise<void> {
    if (!this.shown && !this.lingers) return;
    this.shown = undefined;
    this.lingers = !vscode.window.activeTextEditor;
    this.strike(undefined);
    void vscode.commands.executeCommand(HIDE_COMMAND);
    void vscode.commands.executeCommand("setContext", "tactful.hasGhostText", false);
    // That command reaches only an editor with the focus. Any other has to ask, and get nothing.
    await this.haveEditorAsk();
    this.stopAsking();
  }

  /** An editor that has asked once would ask every provider at the next change, such as an undo. */
  private stopAsking(): void {
    if (!this.shown) void vscode.commands.executeCommand(HIDE_COMMAND);
  }

  private strike(range: vscode.Range | undefined): void {
    for (const editor of vscode.window.visibleTextEditors) {
      editor.setDecorations(this.struck, editor === vscode.window.activeTextEditor && range ? [range] : []);
    }
  }
}
