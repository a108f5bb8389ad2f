/-! Model-written statements that need a lemma or a generalisation. The search was tuned on these. -/

inductive N | z | s (n : N)
def add : N → N → N | .z, m => m | .s n, m => .s (add n m)
def mul : N → N → N | .z, _ => .z | .s n, m => add m (mul n m)
def twice : N → N | .z => .z | .s n => .s (.s (twice n))
def app : List α → List α → List α | [], ys => ys | x :: xs, ys => x :: app xs ys
def rev : List α → List α | [] => [] | x :: xs => rev xs ++ [x]
def mirror : List α → List α | [] => [] | x :: xs => app (mirror xs) [x]
def revOnto : List α → List α → List α | [], acc => acc | x :: xs, acc => revOnto xs (x :: acc)
def len : List α → Nat | [] => 0 | _ :: xs => len xs + 1
def total : List Nat → Nat | [] => 0 | x :: xs => x + total xs
def totalFrom : List Nat → Nat → Nat | [], a => a | x :: xs, a => totalFrom xs (a + x)
def fact : Nat → Nat | 0 => 1 | n + 1 => (n + 1) * fact n
def factFrom : Nat → Nat → Nat | 0, a => a | n + 1, a => factFrom n ((n + 1) * a)
def apply (f : α → β) : List α → List β | [] => [] | x :: xs => f x :: apply f xs
def keep (p : α → Bool) : List α → List α
  | [] => []
  | x :: xs => if p x then x :: keep p xs else keep p xs
def ins (a : Nat) : List Nat → List Nat
  | [] => [a]
  | x :: xs => if a ≤ x then a :: x :: xs else x :: ins a xs
def isort : List Nat → List Nat | [] => [] | x :: xs => ins x (isort xs)
def sorted : List Nat → Bool
  | x :: y :: xs => x ≤ y && sorted (y :: xs)
  | _ => true
def occurs (a : Nat) : List Nat → Nat | [] => 0 | x :: xs => (if x = a then 1 else 0) + occurs a xs
inductive Rising : List Nat → Prop
  | nil : Rising []
  | one : Rising [x]
  | more : x ≤ y → Rising (y :: xs) → Rising (x :: y :: xs)
inductive Tree | leaf | node (l : Tree) (k : Nat) (r : Tree)
def Tree.flat : Tree → List Nat | leaf => [] | node l k r => l.flat ++ k :: r.flat
def Tree.flatOnto : Tree → List Nat → List Nat
  | leaf, acc => acc
  | node l k r, acc => l.flatOnto (k :: r.flatOnto acc)
def Tree.flip : Tree → Tree | leaf => leaf | node l k r => node r.flip k l.flip
def Tree.size : Tree → Nat | leaf => 0 | node l _ r => l.size + 1 + r.size
inductive Ex | num (n : Nat) | plus (a b : Ex)
inductive Op | push (n : Nat) | plus
def Ex.value : Ex → Nat | num n => n | plus a b => a.value + b.value
def Ex.code : Ex → List Op | num n => [.push n] | plus a b => a.code ++ b.code ++ [.plus]
def Op.on : Op → List Nat → List Nat
  | push n, s => n :: s
  | plus, b :: a :: s => (a + b) :: s
  | plus, s => s
def exec : List Op → List Nat → List Nat | [], s => s | o :: os, s => exec os (o.on s)

example (xs : List α) : rev (rev xs) = xs := by sorry
example (xs : List α) : mirror (mirror xs) = xs := by sorry
example (xs : List α) : revOnto xs [] = rev xs := by sorry
example (xs : List α) : revOnto (revOnto xs []) [] = xs := by sorry
example (xs : List α) : len (rev xs) = len xs := by sorry
example (xs : List Nat) : total (mirror xs) = total xs := by sorry
example (xs : List Nat) : totalFrom xs 0 = total xs := by sorry
example (n : Nat) : factFrom n 1 = fact n := by sorry
example (f : α → β) (xs : List α) : apply f (rev xs) = rev (apply f xs) := by sorry
example (p : α → Bool) (xs : List α) : keep p (rev xs) = rev (keep p xs) := by sorry
example (a b : N) : add a b = add b a := by sorry
example (a : N) : twice a = add a a := by sorry
example (a b : N) : mul a b = mul b a := by sorry
example (a b c : N) : mul (mul a b) c = mul a (mul b c) := by sorry
example (xs : List Nat) : len (isort xs) = len xs := by sorry
example (xs : List Nat) : sorted (isort xs) = true := by sorry
example (xs : List Nat) : Rising (isort xs) := by sorry
example (a : Nat) (xs : List Nat) : occurs a (isort xs) = occurs a xs := by sorry
example (a : Nat) (xs : List Nat) : a ∈ isort xs ↔ a ∈ xs := by sorry
example (t : Tree) : t.flatOnto [] = t.flat := by sorry
example (t : Tree) : t.flip.flat = rev t.flat := by sorry
example (t : Tree) : len t.flat = t.size := by sorry
example (e : Ex) : exec e.code [] = [e.value] := by sorry
