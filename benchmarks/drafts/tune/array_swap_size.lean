def fillFrom (a : Array Nat) (i v : Nat) : Array Nat :=
  if h : i < a.size then fillFrom (a.set i v) (i + 1) v else a
termination_by a.size - i

theorem size_fillFrom (a : Array Nat) (i v : Nat) : (fillFrom a i v).size = a.size := by
  unfold fillFrom
  split
  · rw [size_fillFrom, Array.size_set]
  · rfl
