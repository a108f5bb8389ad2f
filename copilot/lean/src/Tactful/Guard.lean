import Lean.Elab.Util
import Lean.Elab.Term

/-!
Finds in a candidate's syntax what runs code, reads files, reaches the network or weakens the check.
Macros are looked through, since a file or a package can give such a tactic any name. Identifiers
are no keywords, so a variable may be called `stop`.
-/

open Lean Elab

namespace Tactful

private def refusedKinds : NameSet := .ofList [
  `Lean.Parser.Tactic.runTac, `Lean.byElab, `Lean.includeStr, `Lean.Parser.Term.unsafe,
  `Lean.Parser.Tactic.nativeDecide, `Lean.Parser.Tactic.sleep, `Lean.Parser.Tactic.dbgTrace,
  `Lean.Parser.Term.dbgTrace, `Lean.Parser.Term.idbg]

/-- Tactics of packages, whose kinds differ between releases. -/
private def refusedKeywords : List String :=
  ["run_conv", "eval%", "fast_instance%", "polyrith", "llmstep", "llmqed", "hammer", "with_unfolding_none"]

/-- They are harmless inside a macro, but do not belong in a finished proof. -/
private def isUnfit (keyword : String) : Bool :=
  ["admit", "stop", "set_option", "hint", "plausible", "library_search", "says", "exact?%"].contains keyword
    || (keyword.length > 2 && keyword.front.isAlpha && (keyword.endsWith "?" || keyword.endsWith "?!"))
    || (keyword.length > 4 && keyword.front == '#')

/-- To elaborate them is to run compiled code, or to assume anything. -/
private def refusedConstants : List Name :=
  [`Lean.ofReduceBool, `Lean.ofReduceNat, `Lean.reduceBool, `Lean.reduceNat, `Lean.trustCompiler,
    `lcProof, `sorryAx, `unsafeIO, `unsafeBaseIO, `unsafeEIO, `unsafeCast]

/-- The syntax of these packages asks a server or a model. -/
def goesOnline (kind : Name) : Bool :=
  [`LeanSearchClient, `LeanCopilot, `Mathlib.Tactic.Polyrith].any (·.isPrefixOf kind)

/-- They trust compiled code and start a SAT solver, which is for the file's author to accept. -/
def isSolver (stx : Syntax) : Bool :=
  [`Lean.Parser.Tactic.bvDecide, `Lean.Parser.Tactic.bvCheck, `Lean.Parser.Tactic.bvTrace,
    `Lean.Parser.Tactic.bvDecideMacro].contains stx.getKind

private def isRefused (stx : Syntax) (inMacro solvers : Bool) : TermElabM Bool := do
  let kind := stx.getKind
  let sets (root : Name) (part : Syntax) := part.isIdent && part.getId.eraseMacroScopes.getRoot == root
  match stx with
  | .atom _ keyword => return refusedKeywords.contains keyword || (!inMacro && isUnfit keyword)
  | .ident _ _ name _ =>
    let endsAlike (refused : Name) := refused.components.getLast? == name.eraseMacroScopes.components.getLast?
    unless refusedConstants.any endsAlike do return false
    let meant := (← resolveGlobalName name).map (·.1) ++ [name.eraseMacroScopes]
    return meant.any fun name => refusedConstants.contains name && !(inMacro && name == ``sorryAx)
  | _ => return refusedKinds.contains kind || goesOnline kind || (isSolver stx && !solvers)
    || (kind matches .str _ "set_option" && stx.getArgs.any (sets `debug))
    || (kind matches .str _ "posConfigItem" | .str _ "valConfigItem"
      && [`native, `suggestions, `locals].any fun option => (stx.find? (sets option)).isSome)

def isLeansOwn (env : Environment) (name : Name) : Bool :=
  !env.contains name || (env.getModuleIdxFor? name).any fun index =>
    [`Init, `Std, `Lean].contains env.header.moduleNames[index]!.getRoot

/--
The parts of some syntax that are refused. `solvers` says whether the file uses one already.
`expanding` are the macros that led here: one that calls itself brings nothing new.
-/
partial def offences (stx : Syntax) (solvers : Bool) (expanding : List Name := []) :
    TermElabM (List Name) := do
  if ← isRefused stx (!expanding.isEmpty) solvers then
    return [if stx.isIdent then stx.getId else stx.getKind]
  let env ← getEnv
  let mut found := []
  for entry in if stx matches .node .. then macroAttribute.getEntries env stx.getKind else [] do
    unless isLeansOwn env entry.declName || expanding.contains entry.declName do
      if let some expansion ← observing? (liftMacroM (entry.value stx)) then
        found := found ++ (← offences expansion solvers (entry.declName :: expanding))
  stx.getArgs.foldlM (init := found) fun found part => return found ++ (← offences part solvers expanding)

end Tactful
