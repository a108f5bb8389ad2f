import Lean.Elab.SyntheticMVars
import Lean.HeadIndex
import Lean.Linter.Deprecated
import Lean.Meta.AbstractMVars
import Lean.Meta.ForEachExpr
import Lean.Meta.Tactic.Simp.Attr
import Lean.PrettyPrinter
import Tactful.Guard
import Tactful.Premises.Statement
import Tactful.Query

/-! What retrieval asks about the open file: its declarations, a goal, names, and patterns. -/

open Lean Meta Elab

namespace Tactful.Premises

private def lookupIn (env : Environment) : Lookup := fun name =>
  (env.findAsync? name).map fun info => (info.toConstantVal.type, wasOriginallyTheorem env name)

private def field [FromJson α] (params : Json) (name : String) : MetaM α :=
  ofExcept (params.getObjValAs? α name)

/-- The constant that a user would know by this full name. -/
private def constantNamed (env : Environment) (name : String) : Option Name :=
  [mkPrivateName env name.toName, name.toName].find? env.contains

private def forNames (params : Json) (answer : Name → MetaM Json) : MetaM Json := do
  let names : Array String ← field params "names"
  .arr <$> names.mapM fun name => do (constantNamed (← getEnv) name).elim (pure .null) answer

initialize registerQuery "premises/file" fun _ _ => do
  let env ← getEnv
  let simp ← getSimpTheorems
  let written := env.constants.foldStage2 (s := #[]) fun found name info =>
    found ++ ((declRangeExt.find? env name).map (·.selectionRange.pos, info)).toArray
  let declarations ← (written.qsort (·.1.lt ·.1)).filterMapM fun (position, info) => OptionT.run do
    guard (isUserFacing info.name && !info.type.hasSorry)
    let kind ← OptionT.mk (pure (kindOf (lookupIn env) (.ofConstantInfo info) info.type))
    return declaration (lookupIn env) info.name kind info.type position
      ((← findSimpleDocString? env info.name).getD "") (Linter.isDeprecated env info.name)
      (simp.isLemma (.decl info.name)) #[]
  return .mkObj [("declarations", .arr declarations), ("namespace", toString (← getCurrNamespace))]

initialize registerQuery "premises/goal" fun _ goal => do
  let some goal := goal | throwError "no goal"
  let context := (← getLCtx).foldl (init := #[]) fun all d =>
    if d.isImplementationDetail then all else all.push d
  let variables := context.map (·.toExpr)
  let close (e : Expr) (bound : Nat) := return (← instantiateMVars e).abstractRange bound variables
  let mut type ← close (← goal.getType) context.size
  for (d, i) in context.zipIdx.reverse do
    type := .forallE d.userName (← close d.type i) type d.binderInfo
  return .mkObj [("statement", statement (lookupIn (← getEnv)) type),
    ("namespace", toString (← getCurrNamespace))]

/- The shortest way to write each name here, or null if there is none. -/
initialize registerQuery "premises/names" fun params _ => forNames params fun name => do
  let short ← unresolveNameGlobalAvoidingLocals name
  let resolves := !isPrivateName short && (← resolveGlobalName short).map (·.1) == [name]
  return if resolves then toString short else .null

initialize registerQuery "premises/describe" fun params _ => forNames params fun name => do
  let signature ← withOptions (·.setBool `pp.universes false) (PrettyPrinter.ppSignature name)
  return .arr #[signature.fmt.pretty 100, toJson (← findSimpleDocString? (← getEnv) name)]

/-- Lets `l.length` be read where nothing says what `l` is, by taking it to be a `type`. -/
private partial def assuming (env : Environment) (type : Name) (stx : Syntax) : MetaM Syntax :=
  let project (e : Term) (field : Name) : MetaM Term := do
    let e ← if env.contains (type ++ field) then `(($e : $(mkIdent type) ..)) else pure e
    `($(e).$(mkIdent field):ident)
  stx.replaceM fun
    | `($(e).$field:ident) => do
      return some (← field.getId.components.foldlM project ⟨← assuming env type e⟩).raw
    | `($name:ident) => do
      let root :: fields := name.getId.components | return none
      unless (← resolveGlobalName name.getId).isEmpty do return none
      return some (← fields.foldlM project (mkIdent root)).raw
    | _ => return none

/-- Names that are not in scope stand for anything, and no type is given its default. -/
private def elaboratePattern (stx : Syntax) : MetaM AbstractMVarsResult := Term.TermElabM.run' do
  let mut free := []
  for node in stx.topDown do
    let name := node.getId.getRoot
    if node.isIdent && !node.getId.hasMacroScopes && !name.isAnonymous && !free.contains name then
      if (← resolveGlobalName node.getId).isEmpty then free := name :: free
  let values ← free.mapM fun _ => do mkFreshExprMVar (← mkFreshTypeMVar)
  let elaborate (variables : Array Expr) := Term.withoutErrToSorry do
    let pattern ← Term.elabTerm stx none
    Term.synthesizeSyntheticMVars (postpone := .yes)
    for pending in (← get).pendingMVars do
      if (← Term.getSyntheticMVarDecl? pending).any (·.kind matches .postponed ..) then
        throwError "a type in the pattern is not known"
    abstractMVars ((← instantiateMVars pattern).replaceFVars variables values.toArray)
  let bind (entry : Name × Expr) (rest : Array Expr → TermElabM AbstractMVarsResult) variables := do
    withLocalDeclD entry.1 (← inferType entry.2) fun x => rest (variables.push x)
  (free.zip values).foldr bind elaborate #[]

private def readings (params : Json) : MetaM (Array AbstractMVarsResult) := do
  let env ← getEnv
  let .ok stx := Parser.runParserCategory env `term (← field params "pattern") | return #[]
  unless (← (offences stx false).run').isEmpty do return #[]
  let attempt (stx : Syntax) := try pure #[← elaboratePattern stx] catch _ => pure #[]
  let plain ← attempt stx
  unless plain.isEmpty do return plain
  let types : Array String ← field params "types"
  types.flatMapM fun type => do attempt (← assuming env type.toName stx)

private def underLambdas : Expr → Expr
  | .lam _ _ body _ => underLambdas body
  | e => e

/-- 2 if `name` concludes the pattern, 1 if the pattern is somewhere in its type, else 0. -/
private def closeness (reading : AbstractMVarsResult) (name : Name) : MetaM Nat :=
  withNewMCtxDepth <| withReducibleAndInstances do
  let fits (pattern e : Expr) :=
    pure (pattern.isMVar || pattern.toHeadIndex == e.toHeadIndex) <&&> isDefEq pattern e
  let type := (← getConstVal name).type
  let concludes ← forallTelescope type fun binders conclusion => do
    let (_, _, pattern) ← openAbstractMVarsResult reading
    let (needed, _, wanted) ← forallMetaTelescope pattern
    let conclusion := conclusion.cleanupAnnotations
    let swapped := if conclusion.isEq || conclusion.isAppOfArity ``Iff 2
      then mkApp2 conclusion.appFn!.appFn! conclusion.appArg! conclusion.appFn!.appArg! else conclusion
    (fits wanted conclusion <||> fits wanted swapped) <&&> needed.allM fun hypothesis => do
      binders.anyM fun binder => do fits (← inferType hypothesis) (← inferType binder)
  if concludes then return 2
  let found ← IO.mkRef false
  forEachExpr' type fun e => do
    if e.toHeadIndex == (underLambdas reading.expr).toHeadIndex then
      if ← fits (← openAbstractMVarsResult reading).2.2 e then found.set true
    return !(← found.get)
  return if ← found.get then 1 else 0

/- Each way to read a pattern, as a statement. There is none if it is not Lean. -/
initialize registerQuery "premises/pattern" fun params _ => do
  let rec quantified : Nat → Expr → Expr
    | n + 1, .lam name type body _ => .forallE name type (quantified n body) .instImplicit
    | _, e => e
  let lookup := lookupIn (← getEnv)
  return .arr <| (← readings params).map fun r => statement lookup (quantified r.numMVars r.expr)

initialize registerQuery "premises/match" fun params _ => do
  let readings ← readings params
  forNames params fun name => toJson <$> readings.foldlM (init := 0) fun best reading =>
    tryCatchRuntimeEx (max best <$> closeness reading name) fun _ => pure best

end Tactful.Premises
