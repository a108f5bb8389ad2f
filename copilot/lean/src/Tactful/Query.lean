import Lean

/-! Named questions that Python asks about the environment or a goal. -/

open Lean

namespace Tactful

abbrev Query := Json → Option MVarId → MetaM Json

initialize queries : IO.Ref (Std.HashMap String Query) ← IO.mkRef {}

/--
The query runs in the environment at the cursor, and in the goal's context if there is a goal.
The file's earlier theorems are there with `sorry` in place of their proofs.
-/
def registerQuery (name : String) (query : Query) : IO Unit :=
  queries.modify (·.insert name query)

initialize registerQuery "show" fun _ goal? => do
  let some goal := goal? | throwError "no goal"
  return toString (← Meta.ppGoal goal)

/- Which of these scripts parse here, so that only the automation that is imported gets tried. -/
initialize registerQuery "parses" fun params _ => do
  let env ← getEnv
  let scripts ← ofExcept (fromJson? (α := Array String) params)
  return toJson (scripts.filter (Parser.runParserCategory env `tactic · |>.isOk))

end Tactful
