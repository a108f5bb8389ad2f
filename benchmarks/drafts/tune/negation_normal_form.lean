inductive Form where
  | atom (n : Nat) | neg (f : Form) | conj (f g : Form) | disj (f g : Form)

def Form.holds (v : Nat → Bool) : Form → Bool
  | atom n => v n
  | neg f => !f.holds v
  | conj f g => f.holds v && g.holds v
  | disj f g => f.holds v || g.holds v

def Form.dual : Form → Form
  | atom n => neg (atom n)
  | neg f => f
  | conj f g => disj f.dual g.dual
  | disj f g => conj f.dual g.dual

theorem holds_dual (v) (f : Form) : f.dual.holds v = !f.holds v := by
  induction f with
  | atom n => rfl
  | neg f ih => simp [Form.dual, Form.holds]
  | conj f g ihf ihg => simp only [Form.dual, Form.holds, ihf, ihg, Bool.not_and_distrib]
  | disj f g ihf ihg => simp only [Form.dual, Form.holds, ihf, ihg, Bool.not_or_distrib]
