"""The engine's results in the form in which they are sent."""

import re
from collections import Counter
from dataclasses import replace

from lsprotocol import types

from copilot.engine import Answer, Suggestion
from copilot.lean.audit import HIDDEN
from copilot.lean.scope import Json
from copilot.premises import Premise
from copilot.project.searches import Finding, OpenGoal, Report
from copilot.server.documents import Revision
from copilot.text import Edit


def suggestion(revision: Revision, found: Suggestion) -> Json:
    return {
        "text": found.script,
        "edit": revision.text_edit(found.edit),
        "closes": found.closes,
        "goals": found.goals,
        "source": ", ".join(found.sources),
        "note": found.note,
        "unproved": found.unproved,
    }


def result(revision: Revision, answer: Answer, searching: bool) -> Json:
    return {
        "uri": revision.uri,
        "version": revision.version,
        "range": answer.hole and revision.range(answer.hole.start, answer.hole.stop),
        "goals": answer.goals,
        "suggestions": [suggestion(revision, found) for found in answer.suggestions],
        "searching": searching,
        **answer.result.to_json(),
        "message": answer.message,
    }


def _changed(revision: Revision, report: Report, success: str) -> Json:
    kinds = Counter(finding.result.kind for finding in report.findings)
    return {
        "version": revision.version,
        "edits": [revision.text_edit(edit) for edit in report.edits],
        success: kinds["proved"],
        "conditional": kinds["conditional"],
        "remaining": kinds["false"] + kinds["open"],
        "errors": [
            {"range": revision.range(at, at), "message": text} for at, text in report.errors
        ],
    }


def _finding(revision: Revision, finding: Finding, width: int = 0) -> Json:
    return {
        "range": revision.range(finding.offset, finding.offset + width),
        "declaration": finding.details["declaration"],
        **finding.result.to_json(),
    }


def filled(revision: Revision, report: Report) -> Json:
    sorries = [
        _finding(revision, finding, 0 if finding.result.remark == HIDDEN else len("sorry"))
        for finding in report.findings
    ]
    return {**_changed(revision, report, "closed"), "sorries": sorries}


def finished(revision: Revision, report: Report) -> Json:
    def goal(one: OpenGoal) -> Json:
        place = revision.range(one.offset, one.offset)
        return {"range": place, "error": one.error, **one.result.to_json()}

    declarations = [
        {
            **_finding(revision, finding),
            "changes": finding.details.get("changes", []),
            "goals": [*map(goal, finding.goals or ())],
        }
        for finding in report.findings
    ]
    return {**_changed(revision, report, "finished"), "declarations": declarations}


def inline_item(revision: Revision, found: Suggestion) -> types.InlineCompletionItem:
    edit = revision.text_edit(found.edit)
    # A client hides an item unless the text that it replaces is a prefix of its filter text.
    replaced = revision.text[found.edit.start : found.edit.stop]
    filter_text = None if edit.new_text.startswith(replaced) else replaced
    return types.InlineCompletionItem(edit.new_text, filter_text, edit.range)


def _fenced(text: str) -> str:
    """No run of backticks in the text can end the block."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}lean\n{text}\n{fence}"


def _heading(found: Suggestion) -> str:
    if not found.closes:
        return "Step"
    return "Closes the goal with an unproved lemma" if found.unproved else "Closes the goal"


def hover(revision: Revision, answer: Answer, markdown: bool) -> types.Hover | None:
    if not answer.hole or not (answer.suggestions or answer.refutation or answer.advice):
        return None
    bold, fenced = ("**{}**".format, _fenced) if markdown else (str, str)
    parts = [bold("Counterexample"), fenced(f"-- {answer.refutation}")] if answer.refutation else []
    for found in answer.suggestions:
        parts += [bold(_heading(found)), fenced(found.script)]
        if found.goals:
            parts += ["leaves", fenced("\n\n".join(found.goals))]
        if found.note:
            parts.append(fenced(f"-- {found.note}"))
    if answer.advice:
        parts += [bold("No proof was found"), fenced(str(replace(answer.advice, goals=())))]
    kind = types.MarkupKind.Markdown if markdown else types.MarkupKind.PlainText
    contents = types.MarkupContent(kind, "\n\n".join(parts))
    return types.Hover(contents, revision.range(answer.hole.start, answer.hole.stop))


def code_action(
    revision: Revision, title: str, *changes: Edit, preferred: bool, versioned: bool
) -> types.CodeAction:
    edits = [revision.text_edit(edit) for edit in changes]
    document = types.OptionalVersionedTextDocumentIdentifier(revision.uri, revision.version)
    change = (
        types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(document, edits)])
        if versioned
        else types.WorkspaceEdit(changes={revision.uri: edits})
    )
    return types.CodeAction(
        title, types.CodeActionKind.QuickFix, is_preferred=preferred, edit=change
    )


def title(found: Suggestion) -> str:
    first, more, _ = found.script.partition("\n")
    kind = "Prove with" if found.closes else "Step"
    return f"{kind}: {first}{' …' * bool(more)}" + (f" ({found.note})" if found.note else "")


def premise(revision: Revision, found: Premise, edit: Edit | None) -> Json:
    return {
        "name": found.name,
        "signature": found.signature or found.name,
        "module": found.module,
        "doc": found.doc or "",
        "imported": found.imported,
        "importEdit": edit and revision.text_edit(edit),
    }
