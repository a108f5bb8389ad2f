/** What to tell the user after a command that works through a file. */
import type { Position } from "vscode-languageclient/node";
import { moved } from "../positions";
import type { Advice, Changed, Filled, Finished } from "../protocol";
import { count } from "../wording";

/** A sorry that has no real proof, or an error of Lean's. */
export interface Leftover {
  kind: "false" | "error" | "conditional" | "open";
  position: Position;
  declaration: string | null;
  message: string;
  advice: Advice | null;
}

export interface Report {
  summary: string;
  left: Leftover[];
}

const ORDER: Leftover["kind"][] = ["false", "error", "conditional", "open"];

/** The worst come first, each at its position in the text after the edits. */
function leftovers(findings: Filled["sorries"], { errors, edits }: Changed): Leftover[] {
  const all = [
    ...findings,
    ...errors.map((error) => ({ ...error, result: "error" as const, declaration: null, advice: null })),
  ];
  return ORDER.flatMap((kind) =>
    all
      .filter(({ result }) => result === kind)
      .map(({ range, declaration, message, advice }) => ({
        kind,
        position: moved(range.start, edits),
        declaration,
        message: message ?? "",
        advice,
      })),
  );
}

function summary(success: string, findings: Filled["sorries"], changed: Changed): string {
  const { errors, conditional, remaining } = changed;
  const refuted = findings.filter(({ result }) => result === "false").length;
  const rest = [
    conditional > 0 && count(conditional, "rests on an unproved lemma", "rest on unproved lemmas"),
    refuted > 0 && count(refuted, "is false", "are false"),
    remaining > refuted && `${remaining - refuted} stayed open`,
  ].filter((part) => part !== false);
  return [
    success,
    rest.length > 0 && `Of the rest, ${new Intl.ListFormat("en-GB").format(rest)}.`,
    errors.length > 0 && `${rejection(changed)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function rejection({ errors }: Changed): string {
  return `Lean reports ${count(errors.length, "error")} in this file`;
}

export function reportOfFilling(filled: Filled): Report {
  const { sorries, closed, errors } = filled;
  const none =
    errors.length > 0
      ? `${rejection(filled)}, and Tactful filled nothing.`
      : "This file has no sorry to fill.";
  const success = `Tactful proved ${closed} of ${count(sorries.length, "sorry", "sorries")}.`;
  return {
    summary: sorries.length > 0 ? summary(success, sorries, filled) : none,
    left: leftovers(sorries, filled),
  };
}

export function reportOfFinishing(done: Finished): Report {
  const { declarations, finished, errors } = done;
  const none =
    errors.length > 0 ? `${rejection(done)}, outside the proofs.` : "This file has no error and no sorry.";
  const success = `Tactful finished ${finished} of ${count(declarations.length, "declaration")}.`;
  const goals = declarations.flatMap((one) =>
    one.goals.length > 0 ? one.goals.map((goal) => ({ ...goal, declaration: one.declaration })) : [one],
  );
  return {
    summary: declarations.length > 0 ? summary(success, declarations, done) : none,
    left: leftovers(goals, done),
  };
}
