inductive A | k (n : Nat) | v (x : String) | add (a b : A)

def A.ev (s : String → Nat) : A → Nat
  | k n => n
  | v x => s x
  | add a b => a.ev s + b.ev s

def A.vars : A → List String
  | k _ => []
  | v x => [x]
  | add a b => a.vars ++ b.vars

theorem ev_agree (s t : String → Nat) (e : A) (h : ∀ x ∈ e.vars, s x = t x) : e.ev s = e.ev t := by
  induction e with
  | k n => rfl
  | v x => exact h x (List.mem_singleton_self x)
  | add a b iha ihb =>
    simp only [A.ev]
    rw [iha (fun x hx => h x (List.mem_append_left hx)), ihb (fun x hx => h x (List.mem_append_right hx))]
