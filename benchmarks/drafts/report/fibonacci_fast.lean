def fib : Nat → Nat
  | 0 => 0
  | 1 => 1
  | n + 2 => fib n + fib (n + 1)

def fibIter : Nat → Nat → Nat → Nat
  | 0, a, _ => a
  | n + 1, a, b => fibIter n b (a + b)

theorem fibIter_spec (n k : Nat) : fibIter n (fib k) (fib (k + 1)) = fib (n + k) := by
  induction n generalizing k with
  | zero => simp [fibIter]
  | succ n ih =>
    rw [fibIter]
    have : fib k + fib (k + 1) = fib (k + 1 + 1) := by rw [fib]
    rw [this, ih (k + 1)]
    congr 1
    ring
