def isqrtFrom (n k : Nat) : Nat := if (k + 1) * (k + 1) ≤ n then isqrtFrom n (k + 1) else k
termination_by n - k
decreasing_by
  have : k + 1 ≤ (k + 1) * (k + 1) := by nlinarith
  omega

theorem isqrtFrom_sq_le (n k : Nat) (h : k * k ≤ n) : isqrtFrom n k * isqrtFrom n k ≤ n := by
  fun_induction isqrtFrom n k with
  | case1 k hk ih => exact ih hk
  | case2 k hk => exact h
