def LexLt (p q : Nat × Nat) : Prop := p.1 < q.1 ∨ (p.1 = q.1 ∧ p.2 < q.2)

theorem lexLt_trans {p q r} (h1 : LexLt p q) (h2 : LexLt q r) : LexLt p r := by
  rcases h1 with h1 | ⟨e1, h1⟩ <;> rcases h2 with h2 | ⟨e2, h2⟩
  · left; exact lt_trans h1 h2
  · left; rwa [← e2]
  · left; rwa [e1]
  · right; exact ⟨e1.trans e2, h1.trans h2⟩
