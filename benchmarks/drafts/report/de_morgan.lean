theorem not_forall_imp {α : Type} (p q : α → Prop) (h : ¬ ∀ x, p x → q x) : ∃ x, p x ∧ ¬ q x := by
  by_contra hne
  push_neg at hne
  apply h
  intro x hx
  exact hne x hx
