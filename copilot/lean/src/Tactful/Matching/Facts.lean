import Lean.HeadIndex
import Lean.Meta.FunInfo
import Lean.Meta.SynthInstance
import Lean.Meta.Tactic.Util
import Lean.Meta.Transform
import Lean.PrettyPrinter
import Tactful.Query

/-! Lemmas and hypotheses with unknowns for their variables, and the terms to match them with. -/

open Lean Meta

namespace Tactful.Matching

def print (e : Expr) : MetaM String :=
  return (← ppExpr e).pretty (width := 100000)

def plain (e : Expr) : MetaM Expr := do
  return (← Core.betaReduce (← instantiateMVars e)).cleanupAnnotations

/-- The parts of a term that a person sees: no types, instances or digits. -/
def visibleParts (e : Expr) : MetaM (Array Expr) := do
  if let .forallE _ domain body _ := e then return #[domain, body]
  if let .lam _ _ body _ := e then return #[body]
  if e.nat?.isSome || !e.isApp then return #[]
  if e.getAppFn.hasLooseBVars then return e.getAppArgs
  let parameters := (← getFunInfoNArgs e.getAppFn e.getAppNumArgs).paramInfo
  return (e.getAppArgs.zip parameters).filterMap fun (part, info) => if info.isExplicit then part else none

/-- Outermost first, and none with a bound variable. -/
def visibleTerms (roots : Array Expr) : MetaM (Array Expr) := do
  let mut found := roots
  for i in [:300] do
    let some term := found[i]? | break
    for part in ← visibleParts term do
      unless found.contains part.cleanupAnnotations do found := found.push part.cleanupAnnotations
  return found.filter (!·.hasLooseBVars)

def locals : MetaM (Array LocalDecl) :=
  return (← getLCtx).foldl (init := #[]) fun all d =>
    if d.isImplementationDetail || d.userName.hasMacroScopes then all else all.push d

def hypotheses : MetaM (Array LocalDecl) := do (← locals).filterM (isProp ·.type)

structure Fact where
  name : String
  isLocal : Bool
  unknowns : Array (Expr × BinderInfo)
  conclusion : Expr

private def Fact.of (name : String) (isLocal : Bool) (type : Expr) : MetaM Fact := do
  let (unknowns, infos, conclusion) ← forallMetaTelescope (← plain type)
  return { name, isLocal, unknowns := unknowns.zip infos, conclusion := ← plain conclusion }

/-- A definition such as `Monotone f` is unfolded where it hides a `∀`. -/
def localFacts : MetaM (Array Fact) := do
  (← hypotheses).mapM fun h => do
    let unfolded ← whnfD h.type
    Fact.of (toString h.userName) true (if unfolded.isForall && !unfolded.isArrow then unfolded else h.type)

/-- The `lemmas` of a request, but for those that are not in scope. -/
def lemmaFacts (params : Json) : MetaM (Array Fact) := do
  (← ofExcept (params.getObjValAs? (Array String) "lemmas")).filterMapM fun written => do
    let [(name, [])] ← resolveGlobalName written.toName | return none
    return some (← Fact.of written false (← inferType (← mkConstWithFreshMVarLevels name)))

/-- Runs `act` if the pattern fits the term, and then takes back what that assigned. -/
def whenFits (pattern term : Expr) (act : MetaM (Array α)) : MetaM (Array α) := do
  unless pattern.isMVar || pattern.toHeadIndex == term.toHeadIndex do return #[]
  let before ← getMCtx
  try if ← withReducibleAndInstances (isDefEq pattern term) then act else pure #[]
  finally setMCtx before

/--
The explicit arguments, once all variables have values. Each is a term, or is marked as a condition
that no hypothesis states.
-/
def Fact.arguments (fact : Fact) : OptionT MetaM (Array (Expr × Bool)) := do
  for (unknown, info) in fact.unknowns do
    if info.isInstImplicit && (← instantiateMVars unknown).isMVar then
      let type ← plain (← inferType unknown)
      guard !type.hasExprMVar
      guard (← isDefEq unknown (← OptionT.mk (synthInstance? type)))
  fact.unknowns.filterMapM fun (unknown, info) => do
    let (value, type) := (← plain unknown, ← plain (← inferType unknown))
    unless info.isExplicit && (← isProp type) do
      guard !value.hasExprMVar
      return if info.isExplicit then some (value, false) else none
    guard !type.hasExprMVar
    let stated ← (← hypotheses).findM? fun h => withReducibleAndInstances (isDefEq h.type type)
    return some (stated.elim (type, true) (·.toExpr, false))

end Tactful.Matching
