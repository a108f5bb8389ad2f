"""Keeps the list of what our Lean code uses of Lean's own, with the evidence for each release.

The evidence is the API documentation that doc-gen4 wrote for a release. It is only read.
"""

import argparse
import csv
import html
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from copilot.lean.build import build_library
from copilot.lean.parts import PARTS, file_of, read_sources
from copilot.lean.toolchain import Toolchain

LIST = Path(__file__).parents[1] / "docs" / "lean-internals.tsv"
SAME, DIFFERS, DEPRECATED, ABSENT, UNKNOWN = "=", "differs", "deprecated", "absent", "?"

_DECLARATION = re.compile(r'<div class="decl[^"]*" id="([^"]+)">')
_HEADER = re.compile(
    r'<span class="decl_name">.*?</a></span>(.*?<div class="decl_type">.*?)</div>', re.S
)
_MEMBER = re.compile(
    r'<li (?:class="constructor" id="([^"]+)"|id="([^"]+)" class="structure_field[^"]*")>'
    r'(.*?)(?:</li>|<div class="(?:structure_field|inductive_ctor)_doc)',
    re.S,
)
_LINK = re.compile(r'<a href="[^"#]*#([^"]+)">[^<]*</a>')

Row = dict[str, str]


def used(toolchain: Toolchain) -> set[str]:
    """The constants that our sources name, as Lean resolved them, and the names that they quote."""
    names = set()
    for library in PARTS:
        compiled = build_library(toolchain, library)
        for module, text in read_sources(library).items():
            ilean = compiled.oleans / file_of(module, ".ilean")
            for key in json.loads(ilean.read_bytes())["references"]:
                constant = json.loads(key).get("c")
                if constant and not constant["m"].startswith("Tactful"):
                    names.add(constant["n"])
            names.update(re.findall(r"(?<!`)`(Lean\.[\w.]+)\b(?![`.])", text))
    return names


def _text(markup: str) -> str:
    # A name is printed as briefly as its page allows, but its link has it in full.
    return " ".join(html.unescape(re.sub("<[^>]*>", "", _LINK.sub(r"\1", markup))).split())


def signatures(folder: Path) -> Iterator[tuple[str, str]]:
    for page in (it for root in ("Init", "Std", "Lean") for it in (folder / root).rglob("*.html")):
        parts = _DECLARATION.split(page.read_text("utf-8"))
        for name, body in zip(parts[1::2], parts[2::2], strict=True):
            if header := _HEADER.search(body):
                retired = "@[deprecated" in body[: header.start()]
                yield html.unescape(name), DEPRECATED if retired else _text(header[1])
            for constructor, field, member in _MEMBER.findall(body):
                yield html.unescape(constructor or field), _text(member)


def compare(name: str, release: Mapping[str, str], reference: Mapping[str, str]) -> str:
    if name not in release:
        return ABSENT if name in reference else UNKNOWN
    if release[name] == DEPRECATED:
        return DEPRECATED
    return SAME if release[name] == reference.get(name) else DIFFERS


def read_list() -> list[Row]:
    with LIST.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval=""))


def lacks_note(row: Row) -> bool:
    return not row["note"] and any(row[it] != SAME for it in row if it not in ("name", "note"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "docs",
        nargs="*",
        type=Path,
        help="checkouts of documentation, each in a folder named after its release; "
        "the others are compared with the first",
    )
    args = parser.parse_args()
    for folder in args.docs:
        if not (folder / "Lean" / "CoreM.html").is_file():
            parser.error(f"{folder} holds no documentation of Lean: it has no Lean/CoreM.html")
    found = {folder.resolve().name: dict(signatures(folder)) for folder in args.docs}
    known = {row["name"]: row for row in read_list()}
    releases = sorted({*found, *(key for row in known.values() for key in row)} - {"name", "note"})
    rows = []
    for name in sorted(used(Toolchain.find(Path.cwd()))):
        row = {"name": name, **dict.fromkeys(releases, UNKNOWN), "note": ""} | known.get(name, {})
        for release, its in found.items():
            row[release] = compare(name, its, next(iter(found.values())))
        if lacks_note(row):
            print(f"{name} needs a note")
            for release, its in found.items():
                print(f"  {release}: {its.get(name, ABSENT)}")
        rows.append(row)
    lines = ["\t".join(line).rstrip("\t") + "\n" for line in [rows[0], *map(dict.values, rows)]]
    LIST.write_text("".join(lines), "utf-8", newline="")


if __name__ == "__main__":
    main()
