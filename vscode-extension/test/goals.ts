/** Lean text that several tests share. `‸` is the cursor. */
export const GAP = "opaque k : Nat\ntheorem gap : k = 7 := by simp\n\n";
export const ONE_SORRY = "theorem t (a b : Nat) (h : a < b) : a + 1 ≤ b + 2 := by\n  ‸sorry\n";
/** True, so that the search runs to its end, and out of reach, so that there are only steps. */
export const FERMAT =
  "theorem t (a b c n : Nat) (h : 2 < n)\n    (e : a ^ n + b ^ n = c ^ n) : a = 0 ∨ b = 0 := by ‸sorry\n";
