def ack : Nat → Nat → Nat
  | 0, n => n + 1
  | m + 1, 0 => ack m 1
  | m + 1, n + 1 => ack m (ack (m + 1) n)

theorem lt_ack (m n : Nat) : n < ack m n := by
  induction m, n using ack.induct with
  | case1 n => simp [ack]
  | case2 m ih => rw [ack]; linarith
  | case3 m n ih1 ih2 =>
    rw [ack]
    exact lt_of_le_of_lt ih1 ih2
