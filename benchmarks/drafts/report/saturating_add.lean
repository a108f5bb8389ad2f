def satAdd (cap a b : Nat) : Nat := min (a + b) cap

theorem satAdd_mono (cap a a' b : Nat) (h : a ≤ a') : satAdd cap a b ≤ satAdd cap a' b := by
  unfold satAdd
  apply min_le_min
  · exact add_le_add_right h b
  · exact le_refl cap
