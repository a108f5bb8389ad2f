"""What the premise panel asks of a real `tactful serve`."""

import pytest
from editor import Editor, apply, judge
from test_premises import build

DEFINITIONS = """\
def twice (n : Nat) := n + n
theorem twice_def (n : Nat) : twice n = n + n := rfl
theorem Other.twice_def (n : Nat) : twice n = 2 * n := (Nat.two_mul n).symm
"""


@pytest.fixture(scope="module")
def editor():
    with Editor() as editor:
        yield editor


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("panel")


@pytest.mark.parametrize(
    ("goal", "needed", "needless"),
    [
        ("(a : Nat) : a = a", "Eq.refl", "List.length_append Nat.add_zero Nat.mul_one twice_def"),
        ("(a b : Nat) : a + b = a + b", "", "Nat.add_comm Nat.mul_comm"),
        ("(a : Nat) : a ≤ a", "Nat.le_refl", "Nat.add_zero Nat.mul_comm"),
        ("(a b : Nat) (h : a + b < 5) : a + b < 5", "", "Nat.add_comm Nat.lt_of_le_of_lt"),
        ("(a b : Nat) (h : a + b < 5) : b + a < 5", "Nat.add_comm", "Nat.mul_comm"),
        ("(a : Nat) : a = a ∧ twice a ≤ a + a + 1", "twice_def twice", "Nat.mul_comm Nat.gcd_self"),
        ("(a : Nat) : (fun n => twice n) a ≤ a + a + 1", "twice_def", "Nat.mul_comm"),
        (": ∀ a : Nat, a = a", "", "Nat.add_zero twice_def"),
        (": ∀ a : Nat, a + 0 = a", "Nat.add_zero", "Nat.mul_comm"),
        (": twice 1 = 2", "", "Nat.mul_one Nat.sub_zero"),
        (": 2 + 2 = 4", "", "Nat.zero_add Nat.add_zero Nat.mul_two"),
        (": 2 + 3 = 3 + 2", "Nat.add_comm", "Nat.zero_add"),
        ("(a : Nat) : twice a = a + a", "twice_def", "Nat.add_zero"),
        ("(a : Nat) (twice_def : a < 1) : a < 1", "", "twice_def no.such.lemma"),
    ],
)
def test_a_lemma_has_a_tactic_only_if_the_tactic_needs_it(editor, folder, goal, needed, needless):
    _, at = editor.open(folder / "A.lean", f"{DEFINITIONS}example {goal} := by\n  ‸sorry\n")
    names = f"{needed} {needless}".split()
    tactics = editor.request("tactful/premiseTactics", {**at, "names": names})["tactics"]
    assert set(tactics) == set(needed.split()), tactics
    assert all(name in tactic["text"] for name, tactic in tactics.items()), tactics


def test_a_lemma_whose_name_the_namespace_has_taken_is_still_the_one_used(
    editor, folder, toolchain
):
    marked = f"{DEFINITIONS}theorem Other.t (a : Nat) : twice a = a + a := by\n  ‸sorry\n"
    text, at = editor.open(folder / "A.lean", marked)
    tactics = editor.request("tactful/premiseTactics", {**at, "names": ["twice_def"]})["tactics"]
    edit = tactics["twice_def"]["edit"]
    assert judge(toolchain, apply(text, edit["range"], edit["newText"])) == ([], False)


SHOP = """\
namespace Shop
def discount (p d : Nat) := p - d

/-- A discount never raises the price. -/
theorem discount_le (p d : Nat) : discount p d ≤ p := Nat.sub_le p d

/-- An order.

With no discount, `discount p 0` is
the **list price** `p`. -/
structure Order where
  price : Nat
  /-- Сколько штук заказано. -/
  amount : Nat
end Shop

theorem discount_le : True := trivial
"""


@pytest.fixture(scope="module")
def shop(toolchain, tmp_path_factory):
    root = tmp_path_factory.mktemp("shop")
    build(toolchain, root, Shop=SHOP)
    return root


@pytest.mark.parametrize(
    "marked",
    [f"‸{SHOP}", f"{SHOP}‸", "import Shapes.Shop\n‸", "‸"],
    ids=["below", "above", "imported", "built"],
)
def test_a_docstring_finds_the_users_own_declaration(editor, shop, marked):
    own = "namespace Shop" in marked
    _, at = editor.open(shop / ("Shapes/Shop.lean" if own else "Use.lean"), marked)
    for query, wanted in {
        "A discount never raises the price.": "Shop.discount_le",
        "a discount never raises the price": "Shop.discount_le",
        "A discount never riases the price.": "Shop.discount_le",
        "With no discount, discount p 0 is the list price p.": "Shop.Order",
        "Сколько штук заказано.": "Shop.Order.amount",
    }.items():
        [found] = editor.request("tactful/premises", {**at, "query": query, "limit": 1})
        assert (found["name"], bool(found["doc"])) == (wanted, True), query


@pytest.mark.parametrize("saved", [True, False])
def test_go_to_definition_follows_edits_since_the_build(editor, toolchain, tmp_path, saved):
    build(toolchain, tmp_path, Shop=SHOP)
    source = tmp_path / "Shapes" / "Shop.lean"
    edited = "/- 𝔸\ntheorem Shop.discount_le -/\n" + SHOP.replace(
        "\ntheorem discount_le (", "\n/- 𝔸 -/ theorem discount_le ("
    ).replace("  price : Nat\n", "  note : String\n  price : Nat\n")
    edited = edited.replace("\n", "\r\n")
    _, at = editor.open(tmp_path / "Use.lean", "import Shapes.Shop\n‸")
    if saved:
        source.write_bytes(edited.encode())
    else:
        editor.open(source, f"‸{edited}")
    for name, rest in {
        "Shop.discount_le": "discount_le (p",
        "discount_le": "discount_le : True",
        "Shop.Order.amount": "amount : Nat",
    }.items():
        asked = {**at, "name": name, "module": "Shapes.Shop"}
        location = editor.request("tactful/premiseLocation", asked)
        assert location["uri"] == source.as_uri()
        assert f"‸{rest}" in apply(edited, location["range"], "‸")
