inductive N | z | s (n : N)

def N.add : N → N → N
  | a, z => a
  | a, s b => s (add a b)

theorem N.z_add (a : N) : add z a = a := by
  induction a with
  | z => rfl
  | s a ih => simp [add, ih]

theorem N.add_comm (a b : N) : add a b = add b a := by
  induction b with
  | z => rw [z_add]; rfl
  | s b ih =>
    have s_add : ∀ x y, add (s x) y = s (add x y) := by
      intro x y
      induction' y with y hy
      · rfl
      · simp only [add]; rw [hy]
    rw [s_add, ← ih]
