/-! Model-written statements that need a lemma or a generalisation. They are only reported on. -/

inductive Row (α : Type) | nil | cons (x : α) (r : Row α)
namespace Row
def cat : Row α → Row α → Row α | nil, t => t | cons x r, t => cons x (cat r t)
def snoc : Row α → α → Row α | nil, y => cons y nil | cons x r, y => cons x (snoc r y)
def back : Row α → Row α | nil => nil | cons x r => snoc (back r) x
def backOnto : Row α → Row α → Row α | nil, t => t | cons x r, t => backOnto r (cons x t)
def size : Row α → Nat | nil => 0 | cons _ r => 1 + size r
def sizeFrom (n : Nat) : Row α → Nat | nil => n | cons _ r => sizeFrom (n + 1) r
def joined : Row (Row α) → Row α | nil => nil | cons x r => cat x (joined r)

example (s : Row α) : back (back s) = s := by sorry
example (s t : Row α) : back (cat s t) = cat (back t) (back s) := by sorry
example (s : Row α) : backOnto s nil = back s := by sorry
example (s : Row α) : size (back s) = size s := by sorry
example (s : Row α) : sizeFrom 0 s = size s := by sorry
example (s : Row α) : size (backOnto s nil) = size s := by sorry
example (s : Row α) : size (cat s s) = 2 * size s := by sorry
example (s t : Row (Row α)) : joined (cat s t) = cat (joined s) (joined t) := by sorry
end Row

inductive Unary | zero | next (u : Unary)
namespace Unary
def sum : Unary → Unary → Unary | u, zero => u | u, next v => next (sum u v)
def times : Unary → Unary → Unary | _, zero => zero | u, next v => sum (times u v) u
def even : Unary → Bool | zero => true | next u => !even u
def half : Unary → Unary | next (next u) => next (half u) | _ => zero

example (u v : Unary) : sum u v = sum v u := by sorry
example (u : Unary) : even (sum u u) = true := by sorry
example (u : Unary) : half (sum u u) = u := by sorry
example (u v w : Unary) : times u (sum v w) = sum (times u v) (times u w) := by sorry
example (u v : Unary) : times u v = times v u := by sorry
end Unary

def power (b : Nat) : Nat → Nat | 0 => 1 | n + 1 => b * power b n
def powerFrom (b : Nat) : Nat → Nat → Nat | 0, a => a | n + 1, a => powerFrom b n (a * b)
def triangle : Nat → Nat | 0 => 0 | n + 1 => triangle n + (n + 1)
def triangleFrom : Nat → Nat → Nat | 0, a => a | n + 1, a => triangleFrom n (a + (n + 1))
def fib : Nat → Nat | 0 => 0 | 1 => 1 | n + 2 => fib n + fib (n + 1)
def fibFrom : Nat → Nat → Nat → Nat | 0, a, _ => a | n + 1, a, b => fibFrom n b (a + b)
def product : List Nat → Nat | [] => 1 | x :: xs => x * product xs
def largest : List Nat → Nat | [] => 0 | x :: xs => max x (largest xs)
def copies (x : α) : Nat → List α | 0 => [] | n + 1 => x :: copies x n
def flipped : List α → List α | [] => [] | x :: xs => flipped xs ++ [x]
def place (a : Nat) : List Nat → List Nat
  | [] => [a]
  | x :: xs => if x < a then x :: place a xs else a :: x :: xs
def arrange : List Nat → List Nat | [] => [] | x :: xs => place x (arrange xs)
def Ordered : List Nat → Prop | [] => True | x :: xs => (∀ y ∈ xs, x ≤ y) ∧ Ordered xs
def has (a : Nat) : List Nat → Bool | [] => false | x :: xs => x == a || has a xs

example (b n : Nat) : powerFrom b n 1 = power b n := by sorry
example (n : Nat) : triangleFrom n 0 = triangle n := by sorry
example (n : Nat) : fibFrom n 0 1 = fib n := by sorry
example (xs : List Nat) : product xs.reverse = product xs := by sorry
example (xs : List Nat) : xs.foldl (· * ·) 1 = product xs := by sorry
example (xs : List Nat) : largest (flipped xs) = largest xs := by sorry
example (x : α) (n : Nat) : flipped (copies x n) = copies x n := by sorry
example (xs : List Nat) : product (arrange xs) = product xs := by sorry
example (xs : List Nat) : Ordered (arrange xs) := by sorry
example (a : Nat) (xs : List Nat) : has a (arrange xs) = has a xs := by sorry
example (a : Nat) (xs : List Nat) : has a (flipped xs) = has a xs := by sorry

inductive Bin | tip (n : Nat) | fork (l r : Bin)
namespace Bin
def tips : Bin → List Nat | tip n => [n] | fork l r => tips l ++ tips r
def tipsOnto : Bin → List Nat → List Nat | tip n, a => n :: a | fork l r, a => tipsOnto l (tipsOnto r a)
def weight : Bin → Nat | tip n => n | fork l r => weight l * weight r
def weightFrom (a : Nat) : Bin → Nat | tip n => a * n | fork l r => weightFrom (weightFrom a l) r
def swap : Bin → Bin | tip n => tip n | fork l r => fork (swap r) (swap l)

example (t : Bin) : tipsOnto t [] = tips t := by sorry
example (t : Bin) : product (tips t) = weight t := by sorry
example (t : Bin) : weightFrom 1 t = weight t := by sorry
example (t : Bin) : flipped (tips (swap t)) = tips t := by sorry
end Bin

inductive Form | lit (b : Bool) | neg (f : Form) | both (f g : Form)
inductive Cmd | load (b : Bool) | neg | both
def Form.holds : Form → Bool | lit b => b | neg f => !f.holds | both f g => f.holds && g.holds
def Form.cmds : Form → List Cmd
  | lit b => [.load b]
  | neg f => f.cmds ++ [.neg]
  | both f g => g.cmds ++ f.cmds ++ [.both]
def perform : List Cmd → List Bool → List Bool
  | [], s => s
  | .load b :: cs, s => perform cs (b :: s)
  | .neg :: cs, b :: s => perform cs ((!b) :: s)
  | .both :: cs, a :: b :: s => perform cs ((a && b) :: s)
  | _ :: cs, s => perform cs s

example (f : Form) : perform f.cmds [] = [f.holds] := by sorry
example (xs : List Nat) : (arrange (flipped xs)).length = xs.length := by sorry
