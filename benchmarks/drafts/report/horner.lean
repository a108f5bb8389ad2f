def horner (x : Int) : List Int → Int
  | [] => 0
  | c :: cs => c + x * horner x cs

def addPoly : List Int → List Int → List Int
  | [], q => q
  | p, [] => p
  | a :: p, b :: q => (a + b) :: addPoly p q

theorem horner_add (x : Int) (p q : List Int) : horner x (addPoly p q) = horner x p + horner x q := by
  induction p generalizing q with
  | nil => simp [addPoly, horner]
  | cons a p ih =>
    cases q with
    | nil => simp [addPoly, horner]
    | cons b q =>
      simp only [addPoly, horner, ih]
      ring
