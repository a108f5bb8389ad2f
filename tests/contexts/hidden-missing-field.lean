-- expect: silence
theorem t (p : Prop) : p ↔ p := ⟨fun H => by ass‸⟩
