import Lean.Server.Requests
import Tactful.Check
import Tactful.Limit
import Tactful.Sites

/-! The requests that Python sends to the worker. Positions are UTF-8 offsets. -/

open Lean Server

namespace Tactful

structure Site where
  /-- Before the site's command. -/
  checkpoint : Checkpoint
  earlier : List Checkpoint
  input : Parser.InputContext
  /-- For questions that need no goal. -/
  scope : State

initialize sites : IO.Ref (Std.HashMap Nat Site) ← IO.mkRef {}

-- Requests come straight to the worker, so nothing routes them by file.
local instance : Lsp.FileSource Json := ⟨fun _ => ""⟩

def field [FromJson α] (params : Json) (name : String) : IO α :=
  IO.ofExcept (params.getObjValAs? α name)

private def siteOf (params : Json) : IO Site := do
  let some site := (← sites.get)[← field (α := Nat) params "site"]?
    | throw (.userError "the site is closed")
  return site

def register (name : String) (handler : Json → RequestContext → Timer → IO Json) : IO Unit :=
  registerLspRequestHandler s!"$/tactful/{name}" Json Json fun params => RequestM.asTask do
    let context ← read
    withTimer context.cancelTk.wasCancelled (handler params context)

def headerState (context : RequestContext) : IO Elab.Command.State := do
  let some header := (context.doc.cmdSnaps.waitFind? fun _ => true).get.toOption.join
    | throw (.userError "the imports did not load")
  return header.cmdState

/-- A request's text, and the checkpoints from the command at the byte `pos` back to the header. -/
private def locate (params : Json) (context : RequestContext) (pos : Nat) (token : IO.CancelToken) :
    IO (Parser.InputContext × Checkpoint × List Checkpoint) := do
  let input := Parser.mkInputContext (← field params "text") (← field params "file")
  fatal.set (← field params "fatal")
  return (input, ← checkpointAt (← headerState context) input pos token)

/- The commands that a range touches. White space and stray text belong to the command before. -/
initialize register "outline" fun params context timer => do
  let start : Nat ← field params "start"
  let (input, last, earlier) ← locate params context (← field params "stop") (← timer (← field params "ms"))
  let mut commands := #[]
  for checkpoint in last :: earlier do
    commands := commands.push (outline checkpoint input)
    if checkpoint.pos ≤ start && (checkpoint.parse input).1.getPos?.any (·.byteIdx ≤ start) then break
  return .arr commands.reverse

initialize register "open" fun params context timer => do
  let token ← timer (← field params "ms")
  let (input, checkpoint, earlier) ← locate params context (← field params "start") token
  let site ← field params "site"
  let holes : Array Nat ← field params "holes"
  let solvers := (← field params "solvers") && usesSolver (earlier.getLast?.getD checkpoint) checkpoint input
  let scope ← checkpoint.toState site solvers input
  let place := [("start", toJson checkpoint.pos), ("state", toJson (← scope.save))]
  if holes.isEmpty then return Json.mkObj place
  sites.modify (·.insert site { checkpoint, earlier, input, scope })
  let verdict ← check checkpoint input token false (withHoles site solvers holes)
  return Json.mkObj <| place ++ [("verdict", verdict), ("visits", .arr ((← visits.get).getD site #[]))]

initialize register "confirm" fun params _ timer => do
  let site ← siteOf params
  let input := Parser.mkInputContext (← field params "text") site.input.fileName
  let token ← timer (← field params "ms")
  -- What the author wrote is not ours to refuse.
  let trusted : Bool ← field params "trusted"
  site.scope.run token do
    let brought ← offences (site.checkpoint.parse input).1 site.scope.solvers
    unless trusted || brought.isEmpty do
      let written ← offences (site.checkpoint.parse site.input).1 site.scope.solvers
      if let offence :: _ := written.foldl List.erase brought then throwError "{offence} is not allowed"
  check site.checkpoint input token (← field params "audit")

/- Those of some constants that rest on a `sorry`, and the unproved ones that they rest on. -/
initialize register "unproved" fun params _ timer => do
  let { checkpoint, earlier, input, .. } ← siteOf params
  let token ← timer (← field params "ms")
  let env := checkpoint.state.env.setExporting false
  let names := ((← field (α := Array String) params "names").map (·.toName)).filter env.contains
  let (_, answers) ← StateRefT'.run (s := {}) <| names.forM fun name =>
    -- What the time does not reach is not known to be proved.
    try discard (isUnproved (checkpoint :: earlier) input token env name)
    catch _ => modify (·.insert name true)
  let unproved := (answers.toList.filter (·.2)).map (·.1)
  let unseen ← unproved.filterM (isUnseen env ·)
  return Json.mkObj [("unseen", toJson (unseen.map toString)), ("unproved", toJson <| unproved.map fun name =>
    Json.mkObj [("constant", toString name), ("name", toString (writtenName env name)),
      ("direct", names.contains name)])]

/- Which of the imports that were unseen rest on a `sorry`. -/
initialize register "tell" fun params _ _ => do
  for (name, unproved) in ← field (α := Array (String × Bool)) params "imports" do
    walked.modify (·.insert name.toName unproved)
  return .null

initialize register "screen" fun params context timer => do
  let state ← State.load (← field params "state")
  let inspect ← field params "inspect"
  let deadline := (← IO.monoMsNow) + (← field params "ms")
  let mut results := #[]
  for (script, ms) in ← field (α := Array (String × Nat)) params "scripts" do
    let began ← IO.monoNanosNow
    let token ← timer ms
    let outcome ← (state.screen script token inspect (← field params "trusted")).toBaseIO
    let timeout ← token.isSet
    let result := match outcome with
      | .ok result => result
      | .error error => Json.mkObj [("timeout", timeout), ("message", if inspect then toString error else "")]
    results := results.push <| result.setObjVal! "us" (toJson (((← IO.monoNanosNow) - began) / 1000))
    let closed := result.getObjValD "goals" == .arr #[]
    if (closed && (← field params "first")) || (← IO.monoMsNow) > deadline then break
    if ← context.cancelTk.wasCancelled then break
  return .arr results

initialize register "query" fun params _ timer => do
  let state ← State.load (← field params "state")
  let name : String ← field params "name"
  let some query := (← queries.get)[name]? | throw (.userError s!"no query is named {name}")
  state.run (← timer (← field params "ms")) do
    let ask := query (params.getObjValD "params") state.goals.head?
    match state.goals with
    | goal :: _ => goal.withContext ask
    | [] => ask

initialize registerQuery "show" fun _ goal? => do
  let some goal := goal? | throwError "no goal"
  return toString (← Meta.ppGoal goal)

/- Which of these scripts parse here, so that only the automation that is imported gets tried. -/
initialize registerQuery "parses" fun params _ => do
  let env ← getEnv
  let scripts ← ofExcept (fromJson? (α := Array String) params)
  return toJson (scripts.filter (Parser.runParserCategory env `tactic · |>.isOk))

/- Frees every site but those named. -/
initialize register "keep" fun params _ _ => do
  let kept : Array Nat ← field params "sites"
  let newest : Nat ← field params "newest"
  let keep (site : Nat) := site > newest || kept.contains site
  sites.modify (·.filter fun site _ => keep site)
  visits.modify (·.filter fun site _ => keep site)
  states.modify (·.filter fun _ state => keep state.site)
  return .null

end Tactful
