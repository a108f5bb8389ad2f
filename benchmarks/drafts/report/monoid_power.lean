structure Mon (M : Type) where
  op : M → M → M
  one : M
  assoc : ∀ a b c, op (op a b) c = op a (op b c)
  op_one : ∀ a, op a one = a

def Mon.pow (m : Mon M) (a : M) : Nat → M
  | 0 => m.one
  | n + 1 => m.op (m.pow a n) a

theorem Mon.pow_add (m : Mon M) (a : M) (i j : Nat) : m.pow a (i + j) = m.op (m.pow a i) (m.pow a j) := by
  induction j with
  | zero => simp [Mon.pow, m.op_one]
  | succ j ih =>
    rw [Nat.add_succ]
    unfold Mon.pow
    rw [ih, m.assoc]
