import Lean.Elab.Tactic.Omega.Frontend
import Lean.Meta.Tactic.Cases
import Lean.Meta.Tactic.Injection
import Tactful.Compat
import Tactful.Values

/-!
Proves or disproves a proposition about concrete values, also where it has no `Decidable` instance.
A metavariable stands for a value that is still to be chosen, so a hypothesis such as `Sorted ?xs` makes
its own values. Nothing here is trusted: the caller gives the proof to the kernel.
-/

open Lean Meta

namespace Tactful

structure Trial where
  literals : Array Nat
  size : Nat
  edges : Nat
  /-- The number of steps that are left. -/
  fuel : IO.Ref Nat
  random : IO.Ref StdGen
  /-- For a predicate, the function that decides it. -/
  instances : IO.Ref (ExprMap (Option Expr))
  /-- What the kernel has said of each claim. -/
  checked : IO.Ref (ExprMap Bool)

abbrev TrialM := ReaderT Trial MetaM

def proves (value type : Expr) : MetaM Bool :=
  return kernelAccepts (← getEnv) (.thmDecl { name := `_tactful.test, levelParams := [], type, value })
    (← readThe Core.Context).cancelTk?

private def giveUp : TrialM α := throwError "not settled"

private def draw (x : SampleM α) : TrialM α := fun trial => do
  let (value, next) ← x.run (← trial.random.get)
  trial.random.set next
  return value

private def shuffled (items : List α) : TrialM (List α) :=
  items.foldlM (init := []) fun all item => return all.insertIdx (← draw (below (all.length + 1))) item

/-- The first that succeeds. One that fails leaves no value chosen. -/
private def firstOf (options : List α) (x : α → TrialM β) : TrialM β := do
  let before ← getMCtx
  for option in options do
    try return ← x option catch _ => setMCtx before
  giveUp

private def either (x y : TrialM α) : TrialM α := firstOf [x, y] id

/-- Whether the kernel finds the two sides equal. -/
private def agree (a b : Expr) : TrialM Bool := do
  let claim ← mkEq a b
  if let some known := (← (← read).checked.get)[claim]? then return known
  let holds ← proves (← mkEqRefl b) claim
  (← read).checked.modify (·.insert claim holds)
  return holds

/-- The instance is found once for all values of the last arguments. -/
private def decision (p : Expr) : TrialM (Option Expr) := do
  let mut (predicate, values) := (p, #[])
  while predicate.isApp do
    let type ← whnfR (← inferType predicate.appArg!)
    if type.isSort || type.isForall || (← isClass? type).isSome then break
    (predicate, values) := (predicate.appFn!, #[predicate.appArg!] ++ values)
  if predicate.hasMVar then return none
  let found ← match (← (← read).instances.get)[predicate]? with
    | some known => pure known
    | none => forallBoundedTelescope (← inferType predicate) values.size fun xs _ => do
      let found ← try synthInstance? (mkApp (mkConst ``Decidable) (mkAppN predicate xs)) catch _ => pure none
      (found.filter (!·.getUsedConstants.contains ``Classical.propDecidable)).mapM (mkLambdaFVars xs ·)
  (← read).instances.modify (·.insert predicate found)
  return found.map (·.beta values)

private def byDecision (holds : Bool) (p decider : Expr) : TrialM Expr := do
  let (p, decider) := if holds then (p, decider) else (mkNot p, mkApp2 (mkConst ``instDecidableNot) p decider)
  unless ← agree (mkApp2 (mkConst ``Decidable.decide) p decider) (toExpr true) do giveUp
  return mkApp3 (mkConst ``of_decide_eq_true) p decider (← mkEqRefl (toExpr true))

private def inductiveOf (type : Expr) : MetaM (Option InductiveVal) := do
  let some (.inductInfo info) := type.getAppFn.constName?.bind (← getEnv).find? | return none
  return info

private def withValues (p : Expr) : MetaM Expr :=
  return mkAppN p.getAppFn (← p.getAppArgs.mapM evaluated)

private def impliesFalse (p : Expr) : Expr := .forallE `h p (mkConst ``False) .default

/-- Proves `p → False`, given how to get there from a proof of `p`, which is `.bvar 0`. -/
private def negation (p contradiction : Expr) : Expr := .lam `h p contradiction .default

/-- Gives a goal for a closed statement, with its variables and hypotheses introduced. -/
private def introduced (statement : Expr) : MetaM (Expr × Array FVarId × MVarId) := do
  let proof ← mkFreshExprMVar statement .syntheticOpaque
  return (proof, ← proof.mvarId!.introN statement.getForallArity)

/-- The cases of a variable or a hypothesis, if they are likely to come to an end. -/
private def casesOf (goal : MVarId) (x : FVarId) : TrialM (Array MVarId) := goal.withContext do
  let type ← whnf (← x.getType)
  let some info ← inductiveOf type | giveUp
  if info.isRec && (type.getAppArgs.extract info.numParams).all (·.hasFVar) then giveUp
  let goal ← goal.replaceLocalDeclDefEq x (← withValues type)
  return (← goal.cases x).map (·.mvarId)

mutual
/-- Chooses all that is still open in a term. -/
private partial def fill (depth : Nat) (e : Expr) : TrialM Expr := do
  for unknown in ((← instantiateMVars e).collectMVars {}).result do
    if ← unknown.isAssigned then continue
    let type ← instantiateMVars (← unknown.getType)
    let { literals, size, edges, .. } ← read
    let value ← if (← isClass? type).isSome then
        let type ← fill depth type
        either (synthInstance type) (do if ← isProp type then settle depth true type else giveUp)
      else if ← isProp type then settle depth true type
      else if type.isSort && !type.isProp then pure (mkConst ``Nat)
      else
        let type ← fill depth type.cleanupAnnotations
        either (draw (sample literals size type edges)) (do construct depth (← whnf type))
    unknown.assign value
  instantiateMVars e

/-- Proves the hypotheses among some arguments, which may choose the values of the others. -/
private partial def premises (depth : Nat) (arguments : List Expr) : TrialM Unit := do
  for argument in arguments do
    if ← isProof argument then discard (fill depth argument)

/-- Applies a constructor, of a predicate or of a type whose values hold proofs. -/
private partial def construct (depth : Nat) (type : Expr) : TrialM Expr := do
  let some info ← inductiveOf type | giveUp
  if depth == 0 then giveUp
  let depth := if info.isRec then depth - 1 else depth
  let indices ← (type.getAppArgs.extract info.numParams).mapM (evaluated ·)
  firstOf (← shuffled info.ctors) fun name => do
    let head := mkAppN (.const name type.getAppFn.constLevels!) (type.getAppArgs.take info.numParams)
    let (fields, _, result) ← forallMetaTelescope (← inferType head)
    -- An index such as `?a + ?b` can be compared only when the premises have given its parts.
    let mut later := #[]
    for pattern in result.getAppArgs.extract info.numParams, index in indices do
      let pattern ← instantiateMVars pattern
      let computed := pattern.hasMVar && !pattern.isMVar && !index.isMVar && !(← isConstructorApp' pattern)
      if computed then later := later.push (pattern, index)
      else unless ← isDefEq pattern index do giveUp
    premises depth fields.toList
    for (pattern, index) in later do
      unless ← isDefEq pattern index <||> (do isDefEq (← fill depth pattern) index) do giveUp
    fill depth (mkAppN head fields)

/-- Arguments for which a statement fails, and the disproof that they give. -/
partial def counterinstance (depth : Nat) (statement : Expr) : TrialM (Array Expr × Expr) := do
  let (arguments, infos, conclusion) ← forallMetaTelescope statement
  -- The first variables tend to be inputs, from which the hypotheses can work out the others.
  let inputs ← draw (below (arguments.size + 1))
  for argument in arguments, info in infos, i in List.range arguments.size do
    if info.isInstImplicit || (← isType argument) || (i < inputs && !(← isProof argument)) then
      discard (fill depth argument)
  premises depth (← shuffled arguments.toList)
  let disproof ← settle depth false conclusion
  return (arguments, negation statement (mkApp disproof (mkAppN (.bvar 0) (← arguments.mapM (fill depth)))))

/-- Proves goals whose contexts hold nothing but their own variables. -/
private partial def finish (depth : Nat) (proof : Expr) (goals : Array MVarId) : TrialM Expr := do
  for goal in goals do goal.withContext do
    let xs := (← getLCtx).getFVars
    let statement ← mkForallFVars xs (← goal.getType)
    goal.assign (mkAppN (← withLCtx {} {} (settle depth true statement)) xs)
  instantiateMVars proof

/-- Proves a universal statement, by going through the cases that its hypotheses allow. -/
private partial def exhaust (depth : Nat) (statement : Expr) : TrialM Expr := do
  let simpler ← forallTelescope statement fun xs body => do
    for x in xs, i in List.range xs.size do
      let type ← inferType x
      if type.hasFVar then continue
      let (before, rest) := (xs.take i, ← mkForallFVars (xs.extract (i + 1)) body)
      let remainder (rest : Expr) : TrialM Expr := do
        let statement ← mkForallFVars before rest
        let proof ← withLCtx {} {} (settle depth true statement)
        mkLambdaFVars (before.push x) (mkAppN proof before)
      if ← isProp type then
        return some <| ← either
          (do mkLambdaFVars xs (← mkFalseElim body (mkApp (← withLCtx {} {} (settle depth false type)) x)))
          (do
            unless rest.containsFVar x.fvarId! do return ← remainder rest
            remainder (rest.replaceFVars #[x] #[← withLCtx {} {} (settle depth true type)]))
      unless rest.containsFVar x.fvarId! do return some (← remainder rest)
    return none
  if let some proof := simpler then return proof
  if depth == 0 then giveUp
  let (proof, xs, goal) ← introduced statement
  let (facts, variables) ← goal.withContext (xs.toList.partitionM (isProof <| .fvar ·))
  let goals ← either (firstOf (facts ++ variables) (casesOf goal)) do
    if let some goal ← goal.falseOrByContra then
      goal.withContext <| withTransparency .default do Elab.Tactic.Omega.omega (← getLocalHyps).toList goal
    return #[]
  finish (depth - 1) proof goals

/-- Disproves an inductive predicate: no constructor can have made it. -/
private partial def invert (depth : Nat) (p : Expr) : TrialM Expr := do
  if depth == 0 then giveUp
  let split (statement : Expr) (i : Nat) : TrialM (Expr × Array MVarId) := do
    let (proof, xs, goal) ← introduced statement
    return (proof, ← casesOf goal xs[i]!)
  let (proof, goals) ← either (split (impliesFalse p) 0) do
    -- `cases` cannot solve `5 = a + b`, so the last index becomes a variable with an equation.
    let .app predicate last := p | giveUp
    let statement ← withLocalDeclD `x (← inferType last) fun x => do
      mkForallFVars #[x] (.forallE `h (mkApp predicate x) (impliesFalse (← mkEq x last)) .default)
    let (proof, goals) ← split statement 1
    return (negation p (mkApp3 proof last (.bvar 0) (← mkEqRefl last)), goals)
  finish (depth - 1) proof goals

/-- For an equation in a type whose equality has no instance. -/
private partial def equate (depth : Nat) (holds : Bool) (p a b : Expr) : TrialM Expr := do
  if (← agree a b) != holds then giveUp
  if holds then return ← mkEqRefl b
  if let .forallE name domain _ _ ← whnf (← inferType a) then
    return ← withLocalDeclD `h p fun h => do
      let pointwise ← withLocalDeclD name domain fun x => do mkLambdaFVars #[x] (← mkCongrFun h x)
      let claim ← inferType pointwise
      mkLambdaFVars #[h] (mkApp (← withLCtx {} {} (settle depth false claim)) pointwise)
  let (proof, xs, goal) ← introduced (impliesFalse p)
  match ← injection goal xs[0]! with
  | .solved => instantiateMVars proof
  | .subgoal goal .. => finish depth proof #[goal]

/-- A proof of `p` if `holds`, and else of its negation. It fails where it finds none. -/
private partial def settle (depth : Nat) (holds : Bool) (p : Expr) : TrialM Expr := do
  Core.checkInterrupted
  if (← (← read).fuel.modifyGet fun fuel => (fuel, fuel - 1)) == 0 then giveUp
  let p ← if holds then instantiateMVars p else fill depth p
  let p ← whnfCore p.cleanupAnnotations
  let tries := List.range (4 + 2 * (← read).size)
  let (name, arguments) := (p.getAppFn.constName?.getD .anonymous, p.getAppArgs)
  if name == ``Not then
    let proof ← settle depth (!holds) arguments[0]!
    return if holds then proof else negation p (mkApp (.bvar 0) proof)
  if name == ``Or && !holds then
    return mkApp4 (mkConst ``not_or_intro) arguments[0]! arguments[1]!
      (← settle depth false arguments[0]!) (← settle depth false arguments[1]!)
  if name == ``Eq && p.hasMVar then
    for (x, value) in [(arguments[1]!, arguments[2]!), (arguments[2]!, arguments[1]!)] do
      if x.isMVar then
        let value ← fill depth value
        unless ← x.mvarId!.isAssigned do x.mvarId!.assign value
        return ← settle depth true (← fill depth p)
  if (p.isForall || name == ``Eq) && p.hasMVar then return ← settle depth holds (← fill depth p)
  let isImplication ← pure p.isForall <&&> isProp p.bindingDomain!
  unless isImplication || [``And, ``Or, ``Iff].contains name do
    if let some decider ← decision p then return ← byDecision holds (← fill depth p) (← fill depth decider)
  if p.isForall then
    if holds then return ← exhaust depth p
    return ← firstOf (if p.isArrow then [0] else tries) fun _ => Prod.snd <$> counterinstance depth p
  if name == ``Eq then return ← equate depth holds p arguments[1]! arguments[2]!
  if let some info ← inductiveOf p then
    if holds then return ← firstOf (if name == ``Exists then tries else [0]) fun _ => construct depth p
    if name != ``And && name != ``Iff then return ← invert depth p
    let (a, b) := (arguments[0]!, arguments[1]!)
    let parts := if name == ``And then [a, b] else [.forallE `h a b .default, .forallE `h b a .default]
    return ← firstOf parts.zipIdx fun (part, i) =>
      return negation p (mkApp (← settle depth false part) (.proj info.name i (.bvar 0)))
  if let some unfolded ← unfoldDefinition? p then return ← settle depth holds unfolded
  let next ← if p.hasMVar then fill depth p else whnf p
  if next == p then giveUp
  settle depth holds next
end

end Tactful
