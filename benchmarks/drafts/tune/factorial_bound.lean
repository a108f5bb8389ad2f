def fact : Nat → Nat
  | 0 => 1
  | n + 1 => (n + 1) * fact n

theorem fact_pos (n : Nat) : 0 < fact n := by
  induction n with
  | zero => simp [fact]
  | succ n ih => unfold fact; positivity

theorem pow_le_fact (n : Nat) : 2 ^ n ≤ fact (n + 1) := by
  induction n with
  | zero => simp [fact]
  | succ n ih =>
    rw [pow_succ, fact]
    have h : 2 ≤ n + 1 + 1 := by omega
    calc 2 ^ n * 2 ≤ fact (n + 1) * (n + 1 + 1) := Nat.mul_le_mul ih h
      _ = (n + 1 + 1) * fact (n + 1) := mul_comm _ _
