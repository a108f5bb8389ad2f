/** The parts that need no editor. */
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { endsInAbbreviation, layOut, NARROW } from "../src/ghost/layout";
import { explain } from "../src/install/failures";
import { moved, narrowed } from "../src/positions";
import { target } from "../src/wording";
import { highlight, pieces } from "../webview/signature";

describe("the layout of ghost text", () => {
  /** In `marked`, the edit replaces what is between the bars, and `‸` is the cursor. */
  function shown(marked: string, newText: string, unproved: string[] = []): string {
    const [start = "", old = "", rest = ""] = marked.replace("‸", "").split("|");
    const [line, cursor] = [start + old + rest, marked.replaceAll("|", "").indexOf("‸")];
    const edit = { line, from: start.length, to: start.length + old.length, newText, cursor };
    const { before, aside, after } = layOut(edit, unproved);
    assert.equal(before + after, start + newText + rest);
    return before + aside + after;
  }
  const cases: [marked: string, newText: string, expected: string, ...unproved: string[]][] = [
    ["|‸|", "  omega", "  omega"],
    ["  |exa‸|", "exact h", "  exact h"],
    ["  |simp [do‸]|", "simp [double]", "  simp [double]"],
    ["  |so‸rry| -- why", "omega", "  sorry omega -- why"],
    ["  |sorry|  ‸", "omega", "  sorry  omega  "],
    ["  · |‸sorry|", "intro h\n    omega", "  · sorry\n    intro h\n    omega"],
    ["example : p := by| sorry‸|", "\n  intro h\n  omega", "example : p := by sorry\n  intro h\n  omega"],
    ["  ⟨|sorry‸|, h⟩", "by\n  omega", "  ⟨sorry by\n  omega, h⟩"],
    ["  exact 𝓍 𝕜 |sorry‸|", "h", "  exact 𝓍 𝕜 sorryry h"],
    ["  |exact 𝓍.‸|", "exact 𝓍.1", "  exact 𝓍..1"],
    ["  |sorry‸|", "exact gap", "  sorry ⚠️ uses unproved gap\n  exact gap", "gap"],
    ["|‸|", "  exact gap", "  ⚠️ uses unproved gap\n  exact gap", "gap"],
    ["  intro h|‸|", "\n  exact gap", "  intro h ⚠️ uses unproved gap\n  exact gap", "gap"],
  ];
  for (const [marked, newText, expected, ...unproved] of cases) {
    it(`shows ${JSON.stringify(expected)}`, () => assert.equal(shown(marked, newText, unproved), expected));
  }

  it("keeps each unproved name within the columns that a narrow editor shows with the cursor", () => {
    for (const names of [["gap"], ["Shop.Cart.total_le_of_discount", "gap"]]) {
      for (const filler of [" ", "x"]) {
        for (let column = 0; column < 100; column++) {
          const lines = shown(`${filler.repeat(column)} |sorry‸|`, "simp", names).split("\n");
          const right = Math.max(NARROW, column + " sorry".length);
          const seen = lines.map((line) => line.slice(right - NARROW, right)).join("\n");
          for (const word of ["uses unproved", ...names]) assert.ok(seen.includes(word), lines.join("\n"));
        }
      }
    }
  });
});

it("narrows a rewritten line to the word that changed", () => {
  const { range, newText } = narrowed(0, "⟨sorry, sorry⟩", "⟨simple, sorry⟩");
  assert.deepEqual([range.start.character, range.end.character, newText], [1, 6, "simple"]);
});

describe("a position after edits", () => {
  const at = (line: number, character: number) => ({ line, character });
  const edits = [
    { range: { start: at(1, 10), end: at(1, 16) }, newText: "\r\n  intro h\r\n  omega" },
    { range: { start: at(1, 18), end: at(1, 23) }, newText: "rfl" },
    { range: { start: at(3, 0), end: at(5, 2) }, newText: "" },
  ];
  const cases = [
    { where: "before them", from: at(1, 9), to: at(1, 9) },
    { where: "in a replaced word", from: at(1, 11), to: at(2, 2) },
    { where: "in the second word that is replaced on a line", from: at(1, 18), to: at(3, 9) },
    { where: "just after one", from: at(1, 23), to: at(3, 12) },
    { where: "on a later line", from: at(2, 4), to: at(4, 4) },
    { where: "after a deletion", from: at(5, 6), to: at(5, 4) },
  ];
  for (const { where, from, to } of cases) {
    it(`is right ${where}`, () => assert.deepEqual(moved(from, edits), to));
  }
});

it("tells an abbreviation from set difference", () => {
  assert.equal(endsInAbbreviation("  exact \\<", "\\"), true);
  assert.equal(endsInAbbreviation("  exact ,al", ","), true);
  assert.equal(endsInAbbreviation("theorem t : s \\ t ⊆ s := by ", "\\"), false);
});

it("shows a goal's target on one line", () => {
  assert.equal(target("case succ\nh : Γ ⊢ p\n⊢ a +\n    b = c"), "⊢ a + b = c");
});

it("highlights a signature without changing it", () => {
  const signature = "∀ {α : Type u} (𝓍 : List α),\n  function 𝓍 ≤ 10 <b>";
  const tokens = highlight(signature);
  assert.equal(tokens.map((token) => token.text).join(""), signature);
  const kinds = ["Type", "List", "function", "≤", "10"].map(
    (text) => tokens.find((token) => token.text === text)?.kind,
  );
  assert.deepEqual(kinds, ["keyword", "constant", "plain", "symbol", "number"]);
});

it("finds the implicit arguments of a signature", () => {
  const signature = "Set.foo.{u, v} {α : Type u} [Inhabited α] (s : {n // 0 < n}) ⦃a : α⦄ : {a} = {a}";
  assert.deepEqual(
    pieces("Set.foo", signature)
      .map(({ text, implicit }) => (implicit ? `<${text}>` : text))
      .join(""),
    "<{α : Type u}> [Inhabited α] (s : {n // 0 < n})< ⦃a : α⦄> : {a} = {a}",
  );
});

describe("a failed installation", () => {
  const cases: [Error, RegExp][] = [
    [new Error("failed to write: No space left on device (os error 28)"), /disk is full/],
    [
      new Error("error: Failed to fetch: `https://me:secret@mirror.example/simple/rich/`"),
      /from mirror\.example\. Check/,
    ],
    [
      new Error("Failed to download https://a.example/uv", { cause: new Error("self-signed certificate") }),
      /SSL_CERT_FILE/,
    ],
    [new Error("tactful: no C++ compiler was found"), /^no C\+\+ compiler was found\.$/],
    [new Error("Resolved 3 packages\nerror: something new\nmore"), /^error: something new.*tactful\.path/],
  ];
  for (const [error, advice] of cases) {
    it(`explains ${JSON.stringify(error.message)}`, () => assert.match(explain(error), advice));
  }
});
