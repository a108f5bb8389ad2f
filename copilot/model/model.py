"""Turns a goal into a model's prompt, and its completions into tactics."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from copilot.model import store
from copilot.model.catalogue import SLOTS, Kind, style_named
from copilot.model.completion import Backend, Constraint, Request
from copilot.model.llama import has_llama_cpp
from copilot.model.local import LocalBackend
from copilot.model.prompt import MAX_PROMPT_TOKENS, Query, slot_prompt
from copilot.model.whole_proofs import statement_of

# The cache holds one prompt and this many answers of full length. Most are far shorter.
_FULL_ANSWERS = {"tactic": 16, "proof": 2}
_TEXT_PROMPT_TOKENS = 2048


@dataclass(frozen=True)
class Sample:
    text: str
    """One tactic, or from a whole-proof model an unindented block of them."""
    logprob: float


class Model:
    """Nothing is loaded or contacted before the first sample."""

    def __init__(self, entry: store.Entry) -> None:
        self.entry = entry
        self._style = style_named(entry.style)
        self.kind: Kind = self._style.kind
        self.backend: Backend
        if entry.path:
            prompt = MAX_PROMPT_TOKENS if entry.style == SLOTS else _TEXT_PROMPT_TOKENS
            answers = _FULL_ANSWERS[self.kind] * self._style.max_tokens
            self.backend = LocalBackend(entry.path, prompt + answers)
        else:
            from copilot.model.remote import RemoteBackend

            self.backend = RemoteBackend(entry.url or "", entry.served_as)

    async def sample(self, query: Query, count: int) -> list[Sample]:
        """At most `count` distinct texts, best first. Cancelling it stops the model's work."""
        if count < 1:
            return []
        style = self._style
        prompt, read, constraint = self._prompt(query)
        request = Request(
            prompt,
            count,
            style.max_tokens,
            style.stops,
            style.temperature,
            style.chat,
            style.system,
            constraint,
        )
        samples: dict[str, Sample] = {}
        for completion in await self.backend.complete(request):
            # The start of a proof is of use, that of a tactic is not.
            if (completion.finished or self.kind == "proof") and (text := read(completion.text)):
                samples.setdefault(text, Sample(text, completion.logprob))
        return list(samples.values())

    async def check(self) -> None:
        """Raise `TactfulError` unless the model can write a token."""
        prompt, *_ = self._prompt(Query("⊢ True"))
        await self.backend.complete(Request(prompt, 1, 1, chat=self._style.chat))

    async def close(self) -> None:
        await self.backend.close()

    def _prompt(self, query: Query) -> tuple[str, Callable[[str], str | None], Constraint]:
        """The prompt, how to read an answer to it, and what an answer may hold."""
        if self.entry.style == SLOTS:
            slots = slot_prompt(query)
            return slots.text, slots.decode, slots.constraint
        if self.kind == "proof":
            statement = statement_of(query.goal)
            prompt = self._style.prompt.replace("{theorem}", statement.text)
            return prompt, statement.proof_in, Constraint()
        goal = re.sub(r"\Acase .*\n", "", query.goal)
        # A token begins with its space, so a prompt that ends in one derails the model.
        started = query.prefix.strip()

        def read(completion: str) -> str | None:
            tactic = (started + completion).strip()
            return tactic if tactic.startswith(query.prefix.lstrip()) else None

        return self._style.prompt.replace("{goal}", goal) + started, read, Constraint()


def open_model() -> Model | None:
    """The model that the user chose, or else the built-in one if llama.cpp is there to run it.

    A chosen model that cannot run says so when it is asked, since the user counts on it.
    """
    entry = store.chosen()
    return Model(entry) if entry and (entry.name != store.BUILT_IN or has_llama_cpp()) else None
