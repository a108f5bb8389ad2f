"""The status page on graphs of many sizes and shapes. test_status.py opens it on real Lean."""

import random
from itertools import combinations

import pytest
from pages import SHAPES, chromium, made_up
from playwright.sync_api import expect
from rich.cells import cell_len

from copilot.project.diagram import Group, diagram
from copilot.project.labels import LONGEST_LINE, Named, labels, lines
from copilot.project.page import page
from copilot.project.survey import reachable

WIDE, NARROW = (1366, 768), (760, 800)
SLACK = 1  # Graphviz rounds.


def apart(a, b):
    across = max(a.left - b.left - b.width, b.left - a.left - a.width)
    return max(across, a.top - b.top - b.height, b.top - a.top - a.height) >= -SLACK


def holds(box, x, y, slack=SLACK):
    across = -slack <= x - box.left <= box.width + slack
    return across and -slack <= y - box.top <= box.height + slack


@pytest.mark.parametrize("seed", range(25))
def test_nothing_overlaps_and_every_dependency_can_be_followed(seed):
    random_ = random.Random(seed)
    count, shape = random_.choice([1, 9, 30, 55, 70, 160]), random_.choice(list(SHAPES.values()))
    uses = [list(shape(n, random_)) for n in range(count)]
    for n in random_.sample(range(count - 1), count // 15):  # As in a `mutual` block.
        uses[n].append(n + 1)
    cuts = [0, *sorted(random_.sample(range(1, count), min(count - 1, random_.randint(0, 6))))]
    groups = [
        Group(random_.uniform(10, 500), range(start, stop))
        for start, stop in zip(cuts, [*cuts[1:], count], strict=True)
    ]
    sizes = [(random_.uniform(34, 216), random_.choice([28, 44, 60])) for _ in uses]
    drawn = diagram(groups, sizes, uses)

    assert sorted(n for group, _ in drawn.frames for n in group.members) == list(range(count))
    assert all(apart(a, b) for a, b in combinations(drawn.nodes.values(), 2))
    assert all(apart(a, b) for (_, a), (_, b) in combinations(drawn.frames, 2))
    for group, frame in drawn.frames:
        assert frame.width >= group.title_width
        assert 0 <= frame.left <= drawn.size[0] - frame.width
        assert 0 <= frame.top <= drawn.size[1] - frame.height
        for n in group.members:
            box = drawn.nodes[n]
            assert (box.width, box.height) == pytest.approx(sizes[n], abs=SLACK)
            assert holds(frame, box.left, box.top - 24)  # The title is above it.
            assert holds(frame, box.left + box.width, box.top + box.height)
    for (tail, head), points in drawn.routes.items():
        assert len(points) % 3 == 2
        assert holds(drawn.nodes[tail], *points[0], 4) and holds(drawn.nodes[head], *points[-1], 4)
    shown = [[] for _ in uses]
    for tail, head in [*drawn.routes, *drawn.unrouted]:
        assert tail in uses[head]
        shown[head].append(tail)
    assert all(set(uses[n]) <= set(reachable([n], shown.__getitem__)) for n in range(count))


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["A.B.one", "A.B.two", "three"], ["one", "two", "three"]),
        (["A.Set.comm", "A.List.comm", "comm"], ["Set.comm", "List.comm", "comm"]),
        (["A.X.mk.inj", "A.Y.mk.inj"], ["X.mk.inj", "Y.mk.inj"]),
        (["A.«b.c»", "A.aux", "A.aux"], ["«b.c»", "aux in M1", "aux in M2"]),
        (["example at M0:3", "example at M1:4"], ["example, line 3", "example, line 4"]),
        (["example at M0:3", "example at M1:3"], ["example at M0:3", "example at M1:3"]),
    ],
)
def test_a_label_keeps_only_what_tells_it_from_the_others(names, expected):
    assert labels([Named(name, f"M{n}") for n, name in enumerate(names)]) == expected


@pytest.mark.parametrize("seed", range(10))
def test_labels_are_distinct_and_whole(seed):
    random_ = random.Random(seed)
    parts = ["A", "b", "«b in M»", "«x.y»", "le_of_lt_" * 5, "camelCase" * 6, "定理" * 9, "𝒫₁'"]
    named = [
        Named(".".join(random_.choices(parts, k=random_.randint(1, 3))), random_.choice("MN"))
        for _ in range(80)
    ]
    chosen = labels(named)
    assert len(set(chosen)) == len(named)
    for label in chosen:
        assert "".join(lines(label)) == label
        assert all(0 < cell_len(line) <= LONGEST_LINE for line in lines(label))


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def show(browser, tmp_path):
    problems, tab = [], browser.new_page()
    for event in ("pageerror", "console"):
        tab.on(event, lambda problem: problems.append(problem))

    def open_page(project, window=WIDE, scheme="light"):
        (tmp_path / "page.html").write_text(page(*project), "utf-8")
        tab.set_viewport_size({"width": window[0], "height": window[1]})
        tab.emulate_media(color_scheme=scheme)
        tab.goto((tmp_path / "page.html").as_uri())
        return tab

    yield open_page
    tab.close()
    assert problems == []


def in_sight(tab, selector, pixels=11.9):
    """The names of those that have letters of that size, and are neither cut off nor covered."""
    script = """(all, pixels) => all.filter((one) => {
        const { left, right, top, bottom, height } = one.getBoundingClientRect();
        const size = (parseFloat(getComputedStyle(one).fontSize) * height) / one.offsetHeight;
        const [x, y] = [(left + right) / 2, (top + bottom) / 2];
        const points = [[left + 1, y], [right - 1, y], [x, top + 1], [x, bottom - 1]];
        return size >= pixels && points.every((at) => document.elementFromPoint(...at) === one);
    }).map((one) => one.title.split("\\n")[0])"""
    return tab.eval_on_selector_all(selector, script, pixels)


@pytest.mark.parametrize(
    ("shape", "count", "modules", "window"),
    [
        ("local", 55, 5, WIDE),
        ("tangled", 55, 6, NARROW),
        ("wide", 500, 1, NARROW),
        ("deep", 500, 5, WIDE),
        ("tangled", 500, 12, NARROW),
    ],
)
def test_it_opens_on_what_is_false_and_find_goes_to_each_match(show, shape, count, modules, window):
    tab = show(made_up(shape, count, modules), window)
    assert in_sight(tab, ".node.false")
    overflowing = "all => all.filter((one) => one.scrollWidth > one.clientWidth + 8).length"
    assert tab.eval_on_selector_all("html, header, #details, .node", overflowing) == 0

    tab.keyboard.press("/")
    tab.keyboard.type("Kernel _OF")
    total, visited = int(tab.inner_text("#position").removeprefix("1 of ")), []
    for key in ["Enter", "Shift+Enter", "ArrowUp", "ArrowDown"]:
        visited += in_sight(tab, ".node.current")
        tab.keyboard.press(key)
    assert total > 2 and len(visited) == 4 and len(set(visited)) == 3 and visited[0] == visited[2]
    tab.fill("#find", "(no such name[")
    expect(tab.locator("#details")).to_have_text("Nothing matches.")


def test_what_rests_on_a_false_theorem_is_marked_and_names_it(show):
    survey, results = project = made_up("local", 200, 8)
    false = {sorry.vertex for sorry, result in results.items() if result.refutation}
    causes = {
        v.name: false & set(reachable(used, survey.uses.get)) for v, used in survey.uses.items()
    }
    tab = show(project, NARROW, "dark")
    titles = tab.eval_on_selector_all(".node.undermined", "all => all.map((one) => one.title)")
    assert {title.split("\n")[0] for title in titles} == {n for n in causes if causes[n]} != set()

    tab.get_by_role("button").filter(has_text="Rests on a false theorem").dblclick()
    assert tab.inner_text("#position") == f"2 of {len(titles)}"
    [name] = in_sight(tab, ".node.current")
    tab.click("#details .current")
    tab.locator("h3:has-text('Rests on what is false') + ul button").first.click()
    assert in_sight(tab, ".node.false.current")[0] in {cause.name for cause in causes[name]}


def test_the_keyboard_alone_reaches_the_graph_and_the_list(show):
    tab = show(made_up("deep", 55, 1))
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    assert tab.inner_text("#details h2").endswith("_18")
    for _ in range(20):
        tab.keyboard.press("ArrowDown")
    assert in_sight(tab, ".node:focus") == [tab.inner_text("#details h2")]
    assert tab.inner_text("#details h2").endswith("_38")

    for key in ["Escape", "Tab", "Tab", "Enter"]:
        tab.keyboard.press(key)
    assert tab.inner_text("#details h2").endswith("_36")
    tab.keyboard.press("Escape")
    assert tab.inner_text("#details .row:focus span:nth-child(2)").endswith("_36")


def test_the_mouse_pans_and_zooms_and_shows_the_other_arrows(show):
    tab = show(made_up("tangled", 200, 8))
    opening = in_sight(tab, ".node")
    node = tab.get_by_title(in_sight(tab, ".node[data-more]")[0] + "\n")
    node.hover()
    assert f"+{tab.locator('#unrouted .edge').count()}" == node.get_attribute("data-more")

    before = node.bounding_box()
    x, y = before["x"] + before["width"] / 2, before["y"] + before["height"] / 2
    tab.mouse.down()
    tab.mouse.move(x - 30, y - 20, steps=3)
    tab.mouse.up()
    after = node.bounding_box()
    assert (before["x"] - after["x"], before["y"] - after["y"]) == pytest.approx((30, 20), abs=2)
    expect(tab.locator(".node.current")).to_have_count(0)

    tab.keyboard.down("Control")
    tab.mouse.wheel(0, -100)
    tab.keyboard.up("Control")
    tab.wait_for_function("() => view.scale > 1")
    assert node.evaluate("(one, at) => document.elementFromPoint(...at) === one", [x - 30, y - 20])

    tab.click("#whole")
    assert len(in_sight(tab, ".node", 0)) == 200
    expect(tab.locator("#map")).to_be_hidden()
    tab.click("#home")
    assert in_sight(tab, ".node") == opening
    tab.click("#map", position={"x": 100, "y": 50})
    assert set(in_sight(tab, ".node")).isdisjoint(opening)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_labels_of_every_state_stand_out(show, scheme):
    script = """(swatches) => swatches.map(({ classList }) => {
        const node = document.querySelector(".node");
        node.className = `node ${classList[1]}`;
        const { color, backgroundColor } = getComputedStyle(node);
        return [color, backgroundColor].map((colour) => colour.match(/\\d+/g).map(Number));
    })"""
    pairs = show(made_up("local", 5, 1), WIDE, scheme).eval_on_selector_all(
        "#legend .swatch", script
    )

    def luminance(colour):
        linear = (((value / 255 + 0.055) / 1.055) ** 2.4 for value in colour)
        return sum(map(float.__mul__, linear, (0.2126, 0.7152, 0.0722))) + 0.05

    assert len(pairs) == 12
    assert all(max(both) / min(both) > 4.5 for both in ([*map(luminance, p)] for p in pairs))
    assert (luminance(pairs[-1][0]) > 0.5) == (scheme == "dark")


def test_a_finished_project_has_a_page_too(show):
    tab = show(made_up("local", 0, 1))
    for control in ("#whole", "#larger", "#home"):
        tab.click(control)
    assert tab.inner_text("#summary") == "No sorry is left."
