def revAux : List α → List α → List α
  | [], acc => acc
  | x :: xs, acc => revAux xs (x :: acc)

theorem revAux_eq (xs acc : List α) : revAux xs acc = xs.reverse ++ acc := by
  induction xs with
  | nil => rfl
  | cons x xs ih =>
    simp only [revAux]
    rw [ih]
    simp

theorem revAux_length (xs : List α) : (revAux xs []).length = xs.length := by
  rw [revAux_eq, List.append_nil, List.length_reverse xs]
