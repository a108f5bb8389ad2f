inductive Tree where
  | leaf
  | node (l r : Tree)

def Tree.size : Tree → Nat
  | .leaf => 0
  | .node l r => l.size + r.size + 1

def Tree.height : Tree → Nat
  | .leaf => 0
  | .node l r => max l.height r.height + 1

theorem Tree.size_lt (t : Tree) : t.size < 2 ^ t.height := by
  induction t with
  | leaf => simp [size, height]
  | node l r ihl ihr =>
    simp only [size, height]
    have h1 : 2 ^ l.height ≤ 2 ^ max l.height r.height :=
      Nat.pow_le_pow_right (by norm_num) (le_max_left _ _)
    have h2 : 2 ^ r.height ≤ 2 ^ max l.height r.height :=
      Nat.pow_le_pow_right (by norm_num) (le_max_right _ _)
    rw [pow_succ]
    linarith
