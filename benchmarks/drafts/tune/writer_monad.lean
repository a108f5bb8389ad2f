structure Writer (α : Type) where
  val : α
  log : List String

def Writer.bind (m : Writer α) (f : α → Writer β) : Writer β := ⟨(f m.val).val, m.log ++ (f m.val).log⟩
def Writer.pure (a : α) : Writer α := ⟨a, []⟩

theorem bind_assoc' (m : Writer α) (f : α → Writer β) (g : β → Writer γ) :
    (m.bind f).bind g = m.bind (fun a => (f a).bind g) := by
  ext
  · rfl
  · simp [Writer.bind, List.append_assoc]
