inductive Exp where
  | lit (n : Nat) | var (i : Nat) | plus (a b : Exp) | times (a b : Exp)

def Exp.eval (env : Nat → Nat) : Exp → Nat
  | lit n => n
  | var i => env i
  | plus a b => a.eval env + b.eval env
  | times a b => a.eval env * b.eval env

def mkPlus : Exp → Exp → Exp
  | .lit 0, b => b
  | .lit m, .lit n => .lit (m + n)
  | a, b => .plus a b

def Exp.fold : Exp → Exp
  | plus a b => mkPlus a.fold b.fold
  | times a b => times a.fold b.fold
  | e => e

theorem eval_mkPlus (env) (a b : Exp) : (mkPlus a b).eval env = a.eval env + b.eval env := by
  cases a <;> cases b <;> simp [mkPlus, Exp.eval]

theorem eval_fold (env) (e : Exp) : e.fold.eval env = e.eval env := by
  induction e <;> simp_all [Exp.fold, Exp.eval, eval_mkPlus]
