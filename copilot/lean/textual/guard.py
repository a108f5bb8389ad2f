"""Refuses candidates that run code, reach outside Lean or weaken its check, by their words.

All of these are reserved, or are no name that anyone chooses. A word such as `stop` may be a
variable, and the `sorry` that it leaves as a tactic fails the final check.
"""

import re

from copilot.lean.names import IDENTIFIER
from copilot.lean.textual.source import code

_RUNS_CODE = """run_tac run_conv run_cmd run_elab run_meta by_elab unsafe unsafeIO unsafeBaseIO
    unsafeEIO unsafeCast include_str dbg_trace polyrith fast_instance"""
_WEAKENS = """sorry sorryAx lcProof native_decide ofReduceBool ofReduceNat reduceBool reduceNat
    trustCompiler set_option with_unfolding_none"""
_SEARCHES = "library_search suggest_tactics search_proof llmstep llmqed"
_COMMANDS = """theorem def example instance axiom abbrev opaque macro macro_rules elab elab_rules
    syntax notation attribute import namespace section end initialize"""
_REFUSED = frozenset(f"{_RUNS_CODE} {_WEAKENS} {_SEARCHES} {_COMMANDS}".split())
_SOLVERS = frozenset({"bv_decide", "bv_check"})
_PHRASES = re.compile(
    r"(?<![\w.])(exact|apply|rw|try|simp\w*|dsimp|grind|aesop|bv_\w+|observe|have|says)\?"
    r"|#[a-z_]{4,}|\beval%|\+(suggestions|locals|native)\b|\bnative\s*:="
    r"|(^|[;|(·>]|\bby|\btry|_goals)\s*(admit|stop|sleep|hint|plausible|hammer)\b(?![.'])",
    re.M,
)


def is_safe(tactic: str, file_text: str = "") -> bool:
    """A SAT solver passes only in a file that uses one already."""
    names = [name.replace("«", "").replace("»", "") for name in IDENTIFIER.findall(tactic)]
    # A field such as `range.end` is no keyword, but `Lean.ofReduceBool` is still that axiom.
    words = {*names, *(last for name in names if not (last := name.rpartition(".")[2]).islower())}
    if words & _REFUSED or _PHRASES.search(tactic):
        return False
    return all(solver in code(file_text) for solver in words & _SOLVERS)
