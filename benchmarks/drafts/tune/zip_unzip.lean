def unzip' : List (α × β) → List α × List β
  | [] => ([], [])
  | (a, b) :: r => let (as, bs) := unzip' r; (a :: as, b :: bs)

theorem zip_unzip' (l : List (α × β)) : List.zip (unzip' l).1 (unzip' l).2 = l := by
  induction l with
  | nil => rfl
  | cons p r ih =>
    cases' p with a b
    simp only [unzip']
    rw [List.zip_cons, ih]
