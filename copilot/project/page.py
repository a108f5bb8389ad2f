"""The dependency graph as one HTML file, which loads nothing else."""

import base64
import hashlib
import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from pathlib import Path
from string import Template
from typing import Any

from rich.cells import cell_len

from copilot.lean.textual.source import code, split_declaration
from copilot.project.declarations import Vertex
from copilot.project.diagram import Box, Group, diagram
from copilot.project.labels import Named, labels, lines
from copilot.project.survey import Sorry, Survey, detail_of, reachable, state_of
from copilot.results import Result, caveat

LONGEST_STATEMENT = 1500
# Of the font in page.css.
LETTER_WIDTH, LINE_HEIGHT = 7.9, 16
URGENT = ("false", "misstep", "rejected", "closable", "ready")
_KEYWORD = re.compile(
    r"\b(?:(theorem|lemma|example)|def|abbrev|instance|structure|class|inductive)\b"
)


def _colours(survey: Survey, results: Mapping[Sorry, Result]) -> dict[Vertex, str]:
    """For what is unfinished, and for what the sorries use."""
    states: dict[Vertex, set[str]] = {}
    for sorry, result in results.items():
        only_a_goal = result.refutation and not result.refutation.theorem
        states.setdefault(sorry.vertex, set()).add("misstep" if only_a_goal else state_of(result))
    unfinished = survey.unfinished

    def colour(vertex: Vertex) -> str:
        own = states.get(vertex, {"open"})
        for state in ("false", "misstep", "data"):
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


def _described(
    survey: Survey, vertex: Vertex, found: Mapping[tuple[Vertex, int], Result]
) -> dict[str, Any]:
    file = survey.files[vertex]
    source = code(file.document.text[vertex.start : vertex.stop])
    inside = file.path.is_relative_to(survey.root)
    tried = {at: found.get((vertex, at), Result()) for at, _ in vertex.sorries}
    notes = [one.text for one in file.errors if vertex.start <= one.start <= vertex.stop]
    notes += [caveat(tuple(survey.resting[vertex]))] if vertex in survey.resting else []
    return {
        "name": vertex.name,
        "module": file.module,
        "path": str(file.path.relative_to(survey.root) if inside else file.path),
        "line": file.document.line_column(vertex.start)[0] + 1,
        "statement": split_declaration(source)[0].strip()[:LONGEST_STATEMENT],
        "theorem": bool((keyword := _KEYWORD.search(source)) and keyword[1]),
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


def _modules(nodes: Sequence[Mapping[str, Any]]) -> list[Group]:
    """Those with the most urgent work come first."""
    members: dict[str, list[int]] = {}
    for number, node in enumerate(nodes):
        members.setdefault(node["module"], []).append(number)

    def urgency(module: str) -> list[int]:
        counts = Counter(nodes[number]["colour"] for number in members[module])
        return [counts[colour] for colour in URGENT]

    ranked = sorted(members, key=urgency, reverse=True)
    return [Group(LETTER_WIDTH * cell_len(module), members[module]) for module in ranked]


def _rounded(box: Box) -> list[int]:
    return [round(value) for value in astuple(box)]


def _drawn(nodes: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    texts = [lines(label) for label in labels([Named(n["name"], n["module"]) for n in nodes])]
    sizes = [
        (LETTER_WIDTH * max(map(cell_len, text)) + 26, LINE_HEIGHT * len(text) + 12.0)
        for text in texts
    ]
    placed = diagram(_modules(nodes), sizes, [node["uses"] for node in nodes])
    return {
        "size": [round(value) for value in placed.size],
        "nodes": [
            {**node, "lines": texts[number], "box": _rounded(placed.nodes[number])}
            for number, node in enumerate(nodes)
        ],
        "frames": [{"members": one.members, "box": _rounded(box)} for one, box in placed.frames],
        "routes": [
            [*arrow, [[round(x, 1), round(y, 1)] for x, y in points]]
            for arrow, points in placed.routes.items()
        ],
        "unrouted": placed.unrouted,
    }


def page(survey: Survey, results: Mapping[Sorry, Result]) -> str:
    """The user's text is only ever JSON, which the script puts into text nodes."""
    colours = _colours(survey, results)
    numbers = {vertex: number for number, vertex in enumerate(colours)}
    found = {(sorry.vertex, sorry.start): result for sorry, result in results.items()}
    nodes = [
        _described(survey, vertex, found)
        | {"colour": colour, "uses": [numbers[u] for u in survey.uses[vertex] if u in numbers]}
        for vertex, colour in colours.items()
    ]
    graph = _drawn(nodes) | {
        "project": survey.root.name,
        "resting": len(survey.resting),
        "rejected": sum(bool(file.errors) for file in survey.asked),
        "unchecked": len(survey.unreadable) + sum(bool(file.unknown) for file in survey.asked),
        "complete": all(sorry.complete for sorry in results),
    }
    markup, style, *scripts = (
        Path(__file__).with_name(name).read_text("utf-8")
        for name in ("page.html", "page.css", "viewport.js", "page.js")
    )
    script = "".join(scripts)
    return Template(markup).substitute(
        graph=json.dumps(graph, separators=(",", ":")).replace("<", "\\u003c"),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
