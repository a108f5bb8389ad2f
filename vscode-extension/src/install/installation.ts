/** The sidecar's Python environment in the extension's storage. Knows nothing of the editor. */
import * as fs from "node:fs/promises";
import * as path from "node:path";
import { environmentProgram, isFile, type Job, run } from "./programs";
import { getUv } from "./uv";

const PREFIX = "sidecar-";
const PYTHON = "3.12";
const USABLE_PYTHONS = ">=3.11";

export class Installation {
  private readonly environment: string;
  private readonly marker: string;
  readonly program: string;

  /** Each wheel gets an environment of its own, so that an update that fails breaks nothing. */
  constructor(
    private readonly storage: string,
    private readonly wheel: string,
    wheelDigest: string,
  ) {
    this.environment = path.join(storage, PREFIX + wheelDigest.slice(0, 12));
    this.marker = path.join(this.environment, "complete");
    this.program = environmentProgram(this.environment, "tactful");
  }

  get isComplete(): boolean {
    return isFile(this.marker) && isFile(this.program) && isFile(this.python);
  }

  private get python(): string {
    return environmentProgram(this.environment, "python");
  }

  /** The environments that other versions of the extension made. */
  async others(): Promise<string[]> {
    const names = await fs.readdir(this.storage).catch(() => []);
    return names
      .filter((name) => name.startsWith(PREFIX))
      .map((name) => path.join(this.storage, name))
      .filter((folder) => folder !== this.environment);
  }

  /** Installs everything but llama.cpp, which needs a wheel that may not exist or else a compiler. */
  async install(job: Job): Promise<void> {
    await fs.rm(this.environment, { recursive: true, force: true });
    await fs.mkdir(this.storage, { recursive: true });
    await getUv(this.storage, job);

    job.step("Getting Python…");
    // A Python of our own survives upgrades of the system's. That one serves where downloads are blocked.
    const create = ["venv", "--clear", "--no-project", this.environment, "--python"];
    await this.uv(job, [...create, PYTHON, "--managed-python"]).catch((error: unknown) =>
      this.uv(job, [...create, USABLE_PYTHONS, "--no-python-downloads"]).catch(() => {
        throw error;
      }),
    );

    job.step("Installing Tactful…");
    // The wheel is given by its path: the name `tactful` on a registry is not ours. It adds llama.cpp with pip.
    await this.uv(job, ["pip", "install", "--python", this.python, this.wheel, "pip"]);
    await run(job, this.program, ["--version"], { cwd: this.storage });
    await fs.writeFile(this.marker, "");

    for (const folder of await this.others()) {
      await fs.rm(folder, { recursive: true, force: true }).catch(() => job.log(`${folder} is still in use`));
    }
  }

  /** Tactful finds llama.cpp itself. `any` compiles it where no prebuilt one loads. */
  async addLlama(job: Job, kind: "prebuilt" | "any"): Promise<void> {
    job.step(kind === "any" ? "Getting llama.cpp. Compiling it takes a few minutes…" : "Fetching llama.cpp…");
    await run(job, this.program, ["setup", "--model", kind], { cwd: this.storage });
  }

  /** Runs in the storage folder, where no uv.toml of a workspace can reach it. */
  private async uv(job: Job, args: string[]): Promise<void> {
    await run(job, await getUv(this.storage, job), args, {
      cwd: this.storage,
      env: {
        ...process.env,
        UV_PYTHON_INSTALL_DIR: path.join(this.storage, "python"),
        UV_NO_CACHE: "1",
        NO_COLOR: "1",
      },
    });
  }
}
