def MySet (α : Type) := α → Prop
def union (s t : MySet α) : MySet α := fun x => s x ∨ t x
def inter (s t : MySet α) : MySet α := fun x => s x ∧ t x

theorem inter_union (s t u : MySet α) : inter s (union t u) = union (inter s t) (inter s u) := by
  ext x
  simp only [inter, union]
  tauto
