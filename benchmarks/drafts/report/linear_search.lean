def findIdx (p : α → Bool) : List α → Option Nat
  | [] => none
  | x :: xs => if p x then some 0 else (findIdx p xs).map (· + 1)

theorem findIdx_lt (p : α → Bool) (l : List α) (i : Nat) (h : findIdx p l = some i) : i < l.length := by
  induction l generalizing i with
  | nil => contradiction
  | cons x xs ih =>
    simp only [findIdx] at h
    by_cases hp : p x = true
    · simp [hp] at h
      subst h
      exact Nat.succ_pos _
    · simp [hp] at h
      obtain ⟨j, hj, rfl⟩ := h
      exact Nat.succ_lt_succ (ih hj)
