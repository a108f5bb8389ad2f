/** The `tactful serve` process: starting, stopping, and requests to it. */
import { homedir } from "node:os";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { CHECK_COMMAND, checkStatement } from "./check";
import { APPLY_COMMAND, insert, type Offers } from "./edits";
import { repairProof } from "./longSearches";
import { warn } from "./notices";
import { Place } from "./place";
import {
  LEAN,
  type Options,
  outdatedNotification,
  type SearchMode,
  type SearchResult,
  type ServerStatus,
  statusNotification,
  suggestionsNotification,
  suggestRequest,
} from "./protocol";
import { messageOf } from "./wording";

export interface Status extends Omit<ServerStatus, "state"> {
  state: ServerStatus["state"] | "paused" | "missing" | "installing";
}

const STOP_TIMEOUT_MS = 5000;
/** A sidecar that ends sooner than this after its start would only end again if restarted. */
const SETTLED_MS = 30_000;

class Client extends lsp.LanguageClient {
  /** Leaves every message to the status item, which would otherwise be repeated by up to three pop-ups. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  /** VS Code cannot show the standard inline completions, whose range replaces `sorry`. See ghost/. */
  override registerFeature(feature: lsp.StaticFeature | lsp.DynamicFeature<unknown>): void {
    const method = "registrationType" in feature && feature.registrationType.method;
    if (method !== lsp.InlineCompletionRequest.method) super.registerFeature(feature);
  }
}

export class Sidecar {
  private client: lsp.LanguageClient | undefined;
  private indexHasGrown = false;
  private transitions = Promise.resolve();
  private readonly statusChanged = new vscode.EventEmitter<Status>();
  private readonly searchAdvanced = new vscode.EventEmitter<SearchResult>();
  private readonly becameUsable = new vscode.EventEmitter<void>();
  private readonly answersOutdated = new vscode.EventEmitter<void>();

  status: Status = { state: "starting", message: "", percent: null };
  readonly onDidChangeStatus = this.statusChanged.event;
  /** A search has improved its list or ended. */
  readonly onDidAdvanceSearch = this.searchAdvanced.event;
  /** The sidecar has stopped, or a document's imports have changed: earlier answers may no longer hold. */
  readonly onDidOutdateAnswers = this.answersOutdated.event;
  /** The sidecar has started, recovered, finished indexing or got new imports: it is worth asking again. */
  readonly onDidBecomeUsable = this.becameUsable.event;

  constructor(
    readonly log: vscode.LogOutputChannel,
    private readonly offers: Offers,
    private readonly findProgram: () => Promise<string | undefined>,
  ) {}

  get isRunning(): boolean {
    return this.client?.isRunning() ?? false;
  }

  restart(): Promise<void> {
    return this.transition(() => this.launch());
  }

  /** Ends the process, and with it Lean's workers and their memory. */
  stop(state: "paused" | "installing"): Promise<void> {
    return this.transition(() => this.report(state));
  }

  async request<P, R>(
    type: lsp.RequestType<P, R, void>,
    params: lsp.RequestParam<P>,
    token?: vscode.CancellationToken,
  ): Promise<R> {
    await this.transitions;
    if (!this.client) throw new Error(this.whyNotRunning());
    return token ? this.client.sendRequest(type, params, token) : this.client.sendRequest(type, params);
  }

  suggest(place: Place, mode: SearchMode, token: vscode.CancellationToken): Promise<SearchResult> {
    return this.request(suggestRequest, { ...place.params, mode }, token);
  }

  onProgress(
    token: string,
    listener: (progress: { message?: string; percentage?: number }) => void,
  ): vscode.Disposable | undefined {
    return this.client?.onProgress(lsp.WorkDoneProgress.type, token, listener);
  }

  whyNotRunning(): string {
    switch (this.status.state) {
      case "paused":
        return "Tactful is paused. Run “Tactful: Resume”.";
      case "missing":
        return "Tactful is not installed yet. Run “Tactful: Install”.";
      case "installing":
        return "Tactful is being installed.";
      default:
        return this.status.message;
    }
  }

  /** A language client cannot be stopped while it starts, so changes wait for one another. */
  private transition(afterStopping: () => Promise<void> | void): Promise<void> {
    this.transitions = this.transitions
      .then(async () => {
        const old = this.client;
        this.client = undefined;
        this.answersOutdated.fire();
        await old?.dispose(STOP_TIMEOUT_MS).catch((error: unknown) => this.log.warn(messageOf(error)));
        await afterStopping();
      })
      .catch((error: unknown) => this.report("problem", messageOf(error)));
    return this.transitions;
  }

  private report(state: Status["state"], message = "", percent: number | null = null): void {
    if (state === "problem") this.log.error(message);
    const recovered = this.status.state === "problem" && state !== "problem" && this.isRunning;
    this.status = { state, message, percent };
    this.statusChanged.fire(this.status);
    this.indexHasGrown ||= state === "indexing";
    const indexed = this.indexHasGrown && state === "ready";
    if (indexed) this.indexHasGrown = false;
    if (indexed || recovered) this.becameUsable.fire();
  }

  private async launch(): Promise<void> {
    this.report("starting");
    const command = await this.findProgram();
    if (!command) {
      this.report("missing");
      return;
    }
    this.log.info(`Starting ${command} serve`);
    const startedAt = Date.now();
    let lastWords = "";
    const toLog = (stream: Readable) =>
      createInterface(stream).on("line", (line) => {
        lastWords = line.trim() || lastWords;
        this.log.info(line);
      });
    const client = new Client(
      "tactful",
      "Tactful",
      { command, args: ["serve"], options: { cwd: homedir() } },
      {
        documentSelector: [LEAN],
        outputChannel: this.log,
        revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
        stdioOptions: { stdout: toLog, stderr: toLog },
        initializationOptions: readOptions(),
        initializationFailedHandler: () => false,
        middleware: this.middleware(),
        errorHandler: {
          error: () => ({ action: lsp.ErrorAction.Continue, handled: true }),
          closed: () => {
            if (this.client === client) {
              this.client = undefined;
              this.report("problem", `Tactful stopped unexpectedly. ${lastWords}`);
              if (Date.now() - startedAt > SETTLED_MS) void this.restart();
            }
            return { action: lsp.CloseAction.DoNotRestart, handled: true };
          },
        },
      },
    );
    client.onNotification(statusNotification, ({ state, message, percent }) => {
      if (client.isRunning()) this.report(state, message, percent);
    });
    // The sidecar's warnings name the user's lemmas, and the client's own handler would let a name be a link.
    client.onNotification(lsp.ShowMessageNotification.type, ({ message }) => warn(message));
    client.onNotification(suggestionsNotification, (result) => this.searchAdvanced.fire(result));
    client.onNotification(outdatedNotification, () => {
      this.answersOutdated.fire();
      this.becameUsable.fire();
    });
    try {
      await client.start();
    } catch (error) {
      throw new Error(`Could not start: ${lastWords || messageOf(error)}`, { cause: error });
    }
    this.client = client;
    this.becameUsable.fire();
  }

  private middleware(): lsp.Middleware {
    return {
      // The language client drops the version of a quick fix's edit, and the editor shows neither the
      // progress nor the failure of `codeAction/resolve`. So every quick fix becomes a command of ours.
      provideCodeActions: async (document, range, context, token, next) => {
        const place = new Place(document, range.start);
        const actions = await next(document, range, context, token);
        for (const action of actions ?? []) {
          if (!(action instanceof vscode.CodeAction)) continue;
          const [edit, ...more] = action.edit?.get(document.uri) ?? [];
          if (more.length > 0) continue;
          const { title, data } = action as { title: string; data?: unknown };
          const fix = () => (edit ? insert(place, edit) : repairProof(this, place, { title, data }));
          const run = action.command?.command === CHECK_COMMAND ? () => checkStatement(this, place) : fix;
          delete action.edit;
          action.command = { title, command: APPLY_COMMAND, arguments: [this.offers.add(run)] };
        }
        return actions;
      },
      // The editor takes an action without an edit for one that the sidecar has yet to complete.
      resolveCodeAction: (action) => action,
    };
  }
}

export const SETTINGS_READ_AT_START = ["path", "searchSeconds", "proveSeconds", "disabledSources"];

export function readOptions(): Options {
  const settings = vscode.workspace.getConfiguration("tactful");
  return {
    searchSeconds: settings.get("searchSeconds"),
    proveSeconds: settings.get("proveSeconds"),
    without: settings.get("disabledSources"),
    hover: false,
    status: true,
  };
}
