"""A hole in a text that Lean has elaborated up to: its goals, the screen and the full check."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from copilot.lean.goals import Goal
from copilot.lean.scope import Scope
from copilot.lean.syntax import Command

SORRY_WARNING = "declaration uses"


@dataclass(frozen=True)
class Subgoal:
    """A proof state with one goal, or with several that cannot be solved apart."""

    state: int
    key: str
    """Equal for equal goals."""
    tag: str = ""
    names: tuple[str, ...] = ()
    """`rename_i` with these arguments turns the goal that Lean left into the one in `state`."""
    implicit: tuple[str, ...] = ()
    """Those of `names` that a pattern does not list."""
    count: int = 1
    size: int = 0
    provable: bool = True
    """The first goal is a proposition without a `sorry`, and its proof could choose no data."""


@dataclass(frozen=True)
class Outcome:
    goals: tuple[Subgoal, ...] | None
    """None if the tactic failed."""
    seconds: float
    timed_out: bool = False
    used: frozenset[str] = frozenset()
    """The constants and hypotheses in the proof term, if they were asked for."""
    message: str = ""
    """What the tactic printed or, if that was asked for, why it failed."""
    leans: frozenset[str] | None = None
    """The constants in the proof term that may be unproved. None if Lean did not say."""


@dataclass(frozen=True)
class Unproved:
    """A constant that rests on a `sorry`, or on a proof with an error."""

    constant: str
    name: str
    """The full name of the declaration that it belongs to."""
    direct: bool = True
    """It was asked about. Otherwise one that was asked about rests on it."""


Outside = Callable[[str, Collection[str]], Awaitable[set[str]]]
"""For a `module` file: given commands to put after its imports, which constants rest on a `sorry`.

Before Lean 4.30 only a file that is no `module` can tell that, so it is asked of such a copy.
"""


@dataclass(frozen=True)
class Message:
    start: int
    stop: int
    error: bool
    text: str

    @property
    def heading(self) -> str:
        return self.text.partition("\n")[0]

    @property
    def is_unsolved(self) -> bool:
        return self.text.startswith("unsolved goals")


@dataclass(frozen=True)
class Verdict:
    """What Lean says of a whole declaration."""

    command: Command
    messages: tuple[Message, ...]
    types: Mapping[str, str] = field(default_factory=dict)
    """A key for the type of each name that it declares, where section variables could change it."""
    leans: frozenset[str] = frozenset()
    """As for an outcome, if that was asked for."""

    @property
    def errors(self) -> list[Message]:
        return [message for message in self.messages if message.error]


@dataclass(frozen=True)
class Visit:
    """The goals that reach the hole. Behind `<;>`, Lean comes by once for each."""

    is_term: bool
    goals: tuple[Subgoal, ...]


class Site(Protocol):
    scope: Scope
    visits: tuple[Visit, ...]
    baseline: Verdict
    """The declaration as it is, with `sorry` or `skip` in the hole."""
    is_parallel: bool
    """Whether Lean can work on several requests at once."""
    request_ms: float
    """What a request takes, however little it asks."""
    overhead_ms: float
    """What screening a candidate takes beyond the tactic's own time."""

    def beside(self, start: int) -> "Site":
        """The site at another of the holes that were opened with this one."""

    async def outline(self, start: int, stop: int) -> list[Command]:
        """The commands that a range of the text above touches."""

    async def parse(self, source: str, name: str) -> Command | None:
        """The first command of a text from another file, in which `name` is declared."""

    async def screen(
        self,
        state: int,
        scripts: Sequence[tuple[str, float]],
        *,
        budget: float = 60.0,
        first: bool = True,
        inspect: bool = False,
        trusted: bool = False,
    ) -> list[Outcome]:
        """Run scripts at a state, each for its number of seconds at most.

        There may be fewer outcomes than scripts: none starts after `budget` seconds or, with
        `first`, after one that closes the state. What the guard refuses fails, unless `trusted`.
        """

    async def describe(self, state: int) -> Goal: ...

    async def show(self, state: int) -> str:
        """The first goal, as Lean prints it."""

    async def counterexample(
        self, claim: int | str, samples: int, seconds: float, ignore: Sequence[str] = ()
    ) -> dict[str, str] | None:
        """Values under which a state's goal, or the statement of a constant, fails.

        The hypotheses hold for them, but for those in `ignore`.
        """

    async def unproved(self, names: Collection[str], seconds: float) -> list[Unproved]:
        """For the file's own, their proofs are run. What the time does not reach is unproved."""

    async def parsing(self, scripts: Sequence[str]) -> set[str]:
        """Those of the scripts that are tactics here."""

    async def check(
        self, text: str, seconds: float, *, audit: bool = False, trusted: bool = False
    ) -> Verdict | None:
        """Elaborate the declaration as it stands in `text`.

        None if that takes too long, or if a text that is not `trusted` has gained something that
        the guard refuses.
        """
