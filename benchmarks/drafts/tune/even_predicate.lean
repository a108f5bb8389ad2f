inductive Ev : Nat → Prop where
  | zero : Ev 0
  | add_two {n} : Ev n → Ev (n + 2)

theorem ev_iff (n : Nat) : Ev n ↔ ∃ k, n = 2 * k := by
  constructor
  · intro h
    induction h with
    | zero => use 0
    | add_two _ ih =>
      cases' ih with k hk
      use k + 1
      linarith
  · rintro ⟨k, rfl⟩
    induction k with
    | zero => exact Ev.zero
    | succ k ih => exact Ev.add_two ih
