def allSome : List (Option α) → Option (List α)
  | [] => some []
  | none :: _ => none
  | some x :: r => (allSome r).map (x :: ·)

theorem allSome_length {l : List (Option α)} {r : List α} (h : allSome l = some r) : r.length = l.length := by
  induction l generalizing r with
  | nil => simp [allSome] at h; simp [← h]
  | cons o l ih =>
    cases o with
    | none => simp [allSome] at h
    | some x =>
      rw [allSome, Option.map_eq_some'] at h
      obtain ⟨r', h1, rfl⟩ := h
      simp [ih h1]
