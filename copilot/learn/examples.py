"""Traced steps as training examples: a goal, and one line of tactic for the model to write."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from copilot.learn.dataset import Theorem, TracedStep

NAME = re.compile(r"⟪(.*?)⟫")
"""How an example's tactics mark the full name of a constant."""

# The search supplies the structure of a proof, and some tactics cannot stand alone on a line.
_NO_STEP = re.compile(
    r"[·.{(|]|(?:case'?|next|calc|match|all_goals|any_goals|"
    r"if|let rec|set_option|open|sorry|done)\b"
)
_WITH_CASES = re.compile(r"((?:fun_)?(?:induction|cases) .*?)\s+with\b.*", re.DOTALL)
_CLAIM = re.compile(r"(have [^\n]*?:.*?) :=\s+by\b.*", re.DOTALL)
# Constants that are written without their namespace everywhere.
_EXPORTED = frozenset(
    "some none true false max min decide pure bind default compare not and or xor insert".split()
)
# The search tries these on every goal without being told.
_FOUND_BY_RULE = frozenset("simp simp_all omega rfl grind assumption constructor decide".split())


@dataclass(frozen=True)
class Example:
    theorem: Theorem
    goal: str
    definitions: tuple[str, ...]
    previous: tuple[str, ...]
    tactic: str
    weight: float = 1.0

    @property
    def named(self) -> list[str]:
        return list(dict.fromkeys(NAME.findall(self.tactic)))


def examples_of(theorems: Iterable[Theorem]) -> list[Example]:
    return [example for theorem in theorems for example in _examples(theorem)]


def reweighted(examples: Sequence[Example], share: float) -> list[Example]:
    """Weights that add up to `share`, and are lower for what there is too much of.

    That is large folders, long proofs, and a tactic that a folder repeats for lemma after lemma.
    """

    def folder(example: Example) -> tuple[str, ...]:
        return tuple(example.theorem.path.split("/")[:-1][:3])

    folders = Counter(map(folder, examples))
    repeats = Counter((folder(example), example.tactic) for example in examples)
    weights = [
        max(folders[folder(e)], 1000) ** -0.25
        * repeats[folder(e), e.tactic] ** -0.2
        * max(len(e.theorem.steps), 3) ** -0.25
        * (0.5 if e.tactic in _FOUND_BY_RULE else 1)
        for e in examples
    ]
    scale = share / sum(weights)
    return [replace(e, weight=weight * scale) for e, weight in zip(examples, weights, strict=True)]


def one_line(tactic: str) -> str | None:
    """What of a tactic is one step of a search: `induction n with | …` is `induction n`."""
    tactic = re.sub(r"/-.*?-/|--[^\n]*", "", tactic, flags=re.DOTALL).strip()
    if _NO_STEP.match(tactic):
        return None
    if cases := _WITH_CASES.fullmatch(tactic):
        tactic = cases[1]
    elif (claim := _CLAIM.fullmatch(tactic)) and "\n" in tactic[claim.end(1) :]:
        tactic = f"{claim[1]} := ?_"
    # Inside a nested block, a line break separates tactics.
    if re.search(r"\b(by|conv|calc|match|first|repeat|try)\b.*\n", tactic, re.DOTALL):
        return None
    return " ".join(tactic.split())


def _examples(theorem: Theorem) -> Iterator[Example]:
    steps = [theorem.term_proof] if theorem.term_proof else []
    steps += [step for step in theorem.steps if step.before]
    histories: list[tuple[str, ...]] = []
    for index, step in enumerate(steps):
        line, parent = one_line(_with_full_names(step)), _parent(steps, index)
        previous = () if parent is None else histories[parent]
        histories.append((*previous[-2:], line) if line else previous)
        if line:
            yield Example(theorem, step.before[0], step.definitions, previous, line)


def _parent(steps: Sequence[TracedStep], index: int) -> int | None:
    """The step that left this one's goal, or else the block that this one is part of."""
    step = steps[index]
    for earlier in reversed(range(index)):
        other = steps[earlier]
        if step.before[0] in other.after and step.before[0] not in other.before:
            return earlier
        if step.tactic != other.tactic and step.tactic in other.tactic:
            return earlier
    return None


def _with_full_names(step: TracedStep) -> str:
    text = step.tactic
    for mention in reversed(step.mentions):
        before, written = text[: mention.start], text[mention.start : mention.stop]
        is_field = before.endswith((".", "+", "-")) or not f".{mention.name}".endswith(
            f".{written}"
        )
        if not is_field and written not in _EXPORTED:
            text = f"{before}⟪{mention.name}⟫{text[mention.stop :]}"
    return text
