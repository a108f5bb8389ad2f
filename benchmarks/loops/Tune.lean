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

def lowerBound (a : Array Int) (key : Int) : Nat := go 0 a.size where
  go (lo hi : Nat) : Nat :=
    if lo < hi then
      let mid := (lo + hi) / 2
      if a[mid]! < key then go (mid + 1) hi else go lo mid
    else lo

theorem lowerBound_spec (a : Array Int) (key : Int) (sorted : a.toList.Pairwise (· ≤ ·)) :
    lowerBound a key ≤ a.size ∧ (∀ i < lowerBound a key, a[i]! < key) ∧
      ∀ i, lowerBound a key ≤ i → i < a.size → key ≤ a[i]! := by
  sorry

def backwards (a : Array Nat) : Array Nat := go a.size #[] where
  go : Nat → Array Nat → Array Nat
    | 0, out => out
    | k + 1, out => go k (out.push a[k]!)

theorem backwards_spec (a : Array Nat) :
    (backwards a).size = a.size ∧ ∀ i < a.size, (backwards a)[i]! = a[a.size - 1 - i]! := by
  sorry

def argMin (a : Array Int) : Nat :=
  let rec loop (i best : Nat) : Nat :=
    if i < a.size then loop (i + 1) (if a[i]! < a[best]! then i else best) else best
  loop 1 0

theorem argMin_spec (a : Array Int) (h : a.size > 0) :
    argMin a < a.size ∧ a.all (fun x => a[argMin a]! ≤ x) := by
  sorry

def ascending (a : Array Int) : Bool :=
  let rec check (i : Nat) : Bool :=
    if h : i + 1 < a.size then (if a[i] ≤ a[i + 1] then check (i + 1) else false) else true
  check 0

theorem ascending_iff (a : Array Int) :
    ascending a ↔ ∀ i, (h : i + 1 < a.size) → a[i] ≤ a[i + 1] := by
  sorry

def joined (a b : Array Int) : Array Int :=
  let n := a.size + b.size
  let rec loop (i : Nat) (c : Array Int) : Array Int :=
    if i < n then loop (i + 1) (c.set! i (if i < a.size then a[i]! else b[i - a.size]!)) else c
  loop 0 (Array.replicate n 0)

theorem joined_spec (a b : Array Int) :
    (joined a b).size = a.size + b.size ∧ (∀ k < a.size, (joined a b)[k]! = a[k]!) ∧
      ∀ k < b.size, (joined a b)[k + a.size]! = b[k]! := by
  sorry

def below (xs : List Int) (limit : Int) : Nat :=
  let rec loop (xs : List Int) (count : Nat) : Nat :=
    match xs with
    | [] => count
    | x :: rest => loop rest (if x < limit then count + 1 else count)
  loop xs 0

theorem below_spec (xs : List Int) (limit : Int) :
    below xs limit - (xs.filter (· < limit)).length = 0 ∧
      (xs.filter (· < limit)).length - below xs limit = 0 := by
  sorry

def firstOdd (a : Array Nat) : Option Nat :=
  let rec go (i fuel : Nat) : Option Nat :=
    match fuel with
    | 0 => none
    | fuel + 1 => if a[i]! % 2 = 1 then some i else go (i + 1) fuel
  go 0 a.size

theorem firstOdd_spec (a : Array Nat) :
    match firstOdd a with
    | some i => i < a.size ∧ a[i]! % 2 = 1 ∧ ∀ j < i, a[j]! % 2 = 0
    | none => ∀ i < a.size, a[i]! % 2 = 0 := by
  sorry

def spread (a : Array Int) : Int :=
  let rec loop (i : Nat) (lo hi : Int) : Int :=
    if i < a.size then loop (i + 1) (min lo a[i]!) (max hi a[i]!) else hi - lo
  loop 1 a[0]! a[0]!

theorem spread_spec (a : Array Int) (h : 0 < a.size) :
    spread a + a.foldl min a[0]! = a.foldl max a[0]! := by
  sorry

def power (b e : Nat) : Nat := go e 1 where
  go (k result : Nat) : Nat := if k = 0 then result else go (k - 1) (result * b)

theorem power_eq (b e : Nat) : power b e = b ^ e := by
  sorry

def evens (a : Array Int) : Array Int :=
  a.foldl (fun out x => if x % 2 = 0 then out.push x else out) #[]

theorem evens_spec (a : Array Int) :
    (evens a).all (· % 2 = 0) ∧ a.all (fun x => x % 2 = 0 → x ∈ evens a) := by
  sorry

def hasGap (a : Array Int) : Bool := Id.run do
  let mut found := false
  for i in [1:a.size] do
    if a[i - 1]! + 1 < a[i]! then found := true
  return found

theorem hasGap_iff (a : Array Int) :
    hasGap a ↔ ∃ i, i + 1 < a.size ∧ a[i]! + 1 < a[i + 1]! := by
  sorry

def sums (a : Array Int) : Array Int :=
  let rec go (i : Nat) (sum : Int) (out : Array Int) : Array Int :=
    if i < a.size then go (i + 1) (sum + a[i]!) (out.push (sum + a[i]!)) else out
  go 0 0 #[]

theorem sums_spec (a : Array Int) :
    (sums a).size = a.size ∧ ∀ i < a.size, (sums a)[i]! = (a.toList.take (i + 1)).sum := by
  sorry
