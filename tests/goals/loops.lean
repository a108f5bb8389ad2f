def square (n : Nat) : Nat := Id.run do
  let mut s := 0
  for i in [0:n] do
    s := s + 2 * i + 1
  return s

theorem square_eq (n : Nat) : square n = n * n := by
  sorry

def tally (a : Array Nat) : Nat := Id.run do
  let mut large := 0
  let mut small := 0
  for i in [0:a.size] do
    if a[i]! > 3 then large := large + 1 else small := small + 1
  return large + small

theorem tally_eq (a : Array Nat) : tally a = a.size := by
  sorry

def least (xs : List Int) (x : Int) : Int := xs.foldl min x

theorem least_mem (xs : List Int) (x : Int) : least xs x = x ∨ least xs x ∈ xs := by
  sorry
