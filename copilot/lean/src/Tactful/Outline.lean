import Tactful.Commands
import Tactful.Query

/-! Lean's own reading of a text: syntax trees with their positions, and where parsing failed. -/

open Lean Parser

namespace Tactful

/--
A tree in preorder, and flat, since JSON readers limit the depth. A node is its kind and the number
of its children. A token is its range in bytes, and whether it is an identifier.
-/
partial def flatten (stx : Syntax) (done : Array Json := #[]) : Array Json :=
  match stx, stx.getRange? with
  | .node _ kind children, _ =>
    if kind == choiceKind then flatten stx[0] done
    else children.foldl (fun done child => flatten child done)
      (done.push (.arr #[kind.toString (escape := false), toJson children.size]))
  | _, some ⟨start, stop⟩ =>
    done.push <| if start == stop then .arr #["null", 0]
      else .arr #[toJson start.byteIdx, toJson stop.byteIdx, stx.isIdent]
  | _, none => done.push (.arr #["missing", 0])

private def firstError (input : InputContext) (errors : MessageLog) (wanted : Nat → Bool) : Option Nat :=
  (errors.toList.map fun error => (input.fileMap.ofPosition error.pos).byteIdx).find? wanted

/-- The command after a checkpoint. -/
def outline (before : Checkpoint) (input : InputContext) : Json :=
  let (stx, parser, errors) := before.parse input
  let start := stx.getPos?.getD parser.pos
  let failure := firstError input errors (· ≥ start.byteIdx) <|> do
    -- Indented text that begins no command was meant as a part of this one.
    guard ((input.fileMap.toPosition parser.pos).column > (input.fileMap.toPosition start).column)
    let (next, after, errors) := { before with parser }.parse input
    discard <| firstError input errors (· < (next.getPos?.getD after.pos).byteIdx)
    return parser.pos.byteIdx
  Json.mkObj [("syntax", .arr (flatten stx)), ("end", toJson parser.pos.byteIdx),
    ("failure", toJson failure), ("namespace", toString before.state.scopes.head!.currNamespace)]

/- The first command of a text from another file, read as if its namespace were open. -/
initialize registerQuery "parse" fun params _ => do
  let (text, name) : String × String ← ofExcept (fromJson? params)
  let mut space := name.toName
  while !space.isAnonymous do
    activateScoped space
    space := space.getPrefix
  let before : Checkpoint := { parser := {}, state := Elab.Command.mkState (← getEnv), proved := ← IO.mkRef none }
  return outline before (mkInputContext text "")

end Tactful
