/** What the Sorries view says of a project. */
import type { Position } from "vscode-languageclient/node";
import type { Look } from "./looks";
import type { Sorry, Survey } from "./protocol";
import { count } from "./wording";

export interface Row {
  uri: string;
  position: Position;
  look: Look;
  label: string;
  description: string;
  tooltip: string;
}

const INCOMPLETE = "A file that may need it has errors or could not be checked.";

function blocking({ dependents, dependentsComplete }: Sorry): string {
  if (dependents.length === 0) return dependentsComplete ? "" : "dependents unknown";
  return `blocks ${dependentsComplete ? "" : "at least "}${count(dependents.length, "declaration")}`;
}

function sorryRow(sorry: Sorry): Row {
  const { uri, range, declaration, dependents, dependentsComplete, state, detail, unproved } = sorry;
  const verdicts: Record<Sorry["state"], string> = {
    open: "",
    closable: "Tactful can prove it",
    conditional: `conditional on ${unproved.join(", ")}`,
    false: "false",
    data: "missing data",
  };
  const neededBy = dependents.length > 0 && `Needed by ${dependents.join(", ")}`;
  const tooltip = [`Line ${range.start.line + 1}`, detail, neededBy, !dependentsComplete && INCOMPLETE];
  return {
    uri,
    position: range.start,
    look: state,
    label: declaration ?? `line ${range.start.line + 1}`,
    description: [verdicts[state], blocking(sorry)].filter(Boolean).join(" · "),
    tooltip: tooltip.filter(Boolean).join("\n"),
  };
}

function remark(uri: string, position: Position, look: Look, label: string, text: string): Row {
  return { uri, position, look, label, description: text.replace(/\s+/g, " "), tooltip: text };
}

/** File by file, from top to bottom. Only a project that is known to be finished has no row. */
export function rowsOf({ sorries, resting, rejected, unchecked }: Survey): Row[] {
  return [
    ...unchecked.map(({ uri, reason }) =>
      remark(uri, { line: 0, character: 0 }, "unchecked", "Not checked", reason),
    ),
    ...rejected.map(({ uri, range, message }) => remark(uri, range.start, "error", "Lean error", message)),
    ...resting.map(({ uri, range: { start }, declaration, unproved }) =>
      remark(
        uri,
        start,
        "conditional",
        declaration ?? `line ${start.line + 1}`,
        `rests on unproved ${unproved.join(", ")}`,
      ),
    ),
    ...sorries.map(sorryRow),
  ].sort((a, b) => a.uri.localeCompare(b.uri) || a.position.line - b.position.line);
}
