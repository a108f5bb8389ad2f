/** How positions move under edits. */
import type { Position, TextEdit } from "vscode-languageclient/node";

const compare = (a: Position, b: Position) => a.line - b.line || a.character - b.character;

export function replaces({ range }: TextEdit, position: Position): boolean {
  return compare(range.start, position) <= 0 && compare(position, range.end) < 0;
}

/** Where `text` ends when it is inserted at `start`. */
export function advanced(start: Position, text: string): Position {
  const lines = text.split("\n");
  const character = (lines.length === 1 ? start.character : 0) + (lines.at(-1)?.length ?? 0);
  return { line: start.line + lines.length - 1, character };
}

/** The edit that turns the text of a line into `newText`, without the words before it and the end they share. */
export function narrowed(line: number, oldText: string, newText: string): TextEdit {
  let [start, end] = [0, 0];
  const most = Math.min(oldText.length, newText.length);
  while (start < most && oldText[start] === newText[start]) start++;
  while (/\w/.test(oldText[start - 1] ?? "")) start--;
  while (start + end < most && oldText.at(-1 - end) === newText.at(-1 - end)) end++;
  return {
    range: { start: { line, character: start }, end: { line, character: oldText.length - end } },
    newText: newText.slice(start, newText.length - end),
  };
}

/** Where a position is after edits that do not overlap. One in replaced text goes to the first new word. */
export function moved(position: Position, edits: readonly TextEdit[]): Position {
  const lastFirst = [...edits].sort((a, b) => compare(b.range.start, a.range.start));
  return lastFirst.reduce((at, edit) => {
    const { range, newText } = edit;
    if (compare(at, range.start) < 0) return at;
    if (replaces(edit, at)) return advanced(range.start, newText.slice(0, newText.search(/\S|$/)));
    const end = advanced(range.start, newText);
    return at.line === range.end.line
      ? { line: end.line, character: end.character + at.character - range.end.character }
      : { line: at.line + end.line - range.end.line, character: at.character };
  }, position);
}
