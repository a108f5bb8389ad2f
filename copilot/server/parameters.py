"""The parameters of our own requests, and how they and the options are read from JSON."""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import partial
from typing import Any, TypeVar, get_args

import cattrs
from cattrs.gen import make_dict_structure_fn, override
from pygls.exceptions import JsonRpcInvalidParams

from copilot.lean.scope import Json
from copilot.server.searches import Mode

T = TypeVar("T")
Hook = Callable[[Json, Any], Json]


@dataclass(frozen=True)
class Identifier:
    uri: str


@dataclass(frozen=True)
class Position:
    line: int
    character: int


@dataclass(frozen=True, kw_only=True)
class InDocument:
    text_document: Identifier
    work_done_token: int | str | None = None


@dataclass(frozen=True)
class AtCursor(InDocument):
    position: Position


@dataclass(frozen=True)
class SuggestParams(AtCursor):
    mode: Mode = "invoked"


@dataclass(frozen=True)
class SorriesParams(InDocument):
    search: bool = False


@dataclass(frozen=True)
class FinishParams(InDocument):
    names: tuple[str, ...] = ()
    using: tuple[str, ...] = ()
    partial: bool = False


@dataclass(frozen=True)
class PremisesParams(AtCursor):
    query: str = ""
    limit: int = 20
    import_edits: bool = True


@dataclass(frozen=True)
class PremiseTacticsParams(AtCursor):
    names: tuple[str, ...]


@dataclass(frozen=True)
class PremiseLocationParams(InDocument):
    name: str
    module: str


@dataclass(frozen=True)
class ImportEditParams(InDocument):
    module: str


_converter = cattrs.Converter()


def _strict(wanted: str, holds: Callable[[Json], bool], then: Hook = lambda it, _: it) -> Hook:
    """Left to itself, cattrs would read "no" as true and a word as a list of its letters."""

    def hook(value: Json, kind: Any) -> Json:
        if not holds(value):
            raise ValueError(f"must be {wanted}, not {value!r}")
        return then(value, kind)

    return hook


_HOOKS: dict[Any, Hook] = {
    str: _strict("a string", lambda it: type(it) is str),
    bool: _strict("true or false", lambda it: type(it) is bool),
    int: _strict("a whole number from 0", lambda it: type(it) is int and it >= 0),
    float: _strict("a positive number", lambda it: type(it) in (int, float) and 0 < it < math.inf),
    int | str | None: _strict("a number or a string", lambda it: type(it) in (int, str)),
    Mode: _strict(f"one of {', '.join(get_args(Mode))}", lambda it: it in get_args(Mode)),
    tuple[str, ...]: _strict(
        "a list of names",
        lambda it: type(it) is list and all(type(name) is str for name in it),
        lambda it, _: tuple(it),
    ),
}
for _kind, _hook in _HOOKS.items():
    if isinstance(_kind, type):
        _converter.register_structure_hook(_kind, _hook)
    else:
        _converter.register_structure_hook_func(partial(operator.eq, _kind), _hook)


def _camel(name: str) -> str:
    return re.sub("_(.)", lambda found: found[1].upper(), name)


@_converter.register_structure_hook_factory(is_dataclass)
def _from_object(kind: Any) -> Hook:
    """Keys are in camel case, and null stands for the default."""
    keys: dict[str, Any] = {it.name: override(rename=_camel(it.name)) for it in fields(kind)}
    structure = make_dict_structure_fn(kind, _converter, **keys)
    return _strict(
        "an object",
        lambda it: type(it) is dict,
        lambda it, _: structure({k: v for k, v in it.items() if v is not None}, kind),
    )


def _complaint(error: BaseException, _: object) -> str:
    return "is missing" if isinstance(error, KeyError) else str(error)


def read(given: Json, kind: type[T], name: str = "params") -> T:
    try:
        return _converter.structure({} if given is None else given, kind)
    except (cattrs.BaseValidationError, ValueError) as error:
        found = (it.rpartition(" @ ") for it in cattrs.transform_error(error, name, _complaint))
        message = "; ".join(f"{_camel(place)} {complaint}" for complaint, _, place in found)
        raise JsonRpcInvalidParams(message) from None
