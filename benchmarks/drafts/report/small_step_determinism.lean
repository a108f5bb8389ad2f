inductive Tm where
  | tru | fls | ite (c t e : Tm)

inductive Step : Tm → Tm → Prop where
  | ifTrue {t e} : Step (.ite .tru t e) t
  | ifFalse {t e} : Step (.ite .fls t e) e
  | cond {c c' t e} : Step c c' → Step (.ite c t e) (.ite c' t e)

theorem step_det {a b c : Tm} (h1 : Step a b) (h2 : Step a c) : b = c := by
  induction h1 generalizing c with
  | ifTrue => cases h2; rfl; contradiction
  | ifFalse => cases h2; rfl; contradiction
  | cond h ih =>
    cases h2 with
    | cond h' => rw [ih h']
    | ifTrue => cases h
    | ifFalse => exact absurd h (by aesop)
