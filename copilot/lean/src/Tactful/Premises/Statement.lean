import Lean.Data.Json.Basic
import Lean.Data.Json.FromToJson
import Lean.Data.Position
import Lean.Environment
import Lean.Util.FoldConsts

/-!
Statements as small JSON trees, read by `copilot/premises/statement.py`.

Nothing here needs `MetaM`, so the indexer can describe a module without importing it, and a goal
is described by the same code as the lemmas that it is compared with.
-/

open Lean

namespace Tactful.Premises

/-- The type of a constant, and whether it is a theorem. -/
abbrev Lookup := Name → Option (Expr × Bool)

/-- The types of the enclosing binders, outermost first. -/
abbrev Binders := Array Expr

private def endsInSort (type : Expr) : Option Level :=
  match type.cleanupAnnotations.getForallBody.cleanupAnnotations with
  | .sort level => some level
  | _ => none

/-- Decided from the head symbol alone, which is exact unless a definition hides the sort. -/
partial def isProposition (lookup : Lookup) (binders : Binders) (e : Expr) : Bool :=
  let isPredicate (type : Option Expr) := (type.bind endsInSort).any (·.isZero)
  match e.cleanupAnnotations with
  | .forallE _ domain body _ => isProposition lookup (binders.push domain) body
  | e => match e.getAppFn with
    | .const name _ => isPredicate ((lookup name).map (·.1))
    | .bvar i => isPredicate binders[binders.size - 1 - i]?
    | _ => false

private def node (symbol : String) (children : Array Json := #[]) : Json :=
  .arr (#[.str symbol] ++ children)

private def hole : Json := toJson (-1 : Int)

private def symbolOf (name : Name) : String := (privateToUserName name).toString

/-- The state counts the nodes that may still be written: shared terms can unfold to any size. -/
private partial def tree (lookup : Lookup) (binders : Binders) (e : Expr) : StateM Nat Json := do
  if (← get) == 0 then return hole
  modify (· - 1)
  match e.cleanupAnnotations with
  | .bvar i => return toJson (binders.size - 1 - i)
  | .sort level => return node (if level.isZero then "Prop" else "Type")
  | .lit (.natVal n) => return node (toString n)
  | .proj type i value => return node s!"{symbolOf type}.{i + 1}" #[← tree lookup binders value]
  | .lam _ domain body _ => return node "fun" #[← tree lookup (binders.push domain) body]
  | .letE _ type value body _ =>
    return node "let" #[← tree lookup binders value, ← tree lookup (binders.push type) body]
  | .forallE _ domain body _ =>
    let symbol := if isProposition lookup binders domain || !body.hasLooseBVar 0 then "→" else "∀"
    return node symbol #[← tree lookup binders domain, ← tree lookup (binders.push domain) body]
  | e@(.app ..) | e@(.const ..) =>
    let args := e.getAppArgs
    let .const name _ := e.getAppFn
      | return node "@" (← (#[e.getAppFn] ++ args).mapM (tree lookup binders))
    let some (type, isTheorem) := lookup name | return node (symbolOf name)
    if isTheorem then return hole
    let mut symbol := symbolOf name
    let mut overloaded := name == ``Eq || name == ``Ne
    let mut types := #[]
    let mut children := #[]
    let mut type := type
    let mut parameters := #[]
    for arg in args do
      let .forallE _ domain rest info := type | children := children.push (← tree lookup binders arg)
      if info.isInstImplicit then
        overloaded := true
      else if info.isExplicit then
        unless isProposition lookup parameters domain do
          children := children.push (← tree lookup binders arg)
      else if (endsInSort domain).isSome then
        if let .const head _ := arg.cleanupAnnotations.getAppFn then
          unless types.contains head do types := types.push head
      parameters := parameters.push domain
      type := rest
    if name == ``OfNat.ofNat then
      if let some (Expr.lit (.natVal n)) := args[1]? then
        symbol := toString n
        children := #[]
    if overloaded then
      symbol := types.foldl (s!"{·}\t{symbolOf ·}") symbol
    return node symbol children
  | _ => return hole

/-- `[types of the variables, hypotheses, conclusion]`. -/
partial def statement (lookup : Lookup) (type : Expr) : Json :=
  go #[] #[] #[] type
where
  go (binders : Binders) (variables hypotheses : Array Json) (e : Expr) : Json :=
    let write e size : Json := (tree lookup binders e).run' size
    match e.cleanupAnnotations with
    | .forallE _ domain body info =>
      if !info.isInstImplicit && isProposition lookup binders domain then
        go (binders.push domain) variables (hypotheses.push (write domain 80)) body
      else
        go (binders.push domain) (variables.push (write domain 12)) hypotheses body
    | .letE _ domain value body _ =>
      go (binders.push domain) (variables.push (write value 40)) hypotheses body
    | e => .arr #[.arr variables, .arr hypotheses, write e 200]

/-- The theorems in a proof term. `simp` uses a lemma through an auxiliary copy, `lemma._simp_1`. -/
def theoremsIn (lookup : Lookup) (proof : Expr) : Array Name :=
  proof.foldConsts #[] fun name found =>
    match name with
    | .str parent last =>
      if last.startsWith "_simp" then found.push (privateToUserName parent)
      else if !last.startsWith "_" && (lookup name).any (·.2) then found.push (privateToUserName name)
      else found
    | _ => found

/-- Whether a declaration was written for people to refer to. -/
def isUserFacing (name : Name) : Bool :=
  !name.hasMacroScopes && !(privateToUserName name).isInternalDetail

def kindOf (lookup : Lookup) (kind : ConstantKind) (type : Expr) : Option String :=
  match kind with
  | .thm => some "theorem"
  | .axiom => some "axiom"
  | .induct => some "inductive"
  | .ctor => some (if isProposition lookup #[] type then "rule" else "constructor")
  | .recursor => none
  | _ => some (if isProposition lookup #[] type then "theorem" else "definition")

def declaration (lookup : Lookup) (name : Name) (kind : String) (type : Expr) (position : Position)
    (doc : String) (deprecated simp : Bool) (used : Array Name) : Json :=
  .mkObj [
    ("name", (privateToUserName name).toString), ("kind", kind), ("statement", statement lookup type),
    ("line", toJson (position.line - 1)), ("column", toJson position.column), ("doc", doc),
    ("private", isPrivateName name), ("deprecated", deprecated), ("simp", simp), ("used", toJson used)]

end Tactful.Premises
