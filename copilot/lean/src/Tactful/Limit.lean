/-! A clock limit. Heartbeats are no clock, and only a cancel token stops a running tactic. -/

namespace Tactful

/-- Gives a token that is set after that many milliseconds, or when the request is cancelled. -/
abbrev Timer := Nat → BaseIO IO.CancelToken

/-- Runs `act` beside a thread that watches the latest token that `act` asked for. -/
def withTimer (cancelled : BaseIO Bool) (act : Timer → IO α) : IO α := do
  let running ← IO.mkRef (none : Option (IO.CancelToken × Nat))
  let finished ← IO.mkRef false
  discard <| IO.asTask (prio := .dedicated) do
    while !(← finished.get) do
      IO.sleep 5
      if let some (token, deadline) ← running.get then
        if (← IO.monoMsNow) > deadline || (← cancelled) then token.set
  try
    act fun ms => do
      let token ← IO.CancelToken.new
      running.set (token, (← IO.monoMsNow) + ms)
      return token
  finally
    finished.set true

end Tactful
