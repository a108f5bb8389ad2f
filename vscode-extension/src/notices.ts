/** Notifications. Their text may quote the user's file. */
import * as vscode from "vscode";
import { messageOf, withoutLinks } from "./wording";

const CHARACTERS_IN_ONE_LINE = 50;

export function warn(message: string): void {
  // The editor cuts a notification off after one line, unless it has a button.
  const buttons = message.length > CHARACTERS_IN_ONE_LINE ? ["Close"] : [];
  void vscode.window.showWarningMessage(withoutLinks(message), ...buttons);
}

export function warnOfFailure(error: unknown): void {
  warn(messageOf(error));
}
