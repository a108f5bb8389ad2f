import Lean.Util.CollectAxioms
import Tactful.Commands

/-! Which lemmas rest on a `sorry`, written or left by an error. -/

open Lean Parser

namespace Tactful

/-- Lean stores the axioms of each imported constant, so this takes no time. -/
def isUnprovedImport (env : Environment) (name : Name) : Bool :=
  let _ : MonadEnv Id := { getEnv := env, modifyEnv := fun _ => () }
  env.isImportedConst name && Array.contains (collectAxioms (m := Id) name) ``sorryAx

/-- Those of some constants that are worth a closer look: the file's own, and unproved imports. -/
def mayBeUnproved (env : Environment) (names : NameSet) : List String :=
  let env := env.setExporting false
  (names.toList.filter fun name => name != ``sorryAx && env.contains name &&
    (!env.isImportedConst name || isUnprovedImport env name)).map toString

/-- The full name of the declaration that the user wrote. `gap._simp_1` stands for `gap`. -/
def writtenName (env : Environment) (name : Name) : Name :=
  let rec go : Name → Name
    | name@(.str parent _) => if name.isInternalDetail || isReservedName env name then go parent else name
    | name => name
  go (privateToUserName name)

/-- The environment after the command that declared `name`, with that command's proofs in it. -/
private def withProof (history : List Checkpoint) (input : InputContext) (token : IO.CancelToken)
    (name : Name) : IO (Option Environment) := do
  let some (after, before) := (history.zip history.tail).find? fun (after, before) =>
    after.state.env.contains name && !before.state.env.contains name | return none
  if (← after.proved.get).isNone then
    after.proved.set (← elaborate before.state input (before.parse input).1 token).env
  after.proved.get

/--
The state has the answer for every constant that `name` rests on. The proofs of the file's own
theorems were skipped, so those that `name` needs are run now.
-/
partial def isUnproved (history : List Checkpoint) (input : InputContext) (token : IO.CancelToken)
    (env : Environment) (name : Name) : StateRefT (NameMap Bool) IO Bool := do
  if name == ``sorryAx then return true
  if let some known := (← get).find? name then return known
  let imported := env.isImportedConst name
  if imported && !isUnprovedImport env name then return false
  modify (·.insert name imported)
  let used (env : Environment) := (env.setExporting false).find? name |>.map (·.getUsedConstantsAsSet)
  let env ← if !imported && (used env).any (·.contains ``sorryAx)
    then pure ((← withProof history input token name).getD env) else pure env
  let answers ← (used env).mapM (·.toList.mapM (isUnproved history input token env))
  let unproved := imported || answers.all (·.any id)
  modify (·.insert name unproved)
  return unproved

end Tactful
