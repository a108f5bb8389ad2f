/** The parts that need no editor. */
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { endsInAbbreviation, layOut, warningOf, withSameWarning } from "../src/ghostLayout";
import { explain } from "../src/install/failures";
import { moved } from "../src/positions";
import { target } from "../src/wording";
import { highlight, pieces } from "../webview/signature";

describe("the layout of ghost text", () => {
  const cases = [
    { before: "  ", old: "", text: "omega", shown: "omega" },
    { before: "  ", old: "exa", text: "exact h", shown: "exact h" },
    { before: "  ", old: "sorry", text: "omega", shown: "sorry omega" },
    { before: "  · ", old: "sorry", text: "intro h\n    omega", shown: "sorry\n    intro h\n    omega" },
    {
      before: "example : p := by",
      old: " sorry",
      text: "\n  intro h\n  omega",
      shown: " sorry\n  intro h\n  omega",
    },
    { before: "example : p := ⟨", old: "sorry", text: "by\n  omega", shown: "sorry by\n  omega" },
  ];
  for (const { before, old, text, shown } of cases) {
    it(`leaves exactly the verified text for ${JSON.stringify(shown)}`, () => {
      const layout = layOut(before, old, text);
      assert.equal(layout.shown, shown);
      assert.equal(layout.surplus + text, shown);
    });
  }
});

it("offers only alternatives of which the first one's warning is true", () => {
  const offered = (...lemmas: string[][]) =>
    withSameWarning(lemmas.map((unproved, index) => ({ index, warning: warningOf({ unproved }) }))).map(
      ({ index }) => index,
    );
  assert.deepEqual(offered([], ["a"], []), [0, 2]);
  assert.deepEqual(offered(["a", "b"], [], ["a"], ["a", "c"], ["b", "a"]), [0, 4]);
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
