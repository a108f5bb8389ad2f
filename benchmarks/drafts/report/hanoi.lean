def hanoi : Nat → Nat → Nat → Nat → List (Nat × Nat)
  | 0, _, _, _ => []
  | n + 1, a, b, c => hanoi n a c b ++ [(a, c)] ++ hanoi n b a c

theorem length_hanoi (n a b c : Nat) : (hanoi n a b c).length = 2 ^ n - 1 := by
  induction n generalizing a b c with
  | zero => rfl
  | succ n ih =>
    simp only [hanoi, List.length_append, ih, List.length_singleton]
    have : 1 ≤ 2 ^ n := Nat.one_le_two_pow n
    rw [pow_succ]
    omega
