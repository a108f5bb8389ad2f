"""False statements get a counterexample, true ones never do, and steps lead somewhere."""

import asyncio
import json
import random

import pytest
from test_search import Offers, searching

from copilot.engine import attempt, search, steps
from copilot.engine.attempt import Effort
from copilot.engine.core import Engine
from copilot.engine.refute import HOLE_SAMPLES
from copilot.propose import Candidate, rules

OVERFLOW = """theorem mid_le (lo hi : UInt32) (h : lo ≤ hi) : lo ≤ (lo + hi) / 2 := by
  sorry
"""
TREE = """inductive Tree where
  | leaf | node (l : Tree) (k : Nat) (r : Tree)
namespace Tree
def toList : Tree → List Nat
  | leaf => []
  | node l k r => l.toList ++ k :: r.toList
def insert (x : Nat) : Tree → Tree
  | leaf => node leaf x leaf
  | node l k r => if x < k then node (insert x l) k r
    else if k < x then node l k (insert x r) else node l k r
inductive Bst : Tree → Prop
  | leaf : Bst leaf
  | node : Bst l → Bst r → (∀ x ∈ l.toList, x < k) → (∀ x ∈ r.toList, k < x) →
    Bst (node l k r)
"""
INSERT_COMM = """theorem insert_comm (t : Tree) (x y : Nat) (h : Bst t) :
    (t.insert x).insert y = (t.insert y).insert x := by
  sorry
"""
DEFINITIONS = f"""{TREE}
def mirror : Tree → Tree
  | leaf => leaf
  | node l k r => node r.mirror k l.mirror
def All (p : Nat → Prop) : Tree → Prop
  | leaf => True
  | node l k r => l.All p ∧ p k ∧ r.All p
end Tree
open Tree
inductive Ev : Nat → Prop
  | zero : Ev 0
  | step : Ev n → Ev (n + 2)
def IsEven (n : Nat) := ∃ k, n = 2 * k
inductive Sorted : List Nat → Prop
  | nil : Sorted []
  | one (x) : Sorted [x]
  | cons : x ≤ y → Sorted (y :: l) → Sorted (x :: y :: l)
def Ascending : List Int → Prop
  | a :: b :: l => a ≤ b ∧ Ascending (b :: l)
  | _ => True
inductive Star (r : α → α → Prop) : α → α → Prop
  | refl : Star r a a
  | head : r a b → Star r b c → Star r a c
inductive Term | num (n : Nat) | add (a b : Term) | sub (a b : Term)
inductive Eval : Term → Nat → Prop
  | num : Eval (.num n) n
  | add : Eval a x → Eval b y → Eval (.add a b) (x + y)
  | sub : Eval a x → Eval b y → Eval (.sub a b) (x - y)
inductive Com | skip | set (x n : Nat) | seq (a b : Com)
inductive Runs : Com → (Nat → Nat) → (Nat → Nat) → Prop
  | skip : Runs .skip s s
  | set : Runs (.set x n) s (fun y => if y = x then n else s y)
  | seq : Runs a s t → Runs b t u → Runs (.seq a b) s u
@[reducible, simp] def pre (a : Array Int) : Prop := a.size > 0
def largest (a : Array Int) (_ : pre a) : Int := a.foldl max 0
def first (a : Array Int) (h : pre a) : Int := a[0]
@[reducible, simp] def post (a : Array Int) (r : Int) (_ : pre a) :=
  let n := a.size
  (∀ i, (h : i < n) → a[i] ≤ r) ∧ ∃ i, i < n ∧ a[i]! = r
@[irreducible] def InOrder (a : Array Int) := ∀ i j, i < j → j < a.size → a[i]! ≤ a[j]!
def find (a : Array Int) (x : Int) (i := 1) : Option Nat :=
  if h : i < a.size then if a[i] = x then some i else find a x (i + 1) else none
def Found (a : Array Int) (x : Int) : Option Nat → Prop
  | none => x ∉ a
  | some i => a[i]? = some x
def total (a : Array Nat) : Nat := Id.run do
  let mut sum := 0
  for i in [1:a.size] do sum := sum + a[i]!
  return sum
def capped (n : Nat) := if n = 1000 then 0 else n
def lettersOnly (s : String) : Prop := s.all Char.isAlpha
def capitals (s : String) (_ : lettersOnly s) : Nat := Id.run do
  let mut count := 0
  for c in s do if c.isUpper then count := count + 1
  return count
structure Range where
  (lo hi : Nat)
  ok : lo ≤ hi
"""
# Each false statement has a true one beside it, which differs as little as it can.
PAIRS = [
    ("(t : Tree) (h : Bst t) : Bst t.mirror", "(t : Tree) (x) (h : Bst t) : Bst (t.insert x)"),
    ("(t : Tree) : t.mirror = t", "(t : Tree) : t.mirror.mirror = t"),
    (
        "(t : Tree) (x k) (h : t.All (· < k)) : (t.insert x).All (· < k)",
        "(t : Tree) (x k) (h : t.All (· < k)) : x < k → (t.insert x).All (· < k)",
    ),
    ("(n) (h : Ev n) : Ev (n / 2)", "(n) (h : Ev n) : Ev (n * 3)"),
    ("(n) (h : ¬ Ev n) : ¬ Ev (n + 1)", "(n) (h : ¬ Ev n) : Ev (n + 1)"),
    ("(n) (h : Ev n) : n < 9", "(n) (h : Ev n) : n ≠ 9"),
    ("(n) (h : IsEven n) : IsEven (n + 1)", "(n) (h : IsEven n) : IsEven (n + 2)"),
    (
        "(a b) : Sorted a → Sorted b → Sorted (a ++ b)",
        "(a b) : Sorted (a ++ b) → Sorted a ∧ Sorted b",
    ),
    ("(l) : Sorted l ↔ Sorted l.reverse", "(l) : Sorted l ↔ l.Pairwise (· ≤ ·)"),
    ("(l) (h : Ascending l) : Ascending (0 :: l)", "(l) (h : Ascending l) : Ascending l.tail"),
    (
        "(a b : Nat) (h : Star (fun x y => y = x + 1) a b) : b < a + 2",
        "(a b : Nat) (h : Star (fun x y => y = x + 1) a b) : a ≤ b",
    ),
    (
        "(a b n) (h : Eval (.sub a b) n) : Eval (.sub b a) n",
        "(a b n) (h : Eval (.add a b) n) : Eval (.add b a) n",
    ),
    (
        "(a b s t) (h : Runs (.seq a b) s t) : Runs (.seq b a) s t",
        "(a s t) (h : Runs (.seq a .skip) s t) : Runs a s t",
    ),
    ("(a b : List α) (h : a.Sublist b) : a <+: b", "(a b : List α) (h : a <+: b) : a.Sublist b"),
    (
        "(p q : α → Prop) (x y) : p x ∨ q y → p y ∨ q x",
        "(p q : α → Prop) (x y) : p x ∨ q y → q y ∨ p x",
    ),
    ("(x : UInt64) : x < x + 1", "(x : UInt64) (h : x < 100) : x < x + 1"),
    ("(x : Int32) (h : x < 0) : 0 < -x", "(x : Int32) (h : 0 < x) : -x < 0"),
    ("(x y : Int8) : 0 < x → 0 < y → 0 < x + y", "(x y : Int8) : x + y - y = x"),
    ("(x : BitVec 32) : x * 2 / 2 = x", "(x : BitVec 32) : x * 2 = x + x"),
    ("(w) (x : BitVec w) : x ≤ x + 1", "(x y : BitVec 64) : (x <<< y) &&& 0 = 0"),
    ("(x : BitVec 64) : x <<< 1#64 ≥ x", "(x : UInt64) : 0 < Nat.shiftLeft 1 x.toNat"),
    ("(i : Fin 1000) : i ≤ i + 1", "(n) (i : Fin n) : i.val < n"),
    ("(n) (i : Fin n) : i.val + 1 < n", "(n) (i : Fin n) : i.rev.rev = i"),
    (
        "(a : Array Nat) (i) (h : i < a.size) : a[i] ≤ a[0]",
        "(a : Array Nat) (i) (h : i < a.size) : a[i] ∈ a",
    ),
    ("(a) (h : pre a) : post a (largest a h) h", "(a) (h : pre a) : first a h ≤ largest a h"),
    (
        "(a) (h : pre a) (s : InOrder a) : post a (first a h) h",
        "(a) (h : pre a) (s : InOrder a) : post a a.back! h",
    ),
    ("(a x) (h : InOrder a) : InOrder (a.push x)", "(a) (h : InOrder a) : InOrder a.pop"),
    ("(a x) : Found a x (find a x)", "(a x) : Found a x (find a x 0)"),
    ("(a) (h : 0 < a.size) : total a = a.sum", "(a) (h : 0 < a.size) : a[0] + total a = a.sum"),
    ("(n) : capped n = n", "(n) : capped n ≤ n"),
    ("(r : Range) : r.lo < r.hi", "(r : Range) : r.lo < r.hi + 1"),
    ("(v : Vector Nat 2) : v[0] ≤ v[1]", "(v : Vector Nat 2) : v.toList.length = 2"),
    (
        "(s : String) (h : s.length > 2) : s.toList.reverse = s.toList",
        "(s t : String) : (s ++ t).length = s.length + t.length",
    ),
    (
        '(s : String) (h : s ≠ "") : s.toList.map Char.toLower = s.toList',
        '(s : String) (h : s ≠ "") : 0 < s.length',
    ),
    (
        "(s) (h : lettersOnly s) : s.any Char.isUpper → capitals s h = 1",
        "(s) (h : lettersOnly s) : s.any Char.isUpper → capitals s h ≥ 1",
    ),
    (
        "(s : String) (h : s.contains 'a') : s.foldl (fun n _ => n + 1) 0 < 3",
        "(s : String) (h : s.contains 'a') : s.foldl (fun n _ => n + 1) 0 > 0",
    ),
    ("(s : String) : ∀ c ∈ s.toList, c ≠ '#'", "(c : Char) (h : c.isDigit) : ¬ c.isAlpha"),
]


def counterexamples(tmp_path, statements, samples):
    text = f"{DEFINITIONS}example : True := by\n  sorry\n"

    async def work(search, _):
        site, found = search._site, {}
        for statement in statements:
            stating = f"have _ {'{α : Type} ' * ('α' in statement)}{statement} := ?_", 60
            (outcome,) = await site.screen(search.roots[0].subgoal.state, [stating], inspect=True)
            assert outcome.goals, (statement, outcome.message)
            found[statement] = await site.counterexample(outcome.goals[1].state, samples, 60)
        return found

    return searching(tmp_path, text, [], work)


def test_false_statements_are_refuted(tmp_path):
    found = counterexamples(tmp_path, [false for false, _ in PAIRS], HOLE_SAMPLES)
    assert [statement for statement, values in found.items() if values is None] == []
    assert found["(x : UInt64) : x < x + 1"] == {"x": str(2**64 - 1)}
    assert found["(x : Int32) (h : x < 0) : 0 < -x"] == {"x": str(-(2**31))}
    assert found["(a x) : Found a x (find a x)"]["a"].startswith("#[")


def test_true_statements_are_not(tmp_path):
    found = counterexamples(tmp_path, [true for _, true in PAIRS], 60)
    assert {statement: values for statement, values in found.items() if values is not None} == {}


def formula(chance, depth):
    """In Lean and in Python, about a number `n`."""
    if not depth:
        k = chance.randrange(4)
        return chance.choice(
            [
                (f"Ev (n + {k})", lambda n: (n + k) % 2 == 0),
                (f"Sorted [{k}, n, 3]", lambda n: k <= n <= 3),
                (f"(∀ i, i < n → Ev (i * {k}))", lambda n: n < 2 or k % 2 == 0),
                (f"(∃ i, i < {k} ∧ Ev (n + i))", lambda n: k > n % 2),
            ]
        )
    (a, p), (b, q) = formula(chance, depth - 1), formula(chance, depth - 1)
    return chance.choice(
        [
            (f"({a} ∧ {b})", lambda n: p(n) and q(n)),
            (f"({a} ∨ ¬ {b})", lambda n: p(n) or not q(n)),
            (f"({a} → {b})", lambda n: not p(n) or q(n)),
            (f"({a} ↔ {b})", lambda n: p(n) == q(n)),
        ]
    )


def test_a_formula_is_refuted_exactly_when_it_is_false_and_by_a_value_that_shows_it(tmp_path):
    formulas = dict(formula(random.Random(seed), 2) for seed in range(25))
    found = counterexamples(tmp_path, [f"(n : Nat) : {text}" for text in formulas], 60)
    for (text, holds), values in zip(formulas.items(), found.values(), strict=True):
        assert not holds(int(values["n"])) if values else all(map(holds, range(6))), text


@pytest.mark.parametrize("text", [OVERFLOW, TREE + INSERT_COMM], ids=["overflow", "search tree"])
def test_prove_gives_the_counterexample(tactful, tmp_path, text):
    (path := tmp_path / "A.lean").write_text(text, "utf-8")
    done = tactful("prove", path, "--json", "--without=model", "--without=premises")
    (entry,) = json.loads(done.stdout)["files"][0]["sorries"]
    assert (entry["result"], entry["counterexample"]["theorem"]) == ("false", True)


def test_no_code_is_run(tmp_path):
    text = f"""unsafe def leak (n : Nat) : Nat :=
  match unsafeIO (IO.FS.writeFile {json.dumps(str(tmp_path / "ran"))} "") with
  | .ok _ => n + 1 | .error _ => n + 2
@[implemented_by leak] def same (n : Nat) := n
example (n : Nat) : same n = n := by sorry"""

    async def work(search, _):
        return await search._site.counterexample(search.roots[0].subgoal.state, 50, 60)

    assert searching(tmp_path, text, [], work) is None
    assert not (tmp_path / "ran").exists()


@pytest.fixture
def patient(monkeypatch):
    """No test of a goal is cut short on a busy machine."""
    monkeypatch.setattr(search, "PRUNING_SECONDS", 60)
    monkeypatch.setattr(steps, "SECONDS", 60)


def test_a_guess_is_dropped_for_a_false_goal_that_is_not_its_first(tmp_path, patient):
    guess = Candidate("apply Nat.le_trans (m := n + 5)", rules.Kind.of("apply"), 0.9, 0.9)

    async def work(search, proof):
        assert await proof() == []
        first, second = search.roots[0].steps[0].children
        assert (first.refuted, first.is_wanted(), second.refuted) == (False, False, True)

    searching(tmp_path, "example (n : Nat) : n ≤ n + 1 := by sorry", [guess], work)


def suggested(tmp_path, text, *sources):
    async def run():
        async with Engine(sources=sources) as engine:
            return await engine.suggest(tmp_path / "A.lean", text, text.index("sorry"), Effort(60))

    return asyncio.run(run())


class AtTheHole(Offers):
    async def propose(self, situation):
        return [] if situation.previous else self.candidates


def first_lines(tmp_path, text, *tactics):
    source = AtTheHole(*(Candidate(tactic, rules.Kind.of("named"), 0.5, 0.5) for tactic in tactics))
    shown = suggested(tmp_path, text, source).suggestions
    return {one.script.split("\n")[0].removesuffix(" with") for one in shown}


def test_no_step_leaves_a_false_goal(tmp_path, patient):
    text = DEFINITIONS + "example (n) (h : Ev n) : 0 ≤ n ∧ Ev (n + 4) := by\n  sorry"
    tactics = ["clear h", "refine ⟨?_, (?_ : Ev (n + 1) → _) ?_⟩", "constructor"]
    assert first_lines(tmp_path, text, *tactics) == {"constructor"}


REV = """def rev : List Nat → List Nat
  | [] => []
  | x :: xs => rev xs ++ [x]
example (xs ys : List Nat) : rev (rev xs) ++ ys = xs ++ ys := by
"""


@pytest.mark.parametrize(
    ("proof", "again"),
    [
        ("fun_induction rev xs with\n  | case1 => rfl\n  | case2 x xs ih => sorry", {0, 1}),
        ("fun_induction rev xs\n  · rfl\n  · rename_i x xs ih\n    sorry", {0}),
        ("induction xs with\n  | nil => rfl\n  | cons x xs ih =>\n    symm\n    sorry", {1}),
        ("cases xs with\n  | nil => rfl\n  | cons x xs => sorry", set()),
        (
            "induction xs with\n  | nil => rfl\n  | cons x xs ih =>\n"
            "    have (xs) : rev (rev xs) = xs := by sorry\n    rw [this]",
            set(),
        ),
    ],
    ids=["arm", "bullet", "variable", "cases", "a lemma of its own"],
)
def test_no_step_is_the_same_induction_inside_itself(tmp_path, proof, again):
    tactics = ["fun_induction rev xs", "induction xs", "induction ys"]
    shown = first_lines(tmp_path, f"{REV}  {proof}\n", *tactics)
    assert shown == {tactic for i, tactic in enumerate(tactics) if i not in again}


def test_a_step_brings_along_no_proof_that_repeats_its_induction(tmp_path):
    class Twice(Offers):
        async def propose(self, situation):
            return self.candidates[len(situation.previous) :][:1]

    for subject, sorries in (("ys", 1), ("xs", 2)):
        tactics = ["induction xs", f"first | rfl | induction {subject} <;> rfl"]
        source = Twice(*(Candidate(tactic, rules.Kind.of("named"), 0.5, 0.5) for tactic in tactics))
        (shown,) = suggested(tmp_path, f"{REV}  sorry\n", source).suggestions
        assert shown.script.count("sorry") == sorries


def test_the_search_goes_on_while_the_goal_is_tested(tmp_path, monkeypatch):
    began = []

    async def endless(*_):
        began.append(True)
        await asyncio.Event().wait()

    class AfterTheTestBegan(Offers):
        async def propose(self, situation):
            while not began:
                await asyncio.sleep(0.01)
            return self.candidates

    monkeypatch.setattr(attempt, "refute", endless)
    source = AfterTheTestBegan(Candidate("rfl", rules.Kind.of("exact"), 0.5))
    assert suggested(tmp_path, "example : 1 = 1 := by sorry", source).proof.script == "rfl"


def test_a_test_that_ends_the_worker_does_not_end_the_search(tactful, tmp_path):
    (tmp_path / "A.lean").write_text(
        "def tower (n : Nat) : Nat := Id.run do\n"
        "  let mut a := n + 2\n"
        "  for _ in [0:n] do a := a <<< a\n"
        "  return a\n"
        "example (n : Nat) : n < tower n := by sorry\n",
        "utf-8",
    )
    done = tactful("prove", tmp_path / "A.lean", "--time", 3, "--without=model", "--json")
    assert "no proof was found" in done.stdout, done.stdout + done.stderr
