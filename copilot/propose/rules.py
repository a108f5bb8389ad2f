"""The kinds of candidates, and all that the search knows of each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rule:
    """Candidates of one rule take about the same time, which the search learns as it goes."""

    name: str
    """By which the learned ordering knows it."""
    opens: bool = False
    """Its goals are larger by their nature."""
    guesses: bool = False
    """It can turn a true goal into a false one."""

    @staticmethod
    def of(tactic: str) -> "Rule":
        """For a tactic's name. One that is not in the table has no traits."""
        return _TABLE.get(tactic) or Rule(tactic)


INDUCTION = Rule("induction", opens=True)
FUN_INDUCTION = Rule("fun_induction", opens=True)
CASES = Rule("cases", opens=True)
FUN_CASES = Rule("fun_cases", opens=True)
BY_CASES = Rule("by_cases", opens=True)
LOOP = Rule("loop", opens=True)
RCASES = Rule("rcases", opens=True)
OBTAIN = Rule("obtain", opens=True)
SPLIT = Rule("split", opens=True)
UNFOLD = Rule("unfold", opens=True)

APPLY = Rule("apply", guesses=True)
CONGR = Rule("congr", guesses=True)
GCONGR = Rule("gcongr", guesses=True)
CONSTRUCTOR = Rule("constructor", guesses=True)
HAVE = Rule("have", guesses=True)
REFINE = Rule("refine", guesses=True)
SIDE = Rule("side", guesses=True)
WITNESS = Rule("witness", guesses=True)

ASSUMPTION = Rule("assumption")
EXACT = Rule("exact")
EXT = Rule("ext")
GRIND = Rule("grind")
INTRO = Rule("intro")
NLINARITH = Rule("nlinarith")
OMEGA = Rule("omega")
RW = Rule("rw")
SIMP = Rule("simp")
SIMP_ALL = Rule("simp_all")
SIMPA = Rule("simpa")
SOLVE_BY_ELIM = Rule("solve_by_elim")
SUBST = Rule("subst")

COMPLETION = Rule("completion")
LEMMA = Rule("lemma", opens=True)
NAMED = Rule("named")
REPLAY = Rule("replay")
RETRY = Rule("retry")
WHOLE_INDUCTION = Rule("whole induction")
WHOLE_PROOF = Rule("whole proof")

_TABLE = {rule.name: rule for rule in dict(vars()).values() if isinstance(rule, Rule)}
