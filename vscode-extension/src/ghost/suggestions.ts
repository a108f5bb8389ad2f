/** Searches where the cursor rests, and decides what is drawn there: a suggestion or a counterexample. */
import * as vscode from "vscode";
import { LatestTask } from "../latestTask";
import { activeLeanEditor, onDidChangePlace, Place, toRange } from "../place";
import type { SearchResult, Suggestion } from "../protocol";
import type { Sidecar } from "../sidecar";
import { messageOf } from "../wording";
import { fitsOnLine } from "./acceptance";
import { CounterexampleNote } from "./counterexample";
import { GhostDisplay } from "./display";
import { endsInAbbreviation } from "./layout";

const REST_MS = 250;

interface Finding {
  place: Place;
  result: SearchResult;
  alternatives: Suggestion[];
  shown: Suggestion | undefined;
}

export class GhostText implements vscode.Disposable {
  private current: Finding | undefined;
  private readonly search: LatestTask;
  private readonly display: GhostDisplay;
  private readonly counterexample = new CounterexampleNote();
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly sidecar: Sidecar,
    extensionId: string,
  ) {
    this.search = new LatestTask((error) => this.log(error));
    this.display = new GhostDisplay(extensionId);
    this.subscriptions = vscode.Disposable.from(
      this.search,
      this.display,
      this.counterexample,
      vscode.commands.registerCommand("tactful.dismissGhostText", () => this.dismiss()),
      // The editor's own commands for these keys ask every provider explicitly.
      vscode.commands.registerCommand("tactful.nextGhostText", () => this.cycle(1)),
      vscode.commands.registerCommand("tactful.previousGhostText", () => this.cycle(-1)),
      onDidChangePlace(() => this.follow()),
      sidecar.onDidOutdateAnswers(() => this.dismiss()),
      sidecar.onDidBecomeUsable(() => {
        if (!this.current?.alternatives[0]?.closes) this.ask();
      }),
      sidecar.onDidAdvanceSearch((result) => {
        const { current } = this;
        if (!current?.place.equals(restingPlace())) return;
        if (current.place.matches(result, current.result.range)) this.take(current.place, result);
      }),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private follow(): void {
    // In a tab such as the Infoview no command reaches the ghost text, so it stays with its struck-out sorry.
    if (!vscode.window.activeTextEditor) {
      this.search.dispose();
    } else if (this.current?.place.equals(restingPlace())) {
      this.draw();
      if (this.current.result.searching) this.ask();
    } else {
      this.dismiss();
      this.ask();
    }
  }

  private ask(): void {
    this.search.schedule(REST_MS, async (token) => {
      const place = restingPlace();
      if (!place || !this.sidecar.isRunning) return;
      const result = await this.sidecar.suggest(place, "typing", token);
      if (!token.isCancellationRequested && result.version === place.version) this.take(place, result);
    });
  }

  /** Ghost text that changes under the user's eyes is a nuisance, so it does so only for a better kind. */
  private take(place: Place, result: SearchResult): void {
    const before = this.current;
    const found = result.suggestions.filter((suggestion) => fitsOnLine(place, suggestion));
    const kept = found.find(({ text }) => text === before?.shown?.text) ?? before?.shown;
    const improved = worth(found[0]) > worth(before?.alternatives[0]);
    const shown = result.counterexample ? undefined : improved ? found[0] : kept;
    const alternatives = !shown || found.includes(shown) ? found : [...found, shown];
    this.current = { place, result, alternatives, shown };
    if (!shown || JSON.stringify(shown) !== JSON.stringify(before?.shown)) this.draw();
  }

  private cycle(step: number): void {
    if (!this.current?.shown) return;
    const { alternatives, shown } = this.current;
    this.current.shown = alternatives.at((alternatives.indexOf(shown) + step) % alternatives.length);
    this.draw();
  }

  private draw(): void {
    const { place, shown, result } = this.current ?? {};
    const drawing = place && shown ? this.display.show(place, shown) : this.display.hide();
    drawing.catch((error: unknown) => this.log(error));
    if (place && result?.range && result.counterexample) {
      this.counterexample.show(place, toRange(result.range), result.counterexample);
    } else {
      this.counterexample.hide();
    }
  }

  private dismiss(): void {
    this.search.dispose();
    this.current = undefined;
    this.draw();
  }

  private log(error: unknown): void {
    this.sidecar.log.warn(`Ghost text: ${messageOf(error)}`);
  }
}

/** Nothing, a step, a conditional proof or a proof. */
function worth(suggestion: Suggestion | undefined): number {
  if (!suggestion) return 0;
  return suggestion.closes ? (suggestion.unproved.length > 0 ? 2 : 3) : 1;
}

/** The cursor's place, if ghost text is welcome there. */
function restingPlace(): Place | undefined {
  const editor = activeLeanEditor();
  if (!editor || editor.selections.length > 1 || !editor.selection.isEmpty) return undefined;
  const { document, selection } = editor;
  const settings = vscode.workspace.getConfiguration(undefined, document);
  if (!settings.get("tactful.ghostText") || !settings.get("editor.inlineSuggest.enabled")) return undefined;
  const before = document.lineAt(selection.active).text.slice(0, selection.active.character);
  return endsInAbbreviation(before, settings.get("lean4.input.leader", "\\"))
    ? undefined
    : new Place(document, selection.active);
}
