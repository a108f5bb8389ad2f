theorem no_descent (f : Nat → Nat) : ¬ ∀ n, f (n + 1) < f n := by
  intro h
  -- each step loses at least one
  have key : ∀ n, f n + n ≤ f 0 := by
    intro n
    induction n with
    | zero => simp
    | succ n ih => linarith [h n]
  specialize key (f 0 + 1)
  linarith
