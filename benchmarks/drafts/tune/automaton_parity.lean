def runDfa (s : Bool) : List Bool → Bool
  | [] => s
  | b :: bs => runDfa (xor s b) bs

theorem runDfa_parity (s : Bool) (l : List Bool) : runDfa s l = xor s (l.count true % 2 == 1) := by
  induction l generalizing s with
  | nil => simp [runDfa]
  | cons b bs ih =>
    rw [runDfa, ih]
    rcases Nat.mod_two_eq_zero_or_one (bs.count true) with h | h <;>
      cases b <;> cases s <;> simp [List.count_cons, h, Nat.add_mod] <;> norm_num
