import Tactful.Audit
import Tactful.Conjecture
import Tactful.Loop
import Tactful.Describe
import Tactful.Matching
import Tactful.Premises.Queries
import Tactful.Refute
import Tactful.Requests

/-! `Requests` is the core. The build leaves out any other import that fails: see `lean/parts.py`. -/
