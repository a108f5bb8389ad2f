structure Bank where
  a : Nat
  b : Nat

def transfer (s : Bank) (amt : Nat) : Option Bank :=
  if amt ≤ s.a then some ⟨s.a - amt, s.b + amt⟩ else none

theorem transfer_total (s t : Bank) (amt : Nat) (h : transfer s amt = some t) : t.a + t.b = s.a + s.b := by
  unfold transfer at h
  split_ifs at h with hle
  injection h with h
  subst h
  dsimp
  omega
