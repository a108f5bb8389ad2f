def upTo (lo hi : Nat) : List Nat := if lo ≤ hi then lo :: upTo (lo + 1) hi else []
termination_by hi - lo

theorem mem_upTo (lo hi x : Nat) : x ∈ upTo lo hi ↔ lo ≤ x ∧ x ≤ hi := by
  fun_induction upTo lo hi with
  | case1 lo h ih => simp [ih]; omega
  | case2 lo h => simp; omega
