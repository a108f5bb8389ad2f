// In the order of the legend and the lists. The opening view holds as much weight as it can.
const COLOURS = {
  false: { title: "False", meaning: "False: there is a counterexample", weight: 200 },
  misstep: { title: "With a false goal", meaning: "A goal is false, but the theorem may hold", weight: 60 },
  rejected: { title: "Rejected by Lean", meaning: "Lean rejects it", weight: 30 },
  closable: { title: "Closable", meaning: "Closable: Tactful can fill every sorry", weight: 20 },
  ready: { title: "Ready to prove", meaning: "Ready to prove: all that it uses is done", weight: 20 },
  conditional: { title: "Conditional", meaning: "Conditional: closes with unproved lemmas", weight: 2 },
  data: { title: "Data missing", meaning: "Data or a statement is missing", weight: 2 },
  blocked: { title: "Blocked", meaning: "Not proved, and uses what is not done", weight: 1 },
  unknown: { title: "Unknown", meaning: "Unknown: Lean could not say what it uses", weight: 1 },
  waiting: { title: "Waiting", meaning: "Written, but depends on a sorry", weight: 0.1 },
  proved: { title: "Done", meaning: "Done, with all that it uses", weight: 0.05 },
};
const TITLE_HEIGHT = 28;
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const $ = (selector) => document.querySelector(selector);
const graph = JSON.parse($("#graph").textContent);
const { nodes, frames } = graph;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const shape = (tag, attributes) => fill(document.createElementNS($("svg").namespaceURI, tag), attributes, []);
const button = (attributes, onclick, ...children) => Object.assign(html("button", attributes, ...children), { onclick });
const swatch = (look) => html("span", { class: `swatch ${look}` });
const counted = (count, one, many) => `${count} ${count === 1 ? one : many}`;
const breakable = (name) => name.split(/(?<=[._/])/).flatMap((word) => [word, html("wbr", {})]);
const placed = ([left, top, width, height]) => `left:${left}px;top:${top}px;width:${width}px;height:${height}px`;

function reach(start, direction) {
  const found = new Set([start]);
  for (const node of found) for (const next of node[direction]) found.add(next);
  found.delete(start);
  return [...found];
}

// The graph.

for (const node of nodes)
  Object.assign(node, { label: node.lines.join(""), uses: node.uses.map((n) => nodes[n]), users: [], falsehoods: [], unrouted: [] });
for (const frame of frames) frame.members = frame.members.map((n) => nodes[n]);
for (const node of nodes) for (const used of node.uses) used.users.push(node);
for (const node of nodes.filter(({ colour }) => colour === "false"))
  for (const user of reach(node, "users")) user.falsehoods.push(node);
const isUndermined = (node) => node.falsehoods.length > 0;
const lookOf = (node) => node.colour + (isUndermined(node) ? " undermined" : "");
const toDo = nodes.filter((node) => node.sorries.length || node.colour === "rejected");
for (const node of toDo) node.held = reach(node, "users").length;
toDo.sort((a, b) => b.held - a.held);

// The drawing.

function drawArrow(from, to, points) {
  const [[x, y], [tipX, tipY]] = points.slice(-2);
  const angle = Math.atan2(tipY - y, tipX - x);
  const [left, right] = [-0.45, 0.45].map((turn) => [tipX - 8 * Math.cos(angle + turn), tipY - 8 * Math.sin(angle + turn)]);
  const d = `M${points[0]}C${points.slice(1, -1).join(" ")}L${tipX},${tipY}M${left}L${tipX},${tipY}L${right}`;
  const alarming = from.colour === "false" || isUndermined(from);
  return shape("path", { class: alarming ? "edge alarming" : "edge", d });
}

/** The straight line between the borders of two boxes, in the form of a route. */
function straight(from, to) {
  const border = (box, other, gap) => {
    const [start, end] = [box, other].map(centreOf);
    const share = Math.min(...[0, 1].map((axis) => (box[axis + 2] / 2 + gap) / Math.abs(end[axis] - start[axis])));
    return start.map((at, axis) => at + share * (end[axis] - at));
  };
  const start = border(from, to, 0);
  return [start, start, start, border(to, from, 2), border(to, from, 1)];
}

function onMap([x, y, width, height], look) {
  return $("#map g").appendChild(shape("rect", { class: look, x, y, width, height }));
}

const prefixes = (nodes[0]?.module ?? "").split(".").map((_, n, parts) => parts.slice(0, n).join(".") + ".");
const sharedPrefix = prefixes.findLast((prefix) => nodes.every(({ module }) => module.startsWith(prefix))) ?? "";
for (const frame of frames) {
  const { module, line } = frame.members[0];
  const split = frames.some((other) => other !== frame && other.members[0].module === module);
  const style = placed(frame.box);
  const element = $("#frames").appendChild(html("div", { class: "frame", style, title: module }));
  element.onclick = () => view.scale < AFAR && showWhatMatters([frame]);
  const own = module.slice(sharedPrefix.length) + (split ? `:${line}` : "");
  frame.title = html("span", {}, html("bdi", {}, html("i", {}, sharedPrefix), own));
  frame.title.width = frame.title.textContent.length * 8 + 24;
  $("#titles").append(html("div", { class: "title", style }, frame.title));
  onMap(frame.box, "frame");
}
const routes = graph.routes.map(([tail, head, points]) => {
  const ends = [nodes[tail], nodes[head]];
  return { ends, element: $("#routes").appendChild(drawArrow(...ends, points)) };
});
for (const ends of graph.unrouted.map((pair) => pair.map((n) => nodes[n])))
  for (const node of ends) node.unrouted.push(ends);
for (const node of nodes) {
  const warning = isUndermined(node) ? "\nRests on a false theorem" : "";
  const title = `${node.name}\n${COLOURS[node.colour].meaning}${warning}`;
  const look = `node ${lookOf(node)}${node.theorem ? " theorem" : ""}`;
  const attributes = { class: look, style: placed(node.box), title, "aria-label": title, tabindex: -1 };
  node.element = $("#nodes").appendChild(button(attributes, () => select(node), node.lines.join("\n")));
  if (node.unrouted.length) node.element.dataset.more = `+${node.unrouted.length}`;
  node.element.onpointerenter = () => showArrows(node);
  node.element.onpointerleave = () => showArrows(current());
  node.element.onfocus = () => (enterAt(node), showArrows(node));
  node.dot = onMap(node.box, lookOf(node));
}

/** A module's name stays in the window for as long as its frame does. */
function keepTitlesInView([left, top]) {
  for (const { box, title } of frames) {
    const [x, y] = [clamp(0, left - box[0], box[2] - title.width), clamp(0, top - box[1], box[3] - TITLE_HEIGHT)];
    title.style.translate = `${x}px ${y}px`;
    title.classList.toggle("afloat", y > 4);
  }
}
const view = new Viewport($("#window"), $("#map"), graph.size, keepTitlesInView);
const weightOf = ({ colour, held = 0 }) => COLOURS[colour].weight * (1 + Math.log10(1 + held));

/** A module's title and the other nodes of its frame count too, so the view holds together. */
function showWhatMatters(among = frames) {
  const weighted = among.flatMap(({ box: [left, top], members, title }) => {
    const share = Math.max(...members.map(weightOf)) / 2;
    return [
      { box: [left, top, title.width, TITLE_HEIGHT], weight: share / 2 },
      ...members.map((node) => ({ box: node.box, weight: weightOf(node) + share / members.length })),
    ];
  });
  if (weighted.length) view.fitWeighted(weighted);
}

function showArrows(node) {
  for (const { ends, element } of routes) element.classList.toggle("near", ends.includes(node));
  const own = node?.unrouted ?? [];
  $("#unrouted").style.opacity = clamp(0.15, 10 / own.length, 0.85);
  $("#unrouted").replaceChildren(...own.map(([from, to]) => drawArrow(from, to, straight(from.box, to.box))));
}

/** Tab stops at one node, and not at each of hundreds. */
function enterAt(node) {
  $('.node[tabindex="0"]')?.setAttribute("tabindex", -1);
  node?.element.setAttribute("tabindex", 0);
}

function highlight(some) {
  const lit = new Set(some);
  for (const node of nodes) {
    for (const element of [node.element, node.dot]) element.classList.toggle("faded", !lit.has(node));
    node.element.classList.toggle("current", node === current());
  }
  for (const { ends, element } of routes) {
    const shown = ends.includes(current()) || ends.every((end) => lit.has(end));
    element.classList.toggle("faded", !shown);
  }
  showArrows(current());
}

// The panel shows the selected declaration, or else what was found, or else what is left to do.

let selected = null;
let found = null;
const current = () => selected ?? found?.matches[found.at];

function list(title, members, note = () => "") {
  const items = members.map((node) => {
    const cells = [swatch(lookOf(node)), html("span", {}, ...breakable(node.label)), html("small", {}, note(node))];
    const isCurrent = node === current();
    const row = button({ class: isCurrent ? "row current" : "row", title: node.name }, () => select(node), ...cells);
    node.row = row;
    return html("li", {}, row, ...(isCurrent ? [place(node), html("pre", {}, node.statement)] : []));
  });
  return items.length ? [html("h3", {}, `${title} (${items.length})`), html("ul", {}, ...items)] : [];
}
const place = (node) => html("p", {}, ...breakable(`${node.path}:${node.line}`));
const holdsUp = (node) => (node.held ? `holds up ${node.held}` : "");

function described(node) {
  const dependents = reach(node, "users");
  highlight([node, ...dependents, ...reach(node, "uses")]);
  return [
    button({ id: "back" }, back, found ? "← Back to the matches" : "← Back to what is left"),
    html("h2", {}, ...breakable(node.name)),
    html("p", { class: "row" }, swatch(node.colour), html("span", {}, COLOURS[node.colour].meaning)),
    place(node),
    ...node.sorries.flatMap(({ line, state, detail }) => [
      html("h3", {}, `Sorry on line ${line}: ${state}`),
      detail ? html(state === "open" || state === "data" ? "p" : "pre", {}, detail) : "",
    ]),
    ...node.notes.map((note) => html("p", {}, note)),
    ...list("Rests on what is false", node.falsehoods),
    html("h3", {}, "Statement"),
    html("pre", {}, node.statement),
    ...list("Uses", node.uses),
    ...list("Needed by", dependents),
    graph.complete ? "" : html("p", {}, "Whether more depends on it is unknown."),
  ];
}

function listed() {
  highlight(found?.matches.length ? found.matches : nodes);
  if (found) return found.matches.length ? list(found.title, found.matches, holdsUp) : [html("p", {}, "Nothing matches.")];
  return Object.entries(COLOURS).flatMap(([colour, { title }]) =>
    list(title, toDo.filter((node) => node.colour === colour), holdsUp),
  );
}

let listScroll = 0;
/** The keyboard stays in the panel, on the row of the declaration that it comes back `from`. */
function show(scroll = 0, from = null) {
  const panel = $("#details");
  const hadFocus = panel.contains(document.activeElement);
  panel.replaceChildren(...(selected ? described(selected) : listed()));
  panel.scrollTop = scroll;
  panel.querySelector(".current")?.parentElement.scrollIntoView({ block: "nearest" });
  if (hadFocus) (from?.row?.isConnected ? from.row : panel).focus({ preventScroll: true });
  const count = found?.matches.length ?? 0;
  $("#position").value = found ? `${count && found.at + 1} of ${count}` : "";
  $("#previous").disabled = $("#next").disabled = !count;
  if (!current()) return;
  enterAt(current());
  view.reveal(current().box);
}

function select(node) {
  if (!selected) listScroll = $("#details").scrollTop;
  if (found?.matches.includes(node)) found.at = found.matches.indexOf(node);
  selected = node;
  show();
}

function back() {
  if (!selected) [found, $("#find").value, listScroll] = [null, "", 0];
  const from = selected;
  selected = null;
  show(listScroll, from);
}

function find(title, matches) {
  [selected, found] = [null, title ? { title, matches, at: 0 } : null];
  show();
}

function step(by) {
  if (!found?.matches.length) return;
  if (found.matches.length === 1) return select(found.matches[0]);
  [selected, found.at] = [null, (found.at + by + found.matches.length) % found.matches.length];
  show($("#details").scrollTop);
}

/** All the words must occur. A whole name comes first, and a match in the module's name last. */
function matching(query) {
  const words = query.split(/\s+/);
  const has = (text) => words.every((word) => text.toLowerCase().includes(word));
  const tests = [
    ({ name, label }) => label.toLowerCase() === query || name.toLowerCase() === query,
    ({ label }) => has(label),
    ({ name }) => has(name),
    ({ name, module }) => has(`${name} ${module}`),
  ];
  return [...new Set(tests.flatMap((test) => nodes.filter(test)))];
}

/** The nearest node in a direction, where a step sideways counts more than a step ahead. */
function neighbour(node, [dx, dy]) {
  const [x, y] = centreOf(node.box);
  const cost = ({ box }) => {
    const [u, v] = centreOf(box);
    const ahead = (u - x) * dx + (v - y) * dy;
    return ahead > 20 ? ahead + 2.5 * Math.abs((u - x) * dy - (v - y) * dx) : Infinity;
  };
  return nodes.reduce((best, other) => (cost(other) < cost(best) ? other : best), node);
}

// The header, the legend and the keys.

const sorries = toDo.flatMap((node) => node.sorries);
const undermined = nodes.filter(isUndermined);
const summary = [
  sorries.length && counted(sorries.length, "sorry", "sorries"),
  ...["closable", "conditional", "false"].map((state) => {
    const count = sorries.filter((sorry) => sorry.state === state).length;
    return count && `${count} ${state}`;
  }),
  graph.resting && `${counted(graph.resting, "declaration uses", "declarations use")} unproved imports`,
  graph.rejected && `Lean rejects ${counted(graph.rejected, "file", "files")}`,
  graph.unchecked && `${counted(graph.unchecked, "file", "files")} could not be checked`,
];
document.title = `Sorries in ${graph.project}`;
$("h1").textContent = graph.project;
$("#summary").textContent = summary.filter(Boolean).join(" · ") || "No sorry is left.";
$("#more").hidden = !graph.unrouted.length;
if (!nodes.length) $("main").append(html("p", { id: "empty" }, "There is nothing to draw."));

const legend = Object.entries(COLOURS).map(([look, words]) => {
  const members = [...new Set([...toDo, ...nodes])].filter(({ colour }) => colour === look);
  return { look, members, ...words };
});
const resting = "Rests on a false theorem";
legend.splice(1, 0, { look: "undermined", members: undermined, title: resting, meaning: resting });
for (const { look, members, title, meaning } of legend) {
  const cells = [swatch(look), html("span", {}, meaning), html("small", {}, members.length || "")];
  const visit = () => {
    $("#find").value = "";
    if (found?.matches === members) step(1);
    else find(title, members);
  };
  const row = button({ class: "row" }, visit, ...cells);
  row.disabled = !members.length;
  $("#legend").append(html("li", {}, row));
}

$("#find").oninput = () => {
  const query = $("#find").value.trim().toLowerCase();
  find(query && "Matches", matching(query));
};
$("#next").onclick = () => step(1);
$("#previous").onclick = () => step(-1);
$("#home").onclick = () => (($("#find").value = ""), find(null), showWhatMatters());
$("#whole").onclick = () => view.fit(view.whole);
$("#smaller").onclick = () => view.zoom(0.8);
$("#larger").onclick = () => view.zoom(1.25);
$("#window").onclick = ({ target }) => selected && !view.dragged && !target.closest(".node") && back();

function actionFor({ key, target, shiftKey, ctrlKey, metaKey, altKey }) {
  const startFind = () => ($("#find").focus(), $("#find").select());
  if (ctrlKey || metaKey || altKey) return key === "f" && !altKey && target !== $("#find") && startFind;
  if (key === "Escape") return back;
  if (target === $("#find")) {
    const by = { Enter: shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1 }[key];
    return by && (() => step(by));
  }
  const focused = nodes.find(({ element }) => element === target);
  if (focused && key in DIRECTIONS) {
    const next = neighbour(focused, DIRECTIONS[key]);
    return () => (next.element.focus({ preventScroll: true }), select(next));
  }
  if (key === "Home" && target.closest("aside")) return null;
  const control = { Home: "#home", 0: "#whole", "-": "#smaller", "+": "#larger", "=": "#larger" }[key];
  return key === "/" ? startFind : control && (() => $(control).click());
}
document.onkeydown = (event) => {
  const action = !event.isComposing && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
};

show();
showWhatMatters();
$("#window").focus();
const { seen } = view;
const inView = nodes.filter(({ box }) => contains(seen, box));
enterAt(inView.toSorted((a, b) => weightOf(b) - weightOf(a))[0] ?? nodes[0]);
