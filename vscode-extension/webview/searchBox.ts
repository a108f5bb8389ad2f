/**
 * The search box, in which `\le` becomes `≤` as it does in a Lean file. Lean's ready-made component for
 * this writes the typed text into the page as HTML, so its rewriter is put on a plain input instead.
 */
import {
  AbbreviationProvider,
  AbbreviationRewriter,
  type AbbreviationTextSource,
  type Change,
  Range,
} from "@leanprover/unicode-input";
import type { InputSettings } from "../src/premises/messages";

/** The one change that leads from `before` to `after`, and that ends at the cursor. */
function changeBetween(before: string, after: string, cursor: number): Change {
  const stop = before.length - (after.length - cursor);
  let start = 0;
  while (start < Math.min(stop, cursor) && before[start] === after[start]) start++;
  return { range: new Range(start, Math.max(0, stop - start)), newText: after.slice(start, cursor) };
}

export class SearchBox implements AbbreviationTextSource {
  private rewriter: AbbreviationRewriter | undefined;
  private text = "";

  constructor(
    private readonly input: HTMLInputElement,
    private readonly onChange: () => void,
  ) {
    input.addEventListener("input", () => void this.typed());
    input.addEventListener("blur", () => void this.rewriter?.replaceAllTrackedAbbreviations());
    input.addEventListener("keydown", (event) => {
      if (event.key !== "Tab" || !this.pending.length) return;
      event.preventDefault();
      void this.rewriter?.replaceAllTrackedAbbreviations();
    });
    document.addEventListener("selectionchange", () => {
      if (document.activeElement === input) void this.rewriter?.changeSelections(this.collectSelections());
    });
  }

  configure(settings: InputSettings | null): void {
    this.rewriter = settings
      ? new AbbreviationRewriter(settings, new AbbreviationProvider(settings), this)
      : undefined;
  }

  private get pending() {
    return [...(this.rewriter?.getTrackedAbbreviations() ?? [])];
  }

  /** `\le` waits in the box, since it may go on to `\left`, and is searched as `≤` meanwhile. */
  get query(): string {
    return this.pending
      .sort((one, other) => other.range.offset - one.range.offset)
      .reduce((text, { range, matchingSymbol = "" }) => {
        const symbol = matchingSymbol.replace("$CURSOR", "");
        return text.slice(0, range.offset) + symbol + text.slice(range.offset + range.length);
      }, this.input.value);
  }

  private async typed(): Promise<void> {
    const { value, selectionEnd } = this.input;
    this.rewriter?.changeInput([changeBetween(this.text, value, selectionEnd ?? value.length)]);
    this.text = value;
    await this.rewriter?.triggerAbbreviationReplacement();
    this.onChange();
  }

  replaceAbbreviations(changes: Change[]): Promise<boolean> {
    for (const { range, newText } of changes.toReversed()) {
      this.input.setRangeText(newText, range.offset, range.offset + range.length);
    }
    this.text = this.input.value;
    // An abbreviation that is still being typed has moved.
    this.rewriter?.changeInput(changes);
    return Promise.resolve(true);
  }

  selectionMoveMode() {
    return { kind: "MoveAllSelections" } as const;
  }

  collectSelections(): Range[] {
    return [new Range(this.input.selectionEnd ?? 0, 0)];
  }

  setSelections([cursor]: Range[]): void {
    if (cursor) this.input.setSelectionRange(cursor.offset, cursor.offset);
  }
}
