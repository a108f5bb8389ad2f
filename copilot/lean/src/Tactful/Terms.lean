import Lean.Data.Json.FromToJson
import Lean.Meta.Sorry
import Lean.Util.ForEachExprWhere

/-! What the term of a constant uses. The plugin and the indexer say it in the same way. -/

open Lean

namespace Tactful

private def place (position : Position) : Json := toJson (position.line - 1, position.column)

/--
Where in `module` the sorries of a term were made. Unfolding a definition copies its `sorry`, so only
Lean's label tells whose it is. One without a label is put at `fallback`.
-/
private def holesIn (module : Name) (fallback : Option Position) (term : Expr) : Array Position :=
  runST fun σ => do
    let found ← ST.mkRef (σ := σ) #[]
    term.forEachWhere (m := ST σ) (stopWhenVisited := true) (·.isSorry) fun hole =>
      let position := match (Meta.isLabeledSorry? hole).bind (·.module?) with
        | some label => if label.module == module then some label.range.pos else none
        | none => fallback
      found.modify (· ++ position.toArray)
    found.get

def constantToJson (module : Name) (info : ConstantInfo) (ranges : Option DeclarationRanges)
    (uses : NameSet) : Json :=
  let terms := if uses.contains ``sorryAx then #[info.type] ++ (info.value? true).toArray else #[]
  Json.mkObj [("name", toString info.name), ("shown", toString (privateToUserName info.name)),
    ("span", toJson (ranges.map fun r => (place r.range.pos, place r.range.endPos))),
    ("uses", toJson (uses.toList.map toString)),
    ("holes", .arr ((terms.flatMap (holesIn module (ranges.map (·.selectionRange.pos)))).map place))]

end Tactful
