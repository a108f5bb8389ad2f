/** Like GitHub Copilot when it is switched off for Lean, this answers only explicit requests. */
import { appendFileSync } from "node:fs";
import * as vscode from "vscode";

export function activate(context: vscode.ExtensionContext): void {
  const record = (line: string) => appendFileSync(process.env.RIVAL_LOG ?? "", `${line}\n`);
  context.subscriptions.push(
    vscode.languages.registerInlineCompletionItemProvider("*", {
      provideInlineCompletionItems(_document, _position, { triggerKind }) {
        const explicit = triggerKind === vscode.InlineCompletionTriggerKind.Invoke;
        record(explicit ? "explicit" : "automatic");
        return explicit ? [new vscode.InlineCompletionItem(" unchecked")] : [];
      },
    }),
  );
  record("started");
}
