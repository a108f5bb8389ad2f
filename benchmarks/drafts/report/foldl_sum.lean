theorem foldl_add (l : List Nat) (a : Nat) : l.foldl (· + ·) a = a + l.foldr (· + ·) 0 := by
  induction l generalizing a with
  | nil => rfl
  | cons x xs ih =>
    rw [List.foldl_cons, List.foldr_cons, ih]
    exact add_assoc a x _
