/** Where the text goes that Tactful draws in the editor. Ghost text can only add to a line. */

/** The columns that an editor has beside the Infoview and the side bar. */
export const NARROW = 38;
const WARNING_SIGN = "⚠️";

/** An edit within one line, and the cursor's column there. */
export interface LineEdit {
  line: string;
  from: number;
  to: number;
  newText: string;
  cursor: number;
}

/** The editor shows `before + aside + after`, and accepting makes the line `before + after`. */
export interface GhostLayout {
  before: string;
  /** The text that will be replaced, and the warning. */
  aside: string;
  after: string;
  replaces: boolean;
}

const blanks = (count: number) => " ".repeat(count);

/**
 * The column at which a note of this width is seen on a line near the cursor. A narrow editor has scrolled
 * sideways to a cursor that is far out.
 */
export function visibleColumn(line: string, cursor: number, width: number): number {
  return Math.max(0, Math.min(line.search(/\S|$/), NARROW - width), cursor - width);
}

/** Follows text that ends at `column`. The names get lines of their own where they would be cut off. */
function warning(unproved: string[], column: number, { line, cursor }: LineEdit): string {
  const whole = `uses unproved ${unproved.join(", ")}`;
  if (column + `${WARNING_SIGN} ${whole}`.length <= NARROW) return `${WARNING_SIGN} ${whole}`;
  const lines = whole.length <= NARROW ? [whole] : ["uses unproved", ...unproved];
  const margin = blanks(visibleColumn(line, cursor, Math.max(...lines.map(({ length }) => length))));
  return [WARNING_SIGN, ...lines].join(`\n${margin}`);
}

/**
 * The editor skips the start that a line shares with ghost text, but counts a letter such as `𝕜` as one column
 * where it has two. It then expects the columns that it fell short of once more, or shows nothing.
 */
function shortfall(shared: string): string {
  return shared.slice(Array.from(shared).length);
}

/** What stands between the old text, which ends at `column`, and the new. */
function separator(edit: LineEdit, column: number, unproved: string[]): string {
  const { line, from, newText } = edit;
  const lead = /^\s*/.exec(newText)?.[0] ?? "";
  const gap = /\S$/.test(line.slice(0, column)) ? " " : "";
  const lineBreak = lead.includes("\n") ? "" : `\n${blanks(from)}`;
  if (unproved.length > 0) {
    const start = gap || (lineBreak && lead);
    return start + warning(unproved, column + start.length, edit) + lineBreak;
  }
  // A script's later lines are aligned with its first, so it reads best on lines of its own.
  const ownLines = newText.includes("\n") && /^[\s·]*$/.test(line.slice(0, from));
  return lead ? "" : ownLines ? lineBreak : gap;
}

export function layOut(edit: LineEdit, unproved: string[]): GhostLayout {
  const { line, from, to, newText, cursor } = edit;
  const [typed, closers] = [line.slice(from, cursor), line.slice(cursor, to)];
  const rest = newText.slice(typed.length);
  // The editor has closed the brackets of a half-typed tactic already.
  const fits = /^[\])⟩]*$/.test(closers) && newText.startsWith(typed) && rest.endsWith(closers);
  if (fits && from <= cursor && cursor <= to && unproved.length === 0) {
    const before = line.slice(0, cursor);
    return { before, aside: shortfall(before), after: rest + line.slice(to), replaces: false };
  }
  // Ghost text may not begin before the cursor.
  const end = Math.max(to, cursor);
  const old = line.slice(from, end);
  return {
    before: line.slice(0, from),
    aside: old + shortfall(line.slice(0, end)) + separator(edit, end, unproved),
    after: newText + line.slice(to),
    replaces: old.trim() !== "",
  };
}

/** Whether the text before the cursor ends in an abbreviation that is still being typed, such as `\al`. */
export function endsInAbbreviation(lineBefore: string, leader: string): boolean {
  const start = lineBefore.lastIndexOf(leader);
  return start >= 0 && !/\s/.test(lineBefore.slice(start));
}
