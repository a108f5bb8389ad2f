theorem dvd_combination (d a b x y : Int) (ha : d ∣ a) (hb : d ∣ b) : d ∣ a * x + b * y := by
  obtain ⟨p, hp⟩ := ha
  obtain ⟨q, hq⟩ := hb
  exists p * x + q * y
  rw [hp, hq]
  ring
