import Lean.Meta.Eqns
import Lean.Meta.Match.MatcherInfo
import Lean.Meta.Tactic.Util
import Lean.Util.ReplaceLevel
import Tactful.Query
import Tactful.Values

/-!
What Python needs to guess lemmas: the functions of a goal, the values of terms made of them, and the
text of such terms. Terms are reduced, not compiled, so no code is run and any step can be cancelled.
-/

open Lean Meta

namespace Tactful

/-- A constant with its types and instances filled in, as a function of its remaining arguments. -/
private structure Symbol where
  function : Expr
  constant : Name
  arguments : Array Expr
  result : Expr
  deriving Inhabited

private structure Signature where
  symbols : Array Symbol := #[]
  /-- `(f, i, g)` says that `g` stands at the head of the `i`th argument of `f`. -/
  nested : Array (Nat × Nat × Nat) := #[]
  /-- `(f, g)` says that `g` occurs in the definition of `f`. -/
  calls : Array (Nat × Nat) := #[]

private def isData (type : Expr) : MetaM Bool := do
  if type.isProp then return true
  return !type.hasLooseBVars && !type.isSort && !(← whnfD type).isForall && !(← isProp type)

/-- The symbol at the head of a term, and the places of its arguments. -/
private def symbolOf (e : Expr) : MetaM (Option (Symbol × Array Nat)) := do
  let head@(.const name _) := e.getAppFn | return none
  if (← isMatcher name) || [``ite, ``dite, ``cond, ``Decidable.decide].contains name then return none
  let mut (type, applied) := (← inferType head, head)
  let mut (arguments, places) := (#[], #[])
  let mut filled := #[]
  for h : i in [:e.getAppArgs.size] do
    let argument := e.getAppArgs[i]
    let .forallE _ domain rest info ← if type.isForall then pure type else whnfD type | return none
    let domain := domain.cleanupAnnotations
    if info.isExplicit && !rest.hasLooseBVars && e.nat?.isNone && (← isData domain) then
      arguments := arguments.push domain
      places := places.push i
    else if argument.hasLooseBVars || (← isProp domain) then return none
    filled := filled.push argument
    type := rest.instantiate1 argument
  let result := type.cleanupAnnotations
  unless (← isData result) && (← isClass? result).isNone do return none
  for (argument, i) in filled.zipIdx do
    applied := applied.app ((places.idxOf? i).elim argument fun k => .bvar (places.size - 1 - k))
  let function := arguments.foldr (Expr.lam `x · · .default) applied
  return some ({ function, constant := name, arguments, result }, places)

private abbrev CollectM := StateRefT Signature MetaM

mutual
/-- Gives the number of the term's own symbol. `inside` is the function whose definition this is. -/
private partial def collect (inside : Option Nat) (e : Expr) : CollectM (Option Nat) := do
  match e.cleanupAnnotations with
  | .lam _ _ body _ | .proj _ _ body => discard (collect inside body); return none
  | .forallE _ a b _ | .letE _ _ a b _ => discard (collect inside a); discard (collect inside b); return none
  | e =>
    let some (symbol, places) ← symbolOf e
      | unless ← e.getAppFn.constName?.elim (pure false) (isInstance ·) do
          e.getAppArgs.forM (discard <| collect inside ·)
        return none
    let some number ← enter symbol | return none
    if let some outer := inside then modify fun s => { s with calls := s.calls.push (outer, number) }
    for (place, i) in places.zipIdx do
      if let some inner ← collect inside e.getAppArgs[place]! then
        if inside.isNone then modify fun s => { s with nested := s.nested.push (number, i, inner) }
    return number

private partial def enter (symbol : Symbol) : CollectM (Option Nat) := do
  let known := (← get).symbols
  if let some number := known.findIdx? (·.function == symbol.function) then return number
  if known.size ≥ 40 then return none
  modify fun s => { s with symbols := s.symbols.push symbol }
  if (← isOfProject symbol.constant) && (← getConstInfo symbol.constant) matches .defnInfo _ then
    lambdaTelescope symbol.function fun variables call => do
      let some equation ← getUnfoldEqnFor? symbol.constant (nonRec := true) | return
      let type := (← getConstVal equation).instantiateTypeLevelParams call.getAppFn.constLevels!
      if type.getForallArity > call.getAppNumArgs then return
      let body := (← instantiateForall type (call.getAppArgs.take type.getForallArity)).appArg!
      discard (collect known.size (body.abstract variables))
  return known.size
end

private def typesOf (symbols : Array Symbol) : Array Expr :=
  (symbols.flatMap fun symbol => symbol.arguments.push symbol.result).toList.eraseDups.toArray

private def signatureOf (goal : MVarId) : MetaM Signature := Prod.snd <$> StateRefT'.run (s := {}) do
  discard (collect none (← instantiateMVars (← goal.getType)))
  for decl in ← getLCtx do
    if !decl.isImplementationDetail && (← isProp decl.type) then
      discard (collect none (← instantiateMVars decl.type))
  for type in typesOf (← get).symbols do
    let .const name levels := type.getAppFn | continue
    let .inductInfo info ← getConstInfo name | continue
    if name == ``Nat || name == ``Int then
      let x ← mkNumeral type 1
      for term in [← mkAdd x x, ← mkNumeral type 0] do discard (collect none term)
    else if info.numIndices == 0 && (info.isRec || name == ``Option) then
      for constructor in info.ctors do
        let constructor := mkAppN (.const constructor levels) type.getAppArgs
        forallTelescope (← inferType constructor) fun fields _ =>
          discard (collect none ((mkAppN constructor fields).abstract fields))
      if name == ``List then withLocalDeclD `x type fun x => do
        discard (collect none ((← mkAppM ``HAppend.hAppend #[x, x]).abstract #[x]))
  if (← get).symbols.any (fun it => it.result.isProp && it.constant != ``Eq) then
    for connective in [mkOr, mkAnd] do discard (collect none (connective (.bvar 0) (.bvar 0)))

initialize registerQuery "signature" fun _ goal? => do
  let some goal := goal? | throwError "no goal"
  let { symbols, nested, calls } ← signatureOf goal
  let types := typesOf symbols
  let symbols ← symbols.mapM fun symbol => do
    let info ← getConstInfo symbol.constant
    return Json.mkObj [
      ("constant", toString (privateToUserName symbol.constant)),
      ("arguments", toJson (symbol.arguments.map types.idxOf)), ("result", toJson (types.idxOf symbol.result)),
      ("own", (← isOfProject symbol.constant) && !info.isCtor),
      ("constructs", info.isCtor || symbol.arguments.isEmpty)]
  return Json.mkObj [
    ("types", toJson (← types.mapM fun type => return (← ppExpr type).pretty (width := 100000))),
    ("symbols", .arr symbols), ("calls", toJson calls), ("nested", toJson (nested.map fun (f, i, g) => #[f, i, g]))]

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

/-- A proposition's value is a Boolean. -/
private partial def onValues (function : Expr) (variables : Array Expr := #[]) : MetaM Expr := do
  match function with
  | .lam name type body _ =>
    withLocalDeclD name (if type.isProp then mkConst ``Bool else type) fun x => do
      onValues (body.instantiate1 (← (if type.isProp then mkEq x (toExpr true) else pure x))) (variables.push x)
  | body =>
    if ← isProp body then mkLambdaFVars variables (← mkDecide body) else mkLambdaFVars variables body

/-- A term as constructors and numbers. It fails on one that is stuck or large. -/
private partial def normal (e : Expr) : StateRefT Nat MetaM Expr := do
  if (← modifyGet fun size => (size, size + 1)) > 120 then throwError "too large"
  let e ← withTransparency .all (whnf e)
  if e.isLit || e.isConstOf ``Nat.zero then return if e.isLit then e else mkRawNatLit 0
  let .const head _ := e.getAppFn | throwError "stuck"
  let info ← getConstInfoCtor head
  let mut value := mkAppN e.getAppFn (e.getAppArgs.take info.numParams)
  for field in e.getAppArgs.extract info.numParams do
    value := value.app (← (if field.isLit || (← isProof field) then pure field else normal field))
  if let .app (.const ``Nat.succ _) (.lit (.natVal n)) := value then return mkRawNatLit (n + 1)
  return value

/-- A row is `[symbol, earlier rows...]`, or `[-1, type, number]` for a variable. -/
private def rowsOf (params : Json) : MetaM (Array (Array Int)) :=
  ofExcept (params.getObjValAs? _ "rows")

/- For each test, the value of each row as a hash: 0 for false, 1 for true, and null if there is none. -/
initialize registerQuery "evaluate" fun params goal? => do
  let some goal := goal? | throwError "no goal"
  let { symbols, .. } ← signatureOf goal
  let (rows, tests) := (← rowsOf params, ← ofExcept (params.getObjValAs? (Array Nat) "tests"))
  let attempt (x : MetaM Expr) : MetaM (Option Expr) := tryCatchRuntimeEx (some <$> x) fun _ => pure none
  let worlds ← (Array.range 4).mapM fun seed => world.run' (mkStdGen (7919 * seed + 104729))
  let functions ← IO.mkRef ({} : ExprMap (Option Expr))
  let functionOf (term : Expr) : MetaM (Option Expr) := do
    if let some function := (← functions.get)[term]? then return function
    let function ← attempt (onValues term)
    functions.modify (·.insert term function)
    return function
  let known ← IO.mkRef ({} : ExprMap (Option Expr))
  let valueOf (term : Expr) : MetaM (Option Expr) := do
    if let some value := (← known.get)[term]? then return value
    Core.checkInterrupted
    let value ← attempt (withCurrHeartbeats <| withTheReader Core.Context ({ · with maxHeartbeats := 60000 }) <|
      (normal term).run' 0)
    known.modify (·.insert term value)
    return value
  toJson <$> tests.mapM fun test => do
    let ground := worlds.getD (test % 4) id
    let types := (typesOf symbols).map ground
    let functions ← symbols.mapM (functionOf <| ground ·.function)
    let mut values : Array (Option Expr) := #[]
    for row in rows do
      let term ← if row[0]! < 0 then
          let seed := (hash (test, row[1]!, row[2]!)).toNat % 2000000000
          attempt ((sample #[] (2 + test % 3 + test / 12) types[row[1]!.toNat]!).run' (mkStdGen seed))
        else pure do return (← functions[row[0]!.toNat]!).beta (← (row.extract 1).mapM (values[·.toNat]!))
      values := values.push (← term.bindM valueOf)
    return values.map (·.map fun value =>
      if value.isConstOf ``Bool.false then 0 else if value.isConstOf ``Bool.true then 1 else 2 + (hash value).toNat % 2 ^ 48)

/- The text of the last row, or of the equation between two, with `names` for the variables in their order. -/
initialize registerQuery "write" fun params goal? => do
  let some goal := goal? | throwError "no goal"
  let { symbols, .. } ← signatureOf goal
  let (rows, names) := (← rowsOf params, ← ofExcept (params.getObjValAs? (Array String) "names"))
  let wanted ← ofExcept (params.getObjValAs? (Array (Array Nat)) "claims")
  let variables := (rows.filter (·[0]! < 0)).zipWith (bs := names) fun row name =>
    (Name.mkSimple name, fun _ => pure (typesOf symbols)[row[1]!.toNat]!)
  withLocalDeclsD variables fun variables => do
    let mut (terms, used) := (#[], 0)
    for row in rows do
      if row[0]! < 0 then (terms, used) := (terms.push variables[used]!, used + 1)
      else terms := terms.push (symbols[row[0]!.toNat]!.function.beta ((row.extract 1).map (terms[·.toNat]!)))
    toJson <$> wanted.mapM fun sides => do
      let left := terms[sides[0]!]!
      let isClaim ← isProp left
      let claim ← match sides[1]? with
        | some right => if isClaim then pure (mkIff left terms[right]!) else mkEq left terms[right]!
        | none => if isClaim then pure left else mkEq left (toExpr true)
      return (← ppExpr claim).pretty (width := 100000)

end Tactful
