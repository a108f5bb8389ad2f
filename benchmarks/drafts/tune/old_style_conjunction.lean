theorem swap_exists (p q : Nat → Prop) (h : ∃ n, p n ∧ q n) : (∃ n, q n) ∧ ∃ n, p n := by
  cases h with n hn
  cases hn with hp hq
  split
  · existsi n; exact hq
  · existsi n; exact hp
