import Lean.Meta.AppBuilder
import Lean.Meta.Tactic.Util
import Lean.Util.CollectLevelParams
import Lean.Util.ForEachExpr
import Tactful.Compat
import Tactful.Query

/-! Looks for small values that make a goal false. The kernel checks them, so no code is run. -/

open Lean Meta

namespace Tactful

private abbrev SampleM := StateRefT StdGen MetaM

private def below (n : Nat) : SampleM Nat :=
  modifyGet (randNat · 0 (n - 1))

/-- A value of a type made of numbers, functions and inductive types. -/
private partial def sample (literals : Array Nat) (size : Nat) (type : Expr) : SampleM Expr := do
  let number : SampleM Nat := do
    if size > 2 && !literals.isEmpty && (← below 3) == 0 then
      return literals[← below literals.size]! + (← below 3) - 1
    below (size + 1)
  if type.isConstOf ``Int then return toExpr (((← number) : Int) * (2 * (← below 2) - 1))
  if type.isConstOf ``String then return toExpr (#["", "a", "b", "ab"][← below 4]!)
  if type.isConstOf ``Char then return toExpr (Char.ofNat (97 + (← below 3)))
  if type.isConstOf ``Nat then return mkNatLit (← number)
  let unfolded ← whnfD type
  if let .forallE _ domain range _ := unfolded then
    if range.hasLooseBVars then throwError "dependent function"
    let body ← if domain == range && (← below 2) == 0 then pure (.bvar 0) else sample literals size range
    return .lam `x domain body .default
  let .const name levels := unfolded.getAppFn | throwError "no values"
  let info ← getConstInfoInduct name
  if [``Fin, ``BitVec, ``Rat, ``UInt8, ``UInt16, ``UInt32, ``UInt64].contains name then
    return ← mkNumeral type (← number)
  let constructors ← info.ctors.toArray.mapM fun c =>
    return mkAppN (.const c levels) (unfolded.getAppArgs.take info.numParams)
  let recursive (c : Expr) : MetaM Nat := do forallTelescope (← inferType c) fun fields _ =>
    return (← fields.filterM fun f => return (← inferType f).getUsedConstants.any info.all.contains).size
  let stop := size == 0 || (info.isRec && (← below (size + 1)) == 0)
  let fitting ← constructors.filterM fun c => return !info.isRec || ((← recursive c) == 0) == stop
  if fitting.isEmpty || info.numIndices > 0 then throwError "no values"
  let mut value := fitting[← below fitting.size]!
  let smaller := (size - 1) / max 1 (← recursive value)
  while true do
    let .forallE _ field _ _ ← whnfD (← inferType value) | break
    if ← isProp field then throwError "no values"
    let inner := field.getUsedConstants.any info.all.contains
    value := value.app (← withIncRecDepth <| sample literals (if inner then smaller else size) field)
  return value

private structure Claim where
  /-- A function from the variables to whether every hypothesis holds and the goal fails. -/
  test : Expr
  /-- The names of the variables, and whether each stands for a proposition. -/
  names : Array (Name × Bool)
  types : Array Name

private partial def claim (statement : Expr) (ignored : Array Name) (variables facts : Array Expr := #[])
    (names : Array (Name × Bool) := #[]) (types : Array Name := #[]) : MetaM Claim := do
  let .forallE name type body info := (← whnfR statement).cleanupAnnotations
    | let test ← mkLambdaFVars variables (← mkDecide (facts.foldr mkAnd (mkNot statement)))
      return { test, names, types }
  let type := type.cleanupAnnotations
  let next (value : Expr) variables facts names types :=
    claim (body.instantiate1 value) ignored variables facts names types
  if type.isProp then
    withLocalDeclD name (mkConst ``Bool) fun b => do
      next (← mkEq b (toExpr true)) (variables.push b) facts (names.push (name, true)) types
  else if type.isSort then next (mkConst ``Nat) variables facts names (types.push name)
  else if info.isInstImplicit then next (← synthInstance type) variables facts names types
  else if ← isProp type then
    if body.hasLooseBVars then throwError "the statement depends on a proof"
    claim body ignored variables (if ignored.contains name then facts else facts.push type) names types
  else withLocalDeclD name type fun x => next x (variables.push x) facts (names.push (name, false)) types

/-- The closed statement of a goal. -/
private def closed (goal : MVarId) : MetaM Expr := do
  let variables := (← getLCtx).foldl (init := #[]) fun all d =>
    if d.isImplementationDetail then all else all.push d.toExpr
  mkForallFVars variables (← goal.getType)

/-- Bounds in a statement are where it tends to be false. -/
private def bounds (statement : Expr) : MetaM (Array Nat) := do
  let found ← IO.mkRef (#[] : Array Nat)
  statement.forEach fun e => if let .lit (.natVal n) := e then found.modify (·.push n) else pure ()
  return (← found.get).filter (· ≥ 10)

private def search (statement : Expr) (params : Json) : MetaM Json := do
  let statement ← zetaReduce (← instantiateMVars statement)
  let levels := (collectLevelParams {} statement).params.toList
  let statement := statement.instantiateLevelParams levels (levels.map fun _ => .zero)
  if statement.hasMVar || statement.hasFVar || statement.hasSorry then return .null
  let ignored := (← ofExcept (params.getObjValAs? (Array String) "ignore")).map Name.mkSimple
  let samples ← ofExcept (params.getObjValAs? Nat "samples")
  let bounds ← bounds statement
  withLCtx {} {} <| StateRefT'.run' (s := mkStdGen 0) do
    let { test, names, types } ← claim statement ignored
    let mut seen : ExprSet := {}
    for i in List.range samples do
      Core.checkInterrupted
      -- The kernel may take long over a large number, so those come last.
      let literals := bounds.filter (· < if i < 100 then 10000 else 2 ^ 64)
      let mut instance_ := test
      let mut values := #[]
      for _ in names do
        values := values.push (← sample literals (min 12 (1 + i / 6)) instance_.bindingDomain!)
        instance_ := instance_.bindingBody!.instantiate1 values.back!
      if seen.contains instance_ then continue
      seen := seen.insert instance_
      let witness := Declaration.thmDecl {
        name := `_tactful.counterexample, levelParams := [],
        type := ← mkEq instance_ (toExpr true), value := ← mkEqRefl (toExpr true) }
      if kernelAccepts (← getEnv) witness (← readThe Core.Context).cancelTk? then
        let shown ← (names.zip values).mapM fun ((name, isProp), value) => do
          let text := (← ppExpr value).pretty (width := 1000)
          return (toString name.eraseMacroScopes, if isProp then text.capitalize else text)
        return toJson (types.map (toString ·.eraseMacroScopes, "Nat") ++ shown)
    return .null

/- Tests the goal, or else the constant `lemma`. Gives the variables with their values, or null. -/
initialize registerQuery "refute" fun params goal? => do
  let test := match params.getObjValAs? String "lemma", goal? with
    | .ok name, _ => do search (← getConstVal name.toName).type params
    | _, some goal => do search (← closed goal) params
    | _, none => return .null
  tryCatchRuntimeEx test fun _ => pure .null

end Tactful
