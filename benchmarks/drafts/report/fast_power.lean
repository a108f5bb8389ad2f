def fastPow (b n : Nat) : Nat :=
  if n = 0 then 1
  else if n % 2 = 0 then fastPow (b * b) (n / 2)
  else b * fastPow (b * b) (n / 2)

theorem fastPow_eq (b n : Nat) : fastPow b n = b ^ n := by
  induction n using Nat.strong_induction_on generalizing b with
  | _ n ih =>
    rw [fastPow]
    split_ifs with h0 h1
    · simp [h0]
    · rw [ih (n / 2) (by omega), ← Nat.pow_two, ← Nat.pow_mul]
      congr 1; omega
    · rw [ih (n / 2) (by omega), ← Nat.pow_two, ← Nat.pow_mul, ← Nat.pow_succ']
      congr 1; omega
