import Lean.Util.ReplaceLevel
import Tactful.Signature

/-!
What Python needs to guess lemmas: the values of terms over a signature, and the text of such terms.
Terms are reduced, not compiled, so no code is run and any step can be cancelled.
-/

open Lean Meta

namespace Tactful

/-- Puts `Nat` for the goal's types, and instances and values for its other variables. -/
private def world : SampleM (Expr → Expr) := do
  let mut (variables, values) := (#[], #[])
  let ground (variables values : Array Expr) (e : Expr) :=
    (e.replaceFVars variables values).replaceLevel fun level => if level.isParam then some .zero else none
  for decl in ← getLCtx do
    let type := ground variables values (← instantiateMVars decl.type)
    if decl.isImplementationDetail || (← isProp decl.type) then continue
    let value? ← try
        if type.isSort then pure (some (mkConst ``Nat))
        else some <$> if (← isClass? type).isSome then synthInstance type else sample #[] 3 type
      catch _ => pure none
    if let some value := value? then (variables, values) := (variables.push decl.toExpr, values.push value)
  return ground variables values

/--
Whether reducing a term may shift to the left without a bound, in any definition that it rests on.
Lean limits the exponent of a power, but a shift by a large number ends its process.
-/
private def mayShift (signature : IO.Ref Signature) (term : Expr) : MetaM Bool := do
  let bounded := [``UInt8, ``UInt16, ``UInt32, ``UInt64].map (· ++ `shiftLeft)
  let mut (seen, waiting) := ((← signature.get).harmless, term.getUsedConstants)
  while !waiting.isEmpty do
    let name := waiting.back!
    waiting := waiting.pop
    if name == ``Nat.shiftLeft then return true
    if seen.contains name || bounded.contains name then continue
    seen := seen.insert name
    match ← getConstInfo name with
    | .defnInfo info => waiting := waiting ++ info.value.getUsedConstants
    | .inductInfo info => waiting := waiting ++ info.ctors.toArray
    | .ctorInfo info => waiting := waiting ++ info.type.getUsedConstants
    | _ => pure ()
  signature.modify ({ · with harmless := seen })
  return false

private abbrev ValueM := ReaderT (IO.Ref Signature) MetaM

private def keep (term : Expr) (value : Option Expr) : ValueM Unit := do
  (← read).modify fun s => { s with values := s.values.insert term value }

/--
A term as constructors and numbers. It fails on one that is stuck or large. Arguments are worked out
first and each result is kept, so most calls take one step and then meet a call that is known.
-/
private partial def normal (e : Expr) : ValueM Expr := withIncRecDepth do
  if e.isLit then return e
  if let some known := (← (← read).get).values[e]? then return ← known.getDM (throwError "no value")
  let env ← getEnv
  let isBuilt (e : Expr) := (e.getAppFn.constName?.bind env.find?).any (·.isCtor)
  let withValues (e : Expr) : ValueM Expr := do
    let parameters := (← getFunInfoNArgs e.getAppFn e.getAppNumArgs).paramInfo
    return mkAppN e.getAppFn <| ← e.getAppArgs.mapIdxM fun i argument => do
      let isData := !argument.isLambda && parameters[i]?.any fun it => it.isExplicit && !it.isProp && !it.hasFwdDeps
      if isData then try normal argument catch _ => pure argument else pure argument
  let name := e.getAppFn.constName?.getD .anonymous
  let value ← if isBuilt e then
      let value ← withValues e
      unless ← (value.getAppArgs.extract (← getConstInfoCtor name).numParams).allM fun field =>
        pure (field.isLit || isBuilt field) <||> isProof field do throwError "stuck"
      pure <| match value with
        | .const ``Nat.zero _ => mkRawNatLit 0
        | .app (.const ``Nat.succ _) (.lit (.natVal n)) => mkRawNatLit (n + 1)
        | _ => value
    else
      let isLazy := name.isAnonymous || [``ite, ``dite, ``cond, ``and, ``or].contains name || (← isMatcher name)
      let call ← if isLazy then pure e else withValues e
      if call != e then normal call else
        let body? ← if env.contains (name ++ `_sunfold) then unfoldDefinition? e else pure none
        let next ← body?.getDM do
          if name == ``ite && e.getAppNumArgs == 5 then
            let isMet := (← normal (mkApp2 (mkConst ``Decidable.decide) (e.getArg! 1) (e.getArg! 2))).isConstOf ``Bool.true
            return e.getArg! (if isMet then 3 else 4)
          withTransparency .all (whnf e)
        if next == e then throwError "stuck" else normal next.headBeta
  if value.approxDepth > 40 || value.rawNatLit?.any (· > 2 ^ 64) then throwError "too large"
  keep e value
  return value

/-- The Boolean function that decides a predicate. It is looked for once. -/
private def decider (predicate : Expr) : ValueM (Option Expr) := do
  if let some known := (← (← read).get).values[predicate]? then return known
  let found ← withCurrHeartbeats <| lambdaTelescope predicate fun variables p => do
    let some found ← synthInstance? (mkApp (mkConst ``Decidable) p) | return none
    if found.getUsedConstants.contains ``Classical.propDecidable then return none
    some <$> mkLambdaFVars variables (mkApp2 (mkConst ``Decidable.decide) p found)
  keep predicate found
  return found

/-- Whether a proposition about values holds. Nothing rests on the answer, so it needs no proof. -/
private partial def holds (p : Expr) : ValueM Bool := withIncRecDepth do
  let p ← whnfCore p.cleanupAnnotations
  match_expr p with
  | True => return true
  | False => return false
  | Not a => not <$> holds a
  | And a b => holds a <&&> holds b
  | Or a b => holds a <||> holds b
  | Iff a b => return (← holds a) == (← holds b)
  | Eq type a b => if type.isProp then holds (mkIff a b) else return (← normal a) == (← normal b)
  | _ =>
    if p.isArrow then return ← not <$> holds p.bindingDomain! <||> holds p.bindingBody!
    if let .forallE _ _ (.forallE _ bound _ _) _ := p then
      if bound.isAppOfArity ``Membership.mem 5 && bound.appArg! == .bvar 0 then
        if let some (_, items) := (← normal (bound.getArg! 3)).listLit? then
          return ← items.allM fun item => holds (p.bindingBody!.instantiate1 item).bindingBody!
    let head := p.getAppFn.constName?
    unless ← head.elim (pure false) (isOfProject ·) do
      let (predicate, data) := (← apart p).getD (p, #[])
      if let some test ← decider predicate then
        return (← normal (test.beta (← data.mapM normal))).isConstOf ``Bool.true
    if let some (.inductInfo info) := head.bind (← getEnv).find? then
      return ← info.ctors.anyM fun rule => do
        let (fields, _, result) ← forallMetaTelescope (← inferType (.const rule p.getAppFn.constLevels!))
        isDefEq result p <&&> fields.allM fun field => do
          let premise ← instantiateMVars (← inferType field)
          unless ← isProp premise do return true
          if premise.hasMVar then throwError "a rule has a value to guess" else holds premise
    let some unfolded ← withTransparency .all (unfoldDefinition? p) | throwError "stuck"
    holds unfolded

private def valueOf (term : Expr) (isClaim : Bool) : ValueM Expr := do
  match_expr term with
  | ite _ c _ a b => return if ← holds c then a else b
  | Decidable.decide c _ => toExpr <$> holds c
  | _ => if isClaim then toExpr <$> holds term else normal term

/-- The number of a value. It is 0 for false and 1 for true, be they propositions or Booleans. -/
private def numbered (value : Expr) : ValueM Nat := do
  if [``Bool.false, ``False].any value.isConstOf then return 0
  if [``Bool.true, ``True].any value.isConstOf then return 1
  (← read).modifyGet fun s => match s.numbers[value]? with
    | some number => (number, s)
    | none => (s.numbered.size + 2,
      { s with numbers := s.numbers.insert value (s.numbered.size + 2), numbered := s.numbered.push value })

/-- `[symbol, world, values...]` asks for a call, and `[-1, world, type, size, seed]` for a sample. -/
private def answer (question : Array Int) : ValueM Nat := do
  let signature ← read
  let { worlds, types, symbols, .. } ← signature.get
  let given := (question.extract 2).map (·.toNat)
  let ground := worlds.getD question[1]!.toNat id
  if question[0]! < 0 then
    let value ← (sample #[] given[1]! (ground types[given[0]!]!)).run' (mkStdGen given[2]!)
    return ← numbered (← (if types[given[0]!]!.isProp then pure value else normal value))
  let symbol := symbols[question[0]!.toNat]!
  let key := (question[0]!, question[1]!)
  let function ← (← signature.get).functions[key]?.getDM do
    let function := if ← mayShift signature (ground symbol.function) then none else some (ground symbol.function)
    signature.modifyGet fun s => (function, { s with functions := s.functions.insert key function })
  let some function := function | throwError "a shift"
  let arguments ← (given.zip symbol.arguments).mapM fun (number, type) => do
    if number ≥ 2 then return (← signature.get).numbered[number - 2]!
    return if types[type]!.isProp then mkConst (if number == 1 then ``True else ``False) else toExpr (number == 1)
  numbered (← withCurrHeartbeats (valueOf (function.beta arguments) types[symbol.result]!.isProp))

private def rowsOf (params : Json) : MetaM (Array (Array Int)) :=
  ofExcept (params.getObjValAs? _ "rows")

/- For each row, the number of its value, or null if it has none or takes too long. -/
initialize registerQuery "evaluate" fun params _ => do
  -- A table that threads share is copied at each change, so the work is done on one of its own.
  let shared ← signatureIn params
  let signature ← IO.mkRef (← shared.get)
  if (← signature.get).worlds.isEmpty then
    let count ← ofExcept (params.getObjValAs? Nat "worlds")
    let worlds ← (Array.range count).mapM fun seed => world.run' (mkStdGen (7919 * seed + 104729))
    signature.modify ({ · with worlds })
  let answers ← withTheReader Core.Context ({ · with maxHeartbeats := 100000 }) <| (← rowsOf params).mapM fun row => do
    Core.checkInterrupted
    tryCatchRuntimeEx (withCurrHeartbeats <| some <$> answer row signature) fun _ => pure none
  shared.set (← signature.get)
  return toJson answers

/- The text of each literal, with `names` for the variables in their order. -/
initialize registerQuery "write" fun params _ => do
  let { symbols, types, .. } ← (← signatureIn params).get
  let (rows, names) := (← rowsOf params, ← ofExcept (params.getObjValAs? (Array String) "names"))
  let wanted ← ofExcept (params.getObjValAs? (Array (Array Nat × Bool)) "literals")
  let variables := (rows.filter (·[0]! < 0)).zipWith (bs := names) fun row name =>
    (Name.mkSimple name, fun _ => pure types[row[1]!.toNat]!)
  withLocalDeclsD variables fun variables => do
    let mut (terms, used) := (#[], 0)
    for row in rows do
      if row[0]! < 0 then (terms, used) := (terms.push variables[used]!, used + 1)
      else terms := terms.push (symbols[row[0]!.toNat]!.function.beta ((row.extract 1).map (terms[·.toNat]!)))
    toJson <$> wanted.mapM fun (sides, holds) => do
      let left := terms[sides[0]!]!
      let signed (claim : Expr) := if holds then claim else mkNot claim
      let claim ← match sides[1]?.map (terms[·]!), ← isProp left with
        | some right, true => pure (signed (mkIff left right))
        | some right, false => if holds then mkEq left right else mkAppM ``Ne #[left, right]
        | none, true => pure (signed left)
        | none, false => mkEq left (toExpr holds)
      return (← ppExpr claim).pretty (width := 100000)

end Tactful
