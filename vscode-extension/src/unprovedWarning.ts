/**
 * The warning that ghost text uses an unproved lemma.
 *
 * The end of a line may lie outside a narrow editor, so the names go on a line of their own, as a code lens.
 * The editor is slow to draw a lens and may scroll it away sideways, so a sign also stands at the text itself.
 */
import * as vscode from "vscode";
import { LEAN } from "./protocol";
import { withoutIcons } from "./wording";

export class UnprovedWarning implements vscode.CodeLensProvider, vscode.Disposable {
  private shown: { document: vscode.TextDocument; lens: vscode.CodeLens } | undefined;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.changed.event;
  private readonly sign = vscode.window.createTextEditorDecorationType({
    before: { color: new vscode.ThemeColor("editorWarning.foreground"), margin: "0 1ch 0 0" },
  });
  private readonly registration = vscode.languages.registerCodeLensProvider(LEAN, this);

  dispose(): void {
    this.registration.dispose();
    this.sign.dispose();
  }

  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    return this.shown?.document === document ? [this.shown.lens] : [];
  }

  show(editor: vscode.TextEditor, at: vscode.Position, warning: string): void {
    this.hide();
    const { document } = editor;
    const range = new vscode.Range(at, at);
    const hasLenses = vscode.workspace.getConfiguration("editor", document).get("codeLens");
    const contentText = hasLenses ? "⚠" : `⚠ ${warning}`;
    editor.setDecorations(this.sign, [{ range, renderOptions: { before: { contentText } } }]);
    const title = withoutIcons(warning);
    this.shown = { document, lens: new vscode.CodeLens(range, { title, command: "" }) };
    this.changed.fire();
  }

  hide(): void {
    if (!this.shown) return;
    this.shown = undefined;
    for (const editor of vscode.window.visibleTextEditors) editor.setDecorations(this.sign, []);
    this.changed.fire();
  }
}
