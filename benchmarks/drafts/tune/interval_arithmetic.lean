structure Iv where
  lo : Int
  hi : Int

def Iv.Has (i : Iv) (x : Int) : Prop := i.lo ≤ x ∧ x ≤ i.hi
def Iv.sub (i j : Iv) : Iv := ⟨i.lo - j.hi, i.hi - j.lo⟩
def Iv.scale (c : Int) (i : Iv) : Iv := ⟨c * i.lo, c * i.hi⟩

theorem has_sub {i j : Iv} {x y : Int} (hx : i.Has x) (hy : j.Has y) : (i.sub j).Has (x - y) := by
  obtain ⟨h1, h2⟩ := hx
  obtain ⟨h3, h4⟩ := hy
  constructor <;> simp [Iv.sub] <;> linarith

theorem has_scale {i : Iv} {x c : Int} (hc : 0 ≤ c) (hx : i.Has x) : (i.scale c).Has (c * x) :=
  ⟨mul_le_mul_of_nonneg_left hx.1 hc, mul_le_mul_of_nonneg_left hx.2 hc⟩
