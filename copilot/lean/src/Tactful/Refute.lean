import Lean.Meta.Tactic.Delta
import Lean.Meta.Tactic.Simp.Main
import Lean.Util.CollectLevelParams
import Lean.Util.ForEachExpr
import Tactful.Query
import Tactful.Settle

/-! Looks for values that make a goal false. The kernel checks the disproof, so no code is run. -/

open Lean Meta

namespace Tactful

/-- The closed statement of a goal. -/
private def closed (goal : MVarId) : MetaM Expr := do
  let variables := (← getLCtx).foldl (init := #[]) fun all d =>
    if d.isImplementationDetail then all else all.push d.toExpr
  mkForallFVars variables (← goal.getType)

/-- Shows all binders of a statement, and leaves out the hypotheses with these names. -/
private partial def without (ignored : Array Name) (statement : Expr) : MetaM Expr := do
  let .forallE name type body info := (← whnfR statement).cleanupAnnotations | return statement
  if ignored.contains name && !body.hasLooseBVars then return ← without ignored body
  withLocalDecl name info type.cleanupAnnotations fun x => do
    mkForallFVars #[x] (← without ignored (body.instantiate1 x))

/-- A statement and the bodies of the project's definitions that it rests on, and their names. -/
private def texts (statement : Expr) : MetaM (Array Expr × Array Name) := do
  let env ← getEnv
  let mut (found, seen) := (#[statement], #[])
  for i in List.range 200 do
    let some text := found[i]? | break
    for name in text.getUsedConstants do
      if seen.contains name || !(← isOfProject name) then continue
      if let some (.defnInfo info) := env.find? name then (found, seen) := (found.push info.value, seen.push name)
  return (found, seen)

/--
The kernel cannot run the library's loops over a string, but it can over the list of its letters.
Gives an equivalent statement that uses those, if this Lean has the lemmas.
-/
private def overLists (statement : Expr) (texts : Array Expr) (definitions : Array Name) : MetaM Simp.Result := do
  let loops (e : Expr) := [``String.all, ``String.any, ``String.contains, ``String.foldl, ``String.foldr].any e.isConstOf
    || (e.isAppOfArity ``ForIn.forIn 2 && e.appArg!.isConstOf ``String)
  unless texts.any (·.find? loops |>.isSome) do return { expr := statement }
  let mut theorems : SimpTheorems := {}
  for name in [`all_bool_eq, `all_prop_eq, `contains_bool_eq, `contains_prop_eq, `contains_char_eq,
      `foldl_eq_foldl_toList, `foldr_eq_foldr_toList, `forIn_eq_forIn_toList].map (`String ++ ·) do
    unless ← isOfProject name do theorems ← theorems.addConst name
  let plain ← definitions.filterM fun name =>
    return !(← isRecursiveDefinition name <||> isMatcher name <||> isInstance name)
  let context ← Simp.mkContext {} #[theorems] (← getSimpCongrTheorems)
  return (← simp (← deltaExpand statement (plain.push ``String.any).contains) context).1

/-- Whether a term shifts to the left by an amount that depends on a variable and has no bound. -/
private def shiftsFreely (e : Expr) : Bool :=
  let shifts := [(``Nat.shiftLeft, 2), (``BitVec.shiftLeft, 3), (``BitVec.twoPow, 2)].any
    fun (name, arity) => e.isAppOfArity name arity
  let operator := e.isAppOfArity ``HShiftLeft.hShiftLeft 6 && [``Nat, ``BitVec].any e.getAppArgs[1]!.isAppOf
  (shifts || operator) && e.appArg!.hasLooseBVars

/--
The numbers and letters that a statement names, which is where it tends to be false, and the largest
number that is safe to try. A shift by billions of bits ends Lean's process.
-/
private def bounds (texts : Array Expr) : MetaM (Array Nat × Nat) := do
  let (found, largest) := (← IO.mkRef (#[] : Array Nat), ← IO.mkRef (2 ^ 128))
  for text in texts do
    text.forEach fun e => do
      if let .lit (.natVal n) := e then found.modify (·.push n)
      if let .lit (.strVal s) := e then found.modify (· ++ (s.toList.take 3).map Char.toNat)
      if shiftsFreely e then largest.set (2 ^ 16)
  let largest ← largest.get
  return ((← found.get).filter fun n => 10 ≤ n && n ≤ largest, largest)

private def shown (statement : Expr) (values : Array Expr) : MetaM Json := do
  let mut (rest, found) := (statement, #[])
  for value in values do
    let .forallE name _ body info := rest | break
    rest := body
    let value ← instantiateMVars value
    if info.isInstImplicit || (← isProof value) then continue
    let value ← tryCatchRuntimeEx (evaluated value) fun _ => pure value
    found := found.push (toString name.eraseMacroScopes, (← ppExpr value).pretty (width := 1000))
  return toJson found

private def search (statement : Expr) (params : Json) : MetaM Json := withLCtx {} {} do
  let statement ← instantiateMVars statement
  let levels := (collectLevelParams {} statement).params.toList
  let statement := statement.instantiateLevelParams levels (levels.map fun _ => .zero)
  if statement.hasMVar || statement.hasFVar || statement.hasSorry then return .null
  let ignored := (← ofExcept (params.getObjValAs? (Array String) "ignore")).map Name.mkSimple
  let samples ← ofExcept (params.getObjValAs? Nat "samples")
  let statement ← without ignored (← zetaReduce statement)
  let (texts, definitions) ← texts statement
  let (bounds, largest) ← bounds texts
  let runnable ← tryCatchRuntimeEx (overLists statement texts definitions) fun _ => pure { expr := statement }
  let (random, instances, checked) := (← IO.mkRef (mkStdGen 0), ← IO.mkRef {}, ← IO.mkRef {})
  let start ← getMCtx
  for i in List.range samples do
    Core.checkInterrupted
    setMCtx start
    let size := if i < 72 then 1 + i / 6 else 2 + i % 11
    let trial : Trial := {
      -- The kernel may take long over a large number, so those come late.
      literals := bounds.filter (i ≥ 100 || · < 10000), edges := if i ≥ 8 && i % 3 > 0 then largest else 0
      size, random, instances, checked, fuel := ← IO.mkRef (200 + 30 * size) }
    let test : MetaM (Option (Array Expr)) := withCurrHeartbeats do
      let (values, disproof) ← withTransparency .all (counterinstance (8 + 4 * size) runnable.expr trial)
      let disproof ← withLocalDeclD `h statement fun h => do
        mkLambdaFVars #[h] (mkApp disproof (← runnable.proof?.elim (pure h) (mkEqMP · h)))
      return if ← proves (← instantiateMVars disproof) (mkNot statement) then values else none
    if let some values ← tryCatchRuntimeEx test fun _ => pure none then return ← shown statement values
  return .null

/- Tests the goal, or else the constant `lemma`. Gives the variables with their values, or null. -/
initialize registerQuery "refute" fun params goal? => do
  let test := match params.getObjValAs? String "lemma", goal? with
    | .ok name, _ => do search (← getConstVal name.toName).type params
    | _, some goal => do search (← closed goal) params
    | _, none => return .null
  tryCatchRuntimeEx test fun _ => pure .null

end Tactful
