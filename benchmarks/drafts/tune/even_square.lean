def IsEven (n : Nat) : Prop := ∃ k, n = 2 * k

theorem even_mul_succ (n : Nat) : IsEven (n * (n + 1)) := by
  induction n with
  | zero => use 0
  | succ n ih =>
    obtain ⟨k, hk⟩ := ih
    use k + n + 1
    nlinarith [hk]
