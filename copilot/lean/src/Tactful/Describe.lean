import Lean.Linter.Deprecated
import Lean.ReservedNameAction
import Lean.Meta.Eqns
import Lean.Meta.Tactic.Util
import Lean.Meta.Instances
import Lean.Meta.Match.MatcherInfo
import Tactful.Query

/-! A goal as terms, for the sources of candidates. -/

open Lean Meta

namespace Tactful

private def oneLine (e : Expr) : MetaM String :=
  return (← ppExpr e).pretty (width := 100000)

private def written (name : Name) : MetaM String :=
  return toString (privateToUserName (← unresolveNameGlobalAvoidingLocals name))

/-- The inductive type that a type is, or unfolds to. -/
private def unfolded (type : Expr) : MetaM (Option InductiveVal) := do
  let some name := (← whnfD type).getAppFn.constName? | return none
  let .inductInfo info ← getConstInfo name | return none
  return info

/-- Terms as rows `[kind, head, parts]`. A part is the number of an earlier row. -/
private structure Table where
  rows : Array Json := #[]
  numbers : ExprMap Nat := {}

private def explicitArguments (e : Expr) : MetaM (Array Expr) := do
  let parameters := (← getFunInfoNArgs e.getAppFn e.getAppNumArgs).paramInfo
  return e.getAppArgs.zipIdx.filterMap fun (argument, i) =>
    if parameters[i]?.all (·.isExplicit) then argument else none

/-- A binder's parts are its domain and its body. Past `limit` rows, parts are left out. -/
private partial def enter (limit : Nat) (e : Expr) : StateRefT Table MetaM Nat := do
  let e := e.cleanupAnnotations.headBeta
  if let some number := (← get).numbers[e]? then return number
  let all (parts : Array Expr) : StateRefT Table MetaM (Array Nat) := do
    if (← get).rows.size > limit then return #[] else parts.mapM (enter limit)
  let bind (kind : String) (name : Name) (domain body : Expr) : StateRefT Table MetaM _ := do
    -- Python tells variables apart by their names.
    let name := name.eraseMacroScopes
    let name := if ((← getLCtx).findFromUserName? name).isSome then .mkSimple s!"{name}'" else name
    withLocalDeclD name domain fun x => return (kind, toString name, ← all #[domain, body.instantiate1 x])
  let (kind, head, parts) ← match e.nat?, e, e.getAppFn with
    | some n, _, _ | _, .lit (.natVal n), _ => pure ("number", toString n, #[])
    | _, .forallE name domain body _, _ => bind (if e.isArrow then "→" else "∀") name domain body
    | _, .lam name domain body _, _ => bind "fun" name domain body
    | _, .letE _ _ value body _, _ => return ← enter limit (body.instantiate1 value)
    | _, .proj _ _ inner, _ => pure ("other", "", ← all #[inner])
    | _, .sort _, _ => pure ("sort", "", #[])
    | _, _, .fvar id => pure ("variable", toString (← id.getUserName), ← all e.getAppArgs)
    | _, _, .const name _ =>
      pure (if ← isMatcher name then "match" else "constant", toString name, ← all (← explicitArguments e))
    | _, _, _ => pure ("other", "", ← all e.getAppArgs)
  modifyGet fun { rows, numbers } =>
    (rows.size, { rows := rows.push (.arr #[kind, head, toJson parts]), numbers := numbers.insert e rows.size })

/-- The distinct subterms that stand under no binder's variable, outermost first. -/
private partial def subterms (e : Expr) : StateM (Array Expr × ExprSet) Unit := do
  if (← get).2.contains e || (← get).1.size > 400 then return
  modify fun (all, seen) => (if e.hasLooseBVars then all else all.push e, seen.insert e)
  match e with
  | .app .. => e.getAppArgs.forM subterms
  | .lam _ a b _ | .forallE _ a b _ | .letE _ _ a b _ => subterms a; subterms b
  | .mdata _ a | .proj _ _ a => subterms a
  | _ => pure ()

private def subtermsOf (terms : Array Expr) : Array Expr :=
  ((terms.forM subterms).run (#[], {})).2.1

private def unfoldable (name : Name) : MetaM Bool := do
  let env ← getEnv
  if (privateToUserName name).isInternalDetail || env.isProjectionFn name || isAuxRecursor env name
    then return false
  return (env.findAsync? name).any (·.kind == .defn) && !(← isInstance name) && !(← isMatcher name)

private def origin (name : Name) : MetaM String := do
  let env ← getEnv
  let some index := env.getModuleIdxFor? name | return "file"
  return if env.header.moduleNames[index]!.getRoot == env.mainModule.getRoot then "project"
    else "library"

/-- The user's constants that some others rest on, nearest first, also behind instances. -/
private def behind (names : List Name) : MetaM (Array Name) := do
  let mut found := (← names.filterM fun name => return (← origin name) != "library").toArray
  for i in [:24] do
    let some name := found[i]? | break
    let bodies ← match ← getConstInfo name with
      | .defnInfo info => pure [info.value]
      | .inductInfo info => info.ctors.mapM fun rule => return (← getConstInfo rule).type
      | _ => pure []
    for used in bodies.flatMap (·.getUsedConstants.toList) do
      if !found.contains used && (← origin used) != "library" && !(← isMatcher used) &&
          !isAuxRecursor (← getEnv) used && ((← getEnv).findAsync? used).any (·.kind == .defn) then
        found := found.push used
  return found

/-- The class operations that are applied to an instance of the user's, such as `Functor.map`. -/
private def operations (terms : Array Expr) : MetaM (List Name) := do
  let env ← getEnv
  let found ← terms.filterMapM fun term => do
    let some name := term.getAppFn.constName?.filter env.isProjectionFn | return none
    let own ← term.getAppArgs.anyM fun argument => do
      let some head := argument.getAppFn.constName? | return false
      return (← isInstance head) && (← origin head) == "file"
    return if own then some name else none
  return found.toList.eraseDups

private def definitions (target : Expr) (used direct : List Name) (terms : Array Expr) : MetaM (Array Json) := do
  let nested ← (← behind used).toList.filterM fun name =>
    return !direct.contains name && (← unfoldable name) && (!isPrivateName name || (← origin name) == "file")
  let operations ← operations terms
  (direct ++ operations ++ nested.take 10).toArray.mapM fun name => do
    let recursive ← isRecursiveDefinition name
    let applications := if recursive then terms.filter (·.isAppOf name) else #[]
    let calls ← (applications.take 3).mapM fun call => do (← explicitArguments call).mapM oneLine
    return Json.mkObj [
      ("name", ← written name), ("constant", toString name), ("origin", ← (if operations.contains name then pure "file" else origin name)),
      ("recursive", recursive), ("in_target", target.getUsedConstants.contains name),
      ("loops", ((← getConstInfo name).value?.map (·.getUsedConstants)).any
        (·.any [``ForIn.forIn, ``ForIn'.forIn', ``List.foldl, ``Array.foldl].contains)),
      ("is_predicate", (← getConstVal name).type.getForallBody.isProp),
      ("successor", toJson (← (Linter.getDeprecatedNewName (← getEnv) name).mapM written)),
      ("is_reducible", ← isReducible name), ("calls", toJson calls), ("depth", if direct.contains name then 0 else 1)]

/-- What `if` and `match` look at, also one step inside the user's own definitions. -/
private def scrutinised (direct : List Name) (terms : Array Expr) : MetaM (Array Expr) := do
  let own ← direct.filterM fun name => return (← origin name) != "library"
  let calls := terms.filter fun term => term.hasFVar && own.any term.isAppOf
  let bodies ← (calls.take 6).filterMapM fun call =>
    tryCatchRuntimeEx (unfoldDefinition? call) fun _ => pure none
  let found ← (terms ++ subtermsOf bodies).flatMapM fun term => do
    let arguments := term.getAppArgs
    if [``ite, ``dite, ``cond].any term.isAppOf then return arguments.extract 1 2
    -- `bind` is a `match` by another name.
    if term.isAppOfArity ``Option.bind 4 || term.isAppOfArity ``Bind.bind 6 then
      let first := term.appFn!.appArg!
      return if [``Option, ``Except].any (← whnfR (← inferType first)).isAppOf then #[first] else #[]
    let some info ← term.getAppFn.constName?.bindM getMatcherInfo? | return #[]
    return arguments.extract info.getFirstDiscrPos info.getFirstAltPos
  return (found.filter fun term => term.hasFVar && !term.isFVar).toList.eraseDups.toArray.take 4

def describe : Query := fun _ goal? => do
  let some goal := goal? | throwError "no goal"
  let target := (← instantiateMVars (← goal.getType)).cleanupAnnotations
  let decls := (← getLCtx).foldl (init := #[]) fun all d =>
    if d.isImplementationDetail || d.userName.hasMacroScopes then all else all.push d
  let names (e : Expr) := decls.filter (e.containsFVar ·.fvarId) |>.map (toString ·.userName)
  let proofs ← decls.filterM (isProp ·.type)
  let types := #[target] ++ (← proofs.mapM (instantiateMVars ·.type))
  let terms := subtermsOf types
  let (numbers, table) ← StateRefT'.run (s := {}) <| (#[target] ++ decls.map (·.type)).mapM fun type => do
    enter ((← get).rows.size + 300) (← instantiateMVars type)
  let hypotheses ← (decls.zip (numbers.extract 1)).mapM fun (decl, number) => do
    let info ← unfolded decl.type
    return Json.mkObj [
      ("name", toString decl.userName), ("type", toJson number), ("is_proof", ← isProp decl.type),
      ("unfolds_to", toJson (info.map (toString ·.name))),
      ("constructors", toJson (info.map (·.numCtors))), ("recursive", info.any (·.isRec)),
      ("mentions", toJson (names (← instantiateMVars decl.type)))]
  let binders ← forallTelescopeReducing (← whnfD target) fun xs _ => xs.mapM fun x => do
    let name ← x.fvarId!.getUserName
    return (if name.hasMacroScopes then "" else toString name, ← isProof x)
  let witnesses ← match_expr ← whnfD target with
    | Exists type _ => (terms ++ decls.map (·.toExpr)).filterM fun term =>
        return (← inferType term).cleanupAnnotations == type.cleanupAnnotations && !term.isRawNatLit
    | _ => pure #[]
  let witnessing ← match_expr ← whnfD target with
    | Exists _ claim => lambdaTelescope claim fun _ body => do
        let info ← tryCatchRuntimeEx (unfolded body) fun _ => pure none
        let rules := ((info.filter (·.isRec)).map (·.ctors)).getD []
        -- The library's, such as those of `≤`, say little about a witness.
        (← rules.filterM fun rule => return (← origin rule) != "library").mapM written
    | _ => pure []
  let used := (types.flatMap (·.getUsedConstants)).toList.eraseDups
  let direct ← used.filterM unfoldable
  let (conditions, discriminants) ← (← scrutinised direct terms).toList.partitionM fun term => isProp term
  return Json.mkObj [
    ("terms", .arr table.rows), ("target", toJson numbers[0]!), ("hypotheses", .arr hypotheses),
    ("constructors", toJson (← (((← unfolded target).map (·.ctors)).getD []).mapM written)),
    ("binders", toJson binders), ("definitions", .arr (← definitions target used direct terms)),
    ("mentions", toJson (names target)), ("witnesses", toJson (← (witnesses.take 12).mapM oneLine)),
    ("witnessing", toJson witnessing), ("conditions", toJson (← conditions.mapM oneLine)),
    ("discriminants", toJson (← discriminants.mapM oneLine))]

initialize registerQuery "goal" describe

/- The user's recursive functions behind some words or, in a file that has only a few, all of them. -/
initialize registerQuery "derivable" fun params _ => do
  let named ← (← ofExcept (fromJson? (α := List String) params)).flatMapM fun word =>
    return (← resolveGlobalName word.toName).map (·.1)
  let own := (← getEnv).constants.foldStage2 (s := []) fun all name info =>
    if info matches .defnInfo _ then name :: all else all
  let own ← own.filterM (isRecursiveDefinition ·)
  let found := (← (← behind named).toList.filterM (isRecursiveDefinition ·)) ++ if own.length ≤ 24 then own else []
  return toJson (found.eraseDups.map toString)

/- Lean keeps what it has derived from a definition for as long as the definition. -/
initialize registerQuery "derive" fun params _ => do
  let name := (← ofExcept params.getStr?).toName
  let attempts := [discard (getEqnsFor? name), discard (getUnfoldEqnFor? name),
    executeReservedNameAction (name ++ `induct_unfolding)]
  for attempt in attempts do tryCatchRuntimeEx attempt fun _ => pure ()
  return .null

end Tactful
