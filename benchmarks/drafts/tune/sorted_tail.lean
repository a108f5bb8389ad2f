inductive Sorted : List Nat → Prop where
  | nil : Sorted []
  | one (x) : Sorted [x]
  | cons {x y l} : x ≤ y → Sorted (y :: l) → Sorted (x :: y :: l)

theorem Sorted.head_le {x : Nat} {l : List Nat} (h : Sorted (x :: l)) : ∀ y ∈ l, x ≤ y := by
  induction l generalizing x with
  | nil => simp
  | cons z zs ih =>
    intro y hy
    cases h with
    | cons hxz hs =>
      rcases hy with rfl | hy
      · exact hxz
      · exact le_trans hxz (ih hs y hy)
