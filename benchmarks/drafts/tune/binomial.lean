def choose : Nat → Nat → Nat
  | _, 0 => 1
  | 0, _ + 1 => 0
  | n + 1, k + 1 => choose n k + choose n (k + 1)

theorem choose_zero_of_lt : ∀ n k, n < k → choose n k = 0 := by
  intro n
  induction n with
  | zero => intro k hk; cases k; contradiction; rfl
  | succ n ih =>
    intro k hk
    obtain ⟨j, rfl⟩ := Nat.exists_eq_succ_of_ne_zero (by linarith : k ≠ 0)
    rw [choose, ih j (by linarith), ih (j + 1) (by linarith)]

theorem choose_self (n : Nat) : choose n n = 1 := by
  induction n with
  | zero => rfl
  | succ n ih => rw [choose, ih, choose_zero_of_lt n (n + 1) (lt_add_one n)]
