def subsets : List α → List (List α)
  | [] => [[]]
  | x :: xs => subsets xs ++ (subsets xs).map (x :: ·)

theorem subsets_sublist (l s : List α) (h : s ∈ subsets l) : s.Sublist l := by
  induction l generalizing s with
  | nil => simp [subsets] at h; simp [h]
  | cons x xs ih =>
    simp only [subsets, List.mem_append, List.mem_map] at h
    rcases h with h | ⟨t, ht, rfl⟩
    · exact List.Sublist.cons (ih s h)
    · exact List.Sublist.cons_cons (ih t ht)
