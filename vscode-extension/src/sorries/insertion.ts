/** Insert Proof and Insert All Proofs. */
import * as vscode from "vscode";
import type { Position } from "vscode-languageclient/node";
import { insert, warnOutdated } from "../edits";
import { warn } from "../notices";
import { Place, toRange } from "../place";
import { withProgress } from "../progress";
import type { Sidecar } from "../sidecar";
import { count } from "../wording";
import { editsRequest, type Insertions } from "./protocol";

/** As one undo step, and only if every file still has the text that Lean checked. */
async function apply(files: Insertions["files"]): Promise<boolean> {
  const opened = await Promise.all(
    files.map(async (file) => ({
      ...file,
      document: await vscode.workspace.openTextDocument(vscode.Uri.parse(file.uri)),
    })),
  );
  const isCurrent = opened.every(
    ({ document, text }) => document.getText().replaceAll("\r\n", "\n") === text,
  );
  const all = opened.flatMap(({ document, edits }) => edits.map((edit) => ({ document, edit })));
  const [only] = all;
  if (isCurrent && only && all.length === 1) {
    return insert(new Place(only.document, toRange(only.edit.range).start), only.edit);
  }
  const change = new vscode.WorkspaceEdit();
  for (const { document, edit } of all) change.replace(document.uri, toRange(edit.range), edit.newText);
  // `applyEdit` fails by itself when the user's typing has not reached the extension host yet.
  const applied = isCurrent && (await vscode.workspace.applyEdit(change));
  if (!applied) warnOutdated();
  return applied;
}

/** At one `sorry` of a file or, without a position, at all those of a project that have a proof. */
export async function insertProofs(sidecar: Sidecar, uri: string, position?: Position): Promise<void> {
  const title = position ? "Checking the proof" : "Checking the proofs";
  const result = await withProgress(sidecar, title, (workDoneToken, token) =>
    sidecar.request(editsRequest, { textDocument: { uri }, position, workDoneToken }, token),
  );
  // The editor reports an edit of nothing as one that failed, which would hide the sidecar's reason.
  if (!result || (result.files.length > 0 && !(await apply(result.files)))) return;
  const { files, warning } = result;
  const proofs = count(files.flatMap(({ edits }) => edits).length, "proof");
  const done = position || files.length === 0 ? "" : `Inserted ${proofs} in ${count(files.length, "file")}.`;
  if (warning) warn(`${done} ${warning}`.trim());
  else if (done) void vscode.window.showInformationMessage(done);
}
