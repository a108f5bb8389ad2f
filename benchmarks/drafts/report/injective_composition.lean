def Inj (f : α → β) := ∀ a b, f a = f b → a = b
def Surj (f : α → β) := ∀ b, ∃ a, f a = b

theorem surj_comp {f : α → β} {g : β → γ} (hf : Surj f) (hg : Surj g) : Surj (g ∘ f) := by
  intro c
  obtain ⟨b, hb⟩ := hg c
  obtain ⟨a, ha⟩ := hf b
  use a
  simp [Function.comp, ha, hb]

theorem inj_of_comp {f : α → β} {g : β → γ} (h : Inj (g ∘ f)) : Inj f := by
  intro a b hab
  apply h
  exact congr_arg g hab
