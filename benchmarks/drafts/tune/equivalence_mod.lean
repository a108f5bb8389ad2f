def Cong (m a b : Int) : Prop := ∃ k, a - b = m * k

theorem cong_equivalence (m : Int) : Equivalence (Cong m) where
  refl a := ⟨0, by ring⟩
  symm := by
    rintro a b ⟨k, hk⟩
    use -k
    linarith
  trans := by
    rintro a b c ⟨k, hk⟩ ⟨l, hl⟩
    use k + l
    rw [mul_add]
    linarith
