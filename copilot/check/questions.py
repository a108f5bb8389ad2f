"""The questions that are put to Lean about a statement, in their order."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from copilot.check.comparing import compare
from copilot.check.library import lemmas_stating
from copilot.check.names import bound_names, misspelt_names
from copilot.check.prover import Opened, Prover
from copilot.check.review import Comparison, Needless, Review
from copilot.check.statements import Statement, errors_of, read_statement, statement_of
from copilot.engine import Engine
from copilot.engine.confirm import Place
from copilot.engine.objections import objection
from copilot.engine.refute import instance_of
from copilot.errors import TactfulError
from copilot.lean.names import IDENTIFIER
from copilot.lean.syntax import THEOREMS
from copilot.results import Result

Told = Callable[[str], None]


async def _needless(
    prover: Prover, statement: Statement, opened: Opened, whole: str | None
) -> tuple[Needless, ...]:
    """Each is shown needless without the earlier ones, so all of them can go together.

    `whole` is a proof of the statement, if there is one.
    """
    found: dict[str, Needless] = {}
    for name in reversed(opened.hypotheses):
        clearing = f"clear {' '.join([*found, name])}"
        aim = f"suffices type_of% {name} from sorry"
        if proof := await prover.prove(statement, [*opened.steps, aim, clearing]):
            found[name] = Needless(opened.shown(name), "implied", proof)
        elif whole and (proof := await prover.prove(statement, [*opened.steps, clearing], whole)):
            found[name] = Needless(opened.shown(name), "unused", proof)
    return tuple(reversed(found.values()))


async def _review(prover: Prover, statement: Statement, told: Told) -> Review:
    engine, (text, hole) = prover.engine, statement.posed()
    told("Reading the statement")
    async with engine.workspace.open(prover.path, text, *hole.marked) as site:
        if errors := errors_of(site.baseline):
            return Review(errors, await misspelt_names(engine, site))
        if len(site.baseline.command.sorries) > 1:
            return Review(("the statement itself has a `sorry`",))
        if reason := await objection(site, text, hole, True):
            return Review((reason,))
        goal = await site.show(site.visits[0].goals[0].state)
        review = Review(unknown=await bound_names(engine, site), goal=goal)
    opened = await prover.open(statement)
    told("Looking through the library")
    text, hole = statement.posed(opened.steps)
    async with engine.workspace.open(prover.path, text, *hole.marked) as site:
        library = await lemmas_stating(engine, Place(engine.workspace, site, text, hole))
        instance = await instance_of(site, site.visits[0].goals[0]) if opened.hypotheses else None
    told("Looking for a proof or a counterexample")
    result = await prover.decide(statement, advises=True)
    if library and result.kind != "proved":
        result = Result("\n".join([*opened.steps, next(iter(library.values()))]))
    result = replace(result, remark=None) if result.proof else result
    review = replace(review, result=result, library=tuple(library), instance=instance)
    if result.refutation or not opened.hypotheses:
        return replace(review, instance=None)
    told("Looking at the hypotheses")
    steps = [*opened.steps, "exfalso"]
    if instance is None and not opened.denies and (proof := await prover.prove(statement, steps)):
        contradiction = "\n".join([*steps, proof])
        result = result if result.kind == "proved" else Result(contradiction)
        return replace(review, result=result, contradiction=contradiction)
    whole = None if result.unproved else result.proof
    needless = await _needless(prover, statement, opened, whole)
    return replace(review, needless=needless)


async def theorem_at(
    engine: Engine, path: Path, text: str, offset: int, *, whole: bool = False
) -> Statement | None:
    """The theorem in whose statement an offset is or, with `whole`, in whose proof."""
    for command in await engine.workspace.outline(path, text, offset, offset):
        for one in command.declarations:
            stop = one.value.stop if whole else one.value.start
            if one.keyword.text in THEOREMS and one.keyword.start <= offset <= stop:
                return None if command.guessed else statement_of(command, one)
    return None


@dataclass(frozen=True)
class _Named:
    statement: Statement
    anywhere: str
    """A proposition that says the same at the end of the file."""


async def _named(engine: Engine, path: Path, text: str, name: str) -> _Named | None:
    commands = await engine.workspace.outline(path, text) if IDENTIFIER.fullmatch(name) else []
    found = {
        one.full_name: _Named(statement_of(command, one), f"type_of% @_root_.{one.full_name}")
        for command in commands
        for one in command.declarations
        if one.keyword.text in THEOREMS and f".{one.full_name}".endswith(f".{name}")
        if not command.guessed
    }
    if len(found) > 1 and name not in found:
        raise TactfulError(f"{name} may be {' or '.join(map(str, found))}: give the full name")
    for command in () if found else commands:
        names = (one.tokens[0].text for one in command.node.find("Command.declId"))
        if command.failure is not None and any(
            f".{command.namespace}.{one}".endswith(f".{name}") for one in names
        ):
            line = text.count("\n", 0, command.failure) + 1
            raise TactfulError(f"Lean cannot parse {name}: mend line {line} of {path.name}")
    return found.get(name) or next(iter(found.values()), None)


async def check_theorem(
    engine: Engine, path: Path, statement: Statement, seconds: float, told: Told = lambda _: None
) -> Review:
    return await _review(Prover(engine, path, seconds), statement, told)


async def check_statement(
    engine: Engine,
    path: Path,
    text: str,
    written: str,
    same_as: str | None,
    seconds: float,
    told: Told = lambda _: None,
) -> Review:
    """Each text is read at the end of the file, unless it is the name of a theorem there."""
    workspace, prover = engine.workspace, Prover(engine, path, seconds)
    if named := await _named(engine, path, text, written.strip()):
        statement = named.statement
    else:
        statement, verdict = await read_statement(workspace, path, text, written, "checked")
        if verdict.command.failure is not None:
            return Review(errors_of(verdict)[:1])
    if same_as is None:
        return await _review(prover, statement, told)
    first = statement
    if second := await _named(engine, path, text, same_as.strip()):
        same_as = second.anywhere
        if named:  # The two meet at the end, since either may be the later one.
            first, _ = await read_statement(workspace, path, text, named.anywhere, "checked")
    # It is refused before any time goes into the first.
    other, verdict = await read_statement(workspace, path, first.posed()[0], same_as, "other")
    review = await _review(prover, statement, told)
    if not review.result:
        return review
    if errors := errors_of(verdict):
        return replace(review, comparison=Comparison("broken", errors=errors))
    told("Comparing the two wordings")
    return replace(review, comparison=await compare(prover, first, review.result, other))
