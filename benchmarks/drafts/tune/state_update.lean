def State := String → Nat
def State.set (s : State) (x : String) (v : Nat) : State := fun y => if y = x then v else s y

theorem set_comm (s : State) (x y : String) (a b : Nat) (h : x ≠ y) :
    (s.set x a).set y b = (s.set y b).set x a := by
  funext z
  simp only [State.set]
  split_ifs with h1 h2
  · exact absurd (h2.symm.trans h1) h
  all_goals rfl
