import Mathlib

/-!
Model-written exercises of a first course in mathematics. The search is tuned on these.
-/

open Finset Function

def Converges (a : ℕ → ℝ) (l : ℝ) : Prop := ∀ ε > 0, ∃ N, ∀ n ≥ N, |a n - l| < ε

def ContinuousAtPoint (f : ℝ → ℝ) (c : ℝ) : Prop :=
  ∀ ε > 0, ∃ δ > 0, ∀ x, |x - c| < δ → |f x - f c| < ε

def BoundedAbove (f : ℝ → ℝ) : Prop := ∃ M, ∀ x, f x ≤ M

theorem converges_const (c : ℝ) : Converges (fun _ => c) c := by
  sorry

theorem converges_add {a b : ℕ → ℝ} {l m : ℝ} (ha : Converges a l) (hb : Converges b m) :
    Converges (fun n => a n + b n) (l + m) := by
  sorry

theorem converges_triple {a : ℕ → ℝ} {l : ℝ} (ha : Converges a l) :
    Converges (fun n => 3 * a n) (3 * l) := by
  sorry

theorem squeeze {a b c : ℕ → ℝ} {l : ℝ} (ha : Converges a l) (hc : Converges c l)
    (hab : ∀ n, a n ≤ b n) (hbc : ∀ n, b n ≤ c n) : Converges b l := by
  sorry

theorem eventually_positive {a : ℕ → ℝ} {l : ℝ} (ha : Converges a l) (hl : 0 < l) :
    ∃ N, ∀ n ≥ N, 0 < a n := by
  sorry

theorem limit_le {a : ℕ → ℝ} {l M : ℝ} (ha : Converges a l) (h : ∀ n, a n ≤ M) : l ≤ M := by
  sorry

theorem affine_continuous (c : ℝ) : ContinuousAtPoint (fun x => 4 * x - 7) c := by
  sorry

theorem continuous_sequence {f : ℝ → ℝ} {a : ℕ → ℝ} {c : ℝ} (hf : ContinuousAtPoint f c)
    (ha : Converges a c) : Converges (fun n => f (a n)) (f c) := by
  sorry

theorem le_of_small (x y : ℝ) (h : ∀ ε > 0, x ≤ y + ε) : x ≤ y := by
  sorry

theorem bounded_add {f g : ℝ → ℝ} (hf : BoundedAbove f) (hg : BoundedAbove g) :
    BoundedAbove fun x => f x + g x := by
  sorry

theorem between (a b : ℚ) (h : a < b) : ∃ c, a < c ∧ c < b := by
  sorry

theorem affine_surjective : Surjective fun x : ℝ => 5 * x - 2 := by
  sorry

theorem affine_bijective (a b : ℝ) (ha : a ≠ 0) : Bijective fun x : ℝ => a * x + b := by
  sorry

theorem square_not_injective : ¬ Injective fun x : ℤ => x ^ 2 := by
  sorry

theorem double_not_surjective : ¬ Surjective fun n : ℕ => 2 * n := by
  sorry

theorem surjective_of_comp {α β γ : Type} (f : α → β) (g : β → γ) (h : Surjective (g ∘ f))
    (hg : Injective g) : Surjective f := by
  sorry

theorem image_inter_of_injective {α β : Type} (f : α → β) (hf : Injective f) (s t : Set α) :
    f '' s ∩ f '' t ⊆ f '' (s ∩ t) := by
  sorry

theorem diff_diff_union {α : Type} (s t u : Set α) : s \ (t \ u) = s \ t ∪ s ∩ u := by
  sorry

theorem monotone_combination (f g : ℝ → ℝ) (hf : Monotone f) (hg : Antitone g) :
    Monotone fun x => 2 * f x - g x := by
  sorry

theorem square_mod_four (n : ℤ) : n ^ 2 % 4 = 0 ∨ n ^ 2 % 4 = 1 := by
  sorry

theorem six_dvd (n : ℕ) : 6 ∣ n * (n + 1) * (n + 2) := by
  sorry

theorem three_dvd_of_square (n : ℤ) (h : 3 ∣ n ^ 2) : 3 ∣ n := by
  sorry

theorem odd_square (n : ℤ) (h : Odd n) : 8 ∣ n ^ 2 - 1 := by
  sorry

theorem even_polynomial (n : ℕ) : Even (n ^ 2 + 3 * n + 4) := by
  sorry

theorem dvd_combination (a b c : ℤ) (hb : a ∣ b) (hc : a ∣ c) : a ^ 2 ∣ b ^ 2 + 5 * b * c := by
  sorry

theorem seven_dvd (n : ℕ) : (7 : ℤ) ∣ 9 ^ n - 2 ^ n := by
  sorry

theorem no_square_sum (a b : ℤ) : a ^ 2 + b ^ 2 ≠ 2023 := by
  sorry

theorem sum_of_cubes (x y : ℝ) (h₁ : x + y = 3) (h₂ : x * y = 1) : x ^ 3 + y ^ 3 = 18 := by
  sorry

theorem reciprocal_square (x : ℝ) (hx : x ≠ 0) (h : x + 1 / x = 4) : x ^ 2 + 1 / x ^ 2 = 14 := by
  sorry

theorem quadratic_roots (x : ℝ) (h : x ^ 2 - 5 * x + 6 = 0) : x = 2 ∨ x = 3 := by
  sorry

theorem ratio_sum (a b : ℝ) (ha : 0 < a) (hb : 0 < b) : 2 ≤ a / b + b / a := by
  sorry

theorem cube_inequality (a b : ℝ) (ha : 0 ≤ a) (hb : 0 ≤ b) : a ^ 2 * b + a * b ^ 2 ≤ a ^ 3 + b ^ 3 := by
  sorry

theorem bernoulli (x : ℝ) (hx : 0 ≤ x) (n : ℕ) : 1 + n * x ≤ (1 + x) ^ n := by
  sorry

theorem square_le_power (n : ℕ) (hn : 4 ≤ n) : n ^ 2 ≤ 2 ^ n := by
  sorry

theorem power_lt_factorial (n : ℕ) (hn : 4 ≤ n) : 2 ^ n < n.factorial := by
  sorry

theorem sum_squares (n : ℕ) : 6 * ∑ i ∈ range (n + 1), i ^ 2 = n * (n + 1) * (2 * n + 1) := by
  sorry

theorem telescope (n : ℕ) : ∑ i ∈ range n, (1 : ℚ) / ((i + 1) * (i + 2)) = n / (n + 1) := by
  sorry

theorem sum_powers (n : ℕ) : ∑ i ∈ range n, 2 ^ i = 2 ^ n - 1 := by
  sorry

theorem product_at_least_one {ι : Type} (s : Finset ι) (f : ι → ℕ) : 1 + ∑ i ∈ s, f i ≤ ∏ i ∈ s, (1 + f i) := by
  sorry

theorem commutes_of_squares {G : Type} [Group G] (a b : G) (h : (a * b) ^ 2 = a ^ 2 * b ^ 2) :
    a * b = b * a := by
  sorry

theorem involutions_commute {G : Type} [Group G] (h : ∀ g : G, g * g = 1) (a b : G) : a * b = b * a := by
  sorry

theorem solve_in_group {G : Type} [Group G] (a b c : G) : ∃ x, a * x * b = c := by
  sorry

theorem converges_scaled {a : ℕ → ℝ} {l : ℝ} (c : ℝ) (ha : Converges a l) :
    Converges (fun n => c * a n) (c * l) := by
  sorry

theorem converges_fraction : Converges (fun n => (2 * n + 1) / (n + 3)) 2 := by
  sorry

theorem converges_shifted {a : ℕ → ℝ} {l : ℝ} (ha : Converges a l) : Converges (fun n => a (2 * n + 1)) l := by
  sorry

theorem square_continuous : ContinuousAtPoint (fun x => x ^ 2) 3 := by
  sorry

theorem eventually_bounded {a : ℕ → ℝ} {l : ℝ} (ha : Converges a l) : ∃ N, ∀ n ≥ N, |a n| ≤ |l| + 1 := by
  sorry

theorem unbounded_line : ¬ BoundedAbove fun x => 2 * x + 1 := by
  sorry

theorem polynomial_injective : Injective fun n : ℕ => n ^ 2 + n := by
  sorry

theorem left_inverse_injective {α β : Type} (f : α → β) (g : β → α) (h : g ∘ f = id) : Injective f := by
  sorry

theorem no_surjection {α : Type} (f : α → Set α) : ¬ ∀ s, ∃ a, f a = s := by
  sorry

theorem preimage_image_eq_self {α β : Type} (f : α → β) (h : ∀ s, f ⁻¹' (f '' s) = s) : Injective f := by
  sorry

theorem multiples_of_six : {n : ℤ | 6 ∣ n} = {n | 2 ∣ n} ∩ {n | 3 ∣ n} := by
  sorry

theorem odd_times_odd (m n : ℤ) (hm : Odd m) (hn : Odd n) : 4 ∣ (m + n) * (m - n) := by
  sorry

theorem bezout (n : ℤ) : ∃ a b : ℤ, 7 * a + 5 * b = n := by
  sorry

theorem congruent_square (a : ℤ) (h : a ≡ 3 [ZMOD 7]) : a ^ 2 + a ≡ 5 [ZMOD 7] := by
  sorry

theorem prime_odd (p : ℕ) (hp : p.Prime) (h : 3 < p) : p % 6 = 1 ∨ p % 6 = 5 := by
  sorry

theorem dvd_both (d n : ℕ) (h₁ : d ∣ 4 * n + 3) (h₂ : d ∣ 3 * n + 2) : d = 1 := by
  sorry

theorem no_square_between (n : ℕ) : n ^ 2 ≠ 2 := by
  sorry

theorem positive_root (x : ℝ) (hx : 0 < x) (h : x ^ 2 + x = 6) : x = 2 := by
  sorry

theorem quartic (a b : ℝ) : a ^ 3 * b + a * b ^ 3 ≤ a ^ 4 + b ^ 4 := by
  sorry

theorem reciprocals (a b : ℝ) (ha : 0 < a) (hb : 0 < b) (h : a + b = 1) : 4 ≤ 1 / a + 1 / b := by
  sorry

theorem geometric (x : ℝ) (hx : x ≠ 1) (n : ℕ) : ∑ i ∈ range n, 3 * x ^ i = 3 * (1 - x ^ n) / (1 - x) := by
  sorry

theorem inverse_squares (n : ℕ) :
    ∑ i ∈ range (n + 1), (1 : ℝ) / (i + 1) ^ 2 ≤ 2 - 1 / ((n : ℝ) + 1) := by
  sorry

theorem closed_form (a : ℕ → ℤ) (h₀ : a 0 = 2) (h : ∀ n, a (n + 1) = 3 * a n - 2) (n : ℕ) :
    a n = 3 ^ n + 1 := by
  sorry

theorem functional_equation (f : ℝ → ℝ) (h : ∀ x y, f (x + y) = f x + f y) (x : ℝ) : f (-x) = -f x := by
  sorry
