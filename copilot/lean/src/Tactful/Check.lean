import Tactful.Outline
import Tactful.Unproved

/-! What Lean says of one whole command. -/

open Lean Elab Parser

namespace Tactful

def messagesToJson (input : InputContext) (log : MessageLog) : IO Json :=
  .arr <$> (log.toArray.filter (·.severity != .information)).mapM fun message => return Json.mkObj [
    ("start", toJson (input.fileMap.ofPosition message.pos).byteIdx),
    ("stop", toJson (input.fileMap.ofPosition (message.endPos.getD message.pos)).byteIdx),
    ("error", message.severity == .error), ("text", ← message.data.toString)]

/-- A definition takes the section variables that its proofs use, so a proof can change its type. -/
private def declaredTypes (before after : Command.State) : List (String × Json) :=
  if before.scopes.head!.varDecls.isEmpty then [] else
  (declared before.env after.env).filterMap fun info =>
    if (privateToUserName info.name).isInternalDetail then none
    else some (toString info.name, toJson (toString info.type.hash))

/-- Elaborates the command after `start` in full. `audit` also gives what its terms lean on. -/
def check (start : Checkpoint) (input : InputContext) (token : IO.CancelToken) (audit : Bool)
    (prepare : Syntax → Syntax := id) : IO Json := do
  let (stx, _, parseErrors) := start.parse input
  let run (stx : Syntax) := if isTerminalCommand stx then pure start.state
    else elaborate start.state input stx token
  let state ← run (prepare stx)
  let mut used : NameSet := {}
  if audit then
    let isExample := (stx.find? (·.isOfKind ``Command.example)).isSome
    let named ← if isExample then run (namingExamples stx) else pure state
    used := (declared start.state.env named.env).foldl (· ++ ·.getUsedConstantsAsSet) used
  return Json.mkObj [("messages", ← messagesToJson input (parseErrors ++ state.messages)),
    ("command", outline start input), ("types", Json.mkObj (declaredTypes start.state state)),
    ("leans", toJson (mayBeUnproved start.state.env used))]

end Tactful
