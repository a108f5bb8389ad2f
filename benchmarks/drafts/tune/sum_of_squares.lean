def sumSq : Nat → Nat
  | 0 => 0
  | n + 1 => sumSq n + (n + 1) * (n + 1)

theorem six_mul_sumSq (n : Nat) : 6 * sumSq n = n * (n + 1) * (2 * n + 1) := by
  induction n with
  | zero => rfl
  | succ k ih =>
    calc 6 * sumSq (k + 1) = 6 * sumSq k + 6 * ((k + 1) * (k + 1)) := by rw [sumSq, Nat.mul_add]
      _ = k * (k + 1) * (2 * k + 1) + 6 * ((k + 1) * (k + 1)) := by rw [ih]
      _ = (k + 1) * (k + 1 + 1) * (2 * (k + 1) + 1) := by ring
