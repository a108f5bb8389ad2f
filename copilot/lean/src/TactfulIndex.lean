import Lean.Data.Json.Printer
import Lean.DeclarationRange
import Lean.Linter.Deprecated
import Lean.Meta.Tactic.Simp.Attr
import Tactful.Premises.Statement
import Tactful.Terms

/-!
The indexing process: `lean --plugin=<this library>` answers one request a line, until stdin ends.

It maps `.olean` files without importing them, so none of the user's code runs, and modules that
could not be imported together can share a process.
-/

open Lean Tactful.Premises

namespace Tactful.Index

structure State where
  /-- The parts of each module that has been read: exported first, private last. -/
  modules : Std.HashMap Name (Array ModuleData) := {}
  /-- The modules whose constants, and whose imports' constants, are in `constants`. -/
  entered : NameHashSet := {}
  constants : Std.HashMap Name (Expr × Bool) := {}
  /-- For each module, what it or its imports export that rests on a `sorry`. -/
  unproved : Std.HashMap Name NameSet := {}

abbrev IndexM := StateRefT State IO

def readModule (module : Name) : IndexM (Array ModuleData) := do
  if let some parts := (← get).modules[module]? then return parts
  let olean ← findOLean module
  let files ← #[olean, olean.addExtension "server", olean.addExtension "private"].filterM (·.pathExists)
  let parts := (← readModuleDataParts files).map (·.1)
  modify fun state => { state with modules := state.modules.insert module parts }
  return parts

def addConstants (data : ModuleData) : IndexM Unit :=
  modify fun state => { state with
    constants := data.constants.foldl (init := state.constants) fun constants info =>
      -- A module exports its theorems, and the definitions that it does not expose, as axioms.
      let isTheorem := info matches .thmInfo _ ||
        info matches .axiomInfo _ && isProposition constants.get? #[] info.type
      constants.insert info.name (info.type, isTheorem) }

partial def enter (module : Name) : IndexM Unit := do
  if (← get).entered.contains module then return
  modify fun state => { state with entered := state.entered.insert module }
  let exported := (← readModule module)[0]!
  exported.imports.forM (enter ·.module)
  -- Twice, as a theorem may be listed before the predicate that it is about.
  addConstants exported
  addConstants exported

/-- Taking the extension itself makes a change of its entry type a compile error. -/
unsafe def entries (data : ModuleData) (extension : PersistentEnvExtension α β σ) : Array α :=
  (data.entries.find? (·.1 == extension.name)).elim #[] (unsafeCast ·.2)

def imports (module : Name) : IndexM Json := do
  let exported := (← readModule module)[0]!
  return toJson <| exported.imports.map fun i => (i.module.toString, i.isExported || !exported.isModule)

unsafe def declarations (module : Name) : IndexM Json := do
  enter module
  let data := (← readModule module).back!
  addConstants data
  let lookup := (← get).constants.get?
  let ranges := Std.HashMap.ofList (entries data declRangeExt.toPersistentEnvExtension).toList
  let docs := Std.HashMap.ofList (entries data docStringExt.toPersistentEnvExtension).toList
  let deprecated := NameSet.ofArray ((entries data Linter.deprecatedAttr.ext).map (·.1))
  let simp := NameSet.ofArray <| (entries data Meta.simpExtension.ext).filterMap fun
    | .global (.thm lemma) => some lemma.origin.key
    | _ => none
  return .arr <| data.constants.filterMap fun info => do
    guard (isUserFacing info.name)
    -- What has no place in the source was generated: equation lemmas, recursors and the like.
    let position := (← ranges[info.name]?).selectionRange.pos
    let kind ← kindOf lookup (.ofConstantInfo info) info.type
    let used := if let .thmInfo proved := info then theoremsIn lookup proved.value else #[]
    return declaration lookup info.name kind info.type position (docs.getD info.name "")
      (deprecated.contains info.name) (simp.contains info.name) used

/-- Lean stores the axioms of each exported constant, in an extension that it keeps private. -/
unsafe def axioms (data : ModuleData) : Array (Name × Array Name) :=
  (data.entries.find? (privateToUserName ·.1 == `Lean.exportedAxiomsExt)).elim #[] (unsafeCast ·.2)

unsafe def unproved (module : Name) : IndexM NameSet := do
  if [`Init, `Std, `Lean, `Lake].contains module.getRoot then return {}
  if let some known := (← get).unproved[module]? then return known
  let data := (← readModule module).back!
  let mut found ← data.imports.foldlM (init := {}) fun found i => return found ++ (← unproved i.module)
  for (name, used) in axioms data do
    if used.contains ``sorryAx then found := found.insert name
  modify fun state => { state with unproved := state.unproved.insert module found }
  return found

/-- Where nothing rests on a `sorry`, the terms are left out: to walk them takes most of the time. -/
unsafe def terms (module : Name) : IndexM Json := do
  let data := (← readModule module).back!
  let unproved ← unproved module
  if (axioms (← readModule `Init.Prelude).back!).isEmpty then throw (.userError "Lean stores no axioms")
  let exported := NameSet.ofArray ((axioms data).map (·.1))
  let doubtful := data.imports.any (·.importAll) || data.constants.any fun info =>
    if exported.contains info.name then unproved.contains info.name
    else info.getUsedConstantsAsSet.any fun name => name == ``sorryAx || unproved.contains name
  let ranges := Std.HashMap.ofList (entries data declRangeExt.toPersistentEnvExtension).toList
  let constants := data.constants.filterMap fun info => do
    guard (doubtful || ranges.contains info.name)
    constantToJson module info ranges[info.name]? (if doubtful then info.getUsedConstantsAsSet else {})
  let rec written : Name → Name
    | name@(.str parent _) => if name.isInternalDetail then written parent else name
    | name => name
  let names := if doubtful then unproved.toList else []
  return Json.mkObj [("constants", .arr constants), ("unproved",
    Json.mkObj (names.map fun name => (toString name, toString (written (privateToUserName name)))))]

unsafe def answer (line : String) : IndexM Json := do
  let (request, module) : String × Array String ← IO.ofExcept (Json.parse line >>= fromJson?)
  let module := module.foldl Name.mkStr .anonymous
  if request == "imports" then imports module
  else if request == "terms" then terms module else declarations module

unsafe def serve : IO Unit := do
  searchPathRef.set (← addSearchPathFromEnv [])
  let (input, output) := (← IO.getStdin, ← IO.getStdout)
  StateRefT'.run' (s := ({} : State)) do
    repeat
      let line ← input.getLine
      if line.isEmpty then break
      let reply ← try pure ("result", ← answer line) catch error => pure ("error", .str (toString error))
      output.putStrLn (Json.mkObj [reply]).compress
      output.flush

initialize
  unsafe serve
  IO.Process.exit 0

end Tactful.Index
