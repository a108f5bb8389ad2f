/-! Forty inductive exercises on lists, numbers and trees that need a lemma or a generalisation (model-written). -/

namespace InductionExercises

variable {α β : Type}

/-! ## Lists -/

def rev : List α → List α
  | [] => []
  | x :: xs => rev xs ++ [x]

def revOnto : List α → List α → List α
  | [], acc => acc
  | x :: xs, acc => revOnto xs (x :: acc)

def total : List Nat → Nat
  | [] => 0
  | x :: xs => x + total xs

def totalFrom : List Nat → Nat → Nat
  | [], acc => acc
  | x :: xs, acc => totalFrom xs (acc + x)

def occurs (a : Nat) : List Nat → Nat
  | [] => 0
  | x :: xs => if x = a then occurs a xs + 1 else occurs a xs

def rotate : Nat → List α → List α
  | 0, xs => xs
  | _ + 1, [] => []
  | n + 1, x :: xs => rotate n (xs ++ [x])

def stutter : List α → List α
  | [] => []
  | x :: xs => x :: x :: stutter xs

def subsets : List α → List (List α)
  | [] => [[]]
  | x :: xs => subsets xs ++ (subsets xs).map (x :: ·)

def dedup : List Nat → List Nat
  | [] => []
  | x :: xs => if x ∈ xs then dedup xs else x :: dedup xs

def addRun (x : Nat) : List (Nat × Nat) → List (Nat × Nat)
  | [] => [(1, x)]
  | (k, y) :: rs => if x = y then (k + 1, y) :: rs else (1, x) :: (k, y) :: rs

def encode : List Nat → List (Nat × Nat)
  | [] => []
  | x :: xs => addRun x (encode xs)

def decode : List (Nat × Nat) → List Nat
  | [] => []
  | (k, x) :: rs => List.replicate k x ++ decode rs

example (xs : List α) : rev (rev xs) = xs := by
  sorry

example (xs : List α) : revOnto xs [] = rev xs := by
  sorry

example (xs : List α) : revOnto (revOnto xs []) [] = xs := by
  sorry

example (xs : List Nat) : totalFrom xs 0 = total xs := by
  sorry

example (xs : List Nat) : total (rev xs) = total xs := by
  sorry

example (xs : List α) : rotate xs.length xs = xs := by
  sorry

example (xs : List α) : rev (stutter xs) = stutter (rev xs) := by
  sorry

example (xs ys : List α) (h : ys ∈ subsets xs) : rev ys ∈ subsets (rev xs) := by
  sorry

example (xs : List Nat) : (dedup xs).Nodup := by
  sorry

example (xs : List Nat) : decode (encode xs) = xs := by
  sorry

/-! ## Sorting -/

def ins (a : Nat) : List Nat → List Nat
  | [] => [a]
  | x :: xs => if a ≤ x then a :: x :: xs else x :: ins a xs

def isort : List Nat → List Nat
  | [] => []
  | x :: xs => ins x (isort xs)

def ascending : List Nat → Bool
  | [] => true
  | [_] => true
  | x :: y :: xs => decide (x ≤ y) && ascending (y :: xs)

def merge : List Nat → List Nat → List Nat
  | [], ys => ys
  | xs, [] => xs
  | x :: xs, y :: ys =>
    if x ≤ y then x :: merge xs (y :: ys) else y :: merge (x :: xs) ys

example (xs : List Nat) : (isort xs).length = xs.length := by
  sorry

example (a : Nat) (xs : List Nat) : occurs a (isort xs) = occurs a xs := by
  sorry

example (xs : List Nat) : ascending (isort xs) = true := by
  sorry

example (xs : List Nat) : isort (isort xs) = isort xs := by
  sorry

example (xs ys : List Nat) : isort (xs ++ ys) = isort (ys ++ xs) := by
  sorry

example (xs ys : List Nat) (hx : xs.Pairwise (· ≤ ·)) (hy : ys.Pairwise (· ≤ ·)) :
    (merge xs ys).Pairwise (· ≤ ·) := by
  sorry

/-! ## Numbers -/

def fact : Nat → Nat
  | 0 => 1
  | n + 1 => (n + 1) * fact n

def factAcc : Nat → Nat → Nat
  | 0, acc => acc
  | n + 1, acc => factAcc n ((n + 1) * acc)

def fib : Nat → Nat
  | 0 => 0
  | 1 => 1
  | n + 2 => fib n + fib (n + 1)

def fibIter : Nat → Nat → Nat → Nat
  | 0, a, _ => a
  | n + 1, a, b => fibIter n b (a + b)

def powAcc (b : Nat) : Nat → Nat → Nat
  | 0, acc => acc
  | n + 1, acc => powAcc b n (acc * b)

def sumUpTo (f : Nat → Nat) : Nat → Nat
  | 0 => 0
  | n + 1 => sumUpTo f n + f (n + 1)

def ack : Nat → Nat → Nat
  | 0, n => n + 1
  | m + 1, 0 => ack m 1
  | m + 1, n + 1 => ack m (ack (m + 1) n)

/-- Binary numerals, least significant bit first. -/
def incr : List Bool → List Bool
  | [] => [true]
  | false :: bs => true :: bs
  | true :: bs => false :: incr bs

def toBits : Nat → List Bool
  | 0 => []
  | n + 1 => incr (toBits n)

def ofBits : List Bool → Nat
  | [] => 0
  | b :: bs => (if b then 1 else 0) + 2 * ofBits bs

inductive Peano where
  | zero
  | succ (n : Peano)

def Peano.add : Peano → Peano → Peano
  | .zero, n => n
  | .succ m, n => .succ (m.add n)

def Peano.mul : Peano → Peano → Peano
  | .zero, _ => .zero
  | .succ m, n => n.add (m.mul n)

example (n : Nat) : factAcc n 1 = fact n := by
  sorry

example (n : Nat) : fibIter n 0 1 = fib n := by
  sorry

example (b n : Nat) : powAcc b n 1 = b ^ n := by
  sorry

example (m n : Nat) : fib (m + n + 1) = fib m * fib n + fib (m + 1) * fib (n + 1) := by
  sorry

example (n : Nat) : sumUpTo (fun i => i ^ 3) n = (sumUpTo (fun i => i) n) ^ 2 := by
  sorry

example (n : Nat) : ack 2 n = 2 * n + 3 := by
  sorry

example (n : Nat) : ofBits (toBits n) = n := by
  sorry

example (m n : Peano) : m.add n = n.add m := by
  sorry

example (a b c : Peano) : (a.add b).mul c = (a.mul c).add (b.mul c) := by
  sorry

example (m n : Peano) : m.mul n = n.mul m := by
  sorry

/-! ## Trees -/

inductive Tree (α : Type) where
  | leaf
  | node (l : Tree α) (x : α) (r : Tree α)

def Tree.size : Tree α → Nat
  | .leaf => 0
  | .node l _ r => l.size + 1 + r.size

def Tree.sizeAcc : Tree α → Nat → Nat
  | .leaf, n => n
  | .node l _ r, n => r.sizeAcc (l.sizeAcc (n + 1))

def Tree.height : Tree α → Nat
  | .leaf => 0
  | .node l _ r => max l.height r.height + 1

def Tree.mirror : Tree α → Tree α
  | .leaf => .leaf
  | .node l x r => .node r.mirror x l.mirror

def Tree.inorder : Tree α → List α
  | .leaf => []
  | .node l x r => l.inorder ++ x :: r.inorder

def Tree.preorder : Tree α → List α
  | .leaf => []
  | .node l x r => x :: (l.preorder ++ r.preorder)

def Tree.postorder : Tree α → List α
  | .leaf => []
  | .node l x r => l.postorder ++ r.postorder ++ [x]

def Tree.flattenOnto : Tree α → List α → List α
  | .leaf, acc => acc
  | .node l x r, acc => l.flattenOnto (x :: r.flattenOnto acc)

def Tree.insert (a : Nat) : Tree Nat → Tree Nat
  | .leaf => .node .leaf a .leaf
  | .node l x r =>
    if a < x then .node (l.insert a) x r
    else if x < a then .node l x (r.insert a)
    else .node l x r

def Tree.find (a : Nat) : Tree Nat → Bool
  | .leaf => false
  | .node l x r => if a < x then l.find a else if x < a then r.find a else true

def Tree.IsSearch : Tree Nat → Prop
  | .leaf => True
  | .node l x r =>
    (∀ y ∈ l.inorder, y < x) ∧ (∀ y ∈ r.inorder, x < y) ∧ l.IsSearch ∧ r.IsSearch

def Tree.ofList : List Nat → Tree Nat
  | [] => .leaf
  | x :: xs => (Tree.ofList xs).insert x

example (t : Tree α) : t.flattenOnto [] = t.inorder := by
  sorry

example (t : Tree α) : t.sizeAcc 0 = t.size := by
  sorry

example (t : Tree α) : t.mirror.inorder = rev t.inorder := by
  sorry

example (t : Tree α) : rev t.mirror.preorder = t.postorder := by
  sorry

example (t : Tree α) : t.size < 2 ^ t.height := by
  sorry

example (t : Tree Nat) : total t.preorder = total t.postorder := by
  sorry

example (a : Nat) (t : Tree Nat) (h : t.IsSearch) : (t.insert a).IsSearch := by
  sorry

example (a : Nat) (xs : List Nat) : (Tree.ofList xs).find a = true ↔ a ∈ xs := by
  sorry

example (xs : List Nat) : (Tree.ofList xs).inorder.Pairwise (· < ·) := by
  sorry

/-! ## Syntax trees -/

inductive Expr where
  | num (n : Nat)
  | var (i : Nat)
  | plus (a b : Expr)
  | times (a b : Expr)

def Expr.eval (env : Nat → Nat) : Expr → Nat
  | .num n => n
  | .var i => env i
  | .plus a b => a.eval env + b.eval env
  | .times a b => a.eval env * b.eval env

def mkPlus : Expr → Expr → Expr
  | .num 0, b => b
  | a, .num 0 => a
  | .num m, .num n => .num (m + n)
  | a, b => .plus a b

def Expr.optimise : Expr → Expr
  | .plus a b => mkPlus a.optimise b.optimise
  | .times a b => .times a.optimise b.optimise
  | e => e

inductive Instr where
  | push (n : Nat)
  | load (i : Nat)
  | add
  | mul

def step (env : Nat → Nat) : Instr → List Nat → List Nat
  | .push n, s => n :: s
  | .load i, s => env i :: s
  | .add, b :: a :: s => (a + b) :: s
  | .mul, b :: a :: s => (a * b) :: s
  | _, s => s

def exec (env : Nat → Nat) : List Instr → List Nat → List Nat
  | [], s => s
  | i :: p, s => exec env p (step env i s)

def Expr.compile : Expr → List Instr
  | .num n => [.push n]
  | .var i => [.load i]
  | .plus a b => a.compile ++ b.compile ++ [.add]
  | .times a b => a.compile ++ b.compile ++ [.mul]

/-- A tree written as brackets: `true` opens and `false` closes. -/
def Tree.brackets : Tree α → List Bool
  | .leaf => []
  | .node l _ r => true :: (l.brackets ++ false :: r.brackets)

def balanced : Nat → List Bool → Bool
  | d, [] => d == 0
  | d, true :: bs => balanced (d + 1) bs
  | 0, false :: _ => false
  | d + 1, false :: bs => balanced d bs

inductive Formula where
  | atom (i : Nat)
  | neg (p : Formula)
  | conj (p q : Formula)
  | disj (p q : Formula)

def Formula.holds (v : Nat → Bool) : Formula → Bool
  | .atom i => v i
  | .neg p => !p.holds v
  | .conj p q => p.holds v && q.holds v
  | .disj p q => p.holds v || q.holds v

/-- Negation normal form of the formula (for `true`) or of its negation (for `false`). -/
def Formula.nnf : Formula → Bool → Formula
  | .atom i, s => if s then .atom i else .neg (.atom i)
  | .neg p, s => p.nnf (!s)
  | .conj p q, s => if s then .conj (p.nnf s) (q.nnf s) else .disj (p.nnf s) (q.nnf s)
  | .disj p q, s => if s then .disj (p.nnf s) (q.nnf s) else .conj (p.nnf s) (q.nnf s)

def Expr.scale (k : Nat) : Expr → Expr
  | .num n => .num (k * n)
  | .var i => .times (.num k) (.var i)
  | .plus a b => .plus (a.scale k) (b.scale k)
  | .times a b => .times (a.scale k) b

def Expr.foldConsts : Expr → Expr
  | .plus a b => .plus a.foldConsts b.foldConsts
  | .times (.num k) b => b.foldConsts.scale k
  | .times a b => .times a.foldConsts b.foldConsts
  | e => e

example (env : Nat → Nat) (e : Expr) : e.optimise.eval env = e.eval env := by
  sorry

example (env : Nat → Nat) (e : Expr) : e.foldConsts.eval env = e.eval env := by
  sorry

example (env : Nat → Nat) (e : Expr) : exec env e.compile [] = [e.eval env] := by
  sorry

example (t : Tree α) : balanced 0 t.brackets = true := by
  sorry

example (v : Nat → Bool) (p : Formula) : (p.nnf true).holds v = p.holds v := by
  sorry

end InductionExercises
