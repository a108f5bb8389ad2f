/-! Model-written statements that need a lemma or a generalisation. The search was tuned on these. -/

namespace Unary
inductive U | o | up (n : U) deriving DecidableEq
open U
def plus : U → U → U | o, b => b | up a, b => up (plus a b)
def times : U → U → U | o, _ => o | up a, b => plus (times a b) b
def power (b : U) : U → U | o => up o | up e => times b (power b e)
def timesOnto : U → U → U → U | o, _, r => r | up a, b, r => timesOnto a b (plus b r)
def powerOnto (b : U) : U → U → U | o, r => r | up e, r => powerOnto b e (times r b)
def minus : U → U → U | o, _ => o | a, o => a | up a, up b => minus a b
def halve : U → U | up (up n) => up (halve n) | _ => o
def isOdd : U → Bool | o => false | up o => true | up (up n) => isOdd n
def atMost : U → U → Bool | o, _ => true | up _, o => false | up a, up b => atMost a b
def larger : U → U → U | o, b => b | a, o => a | up a, up b => up (larger a b)
def same : U → U → Bool | o, o => true | up a, up b => same a b | _, _ => false
inductive Line | done | next (x : U) (s : Line)
open Line
def join : Line → Line → Line | done, t => t | next x s, t => next x (join s t)
def size : Line → U | done => o | next _ s => up (size s)
def turn : Line → Line | done => done | next x s => join (turn s) (next x done)
def skip : U → Line → Line | o, s => s | up _, done => done | up n, next _ s => skip n s
def place (a : U) : Line → Line
  | done => next a done
  | next x s => if atMost a x then next a (next x s) else next x (place a s)
def arrange : Line → Line | done => done | next x s => place x (arrange s)
def ordered : Line → Bool
  | done => true
  | next _ done => true
  | next x (next y s) => atMost x y && ordered (next y s)
def has (a : U) : Line → Bool | done => false | next x s => same a x || has a s
def tally (a : U) : Line → U | done => o | next x s => if same a x then up (tally a s) else tally a s

example (a b c : U) : times a (plus b c) = plus (times a b) (times a c) := by sorry
example (b m n : U) : power b (plus m n) = times (power b m) (power b n) := by sorry
example (a b : U) : timesOnto a b o = times b a := by sorry
example (b e : U) : powerOnto b e (up o) = power b e := by sorry
example (a : U) : halve (up (plus a a)) = a := by sorry
example (a b : U) : isOdd (plus (plus a b) a) = isOdd b := by sorry
example (a b : U) : minus (plus a b) b = a := by sorry
example (a b : U) : atMost (larger a b) (plus a b) = true := by sorry
example (a : U) : plus a (plus a (up a)) = up (plus (plus a a) a) := by sorry
example (s t : Line) : halve (size (join (turn s) t)) = halve (size (join t s)) := by sorry
example (s : Line) : isOdd (size (join s (turn s))) = false := by sorry
example (s t : Line) : turn (join (turn t) s) = join (turn s) t := by sorry
example (m n : U) (s : Line) : skip m (skip (up n) s) = skip n (skip (up m) s) := by sorry
example (s t : Line) : ordered (arrange (join s t)) = true := by sorry
example (a : U) (s : Line) (h : has a s = true) : has a (arrange (turn s)) = true := by sorry
example (a : U) (s : Line) : tally a (arrange (turn s)) = tally a s := by sorry
end Unary

namespace Lists
variable {α β : Type}
def flipped : List α → List α | [] => [] | x :: xs => flipped xs ++ [x]
def spin : Nat → List α → List α
  | 0, xs => xs
  | _ + 1, [] => []
  | n + 1, x :: xs => spin n (xs ++ [x])
def final : List α → Option α | [] => none | [x] => some x | _ :: y :: xs => final (y :: xs)
def front : Nat → List α → List α | n + 1, x :: xs => x :: front n xs | _, _ => []
def pairs : List α → List β → List (α × β) | x :: xs, y :: ys => (x, y) :: pairs xs ys | _, _ => []
def copies (x : α) : Nat → List α | 0 => [] | n + 1 => x :: copies x n
def glue : List (List α) → List α | [] => [] | l :: ls => l ++ glue ls
def glueBack : List (List α) → List α → List α
  | [], acc => acc
  | l :: ls, acc => glueBack ls (flipped l ++ acc)
def without [DecidableEq α] (a : α) : List α → List α
  | [] => []
  | x :: xs => if x = a then without a xs else x :: without a xs
def unique [DecidableEq α] : List α → List α | [] => [] | x :: xs => x :: without x (unique xs)
def fastMap (f : α → β) (xs : List α) : List β := go xs [] where
  go : List α → List β → List β | [], acc => acc.reverse | x :: xs, acc => go xs (f x :: acc)
def top : List Nat → Nat | [] => 0 | x :: xs => max x (top xs)
def put (a : Nat) : List Nat → List Nat
  | [] => [a]
  | x :: xs => if x < a then x :: put a xs else a :: x :: xs
def sort : List Nat → List Nat | [] => [] | x :: xs => put x (sort xs)
def sortOnto : List Nat → List Nat → List Nat | [], acc => acc | x :: xs, acc => sortOnto xs (put x acc)
def Ascending : List Nat → Prop | [] => True | x :: xs => (∀ y ∈ xs, x ≤ y) ∧ Ascending xs
inductive Chain : List Nat → Prop
  | nil : Chain []
  | single (x) : Chain [x]
  | cons {x y l} : x ≤ y → Chain (y :: l) → Chain (x :: y :: l)

example (xs : List α) : spin xs.length (xs ++ xs) = xs ++ xs := by sorry
example (xs : List α) : flipped (spin xs.length xs) = flipped xs := by sorry
example (x : α) (xs : List α) : final (flipped (x :: xs)) = some x := by sorry
example (xs ys : List α) : front xs.length (flipped xs ++ ys) = flipped xs := by sorry
example (xs : List α) (ys : List β) (h : xs.length = ys.length) :
    pairs (flipped xs) (flipped ys) = flipped (pairs xs ys) := by sorry
example : ∀ (x : α) (n : Nat), flipped (copies x n) = copies x n := by sorry
example (ls : List (List α)) : glueBack ls [] = flipped (glue ls) := by sorry
example [DecidableEq α] (xs : List α) : (unique xs).length ≤ xs.length := by sorry
example [DecidableEq α] (a : α) (xs : List α) : a ∈ unique xs ↔ a ∈ xs := by sorry
example [DecidableEq α] (xs : List α) : (unique xs).Nodup := by sorry
example (f : α → β) (xs : List α) : fastMap f xs = xs.map f := by sorry
example (xs : List Nat) : top (flipped xs) = top xs ∧ top (sort xs) = top xs := by sorry
example (xs : List Nat) : Ascending (sort xs) := by sorry
example (xs : List Nat) : (sort xs).Pairwise (· ≤ ·) := by sorry
example (xs : List Nat) : Chain (sortOnto xs []) := by sorry
example (xs : List Nat) : (sort xs).Perm xs := by sorry
example (xs : List Nat) : sort (sort xs) = sort xs := by sorry
example (a : Nat) (xs : List Nat) : (sortOnto xs []).count a = xs.count a := by sorry
example (xs : List α) : xs.foldl (fun acc x => x :: acc) [] = flipped xs := by sorry
example (xs : List Nat) : xs.reverse.foldr max 0 = xs.foldr max 0 := by sorry
end Lists

namespace Numbers
def fib : Nat → Nat | 0 => 0 | 1 => 1 | n + 2 => fib (n + 1) + fib n
def fibPair : Nat → Nat → Nat → Nat | 0, a, _ => a | n + 1, a, b => fibPair n b (a + b)
def triangle (n : Nat) : Nat :=
  let rec loop : Nat → Nat → Nat | 0, acc => acc | k + 1, acc => loop k (acc + k + 1)
  loop n 0
def raise (b e : Nat) : Nat := go e 1 where
  go : Nat → Nat → Nat | 0, r => r | e + 1, r => go e (r * b)
def fact : Nat → Nat | 0 => 1 | n + 1 => fact n * (n + 1)
def even : Nat → Bool | 0 => true | n + 1 => !even n
def value : List Bool → Nat | [] => 0 | b :: bs => (if b then 1 else 0) + 2 * value bs
def bump : List Bool → List Bool | [] => [true] | false :: bs => true :: bs | true :: bs => false :: bump bs
def bits : Nat → List Bool | 0 => [] | n + 1 => bump (bits n)

example (n : Nat) : fibPair n 0 1 = fib n := by sorry
example (n : Nat) : 2 * triangle n = n * (n + 1) := by sorry
example (b e : Nat) : raise b e = b ^ e := by sorry
example (n : Nat) : n ≤ fact n := by sorry
example (n : Nat) : even (n * (n + 1)) = true := by sorry
example (n : Nat) : value (bits n) = n := by sorry
end Numbers

namespace Trees
inductive T | tip | fork (l : T) (v : Nat) (r : T)
def T.items : T → List Nat | tip => [] | fork l v r => l.items ++ [v] ++ r.items
def T.add (a : Nat) : T → T
  | tip => fork tip a tip
  | fork l v r => if a < v then fork (l.add a) v r else fork l v (r.add a)
def T.count : T → Nat | tip => 0 | fork l _ r => l.count + r.count + 1
def T.sumOnto : T → Nat → Nat | tip, s => s | fork l v r, s => r.sumOnto (l.sumOnto s + v)
def T.All (p : Nat → Prop) : T → Prop | tip => True | fork l v r => l.All p ∧ p v ∧ r.All p
def T.Search : T → Prop
  | tip => True
  | fork l v r => l.All (· < v) ∧ r.All (v ≤ ·) ∧ l.Search ∧ r.Search
def build : List Nat → T | [] => .tip | x :: xs => (build xs).add x

example (xs : List Nat) : (build xs).count = xs.length := by sorry
example (t : T) : t.sumOnto 0 = t.items.sum := by sorry
example (a : Nat) (xs : List Nat) : a ∈ (build xs).items ↔ a ∈ xs := by sorry
example (xs : List Nat) : (build xs).Search := by sorry
end Trees

namespace Mutual
mutual
inductive Rose | node (v : Nat) (below : Grove)
inductive Grove | none | some (t : Rose) (rest : Grove)
end
mutual
def Rose.size : Rose → Nat | .node _ g => g.size + 1
def Grove.size : Grove → Nat | .none => 0 | .some t g => t.size + g.size
end
mutual
def Rose.labels : Rose → List Nat | .node v g => v :: g.labels
def Grove.labels : Grove → List Nat | .none => [] | .some t g => t.labels ++ g.labels
end
mutual
inductive Ev : Nat → Prop | zero : Ev 0 | step {n} : Od n → Ev (n + 1)
inductive Od : Nat → Prop | step {n} : Ev n → Od (n + 1)
end
mutual
def evens : List α → List α | [] => [] | x :: xs => x :: odds xs
def odds : List α → List α | [] => [] | _ :: xs => evens xs
end
def weave : List α → List α → List α | x :: xs, ys => x :: weave ys xs | [], ys => ys
termination_by xs ys => xs.length + ys.length
inductive Reach : Nat → Nat → Prop
  | here (n) : Reach n n
  | hop {a b} : Reach a b → Reach a (2 * b)

example (t : Rose) : t.labels.length = t.size := by sorry
example (n : Nat) (h : Ev n) : n % 2 = 0 := by sorry
example (xs : List α) : weave (evens xs) (odds xs) = xs := by sorry
example (n : Nat) (h : Reach 3 (n + 1)) : n % 3 = 2 := by sorry
end Mutual
