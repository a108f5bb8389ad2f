"""The dependency graph as one HTML file, which loads nothing else."""

import base64
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from string import Template

from copilot.lean.textual.source import code, split_declaration
from copilot.project.declarations import Declaration
from copilot.project.layout import layout
from copilot.project.survey import Sorry, Survey, Verdict, reachable

LONGEST_LABEL = 30
LONGEST_STATEMENT = 1500
CHARACTER_WIDTH = 7.9
_THEOREMS = ("theorem", "lemma", "example")


def _colours(survey: Survey, verdicts: Mapping[Sorry, Verdict]) -> dict[Declaration, str]:
    """For the sorries, all that depends on them, and what they use."""
    states: dict[Declaration, set[str]] = {}
    for sorry, verdict in verdicts.items():
        states.setdefault(sorry.declaration, set()).add(verdict.state)
    unfinished = {d for sorry in survey.sorries for d in (sorry.declaration, *sorry.dependents)}

    def colour(declaration: Declaration) -> str:
        if not declaration.sorries:
            return "waiting" if declaration in unfinished else "proved"
        own = states.get(declaration, {"open"})
        for state in ("false", "data"):
            if state in own:
                return state
        if own == {"closable"}:
            return "closable"
        return "blocked" if unfinished.intersection(survey.uses[declaration]) else "ready"

    shown = {d for sorry in verdicts for d in (sorry.declaration, *sorry.dependents)}
    shown.update(reachable(shown, lambda d: unfinished.intersection(survey.uses[d])))
    shown.update(used for declaration in states for used in survey.uses[declaration])
    return {
        declaration: colour(declaration) for declaration in survey.files if declaration in shown
    }


def _label(declaration: Declaration) -> str:
    name = declaration.keyword if declaration.anonymous else declaration.name
    return name if len(name) <= LONGEST_LABEL else "…" + name[1 - LONGEST_LABEL :]


def _graph(survey: Survey, verdicts: Mapping[Sorry, Verdict]) -> dict[str, object]:
    colours = _colours(survey, verdicts)
    numbers = {declaration: number for number, declaration in enumerate(colours)}
    uses = {n: [numbers[u] for u in survey.uses[d] if u in numbers] for d, n in numbers.items()}
    widths = [CHARACTER_WIDTH * len(_label(d)) * 1.08 + 34 for d in numbers]
    placed = layout(widths, uses)
    found = {(sorry.declaration, sorry.start): verdict for sorry, verdict in verdicts.items()}
    nodes = []
    for declaration, number in numbers.items():
        file = survey.files[declaration]
        source = code(file.document.text[declaration.start : declaration.stop])
        path = (
            file.path.relative_to(survey.root)
            if file.path.is_relative_to(survey.root)
            else file.path
        )
        sorries = [
            {
                "line": file.document.line_column(start)[0] + 1,
                **vars(found.get((declaration, start), Verdict())),
            }
            for start, _ in declaration.sorries
        ]
        node = {
            "name": declaration.name,
            "label": _label(declaration),
            "place": f"{path}:{file.document.line_column(declaration.start)[0] + 1}",
            "statement": split_declaration(source)[0].strip()[:LONGEST_STATEMENT],
            "theorem": declaration.keyword in _THEOREMS,
            "colour": colours[declaration],
            "centre": [round(value) for value in placed.centres[number]],
            "width": round(widths[number]),
            "uses": uses[number],
            "sorries": sorries,
        }
        nodes.append(node)
    size = [round(placed.width), round(placed.height)]
    return {"project": survey.root.name, "size": size, "nodes": nodes}


def page(survey: Survey, verdicts: Mapping[Sorry, Verdict]) -> str:
    """The user's text is only ever JSON, which the script puts into text nodes."""
    markup, script = (Path(__file__).with_suffix(s).read_text("utf-8") for s in (".html", ".js"))
    return Template(markup).substitute(
        graph=json.dumps(_graph(survey, verdicts)).replace("<", "\\u003c"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
