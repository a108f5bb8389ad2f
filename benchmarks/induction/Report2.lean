/-! Model-written statements that need a lemma or a generalisation. They are only reported on. -/

namespace Peano
inductive P | zero | succ (n : P)
namespace P
def add (a : P) : P → P | zero => a | succ b => succ (add a b)
def mul (a : P) : P → P | zero => zero | succ b => add (mul a b) a
def pow (a : P) : P → P | zero => succ zero | succ b => mul (pow a b) a
def fac : P → P | zero => succ zero | succ n => mul (succ n) (fac n)
def facTimes : P → P → P | zero, r => r | succ n, r => facTimes n (mul r (succ n))
def triple : P → P | zero => zero | succ n => succ (succ (succ (triple n)))
def third : P → P | succ (succ (succ n)) => succ (third n) | _ => zero
def least : P → P → P | succ a, succ b => succ (least a b) | _, _ => zero
def less : P → P → Bool | _, zero => false | zero, succ _ => true | succ a, succ b => less a b
def Even : P → Prop | zero => True | succ zero => False | succ (succ n) => Even n
def count : List α → P | [] => zero | _ :: xs => succ (count xs)

example (a b c : P) : mul (add a b) c = add (mul b c) (mul a c) := by sorry
example (a b n : P) : pow (mul a b) n = mul (pow a n) (pow b n) := by sorry
example (n : P) : facTimes n (succ zero) = fac n := by sorry
example (n : P) : triple n = add n (add n n) := by sorry
example (n : P) : third (add (add n n) n) = n := by sorry
example (a b : P) : least (add a b) a = a := by sorry
example (a b : P) : less a (succ (add b a)) = true := by sorry
example (xs : List α) : Even (count (xs.reverse ++ xs)) := by sorry
end P
end Peano

namespace Stacks
inductive Stack (α : Type) | empty | push (x : α) (s : Stack α)
open Stack
def onTop : Stack α → Stack α → Stack α | empty, t => t | push x s, t => push x (onTop s t)
def pour : Stack α → Stack α → Stack α | empty, t => t | push x s, t => pour s (push x t)
def depth : Stack α → Nat | empty => 0 | push _ s => 1 + depth s
def pop : Nat → Stack α → Stack α | n + 1, push _ s => pop n s | _, s => s
def sift (p : α → Bool) : Stack α → Stack α
  | empty => empty
  | push x s => match p x with | true => push x (sift p s) | false => sift p s
def Holds (a : α) : Stack α → Prop | empty => False | push x s => x = a ∨ Holds a s
def cycle : Stack α → Stack α | empty => empty | push x s => onTop s (push x empty)
def cycles : Nat → Stack α → Stack α | 0, s => s | n + 1, s => cycles n (cycle s)

example (s t : Stack α) : pour (onTop s t) empty = onTop (pour t empty) (pour s empty) := by sorry
example (s : Stack α) : depth (pour s s) = 2 * depth s := by sorry
example (s t : Stack α) : pop (depth s) (pour s t) = t := by sorry
example (p : α → Bool) (s : Stack α) : sift p (pour s empty) = pour (sift p s) empty := by sorry
example (a : α) (s : Stack α) : Holds a (pour s empty) → Holds a s := by sorry
example (n : Nat) (s : Stack α) : depth (cycles n s) = depth s := by sorry
example (s : Stack α) : cycles (depth s) s = s := by sorry
end Stacks

namespace Sorting
def sink (a : Int) : List Int → List Int
  | [] => [a]
  | b :: l => if b ≤ a then a :: b :: l else b :: sink a l
def order (l : List Int) : List Int := l.foldr sink []
def falling : List Int → Bool | [] | [_] => true | a :: b :: l => decide (b ≤ a) && falling (b :: l)
def Falling : List Int → Prop | a :: b :: l => b ≤ a ∧ Falling (b :: l) | _ => True
def sum : List Int → Int | [] => 0 | a :: l => a + sum l
def combine : List Nat → List Nat → List Nat
  | [], m => m
  | a :: l, m => if a ∈ m then combine l m else combine l (a :: m)

example (l : List Int) : falling (order l) := by sorry
example : ∀ l : List Int, Falling (order l.reverse) := by sorry
example (l : List Int) : sum (order l) = sum l := by sorry
example (p : Int → Bool) (l : List Int) : (order l).countP p = l.countP p := by sorry
example (a : Nat) (l : List Nat) : a ∈ combine l [] ↔ a ∈ l := by sorry
example (l : List Nat) : (combine l []).length ≤ l.length := by sorry
end Sorting

namespace Loops
def lucas : Nat → Nat | 0 => 2 | 1 => 1 | n + 2 => lucas n + lucas (n + 1)
def fastLucas (n : Nat) : Nat := go n 2 1 where
  go : Nat → Nat → Nat → Nat | 0, a, _ => a | k + 1, a, b => go k b (b + a)
def upTo (n : Nat) : List Nat :=
  let rec go : Nat → List Nat → List Nat | 0, l => l | k + 1, l => go k (k :: l)
  go n []
def oddSum : Nat → Nat → Nat | 0, s => s | n + 1, s => oddSum n (s + (2 * n + 1))
def select (p : α → Bool) (l : List α) : List α := (go l []).reverse where
  go : List α → List α → List α | [], r => r | a :: l, r => go l (if p a then a :: r else r)

example (n : Nat) : fastLucas n = lucas n := by sorry
example (n : Nat) : upTo n = List.range n := by sorry
example (n : Nat) : oddSum n 0 = n * n := by sorry
example (p : α → Bool) (l : List α) : select p l = l.filter p := by sorry
end Loops

namespace Shapes
inductive Bin (α : Type) | leaf (a : α) | pair (l r : Bin α)
def Bin.fringe : Bin α → List α | leaf a => [a] | pair l r => l.fringe ++ r.fringe
def Bin.collect : Bin α → List α → List α | leaf a, k => a :: k | pair l r, k => r.collect (l.collect k)
def Bin.swap : Bin α → Bin α | leaf a => leaf a | pair l r => pair r.swap l.swap
def Bin.height : Bin α → Nat | leaf _ => 0 | pair l r => max l.height r.height + 1
def Bin.graft (t : Bin α) : List α → Bin α | [] => t | a :: l => (pair t (leaf a)).graft l
def length : List α → Nat | [] => 0 | _ :: l => length l + 1
inductive Term | var (n : Nat) | call (args : List Term)
mutual
def Term.shift : Term → Term | .var n => .var (n + 1) | .call ts => .call (shiftAll ts)
def shiftAll : List Term → List Term | [] => [] | t :: ts => t.shift :: shiftAll ts
end
mutual
def Term.vars : Term → Nat | .var _ => 1 | .call ts => varsOfAll ts
def varsOfAll : List Term → Nat | [] => 0 | t :: ts => t.vars + varsOfAll ts
end

example (t : Bin α) : t.collect [] = t.swap.fringe := by sorry
example (t : Bin α) : t.height < length t.fringe := by sorry
example (a : α) (l : List α) : ((Bin.leaf a).graft l).fringe = a :: l := by sorry
example (t : Bin α) : length (t.swap.collect []) = length t.fringe := by sorry
example (t : Term) : t.shift.vars = t.vars := by sorry
end Shapes
