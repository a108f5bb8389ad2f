def sumOdd : Nat → Nat
  | 0 => 0
  | n + 1 => sumOdd n + (2 * n + 1)

theorem sumOdd_eq (n : Nat) : sumOdd n = n ^ 2 := by
  induction' n with k ih
  · rfl
  · simp only [sumOdd, ih]
    ring
