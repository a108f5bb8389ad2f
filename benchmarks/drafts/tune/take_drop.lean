def myTake : Nat → List α → List α
  | 0, _ => []
  | _, [] => []
  | n + 1, x :: xs => x :: myTake n xs

theorem length_myTake (n : Nat) (l : List α) : (myTake n l).length = min n l.length := by
  induction n generalizing l with
  | zero => simp [myTake]
  | succ n ih =>
    cases l with
    | nil => simp [myTake]
    | cons x xs =>
      simp only [myTake, List.length_cons, ih]
      exact (min_add_add_right n xs.length 1).symm
