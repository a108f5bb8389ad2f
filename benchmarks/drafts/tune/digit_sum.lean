def digitSum (n : Nat) : Nat := if n < 10 then n else n % 10 + digitSum (n / 10)

theorem digitSum_mod (n : Nat) : digitSum n % 9 = n % 9 := by
  induction' n using Nat.strong_induction_on with n ih
  rw [digitSum]
  split
  · rfl
  · have := ih (n / 10) (by omega)
    omega
