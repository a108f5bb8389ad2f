def qsort : List Nat → List Nat
  | [] => []
  | p :: xs => qsort (xs.filter (· < p)) ++ p :: qsort (xs.filter (· ≥ p))
termination_by l => l.length
decreasing_by
  all_goals simp_wf
  all_goals exact Nat.lt_succ_of_le (List.length_filter_le _ _)

theorem qsort_singleton (a : Nat) : qsort [a] = [a] := by
  rfl
