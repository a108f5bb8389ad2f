import Tactful.Requests
import Tactful.Terms

/-! Checks a whole file with all its proofs, as Lean itself would, but without its side effects. -/

open Lean Elab Parser

namespace Tactful

/-- What is left of a command that would run code: `#eval` only has its term elaborated. -/
private def withoutEffects (stx : Syntax) : Syntax :=
  let isEffect (part : Syntax) := runsCode part && !part.isOfKind `Lean.Parser.Command.guardCmd
  if stx.isOfKind ``Command.eval && (stx.find? (·.isOfKind ``Term.do)).isNone then
    mkNode ``Command.check #[stx[0], stx[1]]
  -- Whatever stands around it, such as `#guard_msgs`, would miss its output.
  else if (stx.find? isEffect).isSome then mkNullNode else stx

/-- The constants between two environments, and the unproved imports that they use. -/
private def terms (before after : Environment) : Array Json × NameSet :=
  (declared before after).foldl (init := (#[], {})) fun (constants, unproved) info =>
    let uses := info.getUsedConstantsAsSet
    (constants.push (constantToJson after.mainModule info (declRangeExt.find? after info.name) uses),
      uses.foldl (init := unproved) fun unproved name =>
        if isUnprovedImport after name then unproved.insert name else unproved)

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
  repeat
    let (stx, parser, errors) := current.parse input
    log := log ++ errors
    if stx.isOfKind ``Command.eoi || stx.isOfKind ``Command.exit then break
    let state ← elaborateAsItIs current.state input (withoutEffects stx) token
    -- Lean does not say what else is wrong with a command that it cannot parse.
    unless parser.recovering do log := log ++ state.messages
    if wantsTerms && (stx.find? (·.isOfKind ``Command.example)).isSome then
      let named ← elaborateAsItIs current.state input (namingExamples (withoutEffects stx)) token
      found := found.push (terms state.env named.env)
    kinds := kinds.push (toString stx.getKind)
    if isTerminalCommand stx then break
    current := { current with parser, state }
  let env := current.state.env
  if wantsTerms then found := found.push (terms header.env env)
  let unproved := found.toList.flatMap (·.2.toList)
  return Json.mkObj [("messages", ← messagesToJson input log), ("kinds", toJson kinds),
    ("constants", .arr (found.flatMap (·.1))),
    ("unproved", Json.mkObj (unproved.map fun name => (toString name, toString (writtenName env name))))]

end Tactful
