theorem bernoulli (x n : Nat) : 1 + n * x ≤ (1 + x) ^ n := by
  induction n with
  | zero => norm_num
  | succ n ih =>
    calc 1 + (n + 1) * x ≤ (1 + n * x) * (1 + x) := by nlinarith [Nat.zero_le (n * x * x)]
      _ ≤ (1 + x) ^ n * (1 + x) := by gcongr
      _ = (1 + x) ^ (n + 1) := by rw [pow_succ]
