theorem dvd_consecutive (d n : Nat) (h1 : d ∣ n) (h2 : d ∣ n + 1) : d = 1 := by
  have h : d ∣ n + 1 - n := Nat.dvd_sub' h2 h1
  rw [Nat.add_sub_cancel_left] at h
  exact Nat.eq_one_of_dvd_one h
