/**
 * How to show an edit as ghost text, which can only add text.
 *
 * An edit that replaces a word is shown after that word, and the word is deleted on acceptance.
 */
export interface GhostLayout {
  /** What the editor inserts in place of the old text. It starts with the old text. */
  shown: string;
  /** The start of `shown` that must go again, so that the edit's own text remains. */
  surplus: string;
}

export function layOut(lineBefore: string, oldText: string, newText: string): GhostLayout {
  if (newText.startsWith(oldText)) return { shown: newText, surplus: "" };
  // A script's later lines are aligned with its first, so it reads best on lines of its own.
  const ownLines = newText.includes("\n") && /^[\s·]*$/.test(lineBefore);
  const gap = /^\s/.test(newText) ? "" : ownLines ? `\n${" ".repeat(lineBefore.length)}` : " ";
  return { shown: oldText + gap + newText, surplus: oldText + gap };
}

/** Whether the text before the cursor ends in an abbreviation that is still being typed, such as `\al`. */
export function endsInAbbreviation(lineBefore: string, leader: string): boolean {
  const start = lineBefore.lastIndexOf(leader);
  return start >= 0 && !/\s/.test(lineBefore.slice(start));
}

export function warningOf({ unproved }: { unproved: string[] }): string | undefined {
  return unproved.length > 0 ? `uses unproved ${[...unproved].sort().join(", ")}` : undefined;
}

/** The stable API does not tell which alternative is shown, so one warning has to be true of them all. */
export function withSameWarning<T extends { warning: string | undefined }>(alternatives: T[]): T[] {
  return alternatives.filter(({ warning }) => warning === alternatives[0]?.warning);
}
