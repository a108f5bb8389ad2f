"""What `exact?` finds: any lemma in scope that closes the goal, with the hypotheses' help."""

from collections.abc import Iterable

from copilot.lean.parts import MATCHING
from copilot.lean.scope import Json
from copilot.propose import Candidate, Situation, Source

MOST_LEMMAS = 400
SECONDS = 0.5


def _uses(situation: Situation, hit: Json) -> list[Candidate]:
    lemma = f"({hit['name']} ..).{hit['part']}" if hit["part"] else hit["name"]
    occasion = "mirrored match" if hit["mirrored"] else "match"
    return situation.offer(occasion, lemma=lemma, relation=situation.goal.head)


class Lookup(Source):
    name = "premises"
    cost_ms = 100.0
    chance = 0.12
    waits_seconds = 0.4

    async def propose(self, situation: Situation) -> Iterable[Candidate]:
        goal, site = situation.goal, situation.site
        if not site.scope.has(MATCHING) or goal.head in ("∀", "→", ""):
            return []
        hits = await site.scope.call("lookup", {"most": MOST_LEMMAS}, goal)
        hits.sort(key=lambda hit: (hit["conditions"], hit["mirrored"]))
        # They are many and each is unlikely, so the search would never get through them.
        uses = [use for hit in hits for use in _uses(situation, hit)]
        scripts = [(use.tactic, use.seconds) for use in uses]
        outcomes = await site.screen(goal.state, scripts, budget=SECONDS)
        return [use for use, outcome in zip(uses, outcomes, strict=False) if outcome.goals == ()]
