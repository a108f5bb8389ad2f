import Lean.Elab.Tactic.Basic
import Lean.Elab.SyntheticMVars
import Lean.Meta.CollectMVars
import Lean.Util.NumObjs
import Tactful.Guard
import Tactful.Unproved

/-! Proof states that stay in the worker while Python searches, and the screen that runs on them. -/

open Lean Elab Meta

namespace Tactful

structure State where
  /-- The site that the state came from, and is freed with. -/
  site : Nat
  /-- Whether the file calls a SAT solver already. -/
  solvers : Bool
  context : Core.Context
  core : Core.State
  «meta» : Meta.State := {}
  termContext : Term.Context := {}
  term : Term.State := {}
  goals : List MVarId := []

initialize states : IO.Ref (Std.HashMap Nat State) ← IO.mkRef {}
initialize counter : IO.Ref Nat ← IO.mkRef 0

def State.save (state : State) : BaseIO Nat := do
  let id ← counter.modifyGet fun n => (n, n + 1)
  states.modify (·.insert id state)
  return id

def State.load (id : Nat) : IO State := do
  let some state := (← states.get)[id]? | throw (.userError "the proof state is gone")
  return state

/-- The kernel sees every suggestion when it is confirmed, so the screen can do without it. -/
private def forScreening (options : Options) : Options :=
  (options.setBool `debug.skipKernelTC true).setBool `debug.proofAsSorry false

def State.run (state : State) (token : IO.CancelToken) (x : TermElabM α) (explain := true) : IO α := do
  -- Printing an error takes longer than most tactics take to fail.
  let x := if explain then x else tryCatchRuntimeEx x fun _ => throwError "failed"
  let x := x.run' state.termContext state.term
  let context := { state.context with cancelTk? := token }
  let x : CoreM α := withOptions forScreening (x.run' {} state.meta)
  let x := x.toIO context state.core
  return (← IO.FS.withIsolatedStreams x).2.1

/--
Names the hypotheses that a proof cannot refer to, so that tactics can use them.
Gives the arguments with which `rename_i` does the same.
-/
private def nameHypotheses (goal : MVarId) : MetaM (MVarId × Array String) := goal.withContext do
  let mut lctx ← getLCtx
  let mut names := #[]
  -- The principles for `Nat` give their induction hypothesis no name.
  let tag := (← goal.getTag).eraseMacroScopes
  let inductiveStep := Name.isSuffixOf `succ tag || Name.isSuffixOf `ind tag
  for decl in lctx do
    let shadowed := (lctx.findFromUserName? decl.userName).any (·.index != decl.index)
    if decl.isImplementationDetail || !(decl.userName.hasMacroScopes || shadowed) then continue
    if (← isClass? decl.type).isSome then
      unless names.isEmpty do names := names.push "_"
      continue
    let given := decl.userName.eraseMacroScopes.toString (escape := false)
    let base := if !(← isProp decl.type) then (if given.all Char.isAlpha then given else "x")
      else if given.endsWith "ih" || given.startsWith "ih" || (given == "a" && inductiveStep) then "ih" else "h"
    let name := (base :: (List.range 99).map fun i => base ++ (i + 1).toSubscriptString).find?
      fun name => (lctx.findFromUserName? (.mkSimple name)).isNone
    lctx := lctx.setUserName decl.fvarId (.mkSimple name.get!)
    names := names.push name.get!
  if names.isEmpty then return (goal, names)
  let named ← mkFreshExprMVarAt lctx (← getLocalInstances) (← goal.getType) .syntheticOpaque (← goal.getTag)
  goal.assign named
  return (named.mvarId!, names)

/-- The goal's hypotheses and target, with its variables numbered so that equal goals look equal. -/
private def statement (goal : MVarId) : MetaM (Array (Name × Expr)) := do
  let decl ← goal.getDecl
  let decls := decl.lctx.foldl (init := #[]) fun all d =>
    if d.isImplementationDetail then all else all.push d
  (decls.map (fun d => (d.userName.eraseMacroScopes, d.type)) |>.push (.anonymous, decl.type)).mapM
    fun (name, type) => return (name, (← instantiateMVars type).consumeMData.abstract (decls.map (·.toExpr)))

/--
Whether a goal asks for a proof and for nothing else. Outside a theorem, to unify a metavariable in
it would be to choose a part of the definition's value.
-/
private def isProvable (goal : MVarId) : MetaM Bool := goal.withContext do
  let parts ← statement goal
  unless (← isProp (← goal.getType)) && !parts.back!.2.hasSorry do return false
  let own := (← getLCtx).decls.toArray.filterMap (·.filter (·.isAuxDecl))
  if !own.isEmpty && (← own.allM (isProp ·.type)) then return true
  let unknowns ← parts.flatMapM (getMVarsNoDelayed ·.2)
  unknowns.allM fun other => other.withContext (isProof (.mvar other))

/-- Saves a state for each goal. Goals that share metavariables stay together in one. -/
def State.split (origin : State) (goals : List MVarId) : TermElabM Json := do
  let linked ← goals.anyM fun goal => return (← statement goal).any (·.2.hasExprMVar)
  let groups := if linked then [goals] else goals.map ([·])
  toJson <$> groups.mapM fun group => do
    let (first, names) ← nameHypotheses group.head!
    let goals := first :: group.tail
    let lctx := (← first.getDecl).lctx
    let parts := (← goals.toArray.mapM (statement ·)).flatten
    let state ← State.save { origin with
      goals, core := ← getThe Core.State, «meta» := ← getThe Meta.State, term := ← get }
    return Json.mkObj [
      ("state", toJson state), ("names", toJson names), ("count", toJson goals.length),
      ("implicit", toJson <| names.filter fun name =>
        (lctx.findFromUserName? (.mkSimple name)).all (!·.binderInfo.isExplicit)),
      ("key", toString (hash parts)), ("tag", toString (← first.getTag).eraseMacroScopes),
      ("size", toJson (← parts.mapM (·.2.numObjs)).sum),
      ("provable", toJson (← isProvable first))]

/-- The constants in a proof, also behind delayed assignments and in lemmas that the tactic made. -/
private partial def constantsIn (before : Environment) (e : Expr) : StateRefT NameSet MetaM Unit := do
  let e ← instantiateMVars e
  for name in e.getUsedConstants do
    unless (← get).contains name do
      modify (·.insert name)
      unless before.contains name do
        let info ← getConstInfo name
        if info matches .axiomInfo _ && !name.components.contains `bv_decide then
          throwError "the tactic adds an axiom"
        if let some value := info.value? (allowOpaque := true) then constantsIn before value
  for mvar in (e.collectMVars {}).result do
    if let some delayed ← getDelayedMVarAssignment? mvar then
      constantsIn before (.mvar delayed.mvarIdPending)

/--
Runs a tactic script on the first goal. `inspect` also reports the constants and hypotheses that
it used. The guard lets a `trusted` one pass, which is Tactful's own and never shown.
-/
def State.screen (state : State) (script : String) (token : IO.CancelToken) (inspect trusted : Bool) :
    IO Json := do
  let text := s!"(\n{script}\n)"
  let stx ← IO.ofExcept (Parser.runParserCategory state.core.env `tactic text)
  let goal :: others := state.goals | throw (.userError "no goal")
  -- `exact?` and `try?` panic unless the file map is that of the parsed text.
  let context := { state.context with fileMap := FileMap.ofString text, ref := stx }
  State.run { state with context } token (explain := inspect) do
    if let offence :: _ ← if trusted then pure [] else offences stx state.solvers then
      throwError "{offence} is not allowed"
    let goals ← Tactic.run goal <| Tactic.withoutRecover <| Term.withSynthesize <| Tactic.evalTactic stx
    let messages := (← Core.getMessageLog).toList
    Core.resetMessageLog
    if let some error := messages.find? (·.severity == .error) then throwError error.data
    -- `admit`, `stop` and a failed `apply?` raise no error.
    let (_, used) ← (constantsIn state.core.env (.mvar goal)).run {}
    if used.contains ``sorryAx then throwError "the tactic leaves a `sorry`"
    let left := (goals ++ (← others.filterM fun other => not <$> MVarId.isAssigned other)).eraseDups
    let proof ← instantiateMVars (.mvar goal)
    let hypotheses := (← goal.getDecl).lctx.foldl (init := []) fun all decl =>
      if inspect && proof.containsFVar decl.fvarId then decl.userName :: all else all
    return Json.mkObj [
      ("goals", ← state.split left),
      ("used", toJson (if inspect then (used.toList ++ hypotheses).map toString else [])),
      ("leans", toJson (mayBeUnproved state.core.env used)),
      ("message", "\n".intercalate (← messages.mapM (·.data.toString)))]

end Tactful
