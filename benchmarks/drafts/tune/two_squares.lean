theorem two_mul_le_sq (a b : Int) : 2 * a * b ≤ a * a + b * b := by
  have h : 0 ≤ (a - b) * (a - b) := mul_self_nonneg (a - b)
  have e : (a - b) * (a - b) = a * a - 2 * a * b + b * b := by ring
  linarith
