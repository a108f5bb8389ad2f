/** Slow requests that end in an edit. They show progress and can be cancelled. */
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { applyEdits, insert, moveCursor, warnOutdated } from "./edits";
import { type Report, reportOfFilling, reportOfFinishing } from "./fill/report";
import type { LeftoversView } from "./fill/view";
import { warn } from "./notices";
import type { Place } from "./place";
import { withProgress } from "./progress";
import { type Changed, fillSorriesRequest, finishRequest, importEditRequest } from "./protocol";
import type { Sidecar } from "./sidecar";
import { messageOf, sentence, whyNothing, withoutLinks } from "./wording";

/** Gives the search's answer, or nothing when the user cancelled it or changed the file. */
export async function whileUnchanged<T>(place: Place, search: Promise<T>): Promise<T | undefined> {
  await Promise.allSettled([search]);
  if (place.isCurrent) return search;
  warnOutdated();
  return undefined;
}

export async function proveGoal(sidecar: Sidecar, place: Place): Promise<void> {
  const result = await whileUnchanged(
    place,
    withProgress(sidecar, "Searching for a proof…", (_, token) => sidecar.suggest(place, "long", token)),
  );
  if (!result) return;
  if (!result.range || result.counterexample) throw new Error(whyNothing(result.message));
  const [best] = result.suggestions;
  if (best?.closes) {
    if (!(await insert(place, best.edit)) || !best.note) return;
    if (best.unproved.length > 0) warn(`The proof is conditional: it ${best.note}.`);
    else void vscode.window.showInformationMessage(withoutLinks(`The proof ${best.note}.`));
    return;
  }
  const actions = best ? ["Show Steps"] : [];
  const reason = withoutLinks(sentence(result.message ?? "no proof was found"));
  if (await vscode.window.showInformationMessage(reason, ...actions)) {
    await moveCursor(place.document, place.position);
    await vscode.commands.executeCommand("tactful.suggest");
  }
}

async function changeFile<T extends Changed>(
  place: Place,
  view: LeftoversView,
  command: string,
  work: Promise<T | undefined>,
  report: (result: T) => Report,
): Promise<void> {
  const result = await whileUnchanged(place, work);
  if (!result || (result.edits.length > 0 && !(await applyEdits(place, result.edits)))) return;
  const { summary, left } = report(result);
  if (left.length > 0) warn(summary);
  else void vscode.window.showInformationMessage(summary);
  await view.show(place.document, command, left);
}

export function fillSorries(sidecar: Sidecar, place: Place, view: LeftoversView): Promise<void> {
  const { textDocument } = place.params;
  const work = withProgress(sidecar, "Filling sorries", (workDoneToken, token) =>
    sidecar.request(fillSorriesRequest, { textDocument, workDoneToken }, token),
  );
  return changeFile(place, view, "Fill All Sorries", work, reportOfFilling);
}

/** With `partial`, what stays broken becomes a `sorry`. */
export function finishFile(
  sidecar: Sidecar,
  place: Place,
  view: LeftoversView,
  partial: boolean,
): Promise<void> {
  const { textDocument } = place.params;
  const work = withProgress(sidecar, "Finishing the file", (workDoneToken, token) =>
    sidecar.request(finishRequest, { textDocument, workDoneToken, partial }, token),
  );
  return changeFile(place, view, "Finish", work, reportOfFinishing);
}

export async function addImport(sidecar: Sidecar, place: Place, module: string): Promise<void> {
  const { textDocument } = place.params;
  const result = await whileUnchanged(
    place,
    withProgress(sidecar, withoutLinks(`Checking the file with ${module}…`), (_, token) =>
      sidecar.request(importEditRequest, { textDocument, module }, token),
    ),
  );
  if (result) await applyEdits(place, [result.edit]);
}

/** `action` is the quick fix as the sidecar offered it, without an edit. */
export async function repairProof(sidecar: Sidecar, place: Place, action: lsp.CodeAction): Promise<void> {
  const resolved = await whileUnchanged(
    place,
    withProgress(sidecar, "Repairing the proof…", (_, token) =>
      sidecar.request(lsp.CodeActionResolveRequest.type, action, token),
    ),
  ).catch((error: unknown) => {
    throw new Error(sentence(messageOf(error)), { cause: error });
  });
  const [change] = resolved?.edit?.documentChanges ?? [];
  if (!lsp.TextDocumentEdit.is(change)) return;
  await applyEdits(
    place,
    change.edits.filter((edit) => lsp.TextEdit.is(edit)),
  );
}
