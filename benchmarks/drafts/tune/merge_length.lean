def merge : List Nat → List Nat → List Nat
  | [], ys => ys
  | xs, [] => xs
  | x :: xs, y :: ys => if x ≤ y then x :: merge xs (y :: ys) else y :: merge (x :: xs) ys
termination_by xs ys => xs.length + ys.length

theorem length_merge (xs ys : List Nat) : (merge xs ys).length = xs.length + ys.length := by
  induction xs, ys using merge.induct with
  | case1 ys => simp [merge]
  | case2 xs h => simp [merge]
  | case3 x xs y ys h ih => simp [merge, h, ih]; ring
  | case4 x xs y ys h ih => simp [merge, h, ih]; ring
