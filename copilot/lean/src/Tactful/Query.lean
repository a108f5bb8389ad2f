import Lean.Meta.Basic
import Lean.Data.Json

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

end Tactful
