inductive BST where
  | nil | node (l : BST) (k : Nat) (r : BST)

def BST.insert (x : Nat) : BST → BST
  | nil => node nil x nil
  | node l k r => if x < k then node (l.insert x) k r else if k < x then node l k (r.insert x) else node l k r

def BST.has (x : Nat) : BST → Bool
  | nil => false
  | node l k r => if x < k then l.has x else if k < x then r.has x else true

theorem has_insert (x : Nat) (t : BST) : (t.insert x).has x = true := by
  induction t with
  | nil => simp [BST.insert, BST.has]
  | node l k r ihl ihr =>
    rcases lt_trichotomy x k with h | h | h
    · simp [BST.insert, BST.has, h, ihl]
    · simp [BST.insert, BST.has, h]
    · simp [BST.insert, BST.has, h, not_lt_of_gt h, ihr]
