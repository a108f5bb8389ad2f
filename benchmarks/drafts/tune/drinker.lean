theorem drinker {α : Type} [Inhabited α] (D : α → Prop) : ∃ x, D x → ∀ y, D y := by
  by_cases h : ∀ y, D y
  · exact ⟨default, fun _ => h⟩
  · -- somebody does not drink
    push_neg at h
    obtain ⟨x, hx⟩ := h
    use x
    intro hd
    contradiction
