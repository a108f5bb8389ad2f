def ceilDiv (a b : Nat) : Nat := (a + b - 1) / b

theorem le_ceilDiv_mul (a b : Nat) (hb : 0 < b) : a ≤ b * ceilDiv a b := by
  unfold ceilDiv
  set m := a + b - 1 with hm
  have h1 := Nat.div_add_mod m b
  have h2 := Nat.mod_lt m hb
  omega
