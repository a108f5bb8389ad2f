/** The requests behind the Sorries view. docs/lsp.md describes them. */
import {
  type Position,
  RequestType,
  type TextDocumentIdentifier,
  type TextEdit,
} from "vscode-languageclient/node";
import type { Look } from "../looks";

export interface Row {
  /** Unique in its file, and the same while the text around it is edited. */
  key: string;
  position: Position;
  look: Look;
  label: string;
  description: string;
  tooltip: string;
  insertable: boolean;
}

export interface Listing {
  /** Null for a file of Lean's own while no project is shown. */
  project: string | null;
  files: { uri: string; rows: Row[] }[];
  sorries: number;
  /** Lean has seen the present text of every file. */
  checked: boolean;
}

export interface Insertions {
  /** Each with the text that Lean checked its edits against, with `\n` for every line end. */
  files: { uri: string; text: string; edits: TextEdit[] }[];
  warning: string | null;
}

export const rowsRequest = new RequestType<
  { textDocument: TextDocumentIdentifier; shown?: string },
  Listing,
  void
>("tactful/sorryRows");

export const checkRequest = new RequestType<
  { textDocument: TextDocumentIdentifier; search: boolean; workDoneToken: string },
  { skipped: string[] },
  void
>("tactful/checkSorries");

export const editsRequest = new RequestType<
  { textDocument: TextDocumentIdentifier; position?: Position; workDoneToken: string },
  Insertions,
  void
>("tactful/sorryEdits");
