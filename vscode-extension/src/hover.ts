import * as vscode from "vscode";
import { APPLY_COMMAND, insert, moveCursor, type Offers } from "./edits";
import { Place, toRange } from "./place";
import { LEAN, type Suggestion } from "./protocol";
import type { Sidecar } from "./sidecar";
import { count, iconOf, outcome, sentence, target } from "./wording";

const SUGGESTIONS_SHOWN = 3;

export function registerHover(sidecar: Sidecar, offers: Offers): vscode.Disposable {
  const link = (title: string, action: () => Promise<unknown>) =>
    `[${title}](command:${APPLY_COMMAND}?${encodeURIComponent(JSON.stringify([offers.add(action)]))})`;

  const commandLink = (title: string, command: string, { document, position }: Place) =>
    link(title, async () => {
      await moveCursor(document, position);
      await vscode.commands.executeCommand(command);
    });

  function describe(place: Place, suggestion: Suggestion): vscode.MarkdownString {
    const goals = suggestion.goals.map((goal) => `-- ${target(goal)}`);
    return markdown()
      .appendMarkdown(codeBlock([suggestion.text, ...goals].join("\n")))
      .appendMarkdown(`${link("Insert", () => insert(place, suggestion.edit))} &nbsp;`)
      .appendMarkdown(`$(${iconOf(suggestion)}) `)
      .appendText(outcome(suggestion))
      .appendMarkdown("\n\n---");
  }

  const provider: vscode.HoverProvider = {
    async provideHover(document, position, token) {
      if (!sidecar.isRunning) return undefined;
      const place = new Place(document, position);
      const { range, suggestions, version, counterexample, message, advice } = await sidecar.suggest(
        place,
        "cached",
        token,
      );
      if (!range || version !== place.version) return undefined;
      const hole = toRange(range).contains(position) ? toRange(range) : undefined;
      if (counterexample && message) {
        return new vscode.Hover(markdown().appendMarkdown("$(error) Tactful: ").appendText(message), hole);
      }
      const more = suggestions.length - SUGGESTIONS_SHOWN;
      const links = [
        commandLink(
          more > 0 ? count(more, "more suggestion") : "Suggest Next Tactic",
          "tactful.suggest",
          place,
        ),
      ];
      if (!suggestions[0]?.closes) links.push(commandLink("Prove This Goal", "tactful.prove", place));
      const footer = markdown().appendMarkdown("Tactful: ");
      if (message && !advice && !suggestions[0]?.closes) footer.appendText(`${sentence(message)} `);
      return new vscode.Hover(
        [
          ...(advice ? [markdown().appendText(`Tactful found no proof: ${advice.summary}.`)] : []),
          ...suggestions.slice(0, SUGGESTIONS_SHOWN).map((suggestion) => describe(place, suggestion)),
          footer.appendMarkdown(links.join(" &nbsp;·&nbsp; ")),
          ...(advice ? [markdown().appendMarkdown(codeBlock(advice.text))] : []),
        ],
        hole,
      );
    },
  };

  // The newest provider's part comes first, and below Lean's long docstrings ours would be out of sight.
  let registration = vscode.languages.registerHoverProvider(LEAN, provider);
  const renewal = sidecar.onDidAdvanceSearch(({ searching }) => {
    if (searching) return;
    registration.dispose();
    registration = vscode.languages.registerHoverProvider(LEAN, provider);
  });
  return vscode.Disposable.from(renewal, { dispose: () => void registration.dispose() });
}

function markdown(): vscode.MarkdownString {
  const text = new vscode.MarkdownString("", true);
  text.isTrusted = { enabledCommands: [APPLY_COMMAND] };
  return text;
}

/** The fence is longer than any run of backticks inside, so that the code cannot end the block. */
function codeBlock(code: string): string {
  const fence = "`".repeat(Math.max(2, ...(code.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `\n${fence}lean4\n${code}\n${fence}\n`;
}
