class Grp (G : Type) extends Mul G where
  e : G
  inv : G → G
  assoc : ∀ a b c : G, a * b * c = a * (b * c)
  e_mul : ∀ a : G, e * a = a
  inv_mul : ∀ a : G, inv a * a = e

open Grp in
theorem left_cancel [Grp G] (a b c : G) (h : a * b = a * c) : b = c := by
  have h2 : inv a * (a * b) = inv a * (a * c) := by rw [h]
  rw [assoc, assoc, inv_mul, e_mul, e_mul] at h2
  exact h2
