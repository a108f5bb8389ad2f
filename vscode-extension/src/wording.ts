/** Phrases that several parts of the interface share. */
import type { Suggestion } from "./protocol";

/** The sidecar's messages are clauses. */
export function sentence(clause: string): string {
  return clause.charAt(0).toUpperCase() + clause.slice(1).replace(/\.?$/, ".");
}

export function whyNothing(message: string | null): string {
  return sentence(message ?? "there is no open goal here");
}

export function count(n: number, one: string, many = `${one}s`): string {
  return `${n} ${n === 1 ? one : many}`;
}

/** The note names the unproved lemmas, if there are any. */
export function outcome({ closes, goals, note, unproved }: Suggestion): string {
  const proof = unproved.length > 0 ? "conditional proof" : "closes the goal";
  const effect = closes ? proof : `leaves ${count(goals.length, "goal")}`;
  return note ? `${effect}; ${note}` : effect;
}

export type SuggestionIcon = "check" | "arrow-right" | "warning";

export function iconOf({ closes, unproved }: Suggestion): SuggestionIcon {
  if (unproved.length > 0) return "warning";
  return closes ? "check" : "arrow-right";
}

/** A goal without its hypotheses, on one line. */
export function target(goal: string): string {
  return goal.slice(Math.max(0, goal.search(/^⊢/m))).replace(/\s+/g, " ");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Labels and status items read `$(name)` as an icon, and Lean's quotations are spelled alike. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "$\u200b(");
}

/** Notifications read `[text](command:…)` as a link, and messages can quote the user's file. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}
