import Lean.Meta.AppBuilder

/-! Random values, on which goals and conjectures are tested. -/

open Lean Meta

namespace Tactful

abbrev SampleM := StateRefT StdGen MetaM

def below (n : Nat) : SampleM Nat :=
  modifyGet (randNat · 0 (n - 1))

private def oneOf [Inhabited α] (options : Array α) : SampleM α :=
  return options[← below options.size]!

/-- Whether a constant is from this file or its project, and not from a library. -/
def isOfProject (name : Name) : MetaM Bool := do
  let env ← getEnv
  let some index := env.getModuleIdxFor? name | return true
  return env.header.moduleNames[index]!.getRoot == env.mainModule.getRoot

/-- The integers of a fixed width, with that width and whether they have a sign. -/
private def machineIntegers : List (Name × Nat × Bool) := [
  (``UInt8, 8, false), (``UInt16, 16, false), (``UInt32, 32, false), (``UInt64, 64, false),
  (``Int8, 8, true), (``Int16, 16, true), (``Int32, 32, true), (``Int64, 64, true)]

/-- Types whose values are written as literals, and not by their constructors. -/
private def hasLiterals (name : Name) : Bool :=
  [``String, ``Char, ``Fin, ``BitVec, ``Rat].contains name || (machineIntegers.lookup name).isSome

/-- A closed term as a user would write its value. What is no data, or is stuck, stays as it is. -/
partial def evaluated (e : Expr) : MetaM Expr := withIncRecDepth do
  if e.hasFVar || e.hasMVar || (← isProof e) then return e
  let .const type _ := (← whnfD (← inferType e)).getAppFn | return e
  if hasLiterals type || (← isClass? (← inferType e)).isSome then return e
  let value ← withTransparency .all (whnf e)
  if let .lit (.natVal n) := value then return mkNatLit n
  let some (.ctorInfo info) := value.getAppFn.constName?.bind (← getEnv).find? | return e
  let fields ← (value.getAppArgs.extract info.numParams).mapM evaluated
  let applied (head : Expr) := mkAppN head (value.getAppArgs.take info.numParams ++ fields)
  return match info.name, fields[0]?.bind (·.nat?) with
    | ``Nat.zero, _ => mkNatLit 0
    | ``Nat.succ, some n => mkNatLit (n + 1)
    | ``Int.ofNat, some n => toExpr (Int.ofNat n)
    | ``Int.negSucc, some n => toExpr (Int.negSucc n)
    | ``Array.mk, _ => applied (.const ``List.toArray value.getAppFn.constLevels!)
    | _, _ => applied value.getAppFn

/--
A value of a type made of numbers, functions and inductive types. With `edges`, it is often where
programs go wrong: a capital or a blank, or near a bound of a type that has at most that many values.
-/
partial def sample (literals : Array Nat) (size : Nat) (type : Expr) (edges := 0) : SampleM Expr := do
  let number : SampleM Nat := do
    if size > 2 && !literals.isEmpty && (← below 3) == 0 then
      return (← oneOf literals) + (← below 3) - 1
    below (size + 1)
  let bounded (count : Nat) : SampleM Nat := do
    if count > edges || (← below 3) == 0 then return (← number) % count
    let edge ← oneOf #[count - 1, count - 1, count / 2, count / 2, 2 ^ (count.log2 / 2), 2 ^ (← below count.log2)]
    return (edge - (← oneOf #[0, 0, 1])) % count
  let letter : SampleM Char := do
    let named := literals.filter fun code => 31 < code && code < 127
    if edges == 0 || (← below 3) == 0 then return Char.ofNat (97 + (← below 3))
    if !named.isEmpty && (← below 2) == 0 then return Char.ofNat (← oneOf named)
    oneOf #['A', 'Z', 'z', '0', '9', ' ', '.', 'é']
  if type.isProp then return mkConst (← oneOf #[``False, ``True])
  if type.isConstOf ``Int then return toExpr (((← number) : Int) * (2 * (← below 2) - 1))
  if type.isConstOf ``String then
    if edges == 0 then return toExpr (← oneOf #["", "a", "b", "ab"])
    return toExpr (← (← below (min size 5 + 1)).foldM (init := "") fun _ _ text => text.push <$> letter)
  if type.isConstOf ``Char then return toExpr (← letter)
  if type.isConstOf ``Nat then return mkNatLit (← number)
  let unfolded ← whnfD type
  if [``Int, ``String, ``Char, ``Nat].any unfolded.isConstOf then return ← sample literals size unfolded edges
  if let .forallE _ domain range _ := unfolded then
    if range.hasLooseBVars then throwError "dependent function"
    let result := if range.isProp then mkConst ``Bool else range
    let plain ← if domain == result && (← below 2) == 0 then pure (.bvar 0) else sample literals size result edges
    let mut body := plain
    if domain.isConstOf ``Nat && (← below 4) > 0 then
      let test := mkApp2 (mkConst ``Nat.beq) (mkApp2 (mkConst ``Nat.mod) (.bvar 0) (mkNatLit 2)) (mkNatLit (← below 2))
      body := mkApp4 (mkConst ``cond [← getLevel result]) result test body (← sample literals size result edges)
    else if domain.isConstOf ``Int && (← below 4) > 0 then
      let test := mkApp2 (mkConst ``Nat.ble) (mkApp (mkConst ``Int.toNat) (.bvar 0)) (mkNatLit (← below 2))
      body := mkApp4 (mkConst ``cond [← getLevel result]) result test body (← sample literals size result edges)
    if range.isProp then body := mkApp3 (mkConst ``Eq [1]) result body (toExpr true)
    return .lam `x domain body .default
  let .const name levels := unfolded.getAppFn | throwError "no values"
  let info ← getConstInfoInduct name
  if let some (width, signed) := machineIntegers.lookup name then
    let n ← bounded (2 ^ width)
    if !signed || n < 2 ^ (width - 1) then return ← mkNumeral unfolded n
    return ← mkAppM ``Neg.neg #[← mkNumeral unfolded (2 ^ width - n)]
  if name == ``Fin || name == ``BitVec then
    let some n := (← evaluated unfolded.appArg!).nat? | throwError "no values"
    if name == ``BitVec && n > 4096 then throwError "too wide"
    return ← mkNumeral (mkApp (mkConst name) (mkNatLit n)) (← bounded (if name == ``Fin then n else 2 ^ n))
  if name == ``Rat then return ← mkNumeral type (← number)
  let constructors ← info.ctors.toArray.mapM fun c =>
    return mkAppN (.const c levels) (unfolded.getAppArgs.take info.numParams)
  let recursive (c : Expr) : MetaM Nat := do forallTelescope (← inferType c) fun fields _ =>
    return (← fields.filterM fun f => return (← inferType f).getUsedConstants.any info.all.contains).size
  let stop := size == 0 || (info.isRec && (← below (size + 1)) == 0)
  let fitting ← constructors.filterM fun c => return !info.isRec || ((← recursive c) == 0) == stop
  if fitting.isEmpty || info.numIndices > 0 then throwError "no values"
  let mut value := fitting[← below fitting.size]!
  let smaller := (size - 1) / max 1 (← recursive value)
  while true do
    let .forallE _ field _ _ ← whnfD (← inferType value) | break
    if ← isProp field then throwError "no values"
    let inner := field.getUsedConstants.any info.all.contains
    value := value.app (← withIncRecDepth <| sample literals (if inner then smaller else size) field edges)
  return value

end Tactful
