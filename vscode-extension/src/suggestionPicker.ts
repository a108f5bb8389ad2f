/** "Suggest Next Tactic": a quick pick that fills while the search runs. */
import * as vscode from "vscode";
import { insert } from "./edits";
import type { Place } from "./place";
import type { SearchMode, SearchResult, Suggestion } from "./protocol";
import type { Sidecar } from "./sidecar";
import { iconOf, whyNothing, outcome, sentence, target, withoutIcons } from "./wording";

interface Item extends vscode.QuickPickItem {
  suggestion?: Suggestion;
}

const SEARCH_LONGER: Item = {
  label: "$(search) Prove This Goal",
  description: "search for longer",
  alwaysShow: true,
};

function toItem(suggestion: Suggestion): Item {
  const script = suggestion.text.replace(/\s*\n\s*/g, "  ⏎ ");
  const goals = suggestion.goals.map(target);
  // A long script pushes the description out of sight, so a warning leads the second line.
  const warns = suggestion.unproved.length > 0;
  return {
    suggestion,
    label: `$(${iconOf(suggestion)}) ${withoutIcons(script)}`,
    description: warns ? undefined : withoutIcons(outcome(suggestion)),
    detail: withoutIcons((warns ? [outcome(suggestion), ...goals] : goals).join("     ")),
  };
}

function fill(
  picker: vscode.QuickPick<Item>,
  { goals, suggestions, searching, message, counterexample }: SearchResult,
): void {
  // The selection stays on the user's own choice, and otherwise on the best suggestion.
  const chosen = picker.items.slice(1).find((item) => item === picker.activeItems[0])?.label;
  picker.items = [
    ...suggestions.map(toItem),
    ...(searching || counterexample || suggestions[0]?.closes ? [] : [SEARCH_LONGER]),
  ];
  const kept = picker.items.find((item) => item.label === chosen);
  if (kept) picker.activeItems = [kept];
  picker.busy = searching;
  if (goals[0]) picker.title = withoutIcons(target(goals[0]));
  picker.placeholder =
    suggestions.length > 0
      ? "Lean has checked each of these. Choose one to insert."
      : searching
        ? "Searching…"
        : sentence(message ?? "found nothing that Lean accepts");
}

export async function pickSuggestion(sidecar: Sidecar, place: Place): Promise<void> {
  const picker = vscode.window.createQuickPick<Item>();
  Object.assign(picker, {
    title: "Suggest Next Tactic",
    placeholder: "Searching…",
    busy: true,
    matchOnDetail: true,
  });
  const search = new vscode.CancellationTokenSource();
  const ask = async (mode: SearchMode) => {
    const result = await sidecar.suggest(place, mode, search.token);
    if (!search.token.isCancellationRequested && result.version === place.version) fill(picker, result);
    return result;
  };
  let news: vscode.Disposable | undefined;
  const chosen = new Promise<Item | undefined>((resolve, reject) => {
    picker.onDidAccept(() => {
      if (picker.selectedItems[0]) resolve(picker.selectedItems[0]);
    });
    picker.onDidHide(() => resolve(undefined));
    ask("invoked")
      .then(({ range, message }) => {
        if (!range) throw new Error(whyNothing(message));
      })
      .catch(reject);
    // News may be of another search. The sidecar knows which one belongs to this place.
    const update = () => void ask("cached").catch(reject);
    news = sidecar.onDidAdvanceSearch(update);
    update();
  });
  picker.show();
  const item = await chosen.finally(() => {
    search.cancel();
    news?.dispose();
    picker.dispose();
  });
  if (item?.suggestion) await insert(place, item.suggestion.edit);
  else if (item) await vscode.commands.executeCommand("tactful.prove");
}
