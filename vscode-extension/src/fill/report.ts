/** What to tell the user after "Fill All Sorries in File". */
import type { Position } from "vscode-languageclient/node";
import { moved } from "../positions";
import type { Filled } from "../protocol";
import { count } from "../wording";

/** A sorry that has no real proof, or an error of Lean's. */
export interface Leftover {
  kind: "false" | "error" | "conditional" | "open";
  position: Position;
  declaration: string | null;
  message: string;
}

const ORDER: Leftover["kind"][] = ["false", "error", "conditional", "open"];

/** The worst come first, each at its position in the text after the edits. */
export function leftovers({ sorries, errors, edits }: Filled): Leftover[] {
  const all = [
    ...sorries,
    ...errors.map((error) => ({ ...error, result: "error" as const, declaration: null })),
  ];
  return ORDER.flatMap((kind) =>
    all
      .filter(({ result }) => result === kind)
      .map(({ range, declaration, message }) => ({
        kind,
        position: moved(range.start, edits),
        declaration,
        message: message ?? "",
      })),
  );
}

export function summary({ sorries, errors, closed, conditional, remaining }: Filled): string {
  const rejected = `Lean reports ${count(errors.length, "error")} in this file`;
  if (sorries.length === 0) {
    return errors.length > 0 ? `${rejected}, and Tactful filled nothing.` : "This file has no sorry to fill.";
  }
  const refuted = sorries.filter(({ result }) => result === "false").length;
  const rest = [
    conditional > 0 && count(conditional, "rests on an unproved lemma", "rest on unproved lemmas"),
    refuted > 0 && count(refuted, "is false", "are false"),
    remaining > refuted && `${remaining - refuted} stayed open`,
  ].filter((part) => part !== false);
  return [
    `Tactful proved ${closed} of ${count(sorries.length, "sorry", "sorries")}.`,
    rest.length > 0 && `Of the rest, ${new Intl.ListFormat("en-GB").format(rest)}.`,
    errors.length > 0 && `${rejected}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
