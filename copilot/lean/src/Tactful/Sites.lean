import Tactful.Commands
import Tactful.States

/-!
Captures the proof states at a hole. The `sorry` or `skip` there is replaced by a tactic that saves
the state and then does the same. The info tree would not do: its environment already holds the
theorem that is being proved.
-/

open Lean Elab Meta

namespace Tactful

/-- The environment before a command, for questions that need no goal. -/
def Checkpoint.toState (c : Checkpoint) (site : Nat) (solvers : Bool) (input : Parser.InputContext) :
    IO State := do
  -- Lean makes the context, since it has fields that must agree with each other.
  let ask := Command.liftCoreM (readThe Core.Context)
  let .ok context ← (ask (commandContext input) (← IO.mkRef c.state)).toBaseIO
    | throw (.userError "the scope is broken")
  return { site, solvers, context, core := { env := c.state.env.setExporting false } }

/-- Whether the file, from `first` on, calls a SAT solver. It is read with the syntax of `here`. -/
partial def usesSolver (first here : Checkpoint) (input : Parser.InputContext) : Bool :=
  let (stx, parser, _) := { here with parser := first.parser }.parse input
  !Parser.isTerminalCommand stx && ((stx.find? isSolver).isSome || usesSolver { first with parser } here input)

/-- For each site, the goals that reached its holes. Behind `<;>` there are several visits. -/
initialize visits : IO.Ref (Std.HashMap Nat (Array Json)) ← IO.mkRef {}

private def capture : Tactic.Tactic := fun stx => do
  let site := stx[1].toNat
  let isSkip := stx[0].isOfKind ``Parser.Tactic.skip
  let goals ← Tactic.getUnsolvedGoals
  let context ← readThe Core.Context
  let state : State := {
    site, solvers := stx[2].toNat == 1, context,
    core := { ← getThe Core.State with messages := {} }, «meta» := ← getThe Meta.State
    termContext := { ← readThe Term.Context with errToSorry := false }, term := ← getThe Term.State }
  -- `sorry` takes the first goal; what is typed on an empty line has them all before it.
  let saved ← state.run (context.cancelTk?.getD (← IO.CancelToken.new)) <|
    state.split (if isSkip then goals else goals.take 1)
  let visit := Json.mkObj [("hole", toJson (stx[0].getPos?.getD 0).byteIdx),
    ("term", stx[0].isOfKind ``Parser.Term.sorry), ("goals", saved)]
  visits.modify fun all => all.insert site ((all.getD site #[]).push visit)
  unless isSkip do admitGoal (← Tactic.getMainGoal) (synthetic := false)

initialize Tactic.tacticElabAttribute.addBuiltin `Tactful.hole ``capture capture

/-- Puts the capturing tactic in place of the holes that begin at these bytes. -/
def withHoles (site : Nat) (solvers : Bool) (starts : Array Nat) (command : Syntax) : Syntax :=
  command.replaceM (m := Id) fun stx =>
    let hole := mkNode `Tactful.hole #[stx, Syntax.mkNatLit site, Syntax.mkNatLit solvers.toNat] |>.raw
    if !(isSorry stx || stx.isOfKind ``Parser.Tactic.skip) || !stx.getPos?.any (starts.contains ·.byteIdx) then none
    else if stx.isOfKind ``Parser.Term.sorry then
      let block := mkNode ``Parser.Tactic.tacticSeq1Indented #[mkNullNode #[hole]]
      some (mkNode ``Parser.Term.byTactic #[mkAtomFrom stx "by", mkNode ``Parser.Tactic.tacticSeq #[block]])
    else some hole

end Tactful
