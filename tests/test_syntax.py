"""Commands, tactics and goals as Lean describes them."""

import asyncio
import random

import pytest

from copilot.engine.holes import holes_at, placements
from copilot.lean.tactics import blocks_in
from copilot.lean.textual.outline import guess_outline
from copilot.lean.workspace import Workspace
from copilot.propose.grids import tight_points, vanishes
from copilot.propose.memory import adapted, theorems
from copilot.repair.layout import removing
from copilot.repair.lists import lemma_lists


@pytest.fixture(scope="module")
def lean(tmp_path_factory):
    """Runs a coroutine that takes the workspace and a path."""
    workspace, path = Workspace(), tmp_path_factory.mktemp("syntax") / "A.lean"
    with asyncio.Runner() as runner:
        yield lambda work: runner.run(work(workspace, path))
        runner.run(workspace.close())


@pytest.fixture(scope="module")
def outline(lean):
    return lambda text: lean(lambda workspace, path: workspace.outline(path, text))


@pytest.fixture(scope="module")
def goal_of(lean):
    async def describe(workspace, path, text):
        async with workspace.open(path, text, len(text) - 5, len(text)) as site:
            return await site.describe(site.visits[0].goals[0].state)

    return lambda text: lean(lambda *where: describe(*where, text + " := sorry"))


def steps_of(command):
    return [block.tactics for block in blocks_in(command, 0, command.end)]


SOURCE = """/- sorry /- sorry -/ sorry -/ -- 𝔸 sorry
namespace N
def a := ("sorry \\" sorry", '"', r#"a " sorry"#, «sorry», not_sorry, x.sorry, h', sorry)
mutual
  /-- theorem fake -/
  @[simp] private theorem «b [ c» : True := by admit
  theorem _root_.d : ∀ n : Nat, True
    | _ => trivial
end
end N
example : True := sorry
#exit
example : True := sorry
"""


def test_lean_and_the_guess_agree_on_declarations_and_sorries(outline):
    for commands in (outline(SOURCE), guess_outline(SOURCE)):
        found = [one for command in commands for one in command.declarations]
        assert [one.full_name for one in found] == ["N.a", "N.«b [ c»", "d", None]
        assert [one.keyword.text for one in found] == ["def", "theorem", "theorem", "example"]
        assert [bool(one.term) for one in found] == [True, True, False, True]
        ends = [SOURCE[s.start : s.stop + 2] for command in commands for s in command.sorries]
        assert ends == ["sorry)\n", "admit\n ", "sorry\n#"]


def test_a_quoted_sorry_is_no_hole_and_a_file_s_own_syntax_is_read(outline):
    text = 'macro "gap" "⟦" : tactic => `(tactic| sorry)\nexample : True := by gap ⟦; sorry\n'
    assert [(len(c.sorries), c.failure) for c in outline(text)] == [(0, None), (1, None)]


def test_blocks_and_their_tactics(outline):
    (command,) = outline("""example : p := by
  intro x; simp [a,
    b]
  cases x with
  | nil => exact ⟨by rfl, fun y => y⟩
  | cons h t =>
    · ext <;>
      simp
  all_goals done""")
    assert [[s.node.tokens[-1].text for s in steps] for steps in steps_of(command)] == [
        ["x", "]", "simp", "done"],
        ["⟩"],
        ["rfl"],
        ["simp"],
        ["simp"],
        ["done"],
    ]


@pytest.mark.parametrize(
    ("tactic", "lemmas", "longer"),
    [
        ("simp +arith only [← a, f ⟨x, y⟩] at h", ["← a", "f ⟨x, y⟩"], None),
        ("rw [a, b [1, 2]] at h", ["a", "b [1, 2]"], None),
        ("simpa [*] using f [a]", ["*"], None),
        ("grind only [= a, b]", ["= a", "b"], None),
        ("simp at h", [], "simp [z] at h"),
        ("simpa only using f [a]", [], "simpa only [z] using f [a]"),
        ("cases h <;> simp_all (maxSteps := 3)", [], "cases h <;> simp_all (maxSteps := 3) [z]"),
    ],
)
def test_lemma_lists(outline, tactic, lemmas, longer):
    text = f"example : p := by {tactic}"
    (found,) = lemma_lists(steps_of(*outline(text))[0][0])
    assert [text[start:stop] for start, stop in found.items] == lemmas
    assert bool(found.only) == ("only" in tactic)
    assert not longer or found.adding("z", 0).applied_to(text).endswith(longer)


@pytest.mark.parametrize("seed", range(20))
def test_removing_a_step_keeps_the_others_and_every_comment(outline, seed):
    chance = random.Random(seed)
    gaps = ["\n  ", "; ", " -- end\n  ", "\n  -- own\n  ", "\n\n  /- block -/\n  "]
    steps = [f"exact s{i}" + chance.choice(["", " /- in -/ x"]) for i in range(4)]
    proof = "".join(step + chance.choice(gaps) for step in steps[:-1]) + steps[-1]

    def read(text):
        (command,) = outline(text)
        (steps,) = steps_of(command)
        words = [[token.text for token in step.node.tokens] for step in steps]
        return command, steps, words, " ".join(command.comments(0, command.end)).split()

    command, found, words, comments = read(f"example : p := by\n  {proof}\n")
    for index, step in enumerate(found):
        after = read(removing(command, step, step).applied_to(command.text))
        assert after[2:] == (words[:index] + words[index + 1 :], comments)


@pytest.mark.parametrize("seed", range(60))
def test_a_placement_replaces_only_its_hole_and_spaces(outline, seed):
    chance = random.Random(seed)
    pieces = [
        " by",
        " sorry",
        "\n",
        "\n  ",
        "· ",
        "--",
        "/-",
        "-/",
        '"',
        " rw [",
        "]",
        "𝓧",
        " skip",
    ]
    text = "theorem t : p := by" + "".join(chance.choices(pieces, k=chance.randrange(7)))
    for read in (outline, guess_outline):
        for hole in holes_at(read(text), chance.randint(17, len(text)), nearby=seed % 2):
            for edit in placements(read(hole.probe(text))[0], hole, "cases h\n· rfl", seed % 3):
                assert text[edit.start : edit.stop].lstrip(" ") == text[hole.start : hole.stop]


def test_a_remembered_proof_gets_the_names_of_the_new_statement(outline):
    proved, unproved = outline("""\
theorem size_left (t : Tree) (h : t.ok) : (left t).size ≤ t.size := by
  induction t with
  | leaf => simp [left]
  | node l r ih =>
    -- a comment
    rw [left_node,
      size] <;> exact ih h

theorem open_one : False := sorry
""")
    (theorem,) = [*theorems(proved), *theorems(unproved)]
    statement = "( s : Tree ) ( k : s.ok ) : ( right s ) . size ≤ s.size"
    assert adapted(theorem, "size_right", statement)[0].tactics == (
        "induction s",
        "simp [right]",
        "rw [right_node, size]",
        "exact ih k",
    )


def test_a_goal_is_terms_with_shared_subterms(goal_of):
    goal = goal_of("""def size (xs : List Nat) := if xs.length < 3 then 0 else xs.sum
example (xs : List Nat) (h : ∃ k, k + 1 = size xs) :
    size xs = match xs.head? with | some n => n | none => 2""")
    (xs, h), (call, match) = goal.hypotheses, goal.target.parts
    assert (xs.head, xs.recursive, h.head, goal.head) == ("List", True, "Exists", "Eq")
    (bound,) = h.type.parts
    assert (bound.kind, bound.name, match.kind) == ("fun", "k", "match")
    assert bound.parts[1].parts[1] is call
    assert [term.number for term in bound.parts[1].parts[0].parts] == [None, 1]
    assert (goal.conditions, goal.discriminants) == (("xs.length < 3",), ("xs.head?",))


def test_only_squares_that_vanish_where_the_inequality_is_tight_are_kept(goal_of):
    goal = goal_of("example (x y : Int) (h : y = x ^ 2 - 6 * x + 13) (k : 2 ∣ y) : 4 ≤ y")
    points = tight_points(["x", "y"], [h.type for h in goal.hypotheses], goal.target)
    assert vanishes(points["x"] - 3)
    assert not vanishes(points["x"] - points["y"])
    for target in ("0 < x ^ 2 + 1", "0 ≤ Int.sign x"):
        assert tight_points(["x"], [], goal_of(f"example (x : Int) : {target}").target) is None
