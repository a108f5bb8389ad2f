-- expect: silence
theorem t (n : Nat) : n ≤ n + 1 := by
  exact Nat.le_succ
  ‸
    n
