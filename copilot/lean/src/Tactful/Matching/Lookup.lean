import Lean.Linter.Deprecated
import Tactful.Matching.Facts
import Tactful.Premises.Statement

/-!
All lemmas in scope whose conclusion may be the goal, as `exact?` finds them.

`exact?` itself first builds a tree of the whole library, which stays in memory and cannot be
interrupted. This reads the statements where they lie, in the mapped `.olean` files, and keeps only a
pointer to each.
-/

open Lean Meta

namespace Tactful.Matching

/-- What a conclusion has to have, unless it has a variable there. -/
private inductive Shape where
  /-- An instance, a proof or a binder, which only unification can compare. -/
  | anything
  /-- The goal as it stands, and with reducible definitions unfolded. -/
  | either (one other : Shape)
  | call (head : Name) (arguments : Array Shape)
  | literal (value : Expr)
  deriving Inhabited

/-- `≥`, `>` and `≠` are spelt out. -/
private def standard (e : Expr) : Expr :=
  match e with
  | .app (.app (.app (.app (.const ``GE.ge levels) type) order) a) b => mkApp4 (.const ``LE.le levels) type order b a
  | .app (.app (.app (.app (.const ``GT.gt levels) type) order) a) b => mkApp4 (.const ``LT.lt levels) type order b a
  | .app (.app (.app (.const ``Ne levels) type) a) b => .app (.const ``Not []) (mkApp3 (.const ``Eq levels) type a b)
  | _ => e

private partial def shapeOf (depth : Nat) (e : Expr) : MetaM Shape := do
  let e := standard e.cleanupAnnotations
  if e.isLit then return .literal e
  if e.getAppFn.isFVar then return .call .anonymous #[]
  let (depth + 1, some head) := (depth, e.getAppFn.constName?) | return .anything
  let parameters := (← getFunInfoNArgs e.getAppFn e.getAppNumArgs).paramInfo
  let shape := Shape.call head <| ← e.getAppArgs.zipIdx.mapM fun (argument, i) => do
    if parameters[i]?.any (·.isInstImplicit) || (← isProof argument) then return .anything
    shapeOf depth argument
  let unfolded ← whnfR e
  if unfolded == e then return shape
  return .either shape (← shapeOf depth unfolded)

/-- `n + 1`, `n.succ` and a numeral may be the same number. -/
private def mayBeSameNumber (stated wanted : Name) : Bool :=
  let spellings := [``Nat.succ, ``HAdd.hAdd, ``OfNat.ofNat]
  stated == ``Nat.succ && spellings.contains wanted || wanted == ``Nat.succ && spellings.contains stated
    || stated == ``HAdd.hAdd && wanted == ``OfNat.ofNat

/-- How many of the pattern's symbols the shape has, if it may be an instance of the pattern. -/
private partial def Shape.fit (shape : Shape) (pattern : Expr) : Option Nat :=
  let pattern := standard pattern.cleanupAnnotations
  match shape, pattern.getAppFn with
  | .either one other, _ => one.fit pattern <|> other.fit pattern
  | .literal value, .lit _ => if value == pattern then some 0 else none
  | .call head arguments, .const name _ =>
    if name != head then (if mayBeSameNumber name head then some 0 else none)
    else if pattern.getAppNumArgs != arguments.size then none
    else (arguments.zip pattern.getAppArgs).foldlM (init := 1) fun total (part, argument) =>
      (total + ·) <$> part.fit argument
  | .call .., .forallE .. | .call .., .sort _ => none
  | _, _ => some 0

private def mirrored (e : Expr) : Option Expr :=
  if e.isEq || e.isAppOfArity ``Iff 2 || e.isAppOfArity ``Ne 3 then
    some (mkApp2 e.appFn!.appFn! e.appArg! e.appFn!.appArg!) else none

private structure Hit where
  name : Name
  /-- `mp` or `mpr` for one direction of an equivalence. -/
  part : String
  mirrored : Bool
  fit : Nat

/-- What a lemma can prove, each with the `part` that does. -/
private def conclusionsOf (type : Expr) : List (String × Expr) :=
  let conclusion := type.getForallBody.cleanupAnnotations
  if conclusion.isAppOfArity ``Iff 2
  then [("", conclusion), ("mp", conclusion.appArg!), ("mpr", conclusion.appFn!.appArg!)] else [("", conclusion)]

private def hitsIn (shapes : List (Shape × Bool)) (hits : Array Hit) (info : ConstantInfo) : Array Hit := Id.run do
  let mut hits := hits
  for (part, pattern) in conclusionsOf info.type do
    for (shape, mirrored) in shapes do
      if let some (fit + 1) := shape.fit pattern then hits := hits.push { name := info.name, part, mirrored, fit }
  return hits

/-- A worker's imports never change. -/
initialize importedByHead : IO.Ref (Option (Std.HashMap Name (Array ConstantInfo))) ← IO.mkRef none

private def importedWith (head : Name) : CoreM (Array ConstantInfo) := do
  if let some known ← importedByHead.get then return known.getD head #[]
  let mut found : Std.HashMap Name (Array ConstantInfo) := {}
  for module in (← getEnv).header.moduleData do
    Core.checkInterrupted
    for info in module.constants do
      if Premises.isUserFacing info.name then
        for key in ((conclusionsOf info.type).filterMap (standard ·.2 |>.getAppFn.constName?)).eraseDups do
          found := found.alter key fun others => some ((others.getD #[]).push info)
  importedByHead.set found
  return found.getD head #[]

/-- How many conditions are left that no hypothesis states, if the lemma applies. -/
private def Hit.conditions (hit : Hit) (target : Expr) : MetaM (Array Nat) := do
  let (unknowns, infos, conclusion) ← forallMetaTelescope (← inferType (← mkConstWithFreshMVarLevels hit.name))
  let conclusion := conclusion.cleanupAnnotations
  let (pattern, given) := match hit.part with
    | "mp" => (conclusion.appArg!, #[conclusion.appFn!.appArg!])
    | "mpr" => (conclusion.appFn!.appArg!, #[conclusion.appArg!])
    | _ => (conclusion, #[])
  unless ← withReducibleAndInstances (isDefEq pattern target) do return #[]
  let mut conditions := given
  for (unknown, info) in unknowns.zip infos do
    let type ← instantiateMVars (← inferType unknown)
    if !(← instantiateMVars unknown).isMVar then continue
    if info.isInstImplicit then
      if !type.hasExprMVar && (← synthInstance? type).isNone then return #[]
    else if ← isProp type then conditions := conditions.push type
  let stated ← hypotheses
  return #[(← conditions.filterM fun type =>
    not <$> stated.anyM fun h => withReducibleAndInstances (isDefEq type h.type)).size]

/- The lemmas that apply, of the `most` that say the most about the goal. -/
initialize registerQuery "lookup" fun params goal => do
  let some goal := goal | throwError "no goal"
  let (env, target) := (← getEnv, ← plain (← goal.getType))
  let other := mirrored target
  let shapes := (← shapeOf 8 target, false) :: (← other.toList.mapM fun e => return (← shapeOf 8 e, true))
  let heads := [target, ← whnfR target].filterMap (standard · |>.getAppFn.constName?)
  let mut hits := env.constants.foldStage2 (s := #[]) fun hits _ info => hitsIn shapes hits info
  for head in heads.eraseDups do
    hits := (← importedWith head).foldl (hitsIn shapes) hits
  let offered := hits.filter fun hit =>
    Premises.isUserFacing hit.name && env.contains hit.name && !Linter.isDeprecated env hit.name
  let most ← ofExcept (params.getObjValAs? Nat "most")
  toJson <$> ((offered.qsort (·.fit > ·.fit)).extract 0 most).flatMapM fun hit => do
    let conditions ← withNewMCtxDepth <|
      tryCatchRuntimeEx (hit.conditions (if hit.mirrored then other.getD target else target)) fun _ => pure #[]
    conditions.mapM fun count => do
      let written := privateToUserName (← unresolveNameGlobalAvoidingLocals hit.name)
      return Json.mkObj [("name", toString written), ("part", hit.part), ("mirrored", hit.mirrored),
        ("conditions", toJson count)]

end Tactful.Matching
