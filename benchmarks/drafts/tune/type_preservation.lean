inductive Ty | nat | bool
inductive Term | num (n : Nat) | tt | add (a b : Term) | isZero (a : Term)
inductive Val | n (k : Nat) | b (v : Bool)

inductive HasTy : Term → Ty → Prop
  | num : HasTy (.num n) .nat
  | tt : HasTy .tt .bool
  | add : HasTy a .nat → HasTy b .nat → HasTy (.add a b) .nat
  | isZero : HasTy a .nat → HasTy (.isZero a) .bool

def eval : Term → Option Val
  | .num n => some (.n n)
  | .tt => some (.b true)
  | .add a b => match eval a, eval b with
    | some (.n x), some (.n y) => some (.n (x + y))
    | _, _ => none
  | .isZero a => match eval a with
    | some (.n x) => some (.b (x == 0))
    | _ => none

theorem eval_nat {t : Term} (h : HasTy t .nat) : ∃ k, eval t = some (.n k) := by
  induction t with
  | num n => exact ⟨n, rfl⟩
  | tt => cases h
  | add a b iha ihb =>
    cases' h with _ _ _ ha hb
    obtain ⟨x, hx⟩ := iha ha
    obtain ⟨y, hy⟩ := ihb hb
    use x + y
    simp [eval, hx, hy]
  | isZero a _ => cases h
