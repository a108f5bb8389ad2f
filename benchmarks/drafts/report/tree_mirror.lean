inductive Tree (α : Type) where
  | leaf : Tree α
  | node : Tree α → α → Tree α → Tree α

def Tree.mirror : Tree α → Tree α
  | leaf => leaf
  | node l x r => node r.mirror x l.mirror

def Tree.toList : Tree α → List α
  | leaf => []
  | node l x r => l.toList ++ x :: r.toList

theorem Tree.toList_mirror (t : Tree α) : t.mirror.toList = t.toList.reverse := by
  induction t with
  | leaf => rfl
  | node l x r ihl ihr =>
    simp only [mirror, toList]
    rw [ihl, ihr, List.reverse_append, List.reverse_cons, List.append_assoc]
