import Tactful.Commands
import Tactful.Compat

/-! Which lemmas rest on a `sorry`, written or left by an error. -/

open Lean Parser

namespace Tactful

/-- Whether an imported constant is unproved, if that takes no time to tell. -/
private def atAGlance (env : Environment) (name : Name) : Option Bool :=
  match storedAxioms env name with
  | some axioms => some (axioms.contains ``sorryAx)
  | none => if isLeansOwn env name then some (name == ``sorryAx) else none

/-- What walks have shown, or Python has told. A worker's imports never change. -/
initialize walked : IO.Ref (NameMap Bool) ← IO.mkRef {}

private partial def reachesSorry (env : Environment) (name : Name) : StateRefT NameSet IO Bool := do
  if let some known := atAGlance env name <|> (← walked.get).find? name then return known
  if (← get).contains name then return false
  modify (·.insert name)
  let used := ((env.find? name).map (·.getUsedConstantsAsSet.toList)).getD []
  let found ← used.anyM (reachesSorry env)
  if found then walked.modify (·.insert name true)
  return found

/-- A `module` file has no proofs of its imports to walk through, so there Python has to tell. -/
def isUnseen (env : Environment) (name : Name) : IO Bool :=
  return env.header.isModule && env.isImportedConst name &&
    (atAGlance env name <|> (← walked.get).find? name).isNone

def isUnprovedImport (env : Environment) (name : Name) : IO Bool := do
  if ← isUnseen env name then return true
  let (found, seen) ← StateRefT'.run (reachesSorry (env.setExporting false) name) {}
  -- A type and its constructors name each other, so only a whole walk shows that one is proved.
  unless found do walked.modify fun known => seen.toList.foldl (·.insert · false) known
  return found

/-- Those of some constants that are worth a closer look: the file's own, and doubtful imports. -/
def mayBeUnproved (env : Environment) (names : NameSet) : List String :=
  let env := env.setExporting false
  (names.toList.filter fun name => name != ``sorryAx && env.contains name &&
    (!env.isImportedConst name || atAGlance env name != some false)).map toString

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
  if imported then
    unless ← isUnprovedImport env name do return false
  modify (·.insert name imported)
  if ← isUnseen env name then return true
  let used (env : Environment) := (env.setExporting false).find? name |>.map (·.getUsedConstantsAsSet)
  let env ← if !imported && (used env).any (·.contains ``sorryAx)
    then pure ((← withProof history input token name).getD env) else pure env
  let answers ← (used env).mapM (·.toList.mapM (isUnproved history input token env))
  let unproved := imported || answers.all (·.any id)
  modify (·.insert name unproved)
  return unproved

end Tactful
