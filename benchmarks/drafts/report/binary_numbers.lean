def toNat : List Bool → Nat
  | [] => 0
  | b :: bs => (if b then 1 else 0) + 2 * toNat bs

def incr : List Bool → List Bool
  | [] => [true]
  | false :: bs => true :: bs
  | true :: bs => false :: incr bs

theorem toNat_incr (bs : List Bool) : toNat (incr bs) = toNat bs + 1 := by
  induction bs with
  | nil => rfl
  | cons b bs ih =>
    cases b
    · simp [incr, toNat, add_comm]
    · simp [incr, toNat, ih]; ring_nf

theorem toNat_lt (bs : List Bool) : toNat bs < 2 ^ bs.length := by
  induction bs with
  | nil => decide
  | cons b bs ih => simp only [toNat, List.length_cons, pow_succ]; split <;> linarith
