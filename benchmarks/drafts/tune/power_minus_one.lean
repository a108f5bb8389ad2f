theorem four_pow_mod (n : Nat) : ∃ k, 4 ^ n = 3 * k + 1 := by
  induction' n with n ih
  · exact ⟨0, rfl⟩
  · cases' ih with k hk
    use 4 * k + 1
    rw [pow_succ, hk]
    ring
