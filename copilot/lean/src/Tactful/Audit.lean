import Tactful.Requests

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

initialize register "audit" fun params context timer => do
  let token ← timer (← field params "ms")
  let input := mkInputContext (← field params "text") (← field params "file")
  let (_, parser, errors) ← parseHeader input
  let mut current : Checkpoint := { parser, state := ← headerState context, proved := ← IO.mkRef none }
  let mut log := errors
  let mut kinds := #[]
  repeat
    let (stx, parser, errors) := current.parse input
    log := log ++ errors
    if stx.isOfKind ``Command.eoi || stx.isOfKind ``Command.exit then break
    let state ← elaborateAsItIs current.state input (withoutEffects stx) token
    -- Lean does not say what else is wrong with a command that it cannot parse.
    unless parser.recovering do log := log ++ state.messages
    kinds := kinds.push (toString stx.getKind)
    if isTerminalCommand stx then break
    current := { current with parser, state }
  return Json.mkObj [("messages", ← messagesToJson input log), ("kinds", toJson kinds)]

end Tactful
