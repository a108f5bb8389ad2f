"""The last goal of a text, as the sources of candidates see it."""

from contextlib import asynccontextmanager

from copilot.propose import Situation


@asynccontextmanager
async def situation_at(workspace, path, statement):
    text = f"{statement} := sorry\n"
    start = text.rindex("sorry")
    async with workspace.open(path, text, start, start + 5) as site:
        yield Situation(site, await site.describe(site.visits[0].goals[0].state), (), "", None)
