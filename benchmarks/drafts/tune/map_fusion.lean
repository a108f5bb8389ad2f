def mymap (f : α → β) : List α → List β
  | [] => []
  | x :: xs => f x :: mymap f xs

theorem mymap_append (f : α → β) (a b : List α) : mymap f (a ++ b) = mymap f a ++ mymap f b := by
  induction a with
  | nil => rfl
  | cons x xs ih => simp_rw [List.cons_append, mymap, ih, List.cons_append]

theorem mymap_reverse (f : α → β) (l : List α) : mymap f l.reverse = (mymap f l).reverse := by
  induction l with
  | nil => rfl
  | cons x xs ih => rw [List.reverse_cons, mymap_append, ih]; simp [mymap]
