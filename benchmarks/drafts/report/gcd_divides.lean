def myGcd (a b : Nat) : Nat := if h : a = 0 then b else myGcd (b % a) a
termination_by a
decreasing_by exact Nat.mod_lt _ (Nat.pos_of_ne_zero h)

theorem myGcd_dvd (a b : Nat) : myGcd a b ∣ a ∧ myGcd a b ∣ b := by
  induction a, b using myGcd.induct with
  | case1 b => rw [myGcd]; simp
  | case2 a b h ih =>
    rw [myGcd, dif_neg h]
    obtain ⟨h1, h2⟩ := ih
    exact ⟨h2, (Nat.dvd_mod_iff h1).mp h2⟩
