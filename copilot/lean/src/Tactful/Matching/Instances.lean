import Tactful.Matching.Facts

/-! The instances of lemmas and hypotheses that speak of a goal's own terms. -/

open Lean Meta

namespace Tactful.Matching

private structure Instance where
  statement : Expr
  arguments : Array (Expr × Bool)

private structure Matcher where
  /-- Those of the goal. -/
  terms : Array Expr
  /-- What a variable of a hypothesis may stand for where no pattern decides it. -/
  values : Array Expr
  most : Nat
  fuel : IO.Ref Nat

/-- Matches each pattern with a term or leaves it out, and then tries values for what is left. -/
private partial def Matcher.complete (matcher : Matcher) (fact : Fact) (patterns : List Expr) :
    MetaM (Array Instance) := do
  if (← matcher.fuel.modifyGet fun fuel => (fuel, fuel - 1)) == 0 then return #[]
  let each (pattern : Expr) (terms : Array Expr) (rest : List Expr) :=
    terms.foldlM (init := #[]) fun found term => do
      if found.size ≥ matcher.most then return found
      return found ++ (← whenFits pattern term (matcher.complete fact rest))
  if let pattern :: rest := patterns then
    let pattern ← plain pattern
    let matched ← if pattern.hasExprMVar then each pattern matcher.terms rest else pure #[]
    if matched.size ≥ matcher.most then return matched
    return matched ++ (← matcher.complete fact rest)
  let free ← fact.unknowns.filterM fun (unknown, info) =>
    return !info.isInstImplicit && (← instantiateMVars unknown).isMVar && !(← isProof unknown)
  if let some (unknown, _) := free[0]? then
    return ← each unknown (if free.size ≤ 2 then matcher.values else #[]) []
  let some arguments ← fact.arguments.run | return #[]
  return #[{ statement := ← plain fact.conclusion, arguments }]

private def Matcher.instances (matcher : Matcher) (fact : Fact) : MetaM (Array Instance) := do
  let conditions ← (← fact.unknowns.filterM fun (unknown, info) =>
    pure info.isExplicit <&&> isProof unknown).mapM (inferType ·.1)
  let patterns := ((← visibleTerms #[fact.conclusion]) ++ conditions).filter fun it : Expr => it.isApp && it.nat?.isNone
  -- Those that the patterns alone decide come first.
  let found ← (if fact.isLocal then #[#[], matcher.values] else #[#[]]).flatMapM fun values => do
    matcher.fuel.set 150
    { matcher with values }.complete fact patterns.toList
  let trivial (it : Instance) := it.statement.getAppNumArgs ≥ 2 && it.statement.appArg! == it.statement.appFn!.appArg!
  let distinct := found.foldl (init := #[]) fun all it =>
    if trivial it || all.any fun other : Instance =>
      other.statement == it.statement && other.arguments == it.arguments then all else all.push it
  return distinct.extract 0 matcher.most

/-- The variables, then the other terms, and then each local function applied to a variable. -/
private def valuesAmong (terms : Array Expr) : MetaM (Array Expr) := do
  let isValue (term : Expr) := return !(← isProof term) && !(← isType term)
  let variables ← ((← locals).reverse.map (·.toExpr)).filterM isValue
  let calls ← variables.flatMapM fun function => do
    let .forallE _ domain _ _ ← inferType function | return #[]
    return (← variables.filterM fun x => return (← inferType x) == domain).map function.app
  return (variables ++ (← terms.filterM isValue) ++ calls).toList.eraseDups.toArray

initialize registerQuery "instances" fun params goal => withNewMCtxDepth do
  let some goal := goal | throwError "no goal"
  let most ← ofExcept (params.getObjValAs? Nat "most")
  let terms ← visibleTerms (← (#[← goal.getType] ++ (← hypotheses).reverse.map (·.type)).mapM plain)
  let matcher : Matcher := { terms, values := ← valuesAmong terms, most, fuel := ← IO.mkRef 0 }
  let facts := (← localFacts).filter (!·.unknowns.isEmpty) ++ (← lemmaFacts params)
  toJson <$> facts.flatMapM fun fact => do
    let found ← tryCatchRuntimeEx (matcher.instances fact) fun _ => pure #[]
    found.mapM fun { statement, arguments } => do
      let typed (options : Options) := (options.setBool `pp.numericTypes true).setBool `pp.coercions.types true
      return Json.mkObj [("name", fact.name), ("statement", ← withOptions typed (print statement)),
        ("head", toString (statement.getAppFn.constName?.getD .anonymous)),
        ("implicit", fact.unknowns.any fun (_, info) => !info.isExplicit && !info.isInstImplicit),
        ("arguments", toJson (← arguments.mapM fun (term, isOpen) => return (← print term, isOpen)))]

end Tactful.Matching
