inductive Re | eps | chr (c : Char) | alt (a b : Re) | seq (a b : Re)

inductive Matches : Re → List Char → Prop
  | eps : Matches .eps []
  | chr c : Matches (.chr c) [c]
  | left : Matches a w → Matches (.alt a b) w
  | right : Matches b w → Matches (.alt a b) w
  | seq : Matches a u → Matches b v → Matches (.seq a b) (u ++ v)

def nullable : Re → Bool
  | .eps => true
  | .chr _ => false
  | .alt a b => nullable a || nullable b
  | .seq a b => nullable a && nullable b

theorem nullable_of_matches {r w} (h : Matches r w) (hw : w = []) : nullable r = true := by
  induction h with
  | eps => rfl
  | chr c => contradiction
  | left _ ih => simp [nullable, ih hw]
  | right _ ih => simp [nullable, ih hw]
  | seq _ _ ih1 ih2 =>
    obtain ⟨h1, h2⟩ := List.append_eq_nil.mp hw
    simp [nullable, ih1 h1, ih2 h2]
