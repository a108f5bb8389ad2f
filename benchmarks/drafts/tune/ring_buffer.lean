def next (cap i : Nat) : Nat := if i + 1 = cap then 0 else i + 1

theorem next_eq_mod (cap i : Nat) (h : i < cap) : next cap i = (i + 1) % cap := by
  unfold next
  by_cases hc : i + 1 = cap
  · simp [hc]
  · simp only [hc, if_false]
    symm
    apply Nat.mod_eq_of_lt
    exact lt_of_le_of_ne h hc
