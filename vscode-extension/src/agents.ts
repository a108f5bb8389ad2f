/** Offers `tactful mcp` to the editor's coding agents. The editor starts it, once it is trusted. */
import * as vscode from "vscode";
import { readOptions, type Sidecar } from "./sidecar";

export function registerAgentTools(
  sidecar: Sidecar,
  findProgram: () => Promise<string | undefined>,
): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  return vscode.Disposable.from(
    changed,
    sidecar.onDidBecomeUsable(() => changed.fire()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    vscode.lm.registerMcpServerDefinitionProvider("tactful", {
      onDidChangeMcpServerDefinitions: changed.event,
      async provideMcpServerDefinitions() {
        // The status item already tells why there is no program.
        const program = await findProgram().catch(() => undefined);
        if (!program) return [];
        const { searchSeconds = 10, without = [] } = readOptions();
        const args = ["mcp", `--time=${searchSeconds}`, ...without.map((name) => `--without=${name}`)];
        // A server works only on the files under the folder that it is started in.
        return (vscode.workspace.workspaceFolders ?? []).map(({ name, uri }, _, folders) => {
          const label = folders.length > 1 ? `Tactful (${name})` : "Tactful";
          return Object.assign(new vscode.McpStdioServerDefinition(label, program, args), { cwd: uri });
        });
      },
    }),
  );
}
