import Lean.Elab.SyntheticMVars
import Lean.Meta.Eqns
import Lean.Meta.Tactic.Delta
import Lean.Meta.Tactic.Simp.Main
import Lean.Util.ReplaceLevel
import Tactful.Query
import Tactful.Settle

/-!
What Python needs to guess an invariant: a loop's variables and paths, what the goal claims at each
exit, and which guesses hold in the states that the loop reaches. Terms are reduced, and never compiled.
-/

open Lean Meta

namespace Tactful

/-- A `for`, a `while`, a fold or a call of a recursive function. Its slots are what a turn may change. -/
private structure Loop where
  /-- "function", or what it runs over: "list", "range" or "while". -/
  kind : String
  term : Expr
  initial : Array Expr
  /-- From the slots to the loop in that state. -/
  call : Expr

private def isPair (e : Expr) := e.isAppOfArity ``Prod.mk 4 || e.isAppOfArity ``MProd.mk 4

/-- The parts of a value, as deep as the tuple `shape` goes. -/
private partial def parts (shape value : Expr) : MetaM (Array Expr) := do
  unless isPair shape do return #[value]
  let part (i : Nat) (name : Name) := if isPair value then pure value.getAppArgs[i + 2]! else mkProjection value name
  return (← parts shape.appFn!.appArg! (← part 0 `fst)) ++ (← parts shape.appArg! (← part 1 `snd))

private partial def tuple (shape : Expr) : StateM (List Expr) Expr := do
  if isPair shape then return mkApp2 shape.appFn!.appFn! (← tuple shape.appFn!.appArg!) (← tuple shape.appArg!)
  modifyGet fun slots => (slots.head!, slots.tail)

/-- The places of the collection, the state and the body among the arguments of a loop of the library. -/
private def places (e : Expr) : Option (Nat × Nat × Nat) :=
  if e.isAppOfArity ``List.foldl 5 then some (4, 3, 2)
  else if e.isAppOf ``ForIn.forIn && e.getAppArgs[0]?.any (·.isConstOf ``Id) && e.getAppNumArgs > 7 &&
      [``List, ``Lean.Loop].any e.getAppArgs[1]!.isAppOf then
    some (e.getAppNumArgs - 3, e.getAppNumArgs - 2, e.getAppNumArgs - 1)
  else none

private def loopAt (term : Expr) : MetaM (Option Loop) := do
  let arguments := term.getAppArgs
  let some (over, state, _) := places term | do
    let some name := term.getAppFn.constName? | return none
    unless ← isOfProject name <&&> isRecursiveDefinition name do return none
    if (← whnfD (← inferType term)).isForall then return none
    return some { kind := "function", term, initial := arguments, call := term.getAppFn }
  let collection := arguments[over]!
  let (kind, cursor) := if collection.isAppOfArity ``List.range' 3 && collection.appArg!.nat? == some 1
    then ("range", #[(`i, collection.getAppArgs[0]!), (`left, collection.getAppArgs[1]!)])
    else if term.isAppOf ``List.foldl || arguments[1]!.isAppOf ``List then ("list", #[(`rest, collection)])
    else ("while", #[])
  let slots := cursor ++ (← parts arguments[state]! arguments[state]!).map (`acc, ·)
  withLocalDeclsD (slots.map fun (name, value) => (name, fun _ => inferType value)) fun xs => do
    let collection := if kind == "range" then mkApp3 collection.getAppFn xs[0]! xs[1]! collection.appArg!
      else if kind == "list" then xs[0]! else collection
    let value := (tuple arguments[state]!).run' (xs.toList.drop cursor.size)
    let call ← mkLambdaFVars xs (mkAppN term.getAppFn ((arguments.set! over collection).set! state value))
    return some { kind, term, initial := slots.map (·.2), call }

/-- The loops of a term, the innermost first. -/
private partial def loopsIn (e : Expr) : StateRefT ExprSet MetaM (Array Loop) := do
  if (← get).contains e || (← get).size > 2000 then return #[]
  modify (·.insert e)
  match e with
  | .app .. => return (← e.getAppArgs.flatMapM loopsIn) ++ (← (if e.hasLooseBVars then pure none else loopAt e)).toArray
  | .lam _ a b _ | .forallE _ a b _ | .letE _ _ a b _ => return (← loopsIn a) ++ (← loopsIn b)
  | .mdata _ a | .proj _ _ a => loopsIn a
  | _ => return #[]

/-- One turn from some slots. A recursive call is one of `next`, and a list's next item is `item`. -/
private def Loop.turn (loop : Loop) (slots : Array Expr) (next item : Expr) : MetaM Expr := do
  let call := loop.call.beta slots
  if let some (_, state, body) := places call then
    let (state, body) := (call.getAppArgs[state]!, call.getAppArgs[body]!)
    let item := if loop.kind == "range" then slots[0]! else if loop.kind == "list" then item else mkConst ``Unit.unit
    if call.isAppOf ``List.foldl then return ← mkAppM ``ForInStep.yield #[body.beta #[state, item]]
    return body.beta #[item, state]
  let some equation ← getUnfoldEqnFor? loop.call.constName! | throwError "no equation"
  let type := (← getConstVal equation).instantiateTypeLevelParams loop.call.constLevels!
  let body := (← instantiateForall type (slots.take type.getForallArity)).appArg!
  return (body.replace fun e => if e == loop.call then next else none).beta (slots.extract type.getForallArity)

/-- The slots after a turn that ended in `leaf`, unless the loop ends there. -/
private def Loop.after (loop : Loop) (slots : Array Expr) (next tail leaf : Expr) : MetaM (Option (Array Expr)) := do
  let some (_, state, _) := places loop.term | return if leaf.getAppFn == next then leaf.getAppArgs else none
  unless leaf.isAppOf ``ForInStep.yield do return none
  let cursor ← if loop.kind == "range" then pure #[← mkAdd slots[0]! (mkNatLit 1), ← mkSub slots[1]! (mkNatLit 1)]
    else pure (if loop.kind == "list" then #[tail] else #[])
  return cursor ++ (← parts loop.term.getAppArgs[state]! leaf.appArg!)

private def attempt (x : MetaM α) : MetaM (Option α) :=
  tryCatchRuntimeEx (withCurrHeartbeats <| withTheReader Core.Context ({ · with maxHeartbeats := 5000000 }) (some <$> x))
    fun _ => pure none

/-- Values of the goal's variables, and the slots at the start of each turn. -/
private structure Run where
  ground : Expr → Expr
  states : Array (Array Expr)

private def Loop.run (loop : Loop) (ground : Expr → Expr) : MetaM Run := do
  withLocalDeclD `_next (← inferType loop.call) fun next => do
  let mut states := #[← loop.initial.mapM (evaluated <| ground ·)]
  for _ in [:7] do
    let slots := states.back!
    let later ← attempt do
      let first ← withTransparency .all (whnf slots[0]!)
      if loop.kind == "range" && slots[1]!.nat? == some 0 then return none
      if loop.kind == "list" && !first.isAppOf ``List.cons then return none
      let (item, tail) := (first.getAppArgs.getD 1 first, first.getAppArgs.getD 2 first)
      let leaf ← withTransparency .all (whnf (ground (← loop.turn slots next item)))
      (← loop.after slots next tail leaf).mapM (·.mapM evaluated)
    let some (some later) := later | break
    -- Heartbeats do not count digits, and a power or a shift of a large number can take all memory.
    let isLarge (e : Expr) := e.nat?.any (· > 2 ^ 24) && [``Nat, ``Int].any e.getAppArgs[0]!.isConstOf &&
      states[0]!.all (·.find? (· == e) |>.isNone)
    if later.any (·.find? isLarge |>.isSome) then break
    states := states.push later
  return { ground, states }

/-- Ways to give the goal's variables values for which its hypotheses hold. -/
private def groundings (count : Nat) : MetaM (Array (Expr → Expr)) := do
  let xs := (← getLCtx).foldl (init := #[]) fun all d =>
    if d.isImplementationDetail then all else all.push d.toExpr
  let plain (e : Expr) := e.replaceLevel fun level => if level.isParam then some .zero else none
  let statement := plain (← instantiateMVars (← mkForallFVars xs (mkConst ``False)))
  let (random, instances, checked) := (← IO.mkRef (mkStdGen 1), ← IO.mkRef {}, ← IO.mkRef {})
  let mut found : Array (Expr → Expr) := #[]
  for i in [:12 * count] do
    if found.size == count then break
    let trial : Trial := { literals := #[], edges := 0, size := 3 + i % 6, random, instances, checked, fuel := ← IO.mkRef 200 }
    let values ← attempt <| withLCtx {} {} <| withTransparency .all do
      (← counterinstance 10 statement trial).1.mapM instantiateMVars
    if let some values := values.filter (·.size == xs.size) then
      found := found.push fun e => plain (e.replaceFVars xs values)
  return found

private def printed (e : Expr) : MetaM String :=
  withOptions (fun it => (it.setBool `pp.safeShadowing false).setBool `pp.proofs true) do
    return (← ppExpr e).pretty (width := 100000)

private def withUnused (name : Name) (type : Expr) (x : Expr → MetaM α) : MetaM α := do
  let lctx ← getLCtx
  let base := if name.hasMacroScopes then (if type.isConstOf ``Nat then "k" else "acc") else name.toString false
  let names := base :: (List.range 99).map fun i => base ++ (i + 1).toSubscriptString
  withLocalDeclD (.mkSimple (names.find? fun it => (lctx.findFromUserName? (.mkSimple it)).isNone).get!) type x

/-- The calls in a claim that do not depend on the loop's variables `xs`, but could be the value of one. -/
private partial def expected (xs : Array Expr) (e : Expr) : MetaM (Array (String × String)) := do
  if e.isForall then return (← expected xs e.bindingDomain!) ++ (← expected xs e.bindingBody!)
  unless e.isApp && e.hasFVar do return #[]
  let fitting ← if e.hasLooseBVars || e.hasAnyFVar (xs.contains <| .fvar ·) then pure #[]
    else xs.filterM fun x => return (← inferType x) == (← inferType e).cleanupAnnotations
  if fitting.isEmpty then e.getAppArgs.flatMapM (expected xs)
  else fitting.mapM fun x => return (← printed x, ← printed e)

/-- The conjuncts of a claim. One that speaks of all numbers is also given in pieces. -/
private partial def conjuncts (xs : Array Expr) (premises : String) (claim : Expr) : MetaM (Array Json) := do
  if claim.isTrue || claim.isFalse then return #[]
  if let some (a, b) := claim.and? then return (← conjuncts xs premises a) ++ (← conjuncts xs premises b)
  let mut found := [("premises", toJson premises), ("text", toJson (← printed claim)), ("expected", toJson (← expected xs claim))]
  if claim.isArrow then
    let premise := claim.bindingDomain!
    let text ← if premise.isForall || [``Or, ``Iff, ``Exists].any premise.isAppOf then pure s!"({← printed premise})" else printed premise
    let whole := Json.mkObj [("premises", ""), ("text", "True"), ("expected", toJson (← expected xs premise))]
    return (← conjuncts xs s!"{premises}{text} → " claim.bindingBody!).push whole
  if claim.isForall && claim.bindingDomain!.isConstOf ``Nat then
    found := found ++ (← withUnused `j claim.bindingDomain! fun j =>
      return [("bound", toJson (← printed j)), ("body", toJson (← printed (claim.bindingBody!.instantiate1 j)))])
  return #[Json.mkObj found]

/-- What the goal says if the loop gives this result. -/
private def Loop.claims (loop : Loop) (target : Expr) (xs : Array Expr) (result : Expr) : MetaM (Array Json) := do
  let result ← if loop.term.isAppOf ``ForIn.forIn then mkAppOptM ``Pure.pure #[loop.term.getAppArgs[0]!, none, none, result]
    else pure result
  let mut claim := target.replace fun e => if e == loop.term then result else none
  for _ in [:2] do
    let plain ← claim.getUsedConstants.filterM fun name =>
      isOfProject name <&&> notM (isRecursiveDefinition name) <&&> do return (← getConstVal name).type.getForallBody.isProp
    claim ← deltaExpand claim plain.contains
  let context ← Simp.mkContext {} #[← getSimpTheorems] (← getSimpCongrTheorems)
  conjuncts xs "" (← simp claim context #[← Simp.getSimprocs]).1.expr

/-- The pairs of terms that a condition compares. -/
private partial def compared (condition : Expr) : Array (Array Expr) :=
  let arguments := condition.getAppArgs
  if [``LT.lt, ``LE.le, ``GT.gt, ``GE.ge, ``Eq, ``Ne, ``BEq.beq, ``bne].any condition.isAppOf &&
      arguments.size > 2 && arguments[0]?.any fun type => [``Nat, ``Int].any type.isConstOf then
    #[arguments.extract (arguments.size - 2)]
  else arguments.flatMap compared

/-- Goes down each branch of a turn, and collects the conditions on the way. -/
private partial def branches (conditions : Array Expr) (e : Expr)
    (leaf : Array Expr → Expr → StateRefT Nat MetaM Json) : StateRefT Nat MetaM (Array Json) := do
  if (← get) > 12 then return #[]
  let e := (← zetaReduce e.cleanupAnnotations).headBeta
  let arguments := e.getAppArgs
  let go (e : Expr) := branches conditions e leaf
  if e.isAppOfArity ``ite 5 || e.isAppOfArity ``dite 5 then
    #[(arguments[1]!, arguments[3]!), (mkNot arguments[1]!, arguments[4]!)].flatMapM fun (condition, branch) =>
      withLocalDeclD `h condition fun h =>
        branches (conditions.push condition) (if e.isAppOf ``dite then branch.beta #[h] else branch) leaf
  else if e.isAppOfArity ``Bind.bind 6 && arguments[0]!.isConstOf ``Id then go (arguments[5]!.beta #[arguments[4]!])
  else if e.isAppOfArity ``Pure.pure 4 && arguments[0]!.isConstOf ``Id then go arguments[3]!
  else if let some info ← e.getAppFn.constName?.bindM getMatcherInfo? then
    if let .reduced e ← reduceMatcher? e then return ← go e
    let subjects := arguments.extract info.getFirstDiscrPos info.getFirstAltPos
    let arms := arguments.extract info.getFirstAltPos info.arity
    forallTelescope (← instantiateForall (← inferType e.getAppFn) (arguments.take info.numParams)) fun xs _ =>
      (arms.zip (xs.extract (1 + subjects.size))).flatMapM fun (arm, model) => do
        forallTelescope (← inferType model) fun bound motive => do
          let values ← bound.mapM fun x => do
            for pattern in motive.getAppArgs, subject in subjects do
              if pattern == x then return subject
              if pattern == mkApp (mkConst ``Nat.succ) x then return ← mkSub subject (mkNatLit 1)
            return x
          let equations ← (motive.getAppArgs.zip subjects).filterMapM fun (pattern, subject) =>
            if pattern.hasFVar then pure none else some <$> mkEq subject pattern
          branches (conditions ++ equations) (arm.beta values) leaf
  else modify (· + 1); return #[← leaf conditions e]

private def Loop.described (loop : Loop) (target : Expr) (slots xs : Array Expr) : MetaM Json := do
  withLocalDeclD `_next (← inferType loop.call) fun next => do
  let itemType ← if loop.kind == "list" then Expr.appArg! <$> (inferType slots[0]! >>= whnfD) else pure (mkConst ``Unit)
  withUnused `x itemType fun item => do
  let (lctx, instances) := (← getLCtx, ← getLocalInstances)
  let projected (e : Expr) := Core.transform e (post := fun e => pure <| .done <|
    if [``Prod.fst, ``MProd.fst].any (e.isAppOfArity · 3) && isPair e.appArg! then e.appArg!.appFn!.appArg!
    else if [``Prod.snd, ``MProd.snd].any (e.isAppOfArity · 3) && isPair e.appArg! then e.appArg!.appArg! else e)
  let text (e : Expr) : MetaM (Option String) := do
    if e.hasAnyFVar (fun id => !lctx.contains id || id == next.fvarId!) then return none
    withLCtx lctx instances do printed (← projected e)
  let claims (result : Expr) : MetaM (Array Json) := do
    if (← text result).isNone then return #[]
    return (← attempt (withLCtx lctx instances (loop.claims target xs result))).getD #[]
  let paths ← StateRefT'.run' (s := 0) <| branches #[] (← projected (← loop.turn slots next item)) fun conditions leaf => do
    let later ← loop.after slots next slots[0]! leaf
    let later ← later.mapM fun later => xs.mapM fun x => text (later.getD (slots.idxOf x) x)
    let result := if leaf.isAppOf ``ForInStep.done then leaf.appArg! else leaf
    return Json.mkObj [("conditions", toJson (← conditions.filterMapM (text ·))), ("next", toJson later),
      ("compared", toJson (← (conditions.flatMap compared).filterMapM fun sides => return (← sides.mapM (text ·)).mapM id)),
      ("claims", toJson (← (if later.isSome then pure #[] else claims result)))]
  let call := loop.call.beta slots
  let last ← (places call).elim (pure #[]) fun (_, state, _) => claims call.getAppArgs[state]!
  let written (call : Expr) : MetaM String := do
    let some (over, state, _) := (places call).filter fun _ => !call.isAppOf ``List.foldl | printed call
    let (over, state) := (call.getAppArgs[over]!, call.getAppArgs[state]!)
    let atom (e : Expr) : MetaM String := do
      let text ← printed e
      return if text.toList.contains ' ' && !isPair e then s!"({text})" else text
    return s!"{← (if loop.kind == "while" then pure "Lean.Loop.mk" else atom over)} {← atom state}"
  let variables ← xs.mapM fun x => do
    let type ← inferType x
    return Json.mkObj [("name", ← printed x), ("type", ← printed type), ("is_proof", ← isProp type),
      ("head", toString ((← whnfR type).getAppFn.constName?.getD .anonymous)),
      ("initial", ← printed loop.initial[slots.idxOf x]!)]
  return Json.mkObj [("kind", loop.kind), ("is_fold", call.isAppOf ``List.foldl), ("item", ← printed item),
    ("state", ← printed (← inferType ((places call).elim call (call.getAppArgs[·.2.1]!)))),
    ("start", ← written loop.term), ("later", ← written call), ("variables", .arr variables),
    ("paths", .arr paths), ("claims", .arr last)]

/-- If a guess holds in each state, a key that is equal for equal guesses. A claim about all numbers is tested on the first few. -/
private def holds (slots xs : Array Expr) (runs : Array Run) (guess : String) : MetaM (Option Nat) := do
  let stx ← ofExcept (Parser.runParserCategory (← getEnv) `term guess)
  let claim ← Elab.Term.TermElabM.run' <| Elab.Term.withoutErrToSorry do
    instantiateMVars (← Elab.Term.withSynthesize (Elab.Term.elabTermEnsuringType stx (mkSort .zero)))
  if claim.getAppNumArgs > 2 && claim.appArg! == claim.appFn!.appArg! then return none
  if claim.hasMVar || claim.hasSorry || (← Core.getMessageLog).hasErrors then return none
  let small (j : Expr) := mkLt j (mkNatLit 9)
  let bounded := Meta.transform claim (post := fun e => do
    if e.isForall && e.bindingDomain!.isConstOf ``Nat && (← isProp e) then
      .done <$> forallBoundedTelescope e (some 1) fun j body => do mkForallFVars j (← mkArrow (← small j[0]!) body)
    else if e.isAppOfArity ``Exists 2 && e.appFn!.appArg!.isConstOf ``Nat then
      .done <$> lambdaBoundedTelescope e.appArg! 1 fun j body => do
        return e.appFn!.app (← mkLambdaFVars j (mkAnd (← small j[0]!) body))
    else return .done e)
  let decision ← try mkDecide claim catch _ => mkDecide (← bounded)
  let tests := runs.flatMap fun run => run.states.map fun state =>
    run.ground (decision.replaceFVars xs (xs.map (state[slots.idxOf ·]!)))
  let all := tests.foldr (mkApp2 (mkConst ``and)) (toExpr true)
  unless ← proves (← mkEqRefl (toExpr true)) (← mkEq all (toExpr true)) do return none
  return (hash (← zetaReduce claim)).toNat

/-- The runs of the loop that was described last, by its goal. They take longer than most tests. -/
initialize lastRuns : IO.Ref (Expr × Array Run) ← IO.mkRef (default, #[])

/- Describes the goal's loop with this number or, given `guesses`, says which of them hold. -/
initialize registerQuery "loop" fun params goal? => do
  let some goal := goal? | throwError "no goal"
  let target ← instantiateMVars (← goal.getType)
  let some loop := (← (loopsIn target).run' {})[← ofExcept (params.getObjValAs? Nat "number")]? | return .null
  let key := (← mkForallFVars (← getLCtx).getFVars target).app loop.term
  let runs ← match ← lastRuns.get with
    | (known, runs) => if known == key then pure runs else (← groundings 12).mapM loop.run
  lastRuns.set (key, runs)
  let changes (i : Nat) := runs.any fun run => run.states.any (·[i]! != run.states[0]![i]!)
  let answer (slots xs : Array Expr) : MetaM Json := do
    if xs.isEmpty then return Json.mkObj []
    let .ok (guesses : Array String) := params.getObjValAs? _ "guesses" | loop.described target slots xs
    toJson <$> guesses.mapM fun guess => do
      Core.resetMessageLog
      return (← attempt (holds slots xs runs guess)).join
  let bind := (List.range loop.initial.size).foldr (init := answer) fun i rest slots xs => do
    -- A `do` block keeps what it returns early in an `Option`, which stays `none` while it goes on.
    let isMarker := [``Option.none, ``PUnit.unit, ``Unit.unit].any loop.initial[i]!.isAppOf
    unless changes i || (loop.kind != "function" && !isMarker) do return ← rest (slots.push loop.initial[i]!) xs
    let .forallE name type _ _ ← whnfD (← instantiateForall (← inferType loop.call) slots) | throwError "no slot"
    withUnused name type.cleanupAnnotations fun x => rest (slots.push x) (xs.push x)
  bind #[] #[]

end Tactful
