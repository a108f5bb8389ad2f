import Lean.Util.CollectAxioms

/-!
All that differs between releases of Lean. `first` takes the first alternative that compiles, so
nothing here depends on a version number. See `docs/lean-versions.md`.
-/

open Lean

namespace Tactful

/-- Whether the kernel accepts a declaration in a moment. It takes a depth limit from 4.33 on. -/
def kernelAccepts (env : Environment) (declaration : Declaration) (token : Option IO.CancelToken) : Bool := by
  first
  | exact (env.addDeclCore 20000000 512 declaration token).isOk
  | exact (env.addDeclCore 20000000 declaration token).isOk

/--
The axioms of an imported constant, if Lean has stored them, as it does from 4.30 on. Before that,
`collectAxioms` walked all that the constant rests on, at each call, with a public `collect`.
-/
def storedAxioms (env : Environment) (name : Name) : Option (Array Name) := by
  first
  | exact (fun (_ : Name) => none) ``CollectAxioms.collect
  | exact
    let _ : MonadEnv Id := { getEnv := env, modifyEnv := fun _ => () }
    some (collectAxioms (m := Id) name)

end Tactful
