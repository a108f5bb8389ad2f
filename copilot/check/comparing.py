"""Whether two wordings say the same.

Any two true statements are equivalent, and so are any two false ones. So they are compared for each
value of their variables, where they have the same ones.
"""

from itertools import takewhile

from copilot.check.prover import Opened, Prover
from copilot.check.review import Comparison
from copilot.check.statements import Statement
from copilot.results import Result


def _variables(opened: Opened) -> list[str]:
    """Those before the first hypothesis. An instance has no name that could be written."""
    names = takewhile(lambda name: name not in opened.hypotheses, opened.context)
    return [f"inst{number}" if "✝" in name else name for number, name in enumerate(names)]


async def compare(prover: Prover, first: Statement, known: Result, second: Statement) -> Comparison:
    """`known` is what came of the first. The second stands below it in the same text."""
    ours, theirs = [_variables(await prover.open(one)) for one in (first, second)]
    other = await prover.decide(second) if known.kind == "proved" else Result()
    if other.refutation:
        return Comparison("different", values=other.refutation.values)
    if other.kind == "proved":
        return Comparison("both true", other.proof)
    questions = []
    if ours and len(ours) == len(theirs):
        paired = theirs if sorted(ours) == sorted(theirs) else ours
        left, right = " ".join([first.name, *ours]), " ".join([second.name, *paired])
        questions.append(f"∀ {' '.join(ours)}, (type_of% (@{left})) ↔ (type_of% (@{right}))")
    if not (questions and known.refutation):
        questions.append(f"(type_of% @{first.name}) ↔ (type_of% @{second.name})")
    for question in questions:
        result = await prover.decide(second.followed_by("same", f" : {question}"))
        if result.refutation:
            return Comparison("different", values=result.refutation.values)
        if result.kind == "proved":
            return Comparison("equivalent", result.proof)
    if known.refutation and (await prover.decide(second)).kind == "proved":
        return Comparison("different", values=known.refutation.values)
    return Comparison("unknown")
