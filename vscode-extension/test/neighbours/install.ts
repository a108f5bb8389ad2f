/** Small extensions of our own that the tests put beside Tactful. */
import * as fs from "node:fs";
import * as path from "node:path";
import { buildSync } from "esbuild";
import { EXTENSION } from "../tools";

export interface Neighbour {
  /** Its code is the file of this name in this folder. */
  name: string;
  contributes?: object;
  files?: Record<string, string>;
}

const BRACKETS = ["()", "[]", "{}", "⟨⟩", "‹›", "«»", "⦃⦄"].map((pair) => pair.split(""));

/** Does to typing what the official Lean extension does, without Lean's server. */
export const LEAN_STAND_IN: Neighbour = {
  name: "leanStandIn",
  contributes: {
    languages: [{ id: "lean4", extensions: [".lean"], configuration: "language.json" }],
    grammars: [{ language: "lean4", scopeName: "source.lean4", path: "grammar.json" }],
    keybindings: [
      { command: "lean4.input.convert", key: "tab", when: "editorTextFocus && lean4.input.isActive" },
    ],
    configurationDefaults: {
      "[lean4]": {
        "editor.tabSize": 2,
        "editor.insertSpaces": true,
        "editor.quickSuggestionsDelay": 200,
        "editor.unicodeHighlight.ambiguousCharacters": false,
        "files.insertFinalNewline": true,
        "files.trimFinalNewlines": true,
        "files.trimTrailingWhitespace": true,
      },
    },
  },
  files: {
    "grammar.json": fs.readFileSync(
      path.join(EXTENSION, "node_modules/tm-grammars/grammars/lean.json"),
      "utf8",
    ),
    "language.json": JSON.stringify({
      comments: { lineComment: "--", blockComment: ["/-", "-/"] },
      brackets: BRACKETS,
      autoClosingPairs: [...BRACKETS, ['"', '"'], ["/-", "-/"]],
      // Enter indents after a bullet, but not after `by`.
      onEnterRules: [{ beforeText: "^ *[·.] ", action: { indent: "indent" } }],
    }),
  },
};

/** Another provider of ghost text. It writes down each request that it gets. */
export const RIVAL: Neighbour = { name: "rival" };

export function install(extensionsFolder: string, { name, contributes, files }: Neighbour): void {
  const folder = path.join(extensionsFolder, `neighbour.${name}-1.0.0`);
  buildSync({
    entryPoints: [path.join(__dirname, `${name}.ts`)],
    outfile: path.join(folder, "main.js"),
    bundle: true,
    platform: "node",
    external: ["vscode"],
  });
  const manifest = {
    name,
    publisher: "neighbour",
    version: "1.0.0",
    engines: { vscode: "^1.0.0" },
    main: "main.js",
    activationEvents: ["onLanguage:lean4"],
    contributes,
  };
  for (const [file, text] of Object.entries({ ...files, "package.json": JSON.stringify(manifest) })) {
    fs.writeFileSync(path.join(folder, file), text);
  }
}
