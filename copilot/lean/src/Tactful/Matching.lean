import Tactful.Matching.Chains
import Tactful.Matching.Instances
import Tactful.Matching.Lookup

/-! Which lemmas and hypotheses fit a goal, and with which arguments. -/
