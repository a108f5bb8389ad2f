def iabs (x : Int) : Int := if x < 0 then -x else x

theorem iabs_triangle (x y : Int) : iabs (x + y) ≤ iabs x + iabs y := by
  unfold iabs
  split_ifs <;> linarith

theorem iabs_mul_self (x : Int) : iabs x * iabs x = x * x := by
  unfold iabs
  split
  · exact neg_mul_neg x x
  · rfl
