import * as vscode from "vscode";
import { registerAgentTools } from "./agents";
import { checkStatement } from "./check";
import { Offers } from "./edits";
import { LeftoversView } from "./fill/view";
import { GhostText } from "./ghost/suggestions";
import { registerHover } from "./hover";
import { FirstRun } from "./install/firstRun";
import { fillSorries, finishFile, proveGoal } from "./longSearches";
import { warnOfFailure } from "./notices";
import { Place } from "./place";
import { PremisePanel } from "./premises/panel";
import { SETTINGS_READ_AT_START, Sidecar } from "./sidecar";
import { SorriesView } from "./sorries/view";
import { registerStatusItem } from "./statusItem";
import { pickSuggestion } from "./suggestionPicker";

let running: Sidecar | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Tactful", { log: true });
  const offers = new Offers();
  const firstRun = new FirstRun(context, log);
  const sidecar = (running = new Sidecar(log, offers, () => firstRun.findProgram()));
  const panel = new PremisePanel(sidecar, context.extensionUri);
  const sorries = new SorriesView(sidecar);
  const leftovers = new LeftoversView();

  const atCursor = (action: (sidecar: Sidecar, place: Place) => Promise<void>) => () => {
    const place = Place.atCursor();
    if (!place) throw new Error("Open a Lean file that is saved on disk first.");
    return action(sidecar, place);
  };
  const commands: Record<string, () => unknown> = {
    suggest: atCursor(pickSuggestion),
    prove: atCursor(proveGoal),
    fillSorries: atCursor((_, place) => fillSorries(sidecar, place, leftovers)),
    finish: atCursor((_, place) => finishFile(sidecar, place, leftovers, false)),
    finishPartly: atCursor((_, place) => finishFile(sidecar, place, leftovers, true)),
    checkStatement: atCursor(checkStatement),
    searchPremises: () => panel.focusSearch(),
    refreshSorries: () => sorries.refresh(),
    trySorries: () => sorries.tryAll(),
    pause: () => sidecar.stop("paused"),
    resume: () => sidecar.restart(),
    restart: () => sidecar.restart(),
    showLog: () => log.show(true),
    install: () => firstRun.install(sidecar),
    addModel: () => firstRun.addModel(sidecar),
  };

  context.subscriptions.push(
    offers,
    panel,
    sorries,
    leftovers,
    new GhostText(sidecar, context.extension.id),
    registerHover(sidecar, offers),
    registerStatusItem(sidecar),
    registerAgentTools(sidecar, () => firstRun.findProgram()),
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`tactful.${name}`, async () => {
        try {
          await run();
        } catch (error) {
          warnOfFailure(error);
        }
      }),
    ),
    vscode.workspace.onDidChangeConfiguration((event) => {
      const affected = SETTINGS_READ_AT_START.some((name) => event.affectsConfiguration(`tactful.${name}`));
      if (affected && !["paused", "installing"].includes(sidecar.status.state)) void sidecar.restart();
    }),
  );
  void vscode.commands.executeCommand("setContext", "tactful.active", true);
  void sidecar.restart().then(async () => {
    if (sidecar.status.state === "missing") await firstRun.offer(sidecar);
  });
}

export async function deactivate(): Promise<void> {
  await running?.stop("paused");
}
