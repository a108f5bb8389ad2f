theorem sq_le_two_pow (n : Nat) (h : 4 ≤ n) : n * n ≤ 2 ^ n := by
  induction n, h using Nat.le_induction with
  | base => norm_num
  | succ n hn ih =>
    have : 4 * n ≤ n * n := Nat.mul_le_mul_right n hn
    rw [pow_succ]
    nlinarith
