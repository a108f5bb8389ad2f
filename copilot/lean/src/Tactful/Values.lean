import Lean.Meta.AppBuilder

/-! Random values, on which goals and conjectures are tested. -/

open Lean Meta

namespace Tactful

abbrev SampleM := StateRefT StdGen MetaM

private def below (n : Nat) : SampleM Nat :=
  modifyGet (randNat · 0 (n - 1))

/-- A value of a type made of numbers, functions and inductive types. -/
partial def sample (literals : Array Nat) (size : Nat) (type : Expr) : SampleM Expr := do
  let number : SampleM Nat := do
    if size > 2 && !literals.isEmpty && (← below 3) == 0 then
      return literals[← below literals.size]! + (← below 3) - 1
    below (size + 1)
  if type.isConstOf ``Int then return toExpr (((← number) : Int) * (2 * (← below 2) - 1))
  if type.isConstOf ``String then return toExpr (#["", "a", "b", "ab"][← below 4]!)
  if type.isConstOf ``Char then return toExpr (Char.ofNat (97 + (← below 3)))
  if type.isConstOf ``Nat then return mkNatLit (← number)
  let unfolded ← whnfD type
  if let .forallE _ domain range _ := unfolded then
    if range.hasLooseBVars then throwError "dependent function"
    let mut body ← if domain == range && (← below 2) == 0 then pure (.bvar 0) else sample literals size range
    if domain.isConstOf ``Nat && (← below 4) > 0 then
      let test := mkApp2 (mkConst ``Nat.beq) (mkApp2 (mkConst ``Nat.mod) (.bvar 0) (mkNatLit 2)) (mkNatLit (← below 2))
      body := mkApp4 (mkConst ``cond [← getLevel range]) range test body (← sample literals size range)
    return .lam `x domain body .default
  let .const name levels := unfolded.getAppFn | throwError "no values"
  let info ← getConstInfoInduct name
  if [``Fin, ``BitVec, ``Rat, ``UInt8, ``UInt16, ``UInt32, ``UInt64].contains name then
    return ← mkNumeral type (← number)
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
    value := value.app (← withIncRecDepth <| sample literals (if inner then smaller else size) field)
  return value

end Tactful
