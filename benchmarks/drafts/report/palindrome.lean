inductive Pal : List α → Prop where
  | nil : Pal []
  | single (a) : Pal [a]
  | wrap (a) {l} : Pal l → Pal (a :: l ++ [a])

theorem pal_append_reverse (l : List α) : Pal (l ++ l.reverse) := by
  induction l with
  | nil => exact Pal.nil
  | cons a l ih =>
    have : a :: l ++ (a :: l).reverse = a :: (l ++ l.reverse) ++ [a] := by simp
    rw [this]
    exact Pal.wrap ih
