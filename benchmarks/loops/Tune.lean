/-! Model-written exercises on loops, for tuning. No figure is reported on them. -/

def position (a : Array Int) (key : Int) : Option Nat := Id.run do
  for i in [0:a.size] do
    if a[i]! = key then return some i
  return none

theorem position_some (a : Array Int) (key : Int) (i : Nat) (h : position a key = some i) :
    i < a.size ∧ a[i]! = key := by
  sorry

theorem position_none (a : Array Int) (key : Int) (h : position a key = none) :
    ∀ j < a.size, a[j]! ≠ key := by
  sorry

def summary (xs : List Nat) : Nat × Nat := Id.run do
  let mut best := 0
  let mut count := 0
  for x in xs do
    if x > best then best := x
    count := count + 1
  return (best, count)

theorem summary_spec (xs : List Nat) :
    (∀ x ∈ xs, x ≤ (summary xs).1) ∧ (summary xs).2 = xs.length := by
  sorry

def triangle (n : Nat) : Nat := Id.run do
  let mut i := 0
  let mut s := 0
  while i < n do
    i := i + 1
    s := s + i
  return s

theorem triangle_eq (n : Nat) : 2 * triangle n = n * (n + 1) := by
  sorry

def factorial : Nat → Nat
  | 0 => 1
  | n + 1 => (n + 1) * factorial n

def factorialDown (n : Nat) : Nat := Id.run do
  let mut k := n
  let mut product := 1
  while k > 0 do
    product := product * k
    k := k - 1
  return product

theorem factorialDown_eq (n : Nat) : factorialDown n = factorial n := by
  sorry

def divide (a b : Nat) : Nat × Nat := Id.run do
  let mut q := 0
  let mut r := a
  while b ≤ r do
    r := r - b
    q := q + 1
  return (q, r)

theorem divide_spec (a b : Nat) (h : 0 < b) :
    (divide a b).1 * b + (divide a b).2 = a ∧ (divide a b).2 < b := by
  sorry

def allPositive (a : Array Int) : Bool := Id.run do
  for x in a do
    if x ≤ 0 then return false
  return true

theorem allPositive_iff (a : Array Int) : allPositive a = true ↔ ∀ x ∈ a, 0 < x := by
  sorry

def squares (n : Nat) : Array Nat := Id.run do
  let mut out := #[]
  for i in [0:n] do
    out := out.push (i * i)
  return out

theorem squares_spec (n : Nat) : (squares n).size = n ∧ ∀ i < n, (squares n)[i]! = i * i := by
  sorry

def negated (a : Array Int) : Array Int := Id.run do
  let mut b := a
  for i in [0:a.size] do
    b := b.set! i (-b[i]!)
  return b

theorem negated_spec (a : Array Int) : ∀ i < a.size, (negated a)[i]! = -a[i]! := by
  sorry

def fib : Nat → Nat
  | 0 => 0
  | 1 => 1
  | n + 2 => fib (n + 1) + fib n

def fibLoop (n : Nat) : Nat := Id.run do
  let mut a := 0
  let mut b := 1
  for _ in [0:n] do
    (a, b) := (b, a + b)
  return a

theorem fibLoop_eq (n : Nat) : fibLoop n = fib n := by
  sorry

def smallest (first : Int) (xs : List Int) : Int := xs.foldl (fun m x => if x < m then x else m) first

theorem smallest_spec (first : Int) (xs : List Int) :
    smallest first xs ∈ first :: xs ∧ ∀ x ∈ xs, smallest first xs ≤ x := by
  sorry

def root (n : Nat) : Nat := Id.run do
  let mut r := 0
  while (r + 1) * (r + 1) ≤ n do
    r := r + 1
  return r

theorem root_spec (n : Nat) : root n * root n ≤ n ∧ n < (root n + 1) * (root n + 1) := by
  sorry

def total (a : Array Nat) : Nat := go 0 0 where
  go (i sum : Nat) : Nat := if h : i < a.size then go (i + 1) (sum + a[i]) else sum

theorem total_eq (a : Array Nat) : total a = a.toList.sum := by
  sorry

def firstNegative (xs : List Int) : Nat := Id.run do
  let mut i := 0
  for x in xs do
    if x < 0 then break
    i := i + 1
  return i

theorem firstNegative_le (xs : List Int) : firstNegative xs ≤ xs.length := by
  sorry
