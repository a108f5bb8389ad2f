def log2 (n : Nat) : Nat := if n ≤ 1 then 0 else log2 (n / 2) + 1

theorem pow_log2_le (n : Nat) (h : 0 < n) : 2 ^ log2 n ≤ n := by
  induction n using log2.induct with
  | case1 n hn => unfold log2; simp [hn]; exact h
  | case2 n hn ih =>
    unfold log2
    rw [if_neg hn, pow_succ]
    have := ih (by omega)
    have h2 := Nat.div_mul_le_self n 2
    nlinarith
