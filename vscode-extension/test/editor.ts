/** A real editor: the packaged extension in code-server, driven through Chromium as a user would. */
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, chromium, type FrameLocator, type Locator, type Page } from "playwright-core";
import { findOnPath } from "../src/install/programs";
import { install, LEAN_STAND_IN, type Neighbour } from "./neighbours/install";
import { CODE_SERVER, EXTENSION, leanProgram, VENV_BIN } from "./tools";

/** Long enough for a busy machine to build the plugin and the index. Nothing waits this long when all is well. */
export const PATIENCE_MS = Number(process.env.TACTFUL_TEST_PATIENCE ?? 180) * 1000;
const CURSOR = "‸";
/** A .vsix of the official Lean extension, to be used in place of its stand-in. */
const OFFICIAL = process.env.TACTFUL_TEST_OFFICIAL;

/** Those of desktop VS Code, without the chat. Beside the Infoview that leaves 40 columns. */
const SETTINGS = {
  "files.autoSave": "off",
  "remote.autoForwardPorts": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
  "lean4.showSetupWarnings": false,
};

export interface Setup {
  /** The workspace. `‸` marks where `open` puts the cursor. */
  files: Record<string, string>;
  /** Leaves the repository's `tactful` off PATH. */
  withoutSidecar?: boolean;
  askForTrust?: boolean;
  settings?: Record<string, unknown>;
  env?: Record<string, string>;
  /** Extensions besides Tactful and the Lean extension. */
  neighbours?: Neighbour[];
  viewport?: { width: number; height: number };
  scale?: number;
}

export async function until<T>(
  what: string,
  probe: () => Promise<T | false | undefined> | T | false | undefined,
): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
    await sleep(100);
  }
}

export class Editor {
  private readonly root = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "tactful-editor-")));
  /** The spaces are there because users' folders have them. */
  readonly workspace = path.join(this.root, "my proofs");
  readonly userData = path.join(this.root, "user data");
  readonly extensionsFolder = path.join(this.root, "my extensions");
  page!: Page;
  private server: ChildProcess | undefined;
  private browser: Browser | undefined;

  constructor(private readonly setup: Setup) {
    for (const [name, text] of Object.entries(setup.files)) this.write(name, text.replace(CURSOR, ""));
  }

  async start(): Promise<void> {
    const { settings, neighbours = [], viewport = { width: 1280, height: 800 }, scale = 1 } = this.setup;
    this.configure({ ...SETTINGS, ...settings });
    for (const one of OFFICIAL ? neighbours : [LEAN_STAND_IN, ...neighbours])
      install(this.extensionsFolder, one);
    const packages = [path.join(EXTENSION, "tactful.vsix"), ...(OFFICIAL ? [OFFICIAL] : [])];
    execFileSync(...this.codeServer(packages.flatMap((file) => ["--install-extension", file])));
    const url = await this.serve();
    this.browser = await chromium.launch({
      executablePath: findOnPath("chromium"),
      args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    const context = await this.browser.newContext({
      viewport,
      deviceScaleFactor: scale,
      permissions: ["clipboard-read", "clipboard-write"],
    });
    this.page = await context.newPage();
    this.page.setDefaultTimeout(PATIENCE_MS);
    await this.page.goto(`${url}?folder=${encodeURIComponent(this.workspace)}`);
    await this.page.locator(".explorer-folders-view .monaco-list-row").first().waitFor();
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid && this.server.exitCode === null) {
      process.kill(-this.server.pid);
      await once(this.server, "exit");
    }
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 10 });
  }

  private codeServer(args: string[]): [string, string[], { env: NodeJS.ProcessEnv }] {
    const inherited = (process.env.PATH ?? "")
      .split(path.delimiter)
      .filter((folder) => !fs.existsSync(path.join(folder, "tactful")));
    const folders = [
      path.dirname(leanProgram()),
      ...(this.setup.withoutSidecar ? [] : [VENV_BIN]),
      ...inherited,
    ];
    const env: NodeJS.ProcessEnv = {
      ...process.env,
      PATH: folders.join(path.delimiter),
      // Keeps the editor from replacing this environment by that of a login shell.
      VSCODE_CLI: "1",
      EXTENSIONS_GALLERY: "{}",
      TACTFUL_DATA_DIR: path.join(this.root, "data"),
      ...this.setup.env,
    };
    delete env.NODE_TEST_CONTEXT;
    // The package's launcher would split arguments at spaces.
    const entry = path.join(CODE_SERVER, "share", "code-server", "out", "node", "entry.js");
    const own = [
      "--config",
      path.join(this.root, "config.yaml"),
      "--user-data-dir",
      this.userData,
      "--extensions-dir",
      this.extensionsFolder,
    ];
    return [path.join(CODE_SERVER, "bin", "node"), [entry, ...own, ...args], { env }];
  }

  private async serve(): Promise<string> {
    const flags = [
      "--auth=none",
      "--bind-addr=127.0.0.1:0",
      "--disable-telemetry",
      "--disable-update-check",
      "--disable-proxy",
    ];
    const [program, args, options] = this.codeServer(
      this.setup.askForTrust ? flags : [...flags, "--disable-workspace-trust"],
    );
    const server = (this.server = spawn(program, args, {
      ...options,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    }));
    return new Promise((resolve, reject) => {
      createInterface(server.stdout).on("line", (line) => {
        const url = /listening on (http:\S+)/.exec(line)?.[1];
        if (url) resolve(url);
      });
      server.on("error", reject).on("exit", () => reject(new Error("code-server ended before it listened")));
    });
  }

  configure(settings: Record<string, unknown>, level: "User" | "Machine" = "User"): void {
    fs.mkdirSync(path.join(this.userData, level), { recursive: true });
    fs.writeFileSync(path.join(this.userData, level, "settings.json"), JSON.stringify(settings));
  }

  path(name: string): string {
    return path.join(this.workspace, name);
  }

  write(name: string, text: string): void {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), text);
  }

  original(name: string): string {
    return (this.setup.files[name] ?? "").replace(CURSOR, "");
  }

  /** Opens a file of the workspace with the cursor at its mark. */
  async open(name: string): Promise<void> {
    const before = (this.setup.files[name] ?? "").split(CURSOR, 1).join("").split("\n");
    await this.quickOpen(
      `${this.path(name)}:${before.length}:${(before.at(-1)?.length ?? 0) + 1}`,
      path.basename(name),
    );
    await this.page.locator(`.monaco-editor.focused[data-uri$="/${name}"]`).waitFor();
  }

  async command(title: string): Promise<void> {
    await this.quickOpen(`>${title}`, title);
  }

  private async quickOpen(text: string, label: string): Promise<void> {
    await this.press("F1");
    const input = this.page.locator(".quick-input-box input");
    await input.fill(text);
    await this.pickRows
      .filter({ has: this.page.locator(".label-name").getByText(label, { exact: true }) })
      .first()
      .click();
  }

  /** Saves the file, whose text on disk is returned once `ready` holds for it. */
  saved(
    name: string,
    ready: (text: string) => boolean = (text) => text !== this.original(name),
  ): Promise<string> {
    return until(`the edit to ${name}`, async () => {
      await this.press("Control+s");
      await sleep(200);
      const text = fs.readFileSync(this.path(name), "utf8");
      return ready(text) && text;
    });
  }

  /** Rests the mouse on a word, again and again until the hover shows `wanted`. */
  async hover(word: string, wanted: string): Promise<Locator> {
    const hover = this.page.locator(".monaco-hover:visible").filter({ hasText: wanted });
    await until(`a hover with ${wanted}`, async () => {
      const spot = await this.page.evaluate((text) => {
        const lines = document.querySelector(".monaco-editor.focused .view-lines") ?? document.body;
        const walker = document.createTreeWalker(lines, NodeFilter.SHOW_TEXT);
        while (walker.nextNode()) {
          const at = walker.currentNode.textContent?.indexOf(text) ?? -1;
          if (at < 0) continue;
          const range = document.createRange();
          range.setStart(walker.currentNode, at);
          range.setEnd(walker.currentNode, at + text.length);
          const box = range.getBoundingClientRect();
          return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
        }
        return undefined;
      }, word);
      if (!spot) return false;
      await this.page.mouse.move(1, 1);
      await sleep(400);
      await this.page.mouse.move(spot.x, spot.y, { steps: 3 });
      return hover.waitFor({ timeout: 3000 }).then(
        () => true,
        () => false,
      );
    });
    return hover;
  }

  get ghost(): Locator {
    return this.page.locator(
      ".monaco-editor :is(.ghost-text-decoration, .ghost-text-decoration-preview, .ghost-text)",
    );
  }

  async ghostText(): Promise<string> {
    return (await this.ghost.allTextContents()).join("").replaceAll("\u00a0", " ").trim();
  }

  /** A step, which may be shown first, keeps a sorry for what is left. */
  async waitForGhostProof(): Promise<void> {
    await until("ghost text of a proof", async () => /^(?![^]*sorry)./.test(await this.ghostText()));
  }

  async acceptGhostProof(): Promise<void> {
    await this.waitForGhostProof();
    await this.press("Tab");
  }

  /** Presses the keys one after another, without a pause. */
  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Types key by key without a pause, so that the editor indents, closes brackets and completes. */
  type(text: string): Promise<void> {
    return this.page.keyboard.type(text);
  }

  /** No extension hears of anything or answers during `action`, as on a slow connection or a busy machine. */
  async whileExtensionsHang(action: () => Promise<void>): Promise<void> {
    const group = -(this.server?.pid ?? NaN);
    process.kill(group, "SIGSTOP");
    try {
      await action();
    } finally {
      process.kill(group, "SIGCONT");
    }
  }

  get completions(): Locator {
    return this.page.locator(".suggest-widget.visible .monaco-list-row");
  }

  get infoview(): Locator {
    return this.page.getByRole("tab", { name: /Lean InfoView/i });
  }

  /** The lines on the screen that match. A space in them is a no-break space, which `\s` matches. */
  line(text: RegExp): Locator {
    return this.page.locator(".monaco-editor .view-line:visible", { hasText: text });
  }

  async waitForCursor(line: number, column: number): Promise<void> {
    await this.page.getByText(`Ln ${line}, Col ${column}`, { exact: true }).waitFor();
  }

  get pickRows(): Locator {
    return this.page.locator(".quick-input-widget:visible .monaco-list-row");
  }

  get status(): Locator {
    return this.page.locator('.statusbar-item[id="tactful.tactful.status"]');
  }

  async waitForStatus(text: string): Promise<void> {
    await this.status.filter({ hasText: text }).waitFor();
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notification-toast").filter({ hasText: text });
  }

  get panel(): FrameLocator {
    return this.page.frameLocator('iframe.webview[src*="tactful.tactful"]').frameLocator("#active-frame");
  }

  /** Keeps a picture and the extension's log for whoever looks into a failure. */
  async keepEvidence(name: string): Promise<void> {
    const stem = path.join(EXTENSION, "test-failures", name.replace(/\W+/g, "-"));
    await this.page.screenshot({ path: `${stem}.png` });
    const logs = path.join(this.userData, "logs");
    const own = fs
      .readdirSync(logs, { recursive: true, encoding: "utf8" })
      .filter((file) => file.endsWith("Tactful.log"));
    const text = own.map((file) => fs.readFileSync(path.join(logs, file), "utf8")).join("");
    fs.writeFileSync(`${stem}.log`, text);
    console.error(text.split("\n").slice(-30).join("\n"));
  }
}
