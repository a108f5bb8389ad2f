import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Sidecar } from "./sidecar";
import { withoutLinks } from "./wording";

/** Shows a request's progress with a Cancel button. Gives its answer, or nothing if the user cancelled. */
export async function withProgress<T>(
  sidecar: Sidecar,
  title: string,
  request: (workDoneToken: string, token: vscode.CancellationToken) => Promise<T>,
  onProgress?: () => void,
): Promise<T | undefined> {
  const options = { title, location: vscode.ProgressLocation.Notification, cancellable: true };
  return vscode.window.withProgress(options, async (progress, token) => {
    const workDoneToken = randomUUID();
    let reached = 0;
    const listener = sidecar.onProgress(workDoneToken, ({ message = "", percentage = reached }) => {
      progress.report({ message: withoutLinks(message), increment: percentage - reached });
      reached = percentage;
      onProgress?.();
    });
    const [settled] = await Promise.allSettled([request(workDoneToken, token)]);
    listener?.dispose();
    if (token.isCancellationRequested) return undefined;
    if (settled.status === "rejected") throw settled.reason;
    return settled.value;
  });
}
