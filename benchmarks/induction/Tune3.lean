/-! Model-written statements that need a lemma or a generalisation. The search was tuned on these. -/

def sum : Nat → Nat → Nat | 0, b => b | a + 1, b => sum a b + 1
def prod : Nat → Nat → Nat | 0, _ => 0 | a + 1, b => sum b (prod a b)
def fac : Nat → Nat | 0 => 1 | n + 1 => prod (n + 1) (fac n)
def facOnto : Nat → Nat → Nat | 0, r => r | n + 1, r => facOnto n (prod (n + 1) r)
def half : Nat → Nat | 0 => 0 | 1 => 0 | n + 2 => half n + 1
def isEven : Nat → Bool | 0 => true | 1 => false | n + 2 => isEven n
def cat : List α → List α → List α | [], ys => ys | x :: xs, ys => x :: cat xs ys
def size : List α → Nat | [] => 0 | _ :: xs => size xs + 1
def back : List α → List α | [] => [] | x :: xs => cat (back xs) [x]
def shunt : List α → List α → List α | [], r => r | x :: xs, r => shunt xs (x :: r)
def after : Nat → List α → List α | 0, xs => xs | _ + 1, [] => [] | n + 1, _ :: xs => after n xs
def roll : Nat → List α → List α
  | 0, xs => xs
  | _ + 1, [] => []
  | n + 1, x :: xs => roll n (cat xs [x])
def among (a : Nat) : List Nat → Bool | [] => false | x :: xs => a == x || among a xs
def within : List Nat → List Nat → Bool | [], _ => true | x :: xs, ys => among x ys && within xs ys
def either : List Nat → List Nat → List Nat
  | [], ys => ys
  | x :: xs, ys => if among x ys then either xs ys else x :: either xs ys
def both : List Nat → List Nat → List Nat
  | [], _ => []
  | x :: xs, ys => if among x ys then x :: both xs ys else both xs ys
def glueBack : List (List α) → List α | [] => [] | l :: ls => cat (glueBack ls) (back l)
def glueOnto : List (List α) → List α → List α
  | [], r => r
  | l :: ls, r => glueOnto ls (shunt l r)

example (n : Nat) : facOnto n 1 = fac n := by sorry
example (a b : Nat) : prod (sum a a) b = prod a (sum b b) := by sorry
example (xs ys : List α) : half (size (cat xs (cat ys xs))) = half (size ys) + size xs := by sorry
example (xs ys : List α) : isEven (size (shunt xs ys)) = isEven (sum (size ys) (size xs)) := by sorry
example (xs ys : List α) : back (shunt (back xs) ys) = cat (back ys) (back xs) := by sorry
example (xs ys : List α) : shunt (shunt xs ys) [] = cat (shunt ys []) xs := by sorry
example (a b c : Nat) (xs : List α) :
    after a (after b (after c xs)) = after b (after c (after a xs)) := by sorry
example (n : Nat) (xs : List α) : size (roll n (back xs)) = size xs := by sorry
example (xs ys : List α) : roll (size ys) (cat (back ys) xs) = cat xs (back ys) := by sorry
example (xs : List Nat) : within xs xs = true := by sorry
example (xs : List Nat) : both xs xs = xs := by sorry
example (xs ys : List Nat) : within (both xs ys) (either ys xs) = true := by sorry
example (a n : Nat) (xs : List Nat) : among a (after n (back xs)) → among a xs := by sorry
example (ls : List (List α)) : glueOnto ls [] = glueBack ls := by sorry
example : Function.Injective (back (α := α)) := by sorry
example : (back ∘ back : List α → List α) = id := by sorry

def slot (a : Nat) : List Nat → List Nat
  | [] => [a]
  | x :: xs => if a < x then a :: x :: xs else x :: slot a xs
def line : List Nat → List Nat | [] => [] | x :: xs => slot x (line xs)
def Neat : List Nat → Prop | x :: y :: xs => x ≤ y ∧ Neat (y :: xs) | _ => True
def neat : List Nat → Bool | [] => true | [_] => true | x :: y :: xs => x ≤ y && neat (y :: xs)
def tidy : List Nat → Bool
  | [] => true
  | x :: xs => match xs with | [] => true | y :: _ => x ≤ y && tidy xs

example (xs : List Nat) : Neat (line xs) := by sorry
example (xs : List Nat) : neat (line (back xs)) := by sorry
example (xs : List Nat) : tidy (line xs) = true := by sorry
example (xs : List Nat) (h : neat xs) : size (line xs) = size xs ∧ neat (after 1 xs) := by sorry
