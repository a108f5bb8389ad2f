theorem cantor {α : Type} (f : α → α → Prop) : ¬ ∀ s, ∃ a, f a = s := by
  intro h
  -- the diagonal set
  obtain ⟨a, ha⟩ := h (fun x => ¬ f x x)
  have key : f a a ↔ ¬ f a a := by
    conv_lhs => rw [ha]
  tauto
