inductive Star (r : α → α → Prop) : α → α → Prop where
  | refl (a) : Star r a a
  | step {a b c} : r a b → Star r b c → Star r a c

theorem Star.trans {r : α → α → Prop} {a b c} (h1 : Star r a b) (h2 : Star r b c) : Star r a c := by
  induction h1 with
  | refl => exact h2
  | step hab _ ih => exact Star.step hab ih

theorem Star.symm {r : α → α → Prop} (hs : ∀ a b, r a b → r b a) {a b} (h : Star r a b) : Star r b a := by
  induction h with
  | refl => exact Star.refl
  | step hab _ ih => exact ih.trans (Star.step (hs hab) (Star.refl _))
