import Lean

/-!
A plugin that records proofs while `lean` checks a file. It is a linter, because linters see each
command's info tree without any change to the file or its environment. Every command appends one
line of JSON to the file named by `TACTFUL_TRACE_FILE`. Offsets are in bytes.
-/

open Lean Elab Meta

namespace Tactful.Trace

/-- The constants whose description this process has already written. -/
initialize described : IO.Ref NameSet ← IO.mkRef {}

def position (p : Position) : Json := toJson [p.line, p.column + 1]

def describe (name : Name) : MetaM Json := do
  let env ← getEnv
  let range := (← findDeclarationRanges? name).map (·.range)
  return Json.mkObj [
    ("name", toJson (privateToUserName name)),
    ("module", toJson ((← findModuleOf? name).getD env.mainModule)),
    ("theorem", toJson (← isProp (← getConstVal name).type)),
    ("signature", (← PrettyPrinter.ppSignature name).fmt.pretty 100000),
    ("range", toJson (range.map fun r => [position r.pos, position r.endPos]))]

/-- The definitions in a goal that a proof might unfold, those of the target first. -/
def definitionsIn (goal : MVarId) : MetaM (Array Name) := goal.withContext do
  let mut names := (← instantiateMVars (← goal.getType)).getUsedConstants
  for hypothesis in ← getLCtx do
    unless hypothesis.isImplementationDetail do
      names := names ++ (← instantiateMVars hypothesis.type).getUsedConstants
  let env ← getEnv
  let kept ← names.toList.eraseDups.toArray.filterM fun name => do
    if (privateToUserName name).isInternalDetail || env.isProjectionFn name then return false
    if getOriginalConstKind? env name != some .defn then return false
    return !(← isInstance name) && !(← isMatcher name) && ![``Not, ``Ne].contains name
  return kept.map privateToUserName

abbrev GoalCache := IO.Ref (Std.HashMap MVarId String)

/-- Printing dominates the cost, and a goal without metavariables always prints the same. -/
def printGoals (cache : GoalCache) (goals : List MVarId) : MetaM (List String) :=
  goals.mapM fun goal => do
    if let some text := (← cache.get)[goal]? then return text
    let text := (← Meta.ppGoal goal).pretty 120
    unless text.contains '?' do cache.modify (·.insert goal text)
    return text

def step (range : Syntax.Range) (before after : List String) (definitions : Array Name) : Json :=
  Json.mkObj [("start", range.start.byteIdx), ("stop", range.stop.byteIdx),
    ("before", toJson before), ("after", toJson after), ("definitions", toJson definitions)]

def tacticStep (cache : GoalCache) (ctx : ContextInfo) (info : TacticInfo) (range : Syntax.Range)
    (goal : MVarId) : IO Json := do
  let (before, definitions) ← { ctx with mctx := info.mctxBefore }.runMetaM {} do
    return (← printGoals cache info.goalsBefore, ← definitionsIn goal)
  let after ← { ctx with mctx := info.mctxAfter }.runMetaM {} (printGoals cache info.goalsAfter)
  return step range before after definitions

def termStep (cache : GoalCache) (type : Expr) (range : Syntax.Range) : MetaM Json := do
  let goal := (← mkFreshExprMVar type).mvarId!
  return step range (← printGoals cache [goal]) [] (← definitionsIn goal)

/-- The members of every tactic sequence, which are what the author wrote as steps. -/
partial def writtenTactics (stx : Syntax) (found : Std.HashSet (Syntax.Range × Name) := {}) :
    Std.HashSet (Syntax.Range × Name) :=
  let members :=
    if stx.isOfKind ``Parser.Tactic.tacticSeq1Indented then stx[0].getSepArgs
    else if stx.isOfKind ``Parser.Tactic.tacticSeqBracketed then stx[1].getSepArgs
    else #[]
  let found := found.insertMany <| members.filterMap fun t => t.getRange?.map (·, t.getKind)
  stx.getArgs.foldl (fun found child => writtenTactics child found) found

/-- Where the proof is, if the command is a theorem proved by a term. -/
def termProof? (command : Syntax) : Option Syntax.Range := do
  let declaration ← command.find? (·.isOfKind ``Parser.Command.theorem)
  let value := declaration[3]
  guard (value.isOfKind ``Parser.Command.declValSimple)
  guard !(value[1].isOfKind ``Parser.Term.byTactic)
  value[1].getRange?

def record (command : Syntax) (whole : Syntax.Range) : Command.CommandElabM Json := do
  let cache : GoalCache ← IO.mkRef {}
  let mut pending := writtenTactics command
  let mut body := termProof? command
  let mut steps := #[]
  let mut term := Json.null
  let mut mentions := #[]
  let mut declared := #[]
  let mut constants := #[]
  for tree in ← getInfoTrees do
    for (ctx, info) in tree.foldInfo (fun ctx info all => all.push (ctx, info)) #[] do
      let some range := info.stx.getRange? | continue
      match info with
      | .ofTacticInfo tactic =>
        let goal :: _ := tactic.goalsBefore | continue
        if pending.contains (range, info.stx.getKind) then
          pending := pending.erase (range, info.stx.getKind)
          steps := steps.push (← tacticStep cache ctx tactic range goal)
      | .ofTermInfo t =>
        if let (true, some type) := (body == some range, t.expectedType?) then
          body := none
          term ← ctx.runMetaM t.lctx (termStep cache type range)
        let .const name _ := t.expr.getAppFn | continue
        let .ident (.original ..) .. := info.stx | continue
        unless (← getEnv).contains name do continue
        if t.isBinder then declared := declared.push (privateToUserName name)
        else mentions := mentions.push <|
          Json.arr #[range.start.byteIdx, range.stop.byteIdx, toJson (privateToUserName name)]
        unless (← described.get).contains name do
          described.modify (·.insert name)
          constants := constants.push (← Command.liftTermElabM (describe name))
      | _ => pure ()
  let fileMap ← getFileMap
  return Json.mkObj [
    ("range", toJson ([whole.start, whole.stop].map (position ∘ fileMap.toPosition))),
    ("declared", toJson declared), ("steps", toJson steps), ("term", term),
    ("mentions", toJson mentions), ("constants", toJson constants)]

initialize addLinter {
  run := fun command => do
    let some path ← IO.getEnv "TACTFUL_TRACE_FILE" | return
    let some whole := command.getRange? | return
    let line ← record command whole
    IO.FS.withFile path .append (·.putStrLn line.compress) }

end Tactful.Trace
