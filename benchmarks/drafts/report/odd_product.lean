def IsOdd (n : Int) : Prop := ∃ k, n = 2 * k + 1

theorem odd_mul {a b : Int} (ha : IsOdd a) (hb : IsOdd b) : IsOdd (a * b) := by
  rcases ha with ⟨m, rfl⟩
  rcases hb with ⟨n, rfl⟩
  -- (2m+1)(2n+1) = 2(2mn+m+n)+1
  refine ⟨2 * m * n + m + n, ?_⟩
  ring
