/** The values for which the goal at the cursor is false, drawn at that goal. */
import * as vscode from "vscode";
import type { Place } from "../place";
import type { Counterexample } from "../protocol";
import { NARROW, visibleColumn } from "./layout";

const GAP = 2;

function describe({ values, theorem }: Counterexample): string {
  const listed = Object.entries(values).map(([name, value]) => `${name} := ${value}`);
  const text = `✗ ${theorem ? "" : "this goal is "}false${listed.length > 0 ? " for " : ""}${listed.join(", ")}`;
  return text.replace(/\s+/g, " ");
}

export class CounterexampleNote implements vscode.Disposable {
  private readonly colour = new vscode.ThemeColor("editorError.foreground");
  private readonly note = vscode.window.createTextEditorDecorationType({ after: { color: this.colour } });
  private readonly goal = vscode.window.createTextEditorDecorationType({ color: this.colour });

  dispose(): void {
    this.note.dispose();
    this.goal.dispose();
  }

  /** It follows the goal's line. Where a narrow editor would cut it off, it takes a free line next to that. */
  show({ document, position }: Place, hole: vscode.Range, counterexample: Counterexample): void {
    const contentText = describe(counterexample);
    const own = document.lineAt(position);
    const column = visibleColumn(own.text, position.character, Math.min(contentText.length, NARROW));
    const fits = own.text.length + GAP + contentText.length <= NARROW;
    const free = (fits ? [] : [position.line + 1, position.line - 1])
      .filter((number) => number >= 0 && number < document.lineCount)
      .map((number) => document.lineAt(number))
      .find((line) => line.isEmptyOrWhitespace && line.text.length <= column);
    const { end } = (free ?? own).range;
    const after = { contentText, margin: `0 0 0 ${free ? column - end.character : GAP}ch` };
    const editor = vscode.window.activeTextEditor;
    editor?.setDecorations(this.note, [{ range: new vscode.Range(end, end), renderOptions: { after } }]);
    editor?.setDecorations(this.goal, [hole]);
  }

  hide(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      editor.setDecorations(this.note, []);
      editor.setDecorations(this.goal, []);
    }
  }
}
