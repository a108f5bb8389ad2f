import Lean.Meta.AppBuilder
import Tactful.Requests
import Tactful.Terms

/-! Checks a whole file with all its proofs, as Lean itself would, but without its side effects. -/

open Lean Elab Parser

namespace Tactful

private def isEval (stx : Syntax) : Bool :=
  stx.isOfKind ``Command.eval || stx.isOfKind ``Command.evalBang

/-- Whether a term is a plain value, and no action that `#eval` would carry out. -/
private def isValue (state : Command.State) (input : InputContext) (term : Syntax) : IO Bool := do
  let test := Command.runTermElabM fun _ => Term.withoutErrToSorry do
    let type ← instantiateMVars (← Meta.inferType (← Term.elabTermAndSynthesize term none))
    if type.hasExprMVar || (← Meta.whnfD type).isForall then return false
    let .app monad _ := type | return true
    let lifts (target : Name) : MetaM Bool := try
      return (← Meta.synthInstance? (← Meta.mkAppM ``MonadEvalT #[monad, mkConst target])).isSome
      catch _ => return false
    return !(← [``IO, ``Command.CommandElabM, ``TermElabM].anyM (lifts ·))
  if (term.find? (·.isOfKind ``Term.unsafe)).isSome then return false
  return (← (test (commandContext input) (← IO.mkRef state)).toBaseIO).toOption.getD false

/--
Elaborates a command, but carries out no action. One under `#eval` only has its type checked, and
what stands around it, such as `#guard_msgs`, is left out, since it would miss the output.
-/
private def withoutEffects (state : Command.State) (input : InputContext) (stx : Syntax)
    (token : IO.CancelToken) : IO Command.State := do
  let run (stx : Syntax) := elaborateAsItIs state input stx token
  let some effect := stx.find? fun part => runsCode part && !part.isOfKind `Lean.Parser.Command.guardCmd
    | run stx
  if isEval effect && (← isValue state input effect[1]) then return ← run stx
  unless isEval stx do return ← elaborate state input (if mayDeclare stx then effect else mkNullNode) token
  let check (term : Syntax) := run (mkNode ``Command.check #[stx[0], term])
  let checkIn (monad : Name) := check <| Unhygienic.run
    `(($(⟨stx[1]⟩) : $(mkIdentFrom stx[0] monad) _))
  let first ← if (stx.find? (·.isOfKind ``Term.do)).isSome then checkIn ``IO else check stx[1]
  let others := [``Command.CommandElabM, ``TermElabM, ``MetaM].filter state.env.contains
  let passes := !first.messages.hasErrors || (← others.anyM fun m => return !(← checkIn m).messages.hasErrors)
  return if passes then { first with messages := {} } else first

/-- The constants between two environments, and the imports that they use. -/
private def terms (before after : Environment) : Array Json × NameSet :=
  (declared before after).foldl (init := (#[], {})) fun (constants, imports) info =>
    let uses := info.getUsedConstantsAsSet
    (constants.push (constantToJson after.mainModule info (declRangeExt.find? after info.name) uses),
      (uses.toList.filter after.isImportedConst).foldl NameSet.insert imports)

initialize register "audit" fun params context timer => do
  let token ← timer (← field params "ms")
  let input := mkInputContext (← field params "text") (← field params "file")
  let (_, parser, errors) ← parseHeader input
  let header ← headerState context
  let wantsTerms : Bool ← field params "terms"
  let mut current : Checkpoint := { parser, state := header, proved := ← IO.mkRef none }
  let mut log := errors
  let mut kinds := #[]
  let mut found := #[]
  let mut skipped := false
  let doubt := "\n(Tactful does not run the `run_cmd` above, which may be the cause.)"
  repeat
    let (stx, parser, errors) := current.parse input
    log := log ++ errors
    if stx.isOfKind ``Command.eoi || stx.isOfKind ``Command.exit then break
    let state ← withoutEffects current.state input stx token
    -- Lean does not say what else is wrong with a command that it cannot parse.
    for message in if parser.recovering then [] else state.messages.toList do
      log := log.add <| if skipped then { message with data := message.data ++ doubt } else message
    skipped := skipped || mayDeclare stx
    if wantsTerms && (stx.find? (·.isOfKind ``Command.example)).isSome then
      let named ← withoutEffects current.state input (namingExamples stx) token
      found := found.push (terms state.env named.env)
    kinds := kinds.push (toString stx.getKind)
    if isTerminalCommand stx then break
    current := { current with parser, state }
  let env := current.state.env
  if wantsTerms then found := found.push (terms header.env env)
  let unproved ← (found.toList.flatMap (·.2.toList)).filterM (isUnprovedImport env ·)
  let unseen ← unproved.filterM (isUnseen env ·)
  return Json.mkObj [("messages", ← messagesToJson input log), ("kinds", toJson kinds),
    ("constants", .arr (found.flatMap (·.1))), ("unseen", toJson (unseen.map toString)),
    ("unproved", Json.mkObj (unproved.map fun name => (toString name, toString (writtenName env name))))]

end Tactful
