structure Queue (α : Type) where
  front : List α
  back : List α

def Queue.toList (q : Queue α) := q.front ++ q.back.reverse
def Queue.push (q : Queue α) (x : α) : Queue α := { q with back := x :: q.back }
def Queue.pop (q : Queue α) : Option (α × Queue α) :=
  match q.front with
  | x :: f => some (x, ⟨f, q.back⟩)
  | [] => match q.back.reverse with
    | [] => none
    | x :: f => some (x, ⟨f, []⟩)

theorem pop_spec (q q' : Queue α) (x : α) (h : q.pop = some (x, q')) : q.toList = x :: q'.toList := by
  unfold Queue.pop at h
  split at h
  case h_1 y f hf =>
    obtain ⟨rfl, rfl⟩ := Option.some.inj h
    simp [Queue.toList, hf]
  case h_2 hf =>
    split at h
    · contradiction
    · aesop (add simp Queue.toList)
