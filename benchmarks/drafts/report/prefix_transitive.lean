def IsPre (p l : List α) : Prop := ∃ t, l = p ++ t

theorem isPre_antisymm {a b : List α} (h1 : IsPre a b) (h2 : IsPre b a) : a = b := by
  obtain ⟨s, hs⟩ := h1
  obtain ⟨t, ht⟩ := h2
  have l1 := congr_arg List.length hs
  have l2 := congr_arg List.length ht
  rw [List.length_append] at l1 l2
  have : s = [] := List.length_eq_zero.mp (by linarith)
  simp [hs, this]
