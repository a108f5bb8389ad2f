def countOcc (a : Nat) : List Nat → Nat
  | [] => 0
  | x :: xs => (if x = a then 1 else 0) + countOcc a xs

theorem countOcc_pos (a : Nat) (l : List Nat) : 0 < countOcc a l ↔ a ∈ l := by
  induction l with
  | nil => simp [countOcc]
  | cons x xs ih =>
    simp only [countOcc, List.mem_cons]
    split_ifs with h
    · simp [h]
    · rw [zero_add, ih]
      constructor
      · exact Or.inr
      · rintro (h' | h')
        · exact absurd h'.symm h
        · exact h'
