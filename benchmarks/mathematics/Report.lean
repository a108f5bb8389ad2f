import Mathlib
/-! Twenty-four first-year university exercises in analysis, number theory, sets, algebra, sums and groups (model-written). -/

namespace CourseExercises

/-! ## Analysis -/

def SeqLimit (a : ℕ → ℝ) (l : ℝ) : Prop :=
  ∀ ε > 0, ∃ N : ℕ, ∀ n ≥ N, |a n - l| < ε

def FunLimit (f : ℝ → ℝ) (c l : ℝ) : Prop :=
  ∀ ε > 0, ∃ δ > 0, ∀ x, 0 < |x - c| → |x - c| < δ → |f x - l| < ε

example (a b : ℕ → ℝ) (l m : ℝ) (ha : SeqLimit a l) (hb : SeqLimit b m) :
    SeqLimit (fun n => a n - b n) (l - m) := by
  sorry

example (a : ℕ → ℝ) (l c : ℝ) (ha : SeqLimit a l) (hc : ∀ n, a n ≤ c) : l ≤ c := by
  sorry

example : SeqLimit (fun n => (2 * (n : ℝ) + 1) / ((n : ℝ) + 3)) 2 := by
  sorry

example : FunLimit (fun x => 5 * x - 4) 2 6 := by
  sorry

example : FunLimit (fun x => x ^ 2 + x) 1 2 := by
  sorry

/-! ## Number theory -/

example (n : ℕ) : 7 ∣ 3 ^ (2 * n + 1) + 2 ^ (n + 2) := by
  sorry

example (a b : ℤ) (h : 3 ∣ a ^ 2 + b ^ 2) : 3 ∣ a ∧ 3 ∣ b := by
  sorry

example (n : ℕ) : Nat.Coprime (5 * n + 3) (7 * n + 4) := by
  sorry

example (p : ℕ) (hp : p.Prime) (h : 3 < p) : p ^ 2 % 12 = 1 := by
  sorry

/-! ## Sets and functions -/

example {α β γ : Type} (f : α → β) (g : β → γ) (h : Function.Injective (g ∘ f))
    (hf : Function.Surjective f) : Function.Injective g := by
  sorry

example {α β : Type} (f : α → β) :
    Function.Injective f ↔ ∀ s t : Set α, f '' (s ∩ t) = f '' s ∩ f '' t := by
  sorry

example : Function.Bijective (fun p : ℝ × ℝ => (p.1 + p.2, p.1 - 2 * p.2)) := by
  sorry

/-! ## Algebraic identities and equations -/

example (x : ℝ) (hx : x ≠ 0) (h : x + 1 / x = 4) : x ^ 3 + 1 / x ^ 3 = 52 := by
  sorry

example (a b c : ℝ) (h : a ^ 2 + b ^ 2 + c ^ 2 = a * b + b * c + c * a) : a = b ∧ b = c := by
  sorry

example (f : ℝ → ℝ) (h : ∀ x, f x + 2 * f (1 - x) = 3 * x) : ∀ x, f x = 2 - 3 * x := by
  sorry

/-! ## Inequalities -/

example (a b : ℝ) (ha : 0 < a) (hb : 0 < b) : 4 / (a + b) ≤ 1 / a + 1 / b := by
  sorry

example (a b c : ℝ) (ha : 0 ≤ a) (hb : 0 ≤ b) (hc : 0 ≤ c) :
    8 * a * b * c ≤ (a + b) * (b + c) * (c + a) := by
  sorry

example (n : ℕ) (hn : 5 ≤ n) : n ^ 2 < 2 ^ n := by
  sorry

/-! ## Finite sums -/

example (n : ℕ) :
    ∑ k ∈ Finset.range n, (1 : ℝ) / ((2 * k + 1) * (2 * k + 3)) = n / (2 * n + 1) := by
  sorry

example (n : ℕ) : ∑ k ∈ Finset.range n, (k + 1) * (k + 1).factorial + 1 = (n + 1).factorial := by
  sorry

example (n : ℕ) : ∑ k ∈ Finset.range n, (1 : ℝ) / ((k : ℝ) + 1) ^ 2 < 2 := by
  sorry

/-! ## Groups -/

example {G : Type} [Group G] (h : ∀ a b : G, (a * b) ^ 2 = a ^ 2 * b ^ 2) (a b : G) :
    a * b = b * a := by
  sorry

example {G : Type} [Group G] (a b : G) (n : ℕ) (h : (a * b) ^ n = 1) : (b * a) ^ n = 1 := by
  sorry

example {G : Type} [Group G] (H K : Subgroup G) (h : ∀ g : G, g ∈ H ∨ g ∈ K) :
    H = ⊤ ∨ K = ⊤ := by
  sorry

end CourseExercises
