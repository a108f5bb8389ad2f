def divide (a b : Nat) : Nat := if 0 < b ∧ b ≤ a then divide (a - b) b + 1 else 0

theorem divide_mul_le (a b : Nat) : divide a b * b ≤ a := by
  induction a using Nat.strongRecOn with
  | ind a ih =>
    unfold divide
    split_ifs with h
    · have := ih (a - b) (by omega)
      rw [add_mul, one_mul]
      omega
    · simp
