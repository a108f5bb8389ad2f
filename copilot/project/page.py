"""The dependency graph as one HTML file, which loads nothing else."""

import base64
import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from string import Template

from copilot.lean.textual.source import code, split_declaration
from copilot.project.declarations import Vertex
from copilot.project.layout import layout
from copilot.project.survey import Sorry, Survey, detail_of, reachable, state_of
from copilot.results import Result, caveat

LONGEST_LABEL = 30
LONGEST_STATEMENT = 1500
CHARACTER_WIDTH = 7.9
_KEYWORD = re.compile(
    r"\b(?:(theorem|lemma|example)|def|abbrev|instance|structure|class|inductive)\b"
)


def _colours(survey: Survey, results: Mapping[Sorry, Result]) -> dict[Vertex, str]:
    """For what is unfinished, and for what the sorries use."""
    states: dict[Vertex, set[str]] = {}
    for sorry, result in results.items():
        states.setdefault(sorry.vertex, set()).add(state_of(result))
    unfinished = survey.unfinished

    def colour(vertex: Vertex) -> str:
        own = states.get(vertex, {"open"})
        for state in ("false", "data"):
            if state in own:
                return state
        if vertex.rejected:
            return "rejected"
        if own <= {"closable", "conditional"}:
            return "conditional" if "conditional" in own else "closable"
        if survey.files[vertex].unknown:
            return "unknown"
        if not vertex.sorries:
            return "waiting" if vertex in unfinished else "proved"
        blocked = vertex in survey.resting or unfinished.intersection(survey.uses[vertex])
        return "blocked" if blocked else "ready"

    shown = {vertex for file in survey.asked for vertex in file.vertices if vertex in unfinished}
    shown.update(vertex for sorry in results for vertex in sorry.dependents)
    shown.update(reachable(shown, lambda vertex: unfinished.intersection(survey.uses[vertex])))
    shown.update(used for vertex in states for used in survey.uses[vertex])
    return {vertex: colour(vertex) for vertex in survey.files if vertex in shown}


def _label(vertex: Vertex) -> str:
    name = re.sub(r"^(\w+) at .*:\d+$", r"\1", vertex.name)
    return name if len(name) <= LONGEST_LABEL else "…" + name[1 - LONGEST_LABEL :]


def _graph(survey: Survey, results: Mapping[Sorry, Result]) -> dict[str, object]:
    colours = _colours(survey, results)
    numbers = {vertex: number for number, vertex in enumerate(colours)}
    uses = {n: [numbers[u] for u in survey.uses[v] if u in numbers] for v, n in numbers.items()}
    widths = [CHARACTER_WIDTH * len(_label(vertex)) * 1.08 + 34 for vertex in numbers]
    placed = layout(widths, uses)
    found = {(sorry.vertex, sorry.start): result for sorry, result in results.items()}
    nodes = []
    for vertex, number in numbers.items():
        file = survey.files[vertex]
        source = code(file.document.text[vertex.start : vertex.stop])
        inside = file.path.is_relative_to(survey.root)
        path = file.path.relative_to(survey.root) if inside else file.path
        tried = {at: found.get((vertex, at), Result()) for at, _ in vertex.sorries}
        notes = [one.text for one in file.errors if vertex.start <= one.start <= vertex.stop]
        notes += [caveat(tuple(survey.resting[vertex]))] if vertex in survey.resting else []
        node = {
            "name": vertex.name,
            "label": _label(vertex),
            "place": f"{path}:{file.document.line_column(vertex.start)[0] + 1}",
            "statement": split_declaration(source)[0].strip()[:LONGEST_STATEMENT],
            "theorem": bool((keyword := _KEYWORD.search(source)) and keyword[1]),
            "colour": colours[vertex],
            "centre": [round(value) for value in placed.centres[number]],
            "width": round(widths[number]),
            "uses": uses[number],
            "notes": [*notes, file.unknown] if file.unknown else notes,
            "sorries": [
                {
                    "line": file.document.line_column(at)[0] + 1,
                    "state": state_of(result),
                    "detail": detail_of(result),
                }
                for at, result in tried.items()
            ],
        }
        nodes.append(node)
    return {
        "project": survey.root.name,
        "size": [round(placed.width), round(placed.height)],
        "nodes": nodes,
        "resting": len(survey.resting),
        "rejected": sum(bool(file.errors) for file in survey.asked),
        "unchecked": len(survey.unreadable) + sum(bool(file.unknown) for file in survey.asked),
        "complete": all(sorry.complete for sorry in results),
    }


def page(survey: Survey, results: Mapping[Sorry, Result]) -> str:
    """The user's text is only ever JSON, which the script puts into text nodes."""
    markup, script = (Path(__file__).with_suffix(s).read_text("utf-8") for s in (".html", ".js"))
    return Template(markup).substitute(
        graph=json.dumps(_graph(survey, results)).replace("<", "\\u003c"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
