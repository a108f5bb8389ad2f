"""Advice on the gaps of a draft. It comes last, so that no repair waits for any."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from copilot.engine import Effort, Engine
from copilot.engine.falsehoods import AFTER_FALSE
from copilot.engine.holes import Hole
from copilot.propose import Source
from copilot.repair.draft import Draft

# The goal has had its search. This one only has to find the cases again.
MOST_SECONDS = 2.0


async def advised(
    engine: Engine, path: Path, draft: Draft, seconds: float, also: Sequence[Source]
) -> Draft:
    effort, gaps = Effort(min(seconds, MOST_SECONDS), alternatives=False, advises=True), []
    for gap, span in draft.gaps:
        if gap.result.kind == "open" and gap.result.remark != AFTER_FALSE:
            sorries = (one for one in draft.command.sorries if one.start in range(*span))
            holes = [Hole(one.start, one.stop, "sorry") for one in sorries]
            answer = await engine.suggest(path, draft.text, holes, effort, also=also)
            gap = replace(gap, result=replace(gap.result, advice=answer.advice))
        gaps.append((gap, span))
    return replace(draft, gaps=tuple(gaps))
