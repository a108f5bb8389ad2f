/** Abbreviations, a completion list and an Infoview that takes half of the width. */
import * as vscode from "vscode";

const SYMBOLS: Record<string, string> = {
  ".": "·",
  "<": "⟨",
  ">": "⟩",
  a: "α",
  all: "∀",
  and: "∧",
  ex: "∃",
  l: "←",
  le: "≤",
  lor: "∨",
  ne: "≠",
  to: "→",
};
const TACTICS = "apply by_cases cases constructor exact exfalso induction intro omega rfl simp sorry".split(
  " ",
);

/** Follows the abbreviation that is being typed. It is replaced when it is complete, ended or left, or on Tab. */
function rewriteAbbreviations(): vscode.Disposable[] {
  let typed: { editor: vscode.TextEditor; start: number; name: string } | undefined;
  const track = (next: typeof typed) => {
    typed = next;
    void vscode.commands.executeCommand("setContext", "lean4.input.isActive", next !== undefined);
  };
  const namesFrom = (prefix: string) => Object.keys(SYMBOLS).filter((name) => name.startsWith(prefix));
  // The editor refuses an edit when the user has typed on, so edits wait for one another and are tried again.
  let edits = Promise.resolve();
  const convert = () => {
    if (!typed) return;
    const { editor, start, name } = typed;
    const { document } = editor;
    const [symbol, spelling] = [SYMBOLS[namesFrom(name)[0] ?? ""], `\\${name}`];
    track(undefined);
    if (!name || !symbol) return;
    const replace = (builder: vscode.TextEditorEdit) => {
      const at = document.getText().lastIndexOf(spelling, start);
      const range = new vscode.Range(document.positionAt(at), document.positionAt(at + spelling.length));
      if (at >= 0) builder.replace(range, symbol);
    };
    edits = edits.then(async () => {
      for (let tries = 0; tries < 100 && !(await editor.edit(replace)); tries++);
    });
  };
  return [
    vscode.commands.registerCommand("lean4.input.convert", convert),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges: [change] }) => {
      const editor = vscode.window.activeTextEditor;
      if (!change || editor?.document !== document || document.languageId !== "lean4") return;
      const { text, rangeOffset, rangeLength } = change;
      if (typed && rangeLength > 0) {
        if (text) typed.start += text.length - rangeLength;
        else track(typed.name ? { ...typed, name: typed.name.slice(0, -1) } : undefined);
      } else if (typed && namesFrom(typed.name + text).length > 0) {
        typed.name += text;
        if (namesFrom(typed.name).join() === typed.name) convert();
      } else {
        convert();
        if (text === "\\") track({ editor, start: rangeOffset, name: "" });
      }
    }),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor: { document, selection } }) => {
      const offset = document.offsetAt(selection.active);
      if (typed && (offset < typed.start || offset > typed.start + typed.name.length + 1)) convert();
    }),
  ];
}

export function activate(context: vscode.ExtensionContext): void {
  const infoview = vscode.window.createWebviewPanel("infoview", "Lean InfoView", {
    viewColumn: vscode.ViewColumn.Two,
    preserveFocus: true,
  });
  context.subscriptions.push(
    infoview,
    ...rewriteAbbreviations(),
    vscode.languages.registerCompletionItemProvider("lean4", {
      provideCompletionItems: (document, position) =>
        /\\\S*$/.test(document.lineAt(position).text.slice(0, position.character))
          ? []
          : TACTICS.map((name) => new vscode.CompletionItem(name, vscode.CompletionItemKind.Keyword)),
    }),
  );
}
