import Lean.Elab.Command
import Lean.Parser.Module
import Tactful.Guard

/-!
Elaborates the user's text. The worker's own document holds only the header: the commands before the
cursor are run here, once, without their proofs and side effects, and their states are kept.
An edit to the current declaration therefore costs the same in a long file as in a short one.
-/

open Lean Elab Parser

namespace Tactful

/-- The state between two commands. -/
structure Checkpoint where
  parser : ModuleParserState
  state : Command.State
  /-- The environment with the proofs of the last command, once somebody has needed them. -/
  proved : IO.Ref (Option Environment)

def Checkpoint.pos (c : Checkpoint) : Nat := c.parser.pos.byteIdx

def Checkpoint.parse (c : Checkpoint) (input : InputContext) :
    Syntax × ModuleParserState × MessageLog :=
  let scope := c.state.scopes.head!
  parseCommand input
    { env := c.state.env, options := scope.opts, currNamespace := scope.currNamespace,
      openDecls := scope.openDecls } c.parser {}

def runsCode (stx : Syntax) : Bool :=
  [`Lean.Parser.Command.eval, `Lean.Parser.Command.evalBang, `Lean.Parser.Command.guardCmd,
    `Lean.runCmd, `Lean.runElab, `Lean.runMeta].contains stx.getKind || goesOnline stx.getKind

/-- Whether a command holds code that is not run here, and that could have made declarations. -/
def mayDeclare (stx : Syntax) : Bool :=
  (stx.find? fun part => [`Lean.runCmd, `Lean.runElab, `Lean.runMeta].contains part.getKind).isSome

/-- Otherwise a name that such code declares would pass for a variable, and change the statement. -/
def withoutAutoBound (state : Command.State) : Command.State :=
  { state with scopes := state.scopes.map fun scope => { scope with opts := scope.opts.setBool `autoImplicit false } }

/-- Options that decide how a command is run here, whatever the file says. -/
private def withOptions (state : Command.State) (skipProofs : Bool) : Command.State :=
  { state with scopes := state.scopes.map fun scope =>
      { scope with opts := (scope.opts.setBool `Elab.async false).setBool `debug.proofAsSorry skipProofs } }

def commandContext (input : InputContext) (token : Option IO.CancelToken := none) : Command.Context :=
  { fileName := input.fileName, fileMap := input.fileMap, snap? := none, cancelTk? := token }

def elaborateAsItIs (state : Command.State) (input : InputContext) (stx : Syntax)
    (token : IO.CancelToken) (skipProofs := false) : IO Command.State := do
  -- Linters take time, and matter only where a warning fails the build or is expected.
  let lint := !skipProofs &&
    (warningAsError.get state.scopes.head!.opts || stx.isOfKind `Lean.guardMsgsCmd)
  let ref ← IO.mkRef { withOptions state skipProofs with
    messages := {}, infoState := { enabled := lint }, snapshotTasks := #[], traceState := {} }
  let context := { commandContext input token with cmdPos := stx.getPos?.getD 0 }
  discard <| IO.FS.withIsolatedStreams <| EIO.toBaseIO <|
    withLogging (withRef stx (if lint then Command.elabCommandTopLevel stx else Command.elabCommand stx))
      context ref
  if ← token.isSet then throw (.userError "interrupted")
  ref.get

def elaborate (state : Command.State) (input : InputContext) (stx : Syntax) (token : IO.CancelToken)
    (skipProofs := false) : IO Command.State :=
  let state := if mayDeclare stx then withoutAutoBound state else state
  let stx := stx.replaceM (m := Id) fun s => if runsCode s then some mkNullNode else none
  elaborateAsItIs state input stx token skipProofs

/-- The constants that a command added. -/
def declared (before after : Environment) : List ConstantInfo :=
  after.constants.foldStage2 (s := []) fun found name info =>
    if before.contains name then found else info :: found

/-- An example leaves nothing behind, so its term can be had only as a definition's. -/
def namingExamples (command : Syntax) : Syntax :=
  command.replaceM (m := Id) fun stx =>
    if stx.isOfKind ``Command.example then
      let name := mkIdentFrom stx[0] (.mkSimple s!"_example_{(stx.getPos?.getD 0).byteIdx}")
      some <| mkNode ``Command.definition
        #[stx[0], mkNode ``Command.declId #[name, mkNullNode], stx[1], stx[2], mkNullNode]
    else none

def isSorry (stx : Syntax) : Bool :=
  [``Term.sorry, ``Tactic.tacticSorry, ``Tactic.tacticAdmit].contains stx.getKind

/-- The text of each command that has ended a worker, once for each time that it did. -/
initialize fatal : IO.Ref (Array String) ← IO.mkRef #[]

/-- Nothing that follows a command depends on it, or on its proofs. -/
private def skipping (state : Command.State) (input : InputContext) (stx : Syntax)
    (token : IO.CancelToken) : IO Command.State := do
  let crashes := (← fatal.get).countP fun text =>
    (stx.getSubstring? false false).any (·.toString == text)
  if stx[1].isOfKind ``Command.example || crashes > 1 then return state
  let stx := if crashes == 0 then stx else stx.replaceM (m := Id) fun s =>
    if s.isOfKind ``Term.byTactic then some (mkNode ``Term.sorry #[mkAtomFrom s "sorry"]) else none
  -- A proof with `where` or `let rec` declares names of its own.
  elaborate state input stx token (skipProofs := (stx.find? (·.isOfKind ``Term.letRecDecl)).isNone)

/-- The latest text, and its checkpoints from last to first. -/
initialize checkpoints : IO.Ref (ByteArray × List Checkpoint) ← IO.mkRef (.empty, [])

private def commonPrefix (a b : ByteArray) : Nat := Id.run do
  -- Whole blocks are compared by the runtime, which is far quicker than this loop.
  let mut same := 0
  while same + 1024 ≤ a.size && a.extract same (same + 1024) == b.extract same (same + 1024) do
    same := same + 1024
  while same < min a.size b.size && a.get! same == b.get! same do
    same := same + 1
  return same

/-- The checkpoint before the command that holds the byte `pos`, and the earlier ones. -/
partial def checkpointAt (header : Command.State) (input : InputContext) (pos : Nat)
    (token : IO.CancelToken) : IO (Checkpoint × List Checkpoint) := do
  let text := input.inputString.toUTF8
  let (old, kept) ← checkpoints.get
  let limit := min pos (commonPrefix old text)
  let rec go (current : Checkpoint) (earlier : List Checkpoint) (known : Option Checkpoint) := do
    let (stx, parser, _) := current.parse input
    if pos < parser.pos.byteIdx || isTerminalCommand stx then return (current, earlier)
    if let some next := known.filter (·.pos == parser.pos.byteIdx) then
      return ← go next (current :: earlier) none
    let next := ⟨parser, ← skipping current.state input stx token, ← IO.mkRef none⟩
    checkpoints.set (text, next :: current :: earlier)
    go next (current :: earlier) none
  -- Where a command ends depends on what follows it, so the last unchanged one is parsed again.
  match kept.dropWhile (·.pos > limit) with
  | last :: current :: earlier => go current earlier last
  | _ => go { parser := (← parseHeader input).2.1, state := header, proved := ← IO.mkRef none } [] none

end Tactful
