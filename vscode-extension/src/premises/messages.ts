/** What the extension and the premise panel's page tell each other. */
import type { AbbreviationConfig } from "@leanprover/unicode-input";
import type { SuggestionIcon } from "../wording";

export interface Row {
  name: string;
  signature: string;
  module: string;
  doc: string;
  canImport: boolean;
  /** The tactic that Lean has confirmed at the cursor, if any. */
  tactic: { text: string; icon: SuggestionIcon; outcome: string } | null;
}

export interface PanelState {
  /** Changes with the cursor's place, so that a click on an older list cannot act on a newer. */
  listId: number;
  heading: string;
  rows: Row[];
  /** Shown in place of rows. */
  notice: string;
}

export type InputSettings = AbbreviationConfig;

export type ToPage =
  | { kind: "input"; settings: InputSettings | null }
  | { kind: "state"; state: PanelState }
  | { kind: "busy"; busy: boolean }
  | { kind: "focus" };

export type RowAction = "insert" | "import" | "define" | "copy";

export interface RowClick {
  kind: RowAction;
  listId: number;
  name: string;
  /** Modules that are not imported together may declare the same name. */
  module: string;
}

export type FromPage = { kind: "ready"; query: string } | { kind: "search"; query: string } | RowClick;
