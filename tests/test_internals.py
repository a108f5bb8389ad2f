"""All that our Lean code uses of Lean's own is listed, with the evidence for each release."""

import pytest

from benchmarks import internals
from copilot.lean.install import VERSION

PAGE = """<div class="decl" id="Lean.f"><div class="def">{}<div class="decl_header">
<span class="decl_name"><a href="#Lean.f"><span class="name">f</span></a></span>
<span class="decl_args">({} : <a href="./Lean/Expr.html#Lean.Expr">{}</a>)</span> :
<div class="decl_type">Bool</div></div><p>{}</p></div></div>"""


def test_each_internal_has_an_entry(toolchain):
    rows = internals.read_list()
    new = sorted(internals.used(toolchain) - {row["name"] for row in rows})
    unexplained = [row["name"] for row in rows if internals.lacks_note(row)]
    # The list has the names that the pinned release resolves. Others differ, as its notes say.
    assert not (new and toolchain.version == VERSION), (
        f"docs/lean-internals.tsv lacks {', '.join(new)}. Use what it lists, or run "
        "`python -m benchmarks.internals` and give the evidence: see docs/lean-versions.md"
    )
    assert not unexplained, "say in the last column why these work from Lean 4.26 on"


@pytest.mark.parametrize(
    ("page", "verdict"),
    [
        (PAGE.format("", "e", "Lean.Expr", "Other words."), "="),
        (PAGE.format("", "e depth", "Expr", ""), "differs"),
        (
            PAGE.format('<div class="attributes">@[deprecated g]</div>', "e", "Expr", ""),
            "deprecated",
        ),
        ("", "absent"),
    ],
    ids=range(4),
)
def test_the_evidence_sees_a_change_of_signature(tmp_path, page, verdict):
    def read(text):
        (tmp_path / "Lean").mkdir(exist_ok=True)
        (tmp_path / "Lean" / "CoreM.html").write_text(text)
        return dict(internals.signatures(tmp_path))

    assert (
        internals.compare("Lean.f", read(page), read(PAGE.format("", "e", "Expr", ""))) == verdict
    )
