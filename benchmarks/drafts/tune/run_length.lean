def expand : List (Nat × α) → List α
  | [] => []
  | (n, x) :: r => List.replicate n x ++ expand r

def push [DecidableEq α] (x : α) : List (Nat × α) → List (Nat × α)
  | [] => [(1, x)]
  | (n, y) :: r => if x = y then (n + 1, y) :: r else (1, x) :: (n, y) :: r

theorem expand_push [DecidableEq α] (x : α) (r : List (Nat × α)) : expand (push x r) = x :: expand r := by
  match r with
  | [] => rfl
  | (n, y) :: r =>
    unfold push
    by_cases h : x = y
    · rw [if_pos h]
      simp [expand, h, List.replicate_add_one]
    · rw [if_neg h]
      simp [expand]
