theorem stamps (n : Nat) (h : 8 ≤ n) : ∃ a b, n = 3 * a + 5 * b := by
  have hm : n % 3 = 0 ∨ n % 3 = 1 ∨ n % 3 = 2 := by omega
  rcases hm with h0 | h1 | h2
  · use n / 3, 0; omega
  · use (n - 10) / 3, 2; omega
  · use (n - 5) / 3, 1; omega
