import Lean.Meta.Eqns
import Lean.Meta.Match.MatcherInfo
import Lean.Meta.Tactic.Util
import Tactful.Query
import Tactful.Values

/-!
The functions of a goal and of the definitions behind it, and goals as first-order terms over them.
A signature stays in the worker, and grows when a later goal has a function that it lacks.
-/

open Lean Meta

namespace Tactful

/-- A constant or a variable with its types, instances and functions filled in. It takes only data. -/
structure Symbol where
  function : Expr
  /-- Anonymous for a variable. -/
  constant : Name
  arguments : Array Nat
  result : Nat
  /-- The arguments that its definition matches on. -/
  matched : Array Nat := #[]
  /-- Whether a pattern has a constructor inside a constructor. -/
  deep : Bool := false
  deriving Inhabited

structure Signature where
  /-- That of the first goal. Types and symbols mention no other variables. -/
  context : LocalContext
  types : Array Expr := #[]
  symbols : Array Symbol := #[]
  /-- `(f, g)` says that `g` occurs in the definition of `f`. -/
  calls : Array (Nat × Nat) := #[]
  /-- What testing has worked out so far. -/
  worlds : Array (Expr → Expr) := #[]
  functions : Std.HashMap (Int × Int) (Option Expr) := {}
  numbers : ExprMap Nat := {}
  numbered : Array Expr := #[]
  values : ExprMap (Option Expr) := {}
  harmless : NameSet := {}

/-- The latest few, with their numbers. -/
initialize signatures : IO.Ref (List (Nat × IO.Ref Signature)) ← IO.mkRef []

def signatureIn (params : Json) : MetaM (IO.Ref Signature) := do
  let number ← ofExcept (params.getObjValAs? Nat "signature")
  let some signature := (← signatures.get).lookup number | throwError "the signature is gone"
  return signature

/-- A row is `[symbol, earlier rows...]`, or `[-1, type, number]` for a variable. -/
private structure Table where
  rows : Array (Array Int) := #[]
  terms : Array Expr := #[]
  /-- Of each row that is a variable, its name if it has one. -/
  names : Array (Nat × String) := #[]

private abbrev ReadM := ReaderT (IO.Ref Signature) (StateRefT Table MetaM)

private def signature : ReadM Signature := do (← read).get

private def change (f : Signature → Signature) : ReadM Unit := do (← read).modify f

private def isData (type : Expr) : MetaM Bool := do
  if type.isProp then return true
  return !type.hasLooseBVars && !type.isSort && !(← whnfD type).isForall && !(← isProp type) &&
    (← isClass? type).isNone

private def isPortable (e : Expr) : ReadM Bool := do
  let { context, .. } ← signature
  return !e.hasMVar && (e.find? fun part => part.isFVar && !context.contains part.fvarId!).isNone

private def typeNumber (type : Expr) : ReadM (Option Nat) := do
  let type := (← instantiateMVars type).cleanupAnnotations
  let known := (← signature).types
  for other in known, i in List.range known.size do
    if ← pure (other == type) <||> withReducible (isDefEq other type) then return i
  unless ← isData type <&&> isPortable type do return none
  change fun s => { s with types := s.types.push type }
  return known.size

/-- A term as a function and its data. The `k` in `filter (· < k) xs` counts as an argument. -/
def apart (e : Expr) : MetaM (Option (Expr × Array Expr)) := do
  let (head, given) := (e.getAppFn, e.getAppArgs)
  unless head.isConst || (head.isFVar && !given.isEmpty) do return none
  if ← head.constName?.elim (pure false) (isMatcher ·) then return none
  let mut (type, applied, holes, data) := (← inferType head, head, #[], #[])
  let isChoice := e.isAppOf ``ite || e.isAppOf ``Decidable.decide
  let mut inner := #[]
  for argument in given do
    let .forallE _ domain rest info ← if type.isForall then pure type else whnfD type | return none
    let domain := domain.cleanupAnnotations
    if info.isExplicit && (isChoice || !rest.hasLooseBVars) && e.nat?.isNone && (← isData domain) then
      holes := holes.push (← mkFreshExprMVar domain)
      (applied, data) := (applied.app holes.back!, data.push argument)
    else if isChoice && info.isInstImplicit then
      applied := applied.app (mkApp (mkConst ``Classical.propDecidable) holes.back!)
    else if ← isProp domain then return none
    else
      applied := applied.app argument
      unless ← isType argument do
        for decl in ← getLCtx do
          if argument.containsFVar decl.fvarId && !inner.contains decl.toExpr && (← isData decl.type) then
            inner := inner.push decl.toExpr
    type := rest.instantiate1 argument
  let types ← (inner ++ holes).mapM fun x => return (← inferType x).cleanupAnnotations
  return (types.foldr (Expr.lam `x · · .default) (applied.abstract (inner ++ holes)), inner ++ data)

/-- Where the equations of a definition have patterns among `variables`, and whether any is nested. -/
private def patterns (call : Expr) (variables : Array Expr) : MetaM (Array Nat × Bool) := do
  let mut (matched, deep) := (#[], false)
  for equation in (← getEqnsFor? call.getAppFn.constName!).getD #[] do
    let some (_, left, _) := (← getConstVal equation).type.getForallBody.eq? | continue
    for pattern in left.getAppArgs, argument in call.getAppArgs do
      if let (some i, false) := (variables.idxOf? argument, pattern.isBVar) then
        unless matched.contains i do matched := matched.push i
        let fields ← match pattern.getAppFn.constName?.bind (← getEnv).find? with
          | some (.ctorInfo info) => pure (pattern.getAppArgs.extract info.numParams)
          | _ => pure #[]
        deep := deep || fields.any (!·.isBVar) || pattern.nat?.any (· > 0)
  return (matched, deep)

mutual
/-- The number of a term's symbol, and its arguments. -/
private partial def symbolOf (e : Expr) : ReadM (Option (Nat × Array Expr)) := do
  let some result ← typeNumber (← inferType e) | return none
  let some (function, data) ← apart e | return none
  let known := (← signature).symbols
  if let some number := known.findIdx? (·.function == function) then return (number, data)
  let arguments ← data.filterMapM fun argument => do typeNumber (← inferType argument)
  unless known.size < 80 && arguments.size == data.size && (← isPortable function) do return none
  let constant := e.getAppFn.constName?.getD .anonymous
  change fun s => { s with symbols := s.symbols.push { function, constant, arguments, result } }
  if !constant.isAnonymous && (← isOfProject constant) then
    lambdaTelescope function (define known.size)
  return (known.size, data)

/-- Enters what the definition of a symbol uses, or the rules of a predicate. -/
private partial def define (number : Nat) (variables : Array Expr) (call : Expr) : ReadM Unit := do
  let .const constant levels := call.getAppFn | return
  match ← getConstInfo constant with
  | .inductInfo info =>
    for rule in info.ctors do
      let type := (← getConstVal rule).instantiateTypeLevelParams levels
      collect number (← instantiateForall type (call.getAppArgs.take info.numParams))
  | .defnInfo _ =>
    let some equation ← getUnfoldEqnFor? constant (nonRec := true) | return
    let type := (← getConstVal equation).instantiateTypeLevelParams levels
    if type.getForallArity > call.getAppNumArgs then return
    let (matched, deep) ← patterns call variables
    change fun s => { s with symbols := s.symbols.modify number ({ · with matched, deep }) }
    collect number (← instantiateForall type (call.getAppArgs.take type.getForallArity)).appArg!
  | _ => pure ()

/-- Enters all symbols of a term, also under binders. `inside` is the one whose definition it is. -/
private partial def collect (inside : Option Nat) (e : Expr) : ReadM Unit := do
  match e.cleanupAnnotations.headBeta with
  | .lam name type body _ | .forallE name type body _ =>
    if ← isProp type then collect inside type
    withLocalDeclD name type fun x => collect inside (body.instantiate1 x)
  | .letE name type value body _ =>
    collect inside value
    withLocalDeclD name type fun x => collect inside (body.instantiate1 x)
  | .proj _ _ body => collect inside body
  | e =>
    if e.isFVar || (← isProof e) || (← isClass? (← inferType e)).isSome then return
    if let (some (number, _), some outer) := (← symbolOf e, inside) then
      change fun s => { s with calls := s.calls.push (outer, number) }
    if e.nat?.isNone then e.getAppArgs.forM (collect inside)
end

/-- What is not made of symbols, such as a `match`, counts as a variable. -/
private partial def rowOf (e : Expr) : ReadM Nat := do
  let e := e.cleanupAnnotations.headBeta
  if let some number := (← get).terms.idxOf? e then return number
  if (← get).rows.size > 400 then throwError "too large"
  let row ← match ← symbolOf e with
    | some (symbol, data) => pure ((#[symbol] ++ (← data.mapM rowOf)).map Int.ofNat)
    | none => do
      let some type ← typeNumber (← inferType e) | throwError "no data"
      let name ← e.fvarId?.mapM (·.getUserName)
      modifyGet fun table => (#[-1, Int.ofNat type, Int.ofNat table.names.size],
        { table with names := table.names.push (table.rows.size, (name.filter (!·.hasMacroScopes)).elim "" toString) })
  modifyGet fun table => (table.rows.size, { table with rows := table.rows.push row, terms := table.terms.push e })

/-- One term that is true or two that are equal, and whether that holds or fails. -/
private partial def literal (holds : Bool) (e : Expr) : ReadM Json := do
  let stated (holds : Bool) (sides : Array Expr) : ReadM Json :=
    return .arr #[toJson (← sides.mapM rowOf), holds]
  match_expr e.cleanupAnnotations with
  | Not p => literal (!holds) p
  | Iff a b => stated holds #[a, b]
  | Ne _ a b => literal (!holds) (← mkEq a b)
  | Eq _ a b =>
    if b.isConstOf ``Bool.true || b.isConstOf ``Bool.false then stated (holds == b.isConstOf ``Bool.true) #[a]
    else stated holds #[a, b]
  | _ => stated holds #[e]

private partial def conjuncts (e : Expr) : Array Expr :=
  match e.cleanupAnnotations.and? with
  | some (a, b) => conjuncts a ++ conjuncts b
  | none => #[e]

/-- A proposition as clauses: each has the rows that it binds, its conditions and its claim. -/
private partial def clauses (e : Expr) (bound : Array Nat := #[]) (given : Array Json := #[]) : ReadM (Array Json) :=
  (conjuncts e).flatMapM fun part => do
    let .forallE name type body _ := part.cleanupAnnotations
      | return #[.arr #[toJson bound, .arr given, ← literal true part]]
    withLocalDeclD name type fun x => do
      if ← isProp type then
        let plain := (conjuncts type).filter (!·.isForall)
        clauses (body.instantiate1 x) bound (given ++ (← plain.mapM (literal true)))
      else clauses (body.instantiate1 x) (bound.push (← rowOf x)) given

/-- A lemma may need the constructors of a type, or its usual operations, though the goal has none. -/
private def complete : ReadM Unit := do
  for type in (← signature).types do
    let .const name levels := (← whnfR type).getAppFn | continue
    let .inductInfo info ← getConstInfo name | continue
    if name == ``Nat || name == ``Int then
      let x ← mkNumeral type 1
      for term in [← mkAdd x x, ← mkNumeral type 0] do collect none term
    else if info.numIndices == 0 && (info.isRec || name == ``Option) then
      for constructor in info.ctors do
        let constructor := mkAppN (.const constructor levels) (← whnfR type).getAppArgs
        forallTelescope (← inferType constructor) fun fields _ => collect none (mkAppN constructor fields)
      if name == ``List then withLocalDeclD `x type fun x => do collect none (← mkAppM ``HAppend.hAppend #[x, x])
  if (← signature).symbols.any (·.constant == ``Membership.mem) then
    withLocalDeclD `p (.sort .zero) fun p => collect none (mkOr p (mkAnd p (mkNot p)))

private def facts : MetaM (Array LocalDecl) := do
  (← getLCtx).foldlM (init := #[]) fun all decl =>
    return if !decl.isImplementationDetail && (← isProp decl.type) then all.push decl else all

/-- The types and symbols past those that Python has. -/
private def news (types symbols : Nat) : ReadM (List (String × Json)) := do
  let signature ← signature
  let described ← (signature.symbols.extract symbols).mapM fun symbol => do
    let info := (← getEnv).find? symbol.constant
    let constructs := info.any (·.isCtor)
    let own := info.isSome && !constructs && (← isOfProject symbol.constant)
    let varies ← signature.context.getFVars.anyM fun x =>
      pure (symbol.function.containsFVar x.fvarId!) <&&> withLCtx signature.context {} do
        return !(← isType x) && (← isClass? (← inferType x)).isNone
    let written ← if own then unresolveNameGlobalAvoidingLocals symbol.constant else pure symbol.constant
    return Json.mkObj [
      ("written", toString (privateToUserName written)), ("has_rules", info matches some (.inductInfo _)),
      ("varies", varies), ("constant", if info.isSome then toString (privateToUserName symbol.constant) else ""),
      ("arguments", toJson symbol.arguments), ("result", toJson symbol.result), ("own", own),
      ("constructs", constructs || symbol.arguments.isEmpty), ("matched", toJson symbol.matched), ("deep", symbol.deep)]
  let types ← (signature.types.extract types).mapM fun type => do
    let info := (← whnfR type).getAppFn.constName?.bind (← getEnv).find?
    return ((← ppExpr type).pretty (width := 100000), if let some (.inductInfo info) := info then info.isRec else false)
  return [("types", toJson types), ("symbols", .arr described), ("calls", toJson signature.calls)]

initialize registerQuery "signature" fun _ goal? => do
  let some goal := goal? | throwError "no goal"
  let made ← IO.mkRef { context := ← getLCtx : Signature }
  let number ← signatures.modifyGet fun all =>
    let number := (all.head?.map (·.1 + 1)).getD 0
    (number, (number, made) :: all.take 15)
  let work : ReadM Json := do
    for type in #[← goal.getType] ++ (← facts).map (·.type) do collect none (← instantiateMVars type)
    complete
    return Json.mkObj (("number", toJson number) :: (← news 0 0))
  (work made).run' {}

/- The target and the hypotheses, less those in `ignore`, as clauses. One that cannot be read has none. -/
initialize registerQuery "clauses" fun params goal? => do
  let some goal := goal? | throwError "no goal"
  let ignored ← ofExcept (params.getObjValAs? (Array String) "ignore")
  let tried (type : Expr) : ReadM Json := do
    try .arr <$> clauses (← instantiateMVars type) catch _ => return .arr #[]
  let work : ReadM Json := do
    let target ← tried (← goal.getType)
    let hypotheses ← ((← facts).filter fun decl => !ignored.contains (toString decl.userName)).mapM fun decl =>
      return Json.arr #[toString decl.userName, ← tried decl.type]
    let { rows, names, .. } ← get
    let news ← news (← ofExcept (params.getObjValAs? Nat "types")) (← ofExcept (params.getObjValAs? Nat "symbols"))
    return Json.mkObj ([("target", target), ("hypotheses", .arr hypotheses), ("rows", toJson rows), ("names", toJson names)] ++ news)
  (work (← signatureIn params)).run' {}

end Tactful
