theorem involution_bijective (f : α → α) (h : ∀ x, f (f x) = x) :
    (∀ a b, f a = f b → a = b) ∧ ∀ b, ∃ a, f a = b := by
  refine ⟨fun a b hab => ?_, fun b => ⟨f b, h b⟩⟩
  apply_fun f at hab
  rwa [h, h] at hab
