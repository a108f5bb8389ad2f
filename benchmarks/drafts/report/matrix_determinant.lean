structure M2 where
  (a b c d : Int)

def M2.mul (m n : M2) : M2 := ⟨m.a * n.a + m.b * n.c, m.a * n.b + m.b * n.d, m.c * n.a + m.d * n.c, m.c * n.b + m.d * n.d⟩
def M2.det (m : M2) : Int := m.a * m.d - m.b * m.c

theorem det_mul (m n : M2) : (m.mul n).det = m.det * n.det := by
  simp only [M2.mul, M2.det]
  ring

theorem mul_assoc' (m n k : M2) : (m.mul n).mul k = m.mul (n.mul k) := by
  simp only [M2.mul, M2.mk.injEq]
  refine ⟨?_, ?_, ?_, ?_⟩ <;> ring
