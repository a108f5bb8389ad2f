import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";
import { advanced } from "./positions";
import { LEAN, type SearchResult } from "./protocol";

export function isLean(document: vscode.TextDocument): boolean {
  return vscode.languages.match(LEAN, document) > 0;
}

export function activeLeanEditor(): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor && isLean(editor.document) ? editor : undefined;
}

export function toRange({ start, end }: lsp.Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

/** Where `text` ends when it is inserted at `start`. */
export function endOf(start: vscode.Position, text: string): vscode.Position {
  const { line, character } = advanced(start, text);
  return new vscode.Position(line, character);
}

/** A position in one version of a document. What Lean verified there holds for that version alone. */
export class Place {
  readonly version: number;

  constructor(
    readonly document: vscode.TextDocument,
    readonly position: vscode.Position,
  ) {
    this.version = document.version;
  }

  static atCursor(): Place | undefined {
    const editor = activeLeanEditor();
    return editor && new Place(editor.document, editor.selection.active);
  }

  get isCurrent(): boolean {
    return !this.document.isClosed && this.document.version === this.version;
  }

  equals(other: Place | undefined): boolean {
    return (
      other?.document === this.document &&
      other.version === this.version &&
      other.position.isEqual(this.position)
    );
  }

  get params(): lsp.TextDocumentPositionParams {
    const { line, character } = this.position;
    return { textDocument: { uri: this.document.uri.toString() }, position: { line, character } };
  }

  /** Whether `result` is about this document version and the hole `hole`. */
  matches(result: SearchResult, hole: lsp.Range | null): boolean {
    return (
      result.version === this.version &&
      vscode.Uri.parse(result.uri).toString() === this.document.uri.toString() &&
      result.range !== null &&
      hole !== null &&
      toRange(result.range).isEqual(toRange(hole))
    );
  }
}

/** Calls `listener` whenever the cursor's place may have become another. */
export function onDidChangePlace(listener: () => void): vscode.Disposable {
  const ifActive = (document: vscode.TextDocument) => {
    if (document === vscode.window.activeTextEditor?.document) listener();
  };
  return vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(listener),
    vscode.window.onDidChangeTextEditorSelection((event) => ifActive(event.textEditor.document)),
    vscode.workspace.onDidChangeTextDocument((event) => {
      if (event.contentChanges.length > 0) ifActive(event.document);
    }),
  );
}
