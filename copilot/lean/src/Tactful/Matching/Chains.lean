import Tactful.Matching.Facts

/-! Rewrites both sides of an equation until they meet. -/

open Lean Meta

namespace Tactful.Matching

private structure Rewrite where
  name : String
  arguments : Array Expr
  backwards : Bool
  before : Expr
  after : Expr

private def sidesOf (e : Expr) : Option (Expr × Expr) :=
  if e.isEq || e.isAppOfArity ``Iff 2 then some (e.appFn!.appArg!, e.appArg!) else none

/-- Equal for terms that look the same. Lemmas reach one instance by different paths. -/
private partial def appearance (e : Expr) : MetaM UInt64 := do
  if let some n := e.nat? then return hash n
  let head := if e.isApp then e.getAppFn.constName?.elim (hash e.getAppFn) hash else hash e
  (← visibleParts e).foldlM (init := head) fun all part => mixHash all <$> appearance part

private def rewritesOf (facts : Array Fact) (term : Expr) : MetaM (Array Rewrite) :=
  facts.flatMapM fun fact => do
    let some (left, right) := sidesOf fact.conclusion | return #[]
    #[(left, right, false), (right, left, true)].flatMapM fun (pattern, result, backwards) => do
      if pattern.isMVar then return #[]
      whenFits pattern term do
        let some arguments ← fact.arguments.run | return #[]
        if arguments.any (·.2) then return #[]
        return #[{ name := fact.name, arguments := arguments.map (·.1), backwards, before := term, after := ← plain result }]

/-- Each rewrite with the whole side after it. -/
private abbrev Path := Array (Rewrite × Expr)

/-- Breadth first, so that the chain is a shortest one. -/
private def meet (facts : Array Fact) (left right : Expr) (steps most : Nat) : MetaM (Option (Path × Path)) := do
  let mut known : ExprMap (Array Rewrite) := {}
  let mut reached : Std.HashMap (Bool × UInt64) Path := {}
  reached := (reached.insert (true, ← appearance left) #[]).insert (false, ← appearance right) #[]
  let mut pending : Array (Bool × Expr × Path) := #[(true, left, #[]), (false, right, #[])]
  for i in [:most] do
    let some (isLeft, side, path) := pending[i]? | break
    for term in ← visibleTerms #[side] do
      unless known.contains term do known := known.insert term (← rewritesOf facts term)
      for rewrite in known.getD term #[] do
        let next := side.replace fun part => if part == term then rewrite.after else none
        let (key, path) := (← appearance next, path.push (rewrite, next))
        if let some other := reached[(!isLeft, key)]? then
          return some (if isLeft then (path, other) else (other, path))
        unless reached.contains (isLeft, key) do
          reached := reached.insert (isLeft, key) path
          if path.size < steps then pending := pending.push (isLeft, next, path)
  return none

/- Both sides, and for each the rewrites that lead to the common term. -/
initialize registerQuery "chain" fun params goal => withNewMCtxDepth do
  let some goal := goal | throwError "no goal"
  let some (left, right) := sidesOf (← plain (← goal.getType)) | return .null
  let facts := (← localFacts) ++ (← lemmaFacts params)
  let number (name : String) : MetaM Nat := ofExcept (params.getObjValAs? Nat name)
  let some paths ← meet facts left right (← number "steps") (← number "most") | return .null
  toJson <$> [(left, paths.1), (right, paths.2)].mapM fun (side, path) => do
    return (← print side, ← path.mapM fun (rewrite, next) => do
      return Json.mkObj [("name", rewrite.name), ("arguments", toJson (← rewrite.arguments.mapM print)),
        ("backwards", rewrite.backwards), ("result", ← print next),
        ("grows", (rewrite.after.find? (· == rewrite.before)).isSome)])

end Tactful.Matching
