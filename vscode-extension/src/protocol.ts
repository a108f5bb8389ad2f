/** The sidecar's additions to the Language Server Protocol. docs/lsp.md describes them. */
import {
  type Location,
  NotificationType,
  type Position,
  type Range,
  RequestType,
  type TextDocumentIdentifier,
  type TextDocumentPositionParams,
  type TextEdit,
} from "vscode-languageclient/node";

export const LEAN = { scheme: "file", language: "lean4" } as const;

export interface Options {
  searchSeconds: number | undefined;
  proveSeconds: number | undefined;
  without: string[] | undefined;
  hover: false;
  status: true;
}

/** A tactic script that Lean has accepted, exactly as `edit` inserts it. */
export interface Suggestion {
  text: string;
  edit: TextEdit;
  closes: boolean;
  goals: string[];
  source: string;
  note: string | null;
  /** The lemmas that it uses and that are not proved. */
  unproved: string[];
}

export interface Counterexample {
  values: Record<string, string>;
  /** The declaration's own statement is false, and not only this goal. */
  theorem: boolean;
}

/** What a search that failed has learnt. */
export interface Advice {
  summary: string;
  /** All of it, in lines. */
  text: string;
}

export interface SearchResult {
  uri: string;
  version: number;
  range: Range | null;
  goals: string[];
  suggestions: Suggestion[];
  searching: boolean;
  message: string | null;
  /** Values for which the goal is false. `message` then says so. */
  counterexample: Counterexample | null;
  advice: Advice | null;
}

export interface Finding {
  range: Range;
  result: "proved" | "conditional" | "false" | "open";
  /** Names the unproved lemmas, the counterexample, or the reason why it is open. */
  message: string | null;
  advice: Advice | null;
}

/** Its ranges are in the text before the edits. */
export interface Changed {
  version: number;
  edits: TextEdit[];
  conditional: number;
  remaining: number;
  /** Lean's errors that remain after the edits. */
  errors: { range: Range; message: string }[];
}

export interface Filled extends Changed {
  /** The number of real proofs. Those that rest on unproved lemmas are counted in `conditional`. */
  closed: number;
  sorries: (Finding & { declaration: string | null })[];
}

export interface Finished extends Changed {
  finished: number;
  /** Those that had an error or a `sorry`, each with what is left to do in it. */
  declarations: (Finding & { declaration: string | null; goals: Finding[] })[];
}

export type SearchMode = "cached" | "typing" | "invoked" | "long";

export interface Premise {
  name: string;
  signature: string;
  module: string;
  doc: string | null;
  imported: boolean;
}

export interface ServerStatus {
  state: "starting" | "indexing" | "searching" | "ready" | "problem";
  message: string;
  percent: number | null;
}

export const suggestRequest = new RequestType<
  TextDocumentPositionParams & { mode: SearchMode },
  SearchResult,
  void
>("tactful/suggest");

export const fillSorriesRequest = new RequestType<
  { textDocument: TextDocumentIdentifier; workDoneToken: string },
  Filled,
  void
>("tactful/fillSorries");

export const finishRequest = new RequestType<
  { textDocument: TextDocumentIdentifier; workDoneToken: string; partial: boolean },
  Finished,
  void
>("tactful/finish");

export const premisesRequest = new RequestType<
  {
    textDocument: TextDocumentIdentifier;
    position: Position;
    query?: string;
    limit: number;
    importEdits: false;
  },
  Premise[],
  void
>("tactful/premises");

export const importEditRequest = new RequestType<
  { textDocument: TextDocumentIdentifier; module: string },
  { version: number; edit: TextEdit },
  void
>("tactful/importEdit");

export const premiseTacticsRequest = new RequestType<
  TextDocumentPositionParams & { names: string[] },
  { version: number; tactics: Record<string, Suggestion> },
  void
>("tactful/premiseTactics");

export const premiseLocationRequest = new RequestType<
  { textDocument: TextDocumentIdentifier; name: string; module: string },
  Location | null,
  void
>("tactful/premiseLocation");

export const suggestionsNotification = new NotificationType<SearchResult>("tactful/suggestions");
export const outdatedNotification = new NotificationType<{ uri: string }>("tactful/outdated");
export const statusNotification = new NotificationType<ServerStatus>("tactful/status");
