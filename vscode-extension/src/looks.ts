/** The icons of rows, which mean the same in every list. */
import * as vscode from "vscode";

const LOOKS = {
  open: ["circle-large-outline"],
  closable: ["pass", "testing.iconPassed"],
  conditional: ["warning", "list.warningForeground"],
  false: ["error", "testing.iconFailed"],
  checking: ["loading~spin"],
  data: ["symbol-field"],
  error: ["circle-slash", "testing.iconFailed"],
  unchecked: ["question", "list.warningForeground"],
} as const;

export type Look = keyof typeof LOOKS;

export function iconFor(look: Look): vscode.ThemeIcon {
  const [icon, colour] = LOOKS[look];
  return new vscode.ThemeIcon(icon, colour && new vscode.ThemeColor(colour));
}
