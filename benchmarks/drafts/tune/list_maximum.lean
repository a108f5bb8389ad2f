def maxList : List Nat → Nat
  | [] => 0
  | x :: xs => max x (maxList xs)

theorem le_maxList (l : List Nat) : ∀ x ∈ l, x ≤ maxList l := by
  induction l with
  | nil => intro x hx; exact absurd hx (List.not_mem_nil x)
  | cons y ys ih =>
    intro x hx
    rw [maxList]
    cases' List.mem_cons.mp hx with h h
    · subst h; exact le_max_left _ _
    · exact le_trans (ih x h) (le_max_right _ _)
