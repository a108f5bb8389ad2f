"""Two ways to read a built module: our Lean indexer, or its `.ilean` file and its source."""

import json
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from copilot.lean.textual.source import without_body
from copilot.lean.toolchain import Project
from copilot.premises.source import (
    blank_comments,
    guess_statement,
    scan_declarations,
    written_doc,
)
from copilot.premises.statement import Declaration, Import

_PRIVATE = re.compile(r"^_private\..*?\.0\.")


class UnreadableError(Exception):
    """A module is damaged, half written, or from another version of Lean."""


class Reader(Protocol):
    def imports(self, module: str, olean: str) -> tuple[Import, ...]: ...

    def declarations(self, module: str, olean: str) -> list[Declaration]: ...


@dataclass(frozen=True)
class References:
    """A module's `.ilean` file, which Lean writes for "find references"."""

    imports: tuple[Import, ...]
    first_lines: dict[str, int]
    """Where each declaration starts, its documentation and attributes included."""
    mentions: dict[str, list[tuple[str, int, int]]]
    """The constants written in each declaration, with their line and column."""

    @staticmethod
    def read(olean: str) -> "References":
        """Empty where there is no such file, as after a bare `lean -o`."""
        try:
            content = json.loads(Path(olean).with_suffix(".ilean").read_bytes())
        except (OSError, ValueError):
            return References((), {}, {})
        mentions = defaultdict(list)
        for key, reference in content.get("references", {}).items():
            # Most keys in a module of programs are local variables.
            if key.startswith('{"c"') and (constant := json.loads(key)["c"]):
                name = _PRIVATE.sub("", constant["n"])
                for usage in reference["usages"]:
                    if len(usage) > 4:
                        mentions[usage[4]].append((name, usage[0], usage[1]))
        return References(
            tuple(Import(i[0], not i[1]) for i in content.get("directImports", ())),
            {_PRIVATE.sub("", name): at[0] for name, at in content.get("decls", {}).items()},
            {_PRIVATE.sub("", name): found for name, found in mentions.items()},
        )

    def doc_in(self, lines: list[str], declaration: str, line: int) -> str:
        """The docstring in a source that still has the declaration's name on that line."""
        # Lean makes up the name of a notation.
        written = "" if declaration.endswith("»") else declaration.rpartition(".")[2]
        if line >= len(lines) or written not in lines[line]:
            return ""
        first = min(self.first_lines.get(declaration, line), line)
        # That of a field is no part of its declaration.
        if first and lines[first - 1].rstrip().endswith("-/") and "/--" not in lines[first]:
            first = next((i for i in range(first - 1, -1, -1) if "/-" in lines[i]), first)
        return written_doc("\n".join(lines[first : line + 1]))

    def named_in(self, declaration: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for name, _, _ in self.mentions.get(declaration, ())))


def _source(project: Project, module: str) -> str:
    path = project.source_of(module)
    return path.read_text("utf-8", "replace") if path else ""


class OleanReader:
    """Talks to `TactfulIndex.lean`, and starts it again if a damaged file brings it down."""

    def __init__(self, project: Project, indexer: Path) -> None:
        self._project = project
        self._command = [str(project.toolchain.lean), f"--plugin={indexer}"]
        self._environment = project.import_environment
        self._process: subprocess.Popen[bytes] | None = None

    def close(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.communicate()
            self._process = None

    def _send(self, request: str, module: str) -> None:
        if self._process is not None and self._process.poll() is not None:
            self.close()
        if self._process is None:
            self._process = subprocess.Popen(
                self._command,
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        assert self._process.stdin is not None
        parts = [quoted or plain for quoted, plain in re.findall(r"«([^»]*)»|([^.]+)", module)]
        self._process.stdin.write(json.dumps([request, parts], ensure_ascii=False).encode() + b"\n")
        self._process.stdin.flush()

    def _receive(self) -> Any:
        assert self._process is not None and self._process.stdout is not None
        line = self._process.stdout.readline()
        if not line.endswith(b"\n"):
            self.close()
            raise UnreadableError("Lean stopped while reading it")
        reply = json.loads(line)
        if "error" in reply:
            raise UnreadableError(reply["error"])
        return reply["result"]

    def imports(self, module: str, olean: str) -> tuple[Import, ...]:
        self._send("imports", module)
        return tuple(dict.fromkeys(Import(*pair) for pair in self._receive()))

    def terms(self, module: str) -> Any:
        self._send("terms", module)
        return self._receive()

    def declarations(self, module: str, olean: str) -> list[Declaration]:
        self._send("declarations", module)
        references = References.read(olean)
        lines = _source(self._project, module).split("\n")
        declarations = []
        for fields in self._receive():
            name = fields["name"]
            # Lean keeps a Verso docstring apart from the others, in a form that changes often.
            fields["doc"] = fields["doc"] or references.doc_in(lines, name, fields["line"])
            declarations.append(
                Declaration.from_json({**fields, "named": references.named_in(name)})
            )
        return declarations


class SourceReader:
    """For a toolchain that our Lean code does not compile with. Statements are only guessed."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def imports(self, module: str, olean: str) -> tuple[Import, ...]:
        return (*References.read(olean).imports, Import("Init", module.split(".")[0] != "Init"))

    def declarations(self, module: str, olean: str) -> list[Declaration]:
        text, references = _source(self._project, module), References.read(olean)
        code_lines = blank_comments(text).split("\n")
        declarations = []
        for declaration in scan_declarations(text)[0]:
            name, line = declaration.name, declaration.line
            header = without_body("\n".join(code_lines[line : line + 20]))
            end = (line + header.count("\n"), len(header.rpartition("\n")[2]))
            constants = [c for c, *at in references.mentions.get(name, ()) if tuple(at) < end]
            context, _, conclusion = header.rpartition(" : ")
            declarations.append(
                replace(
                    declaration,
                    statement=guess_statement(context, conclusion, constants),
                    named=references.named_in(name),
                )
            )
        return declarations


@contextmanager
def open_reader(project: Project, indexer: Path | None) -> Iterator[Reader]:
    if indexer is None:
        yield SourceReader(project)
        return
    reader = OleanReader(project, indexer)
    try:
        yield reader
    finally:
        reader.close()
