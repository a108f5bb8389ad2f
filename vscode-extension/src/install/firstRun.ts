/** Finding the sidecar, and the conversation about installing it. */
import { createHash } from "node:crypto";
import * as fs from "node:fs/promises";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import type { Sidecar } from "../sidecar";
import { messageOf } from "../wording";
import { explain } from "./failures";
import { Installation } from "./installation";
import { findOnPath, isFile, type Job } from "./programs";

export class FirstRun {
  private cached: Promise<Installation> | undefined;
  private working = false;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  async findProgram(): Promise<string | undefined> {
    const terminals = this.context.environmentVariableCollection;
    // The setting's scope is "machine", so a workspace cannot supply it.
    const configured = vscode.workspace
      .getConfiguration("tactful")
      .get("path", "")
      .replace(/^~(?=[/\\])/, homedir());
    if (configured) {
      terminals.clear();
      if (path.isAbsolute(configured) && isFile(configured)) return configured;
      throw new Error(
        `The setting tactful.path is not the absolute path of a program: ${configured}. Correct or clear it.`,
      );
    }
    const installation = await this.installation();
    if (!installation.isComplete) {
      terminals.clear();
      return findOnPath("tactful");
    }
    // The sidecar's messages name commands such as `tactful setup`, which should then work.
    terminals.description = "Makes the tactful command available";
    terminals.append("PATH", path.delimiter + path.dirname(installation.program));
    return installation.program;
  }

  async offer(sidecar: Sidecar): Promise<void> {
    const isUpdate = (await (await this.installation()).others()).length > 0;
    const choice = await vscode.window.showInformationMessage(
      isUpdate
        ? "Tactful's proof search must be updated to match the extension. This downloads some Python packages."
        : "Tactful needs to install its proof search. This downloads Python and some packages into the extension's own folder. After that it works offline.",
      isUpdate ? "Update" : "Install",
      "Not Now",
    );
    if (choice && choice !== "Not Now") await this.install(sidecar);
  }

  install(sidecar: Sidecar): Promise<void> {
    return this.work(
      sidecar,
      "Installing Tactful",
      "Tactful was not installed.",
      async (installation, job) => {
        await installation.install(job);
        try {
          await installation.addLlama(job, "prebuilt");
          void vscode.window.showInformationMessage(
            "Tactful is installed. Rest the cursor on a sorry to see a proof.",
          );
        } catch (error) {
          this.log.warn(messageOf(error));
          void this.offerModel(sidecar);
        }
      },
    );
  }

  async addModel(sidecar: Sidecar): Promise<void> {
    if (!(await this.installation()).isComplete) {
      throw new Error(
        "This adds the model to the Tactful that the extension installs. For your own, run “tactful setup --model”.",
      );
    }
    await this.work(
      sidecar,
      "Adding the language model",
      "The language model was not added.",
      async (installation, job) => {
        await installation.addLlama(job, "any");
        void vscode.window.showInformationMessage("Tactful now uses its language model.");
      },
    );
  }

  private async offerModel(sidecar: Sidecar): Promise<void> {
    const choice = await vscode.window.showWarningMessage(
      "Tactful is installed and works, but without its language model: no prebuilt llama.cpp could be had for this computer. “Tactful: Add the Language Model” compiles it, which needs a C++ compiler.",
      "Add the Model Now",
    );
    if (choice) await this.addModel(sidecar);
  }

  /** Runs `task` with progress while the sidecar is stopped, since Windows locks the files of a running program. */
  private async work(
    sidecar: Sidecar,
    title: string,
    failed: string,
    task: (installation: Installation, job: Job) => Promise<void>,
  ): Promise<void> {
    if (this.working) return;
    this.working = true;
    const abort = new AbortController();
    let failure: string | undefined;
    try {
      await sidecar.stop("installing");
      await vscode.window.withProgress(
        { title, location: vscode.ProgressLocation.Notification, cancellable: true },
        async (progress, token) => {
          token.onCancellationRequested(() => abort.abort());
          await task(await this.installation(), {
            signal: abort.signal,
            log: (line) => this.log.info(line),
            step: (message) => progress.report({ message }),
          });
        },
      );
    } catch (error) {
      this.log.error(messageOf(error));
      if (!abort.signal.aborted) failure = explain(error);
    }
    this.working = false;
    await sidecar.restart();
    if (!failure) return;
    const choice = await vscode.window.showErrorMessage(`${failed} ${failure}`, "Try Again", "Show Log");
    if (choice === "Show Log") this.log.show();
    else if (choice) await this.work(sidecar, title, failed, task);
  }

  private installation(): Promise<Installation> {
    return (this.cached ??= (async () => {
      const dist = this.context.asAbsolutePath("dist");
      const name = (await fs.readdir(dist)).find((file) => file.endsWith(".whl"));
      if (!name)
        throw new Error("This build of the extension has no wheel. Build it with “npm run package”.");
      const wheel = path.join(dist, name);
      const digest = createHash("sha256")
        .update(await fs.readFile(wheel))
        .digest("hex");
      return new Installation(this.context.globalStorageUri.fsPath, wheel, digest);
    })());
  }
}
