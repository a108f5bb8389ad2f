/-! Twenty small programs with loops and folds, each with a correctness statement (model-written). -/

namespace LoopExercises

/-! ## `for` loops -/

def sumList (xs : List Nat) : Nat := Id.run do
  let mut s := 0
  for x in xs do
    s := s + x
  return s

example (xs : List Nat) : sumList xs = xs.sum := by
  sorry

def sumOdds (n : Nat) : Nat := Id.run do
  let mut s := 0
  for i in [0:n] do
    s := s + (2 * i + 1)
  return s

example (n : Nat) : sumOdds n = n * n := by
  sorry

def largest (a : Array Nat) : Nat := Id.run do
  let mut m := 0
  for x in a do
    if m < x then
      m := x
  return m

example (a : Array Nat) : ∀ x ∈ a, x ≤ largest a := by
  sorry

def fib : Nat → Nat
  | 0 => 0
  | 1 => 1
  | n + 2 => fib n + fib (n + 1)

def fibLoop (n : Nat) : Nat := Id.run do
  let mut a := 0
  let mut b := 1
  for _ in [0:n] do
    let c := a + b
    a := b
    b := c
  return a

example (n : Nat) : fibLoop n = fib n := by
  sorry

def squaresOfEvens (xs : List Nat) : Array Nat := Id.run do
  let mut out := #[]
  for x in xs do
    if x % 2 = 1 then
      continue
    out := out.push (x * x)
  return out

example (xs : List Nat) :
    (squaresOfEvens xs).toList = (xs.filter (fun x => x % 2 == 0)).map (fun x => x * x) := by
  sorry

/-! ## `for` loops with an early exit -/

def hasNegative (xs : List Int) : Bool := Id.run do
  for x in xs do
    if x < 0 then
      return true
  return false

example (xs : List Int) : hasNegative xs = true ↔ ∃ x ∈ xs, x < 0 := by
  sorry

def firstIndex (a : Array Nat) (key : Nat) : Option Nat := Id.run do
  for i in [0:a.size] do
    if a[i]! = key then
      return some i
  return none

example (a : Array Nat) (key i : Nat) (h : firstIndex a key = some i) :
    i < a.size ∧ a[i]! = key ∧ ∀ j, j < i → a[j]! ≠ key := by
  sorry

def spend (budget : Nat) (prices : List Nat) : Nat := Id.run do
  let mut spent := 0
  for p in prices do
    if budget < spent + p then
      break
    spent := spent + p
  return spent

example (budget : Nat) (prices : List Nat) : spend budget prices ≤ min budget prices.sum := by
  sorry

def allDistinct (xs : List Nat) : Bool := Id.run do
  let mut seen : List Nat := []
  for x in xs do
    if x ∈ seen then
      return false
    seen := x :: seen
  return true

example (xs : List Nat) : allDistinct xs = true ↔ xs.Nodup := by
  sorry

/-! ## `while` loops -/

def mulByAdding (a b : Nat) : Nat := Id.run do
  let mut r := 0
  let mut i := 0
  while i < b do
    r := r + a
    i := i + 1
  return r

example (a b : Nat) : mulByAdding a b = a * b := by
  sorry

def divide (n d : Nat) : Nat × Nat := Id.run do
  let mut q := 0
  let mut r := n
  while d ≤ r do
    r := r - d
    q := q + 1
  return (q, r)

example (n d : Nat) (hd : 0 < d) :
    (divide n d).1 * d + (divide n d).2 = n ∧ (divide n d).2 < d := by
  sorry

def floorRoot (n : Nat) : Nat := Id.run do
  let mut r := 0
  while (r + 1) * (r + 1) ≤ n do
    r := r + 1
  return r

example (n : Nat) :
    floorRoot n * floorRoot n ≤ n ∧ n < (floorRoot n + 1) * (floorRoot n + 1) := by
  sorry

def euclid (m n : Nat) : Nat := Id.run do
  let mut a := m
  let mut b := n
  while b ≠ 0 do
    let r := a % b
    a := b
    b := r
  return a

example (m n : Nat) : euclid m n = Nat.gcd m n := by
  sorry

/-! ## Folds -/

def sumAndCount (xs : List Nat) : Nat × Nat :=
  xs.foldl (fun p x => (p.1 + x, p.2 + 1)) (0, 0)

example (xs : List Nat) : sumAndCount xs = (xs.sum, xs.length) := by
  sorry

def smallest (x : Int) (xs : List Int) : Int :=
  xs.foldl (fun m y => if y < m then y else m) x

example (x : Int) (xs : List Int) :
    smallest x xs ∈ x :: xs ∧ ∀ y ∈ x :: xs, smallest x xs ≤ y := by
  sorry

def ofDigits (ds : List Nat) : Nat :=
  ds.foldl (fun n d => 10 * n + d) 0

example (ds : List Nat) : ofDigits ds % 9 = ds.sum % 9 := by
  sorry

/-! ## `where` and `let rec` loops with an index -/

def countKey (a : Array Nat) (key : Nat) : Nat := go 0 0
where
  go (i c : Nat) : Nat :=
    if h : i < a.size then go (i + 1) (if a[i] = key then c + 1 else c) else c
  termination_by a.size - i

example (a : Array Nat) (key : Nat) : countKey a key = a.toList.count key := by
  sorry

def tabulate (f : Nat → Nat) (n : Nat) : Array Nat :=
  let rec loop (i : Nat) (out : Array Nat) : Array Nat :=
    if i < n then loop (i + 1) (out.push (f i)) else out
  termination_by n - i
  loop 0 #[]

example (f : Nat → Nat) (n : Nat) : (tabulate f n).toList = (List.range n).map f := by
  sorry

def isPrime (n : Nat) : Bool :=
  let rec check (d : Nat) : Bool :=
    if d < n then (if n % d = 0 then false else check (d + 1)) else true
  termination_by n - d
  decide (2 ≤ n) && check 2

example (n : Nat) : isPrime n = true ↔ 2 ≤ n ∧ ∀ d, 2 ≤ d → d < n → n % d ≠ 0 := by
  sorry

def binarySearch (a : Array Nat) (key : Nat) : Bool := go 0 a.size
where
  go (lo hi : Nat) : Bool :=
    if lo < hi then
      let mid := (lo + hi) / 2
      if a[mid]! = key then true
      else if a[mid]! < key then go (mid + 1) hi
      else go lo mid
    else false
  termination_by hi - lo

example (a : Array Nat) (key : Nat) (hs : ∀ i j, i ≤ j → j < a.size → a[i]! ≤ a[j]!) :
    binarySearch a key = true ↔ ∃ i, i < a.size ∧ a[i]! = key := by
  sorry

end LoopExercises
