"""The table of rules."""

from copilot.propose import Candidate, rules


def test_every_rule_has_chances_and_a_time():
    for rule in (rule for rows in rules.table().values() for rule in rows):
        assert rule.chance > 0 and 0 <= rule.promise <= 1 and rule.ms > 0 < rule.seconds, rule


def test_a_list_of_lemmas_takes_many_items_and_goes_when_it_is_empty():
    rule = rules.Rule("", 0.5, r"simp [{own}, ← {name}] at {h}\ngrind [{none}]")
    slots = {"own": ["f", "{g}", "f"], "name": "x[0]", "h": "h", "none": []}
    assert rule.written(slots) == "simp [f, {g}, ← x[0]] at h\ngrind"


def test_the_way_to_a_goal_lowers_the_chances_of_a_repeated_kind():
    rule = rules.Rule("", 0.5, "fun_induction f", promise=0.5, again=0.1, after=0.5)
    first = Candidate.of(rule, {}, 1, [rules.INTRO])
    third = Candidate.of(rule, {}, 1, [rules.INDUCTION, rules.INTRO, rules.FUN_INDUCTION])
    assert (first.chance, first.promise) == (0.5, 0.5)
    assert (third.chance, round(third.promise, 6)) == (0.25, 0.005)
