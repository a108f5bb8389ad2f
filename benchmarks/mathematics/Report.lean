import Mathlib

/-!
Model-written exercises of a first course in mathematics. They are only for reporting: nothing is
tuned on them.
-/

open Finset Function

def HasLimit (u : ℕ → ℝ) (L : ℝ) : Prop := ∀ ε : ℝ, 0 < ε → ∃ N : ℕ, ∀ n, N ≤ n → |u n - L| < ε

def IsCauchy (u : ℕ → ℝ) : Prop := ∀ ε : ℝ, 0 < ε → ∃ N : ℕ, ∀ m n, N ≤ m → N ≤ n → |u m - u n| < ε

def UniformlyCont (f : ℝ → ℝ) : Prop :=
  ∀ ε : ℝ, 0 < ε → ∃ δ : ℝ, 0 < δ ∧ ∀ x y, |x - y| < δ → |f x - f y| < ε

theorem cauchy_of_limit (u : ℕ → ℝ) (L : ℝ) (h : HasLimit u L) : IsCauchy u := by
  sorry

theorem limit_unique (u : ℕ → ℝ) (L M : ℝ) (hL : HasLimit u L) (hM : HasLimit u M) : L = M := by
  sorry

theorem limit_abs (u : ℕ → ℝ) (L : ℝ) (h : HasLimit u L) : HasLimit (fun n => |u n|) |L| := by
  sorry

theorem uniformly_sub (f g : ℝ → ℝ) (hf : UniformlyCont f) (hg : UniformlyCont g) :
    UniformlyCont fun x => f x - g x := by
  sorry

theorem reciprocal_limit : HasLimit (fun n => 1 / (n + 1)) 0 := by
  sorry

theorem unique_solution : ∃! x : ℚ, 3 * x + 4 = 9 := by
  sorry

theorem shear_surjective : Surjective fun p : ℤ × ℤ => (p.1 + p.2, p.2) := by
  sorry

theorem injective_of_twice (f : ℕ → ℕ) (h : ∀ n, f (f n) = n + 2) : Injective f := by
  sorry

theorem image_diff_preimage {X Y : Type} (f : X → Y) (A : Set X) (B : Set Y) :
    f '' (A \ f ⁻¹' B) = f '' A \ B := by
  sorry

theorem eq_of_union_inter {X : Type} (A B C : Set X) (h₁ : A ∪ B = A ∪ C) (h₂ : A ∩ B = A ∩ C) : B = C := by
  sorry

theorem five_dvd (n : ℤ) : 5 ∣ n ^ 5 - n := by
  sorry

theorem odd_of_odd_cube (n : ℕ) (h : Odd (n ^ 3)) : Odd n := by
  sorry

theorem nine_dvd (n : ℕ) : 9 ∣ 4 ^ n + 15 * n + 8 := by
  sorry

theorem no_solution (x y : ℤ) : x ^ 2 ≠ 3 * y + 2 := by
  sorry

theorem consecutive_coprime (n : ℕ) : Nat.gcd (2 * n + 1) (3 * n + 2) = 1 := by
  sorry

theorem cubes_of_zero_sum (a b c : ℝ) (h : a + b + c = 0) : a ^ 3 + b ^ 3 + c ^ 3 = 3 * a * b * c := by
  sorry

theorem partial_fractions (x : ℝ) (h : 1 < x) : 2 / (x ^ 2 - 1) = 1 / (x - 1) - 1 / (x + 1) := by
  sorry

theorem harmonic_le_arithmetic (x y : ℝ) (hx : 0 < x) (hy : 0 < y) : 2 * x * y / (x + y) ≤ (x + y) / 2 := by
  sorry

theorem three_factors (a b c : ℝ) (ha : 0 < a) (hb : 0 < b) (hc : 0 < c) :
    8 * a * b * c ≤ (a + b) * (b + c) * (c + a) := by
  sorry

theorem linear_lt_power (n : ℕ) (hn : 3 ≤ n) : 2 * n + 1 < 2 ^ n := by
  sorry

theorem sum_cubes (n : ℕ) : ∑ k ∈ range (n + 1), (k : ℝ) ^ 3 = (n * (n + 1) / 2) ^ 2 := by
  sorry

theorem sum_factorials (n : ℕ) : ∑ k ∈ range n, k * k.factorial + 1 = n.factorial := by
  sorry

theorem conjugate_power {G : Type} [Group G] (g h : G) (n : ℕ) : (g⁻¹ * h * g) ^ n = g⁻¹ * h ^ n * g := by
  sorry

theorem inverse_commutes {G : Type} [Group G] (x y : G) (h : x * y = y * x) : x⁻¹ * y = y * x⁻¹ := by
  sorry
