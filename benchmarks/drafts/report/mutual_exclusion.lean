inductive Pc | idle | waiting | critical

structure Sys where
  p : Pc
  q : Pc
  lock : Bool

inductive Next : Sys → Sys → Prop
  | ask {q l} : Next ⟨.idle, q, l⟩ ⟨.waiting, q, l⟩
  | enter {q} : Next ⟨.waiting, q, false⟩ ⟨.critical, q, true⟩
  | leave {q l} : Next ⟨.critical, q, l⟩ ⟨.idle, q, false⟩

def Safe (s : Sys) : Prop := (s.p = .critical ∨ s.q = .critical → s.lock = true) ∧ ¬ (s.p = .critical ∧ s.q = .critical)

theorem safe_next {s t} (h : Safe s) (n : Next s t) : Safe t := by
  unfold Safe at *
  cases n <;> simp at * <;> tauto
