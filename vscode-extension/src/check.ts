/** "Check This Statement": what is worth knowing of a theorem before anyone works on its proof. */
import * as vscode from "vscode";
import { RequestType, type TextDocumentPositionParams } from "vscode-languageclient/node";
import { whileUnchanged } from "./longSearches";
import { warn } from "./notices";
import type { Place } from "./place";
import { withProgress } from "./progress";
import type { Sidecar } from "./sidecar";
import { messageOf, sentence, withoutLinks } from "./wording";

/** The command of the sidecar's quick fix. */
export const CHECK_COMMAND = "tactful.check";

const checkRequest = new RequestType<
  TextDocumentPositionParams & { workDoneToken: string },
  { ok: boolean; summary: string },
  void
>("tactful/checkStatement");

export async function checkStatement(sidecar: Sidecar, place: Place): Promise<void> {
  const review = await whileUnchanged(
    place,
    withProgress(sidecar, "Checking the statement…", (workDoneToken, token) =>
      sidecar.request(checkRequest, { ...place.params, workDoneToken }, token),
    ),
  ).catch((error: unknown) => {
    throw new Error(sentence(messageOf(error)), { cause: error });
  });
  // A notification shows backticks as they are, and only one with a button shows all its lines.
  const summary = review?.summary.replace(/`([^`]*)`/g, "“$1”");
  if (review?.ok && summary) void vscode.window.showInformationMessage(withoutLinks(summary), "Close");
  else if (summary) warn(summary);
}
