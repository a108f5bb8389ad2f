"use strict";
const MEANINGS = {
  false: "Tactful found a counterexample",
  rejected: "Lean rejects it",
  closable: "Tactful can close every sorry in it",
  conditional: "Tactful can close it, but with unproved lemmas",
  ready: "Ready to prove: all that it uses is done",
  blocked: "Not proved, and uses what is not done",
  data: "Data or a statement is missing",
  unknown: "What it uses is unknown",
  waiting: "Written, but depends on a sorry",
  proved: "Done, with all that it uses",
};
const HALF_HEIGHT = 19;
const $ = (selector) => document.querySelector(selector);
const { project, size, nodes, resting, rejected, unchecked, complete } = JSON.parse($("#graph").textContent);
const svg = $("main svg");
const edges = [];

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const shape = (tag, attributes, ...children) =>
  fill(document.createElementNS(svg.namespaceURI, tag), attributes, children);
const swatch = (colour) => html("span", { class: `swatch ${colour}` });
const counted = (count, one, many) => `${count} ${count === 1 ? one : many}`;

function reach(start, direction) {
  const found = new Set([start]);
  for (const node of found) for (const next of node[direction]) found.add(next);
  found.delete(start);
  return [...found];
}

function list(title, members, note = () => "") {
  const items = members.map((node) => {
    const button = html("button", {}, node.name);
    button.onclick = () => select(node);
    return html("li", {}, swatch(node.colour), button, html("small", {}, note(node)));
  });
  return items.length ? [html("h3", {}, title), html("ul", {}, ...items)] : [];
}

function highlight(lit) {
  for (const node of nodes) node.element.classList.toggle("faded", !lit.has(node));
  for (const { from, to, element } of edges)
    element.classList.toggle("faded", !lit.has(from) || !lit.has(to));
}

function select(chosen) {
  for (const node of nodes) node.element.classList.toggle("selected", node === chosen);
  if (!chosen) {
    highlight(new Set(nodes));
    const note = (node) => (node.held ? `holds up ${node.held}` : "");
    $("#details").replaceChildren(...list("Left to do", unfinished, note));
    return;
  }
  const dependents = reach(chosen, "users");
  highlight(new Set([chosen, ...dependents, ...reach(chosen, "uses")]));
  $("#details").replaceChildren(
    html("h2", {}, chosen.name),
    html("p", {}, chosen.place),
    html("pre", {}, chosen.statement),
    ...chosen.notes.map((note) => html("p", {}, note)),
    ...chosen.sorries.flatMap(({ line, state, detail }) => [
      html("h3", {}, `Sorry on line ${line}: ${state}`),
      detail ? html(["closable", "conditional"].includes(state) ? "pre" : "p", {}, detail) : "",
    ]),
    ...list("Uses", chosen.uses),
    ...list("Needed by", dependents),
    complete ? "" : html("p", {}, "Whether more depends on it is unknown."),
  );
  chosen.element.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function drawEdge(from, to) {
  const [[x1, y1], [x2, y2]] = [from.centre, to.centre];
  const way = y2 >= y1 ? 1 : -1;
  // Arrows from several sides land apart, and one that passes a row bows out of its way.
  const landing = x2 + Math.max(-1, Math.min(1, (x1 - x2) / 250)) * to.width * 0.15;
  const [top, bottom] = [y1 + way * HALF_HEIGHT, y2 - way * (HALF_HEIGHT + 1)];
  const inTheWay = nodes.filter(({ centre: [x, y], width }) => {
    const share = (y - y1) / (y2 - y1);
    return share > 0 && share < 1 && Math.abs(x1 + share * (x2 - x1) - x) < width / 2;
  });
  const bow = Math.max(0, ...inTheWay.map((node) => node.width * 0.8));
  const side = x1 + x2 > size[0] ? -1 : 1;
  const pull = (bottom - top) * (bow ? 0.2 : 0.45);
  const d = `M${x1} ${top}C${x1 + side * bow} ${top + pull} ${landing + side * bow} ${bottom - pull} ${landing} ${bottom}`;
  edges.push({ from, to, element: svg.appendChild(shape("path", { class: "edge", d })) });
}

function drawNode(node) {
  const { width, centre } = node;
  const outline = node.theorem
    ? shape("ellipse", { rx: width / 2, ry: HALF_HEIGHT })
    : shape("rect", { x: -width / 2, y: -HALF_HEIGHT, width, height: 2 * HALF_HEIGHT, rx: 3 });
  node.element = shape(
    "g",
    { class: `node ${node.colour}`, transform: `translate(${centre})`, tabindex: 0, role: "button" },
    shape("title", {}, `${node.name}: ${MEANINGS[node.colour]}`),
    outline,
    shape("text", {}, node.label),
  );
  node.element.onclick = (event) => (event.stopPropagation(), select(node));
  node.element.onkeydown = (event) => ["Enter", " "].includes(event.key) && select(node);
  svg.append(node.element);
}

let scale = Math.max(0.6, Math.min(1, ($("main").clientWidth - 20) / size[0]));
function zoom(factor) {
  scale = Math.max(0.05, Math.min(3, scale * factor));
  fill(svg, { viewBox: `0 0 ${size.join(" ")}`, width: size[0] * scale, height: size[1] * scale }, []);
}

for (const node of nodes) Object.assign(node, { uses: node.uses.map((n) => nodes[n]), users: [] });
for (const node of nodes) {
  // As in a blueprint, an arrow that a longer path implies is left out.
  const above = node.uses.filter((used) => used.centre[1] < node.centre[1]);
  const implied = (used) =>
    above.some((other) => other.centre[1] > used.centre[1] && reach(other, "uses").includes(used));
  for (const used of node.uses) {
    used.users.push(node);
    if (!implied(used)) drawEdge(used, node);
  }
}
nodes.forEach(drawNode);
const unfinished = nodes.filter((node) => node.sorries.length || node.colour === "rejected");
for (const node of unfinished) node.held = reach(node, "users").length;
unfinished.sort((a, b) => b.held - a.held);

const sorries = unfinished.flatMap((node) => node.sorries);
const tally = ["closable", "conditional", "false"]
  .map((state) => [sorries.filter((sorry) => sorry.state === state).length, state])
  .filter(([count]) => count);
document.title = `Sorries in ${project}`;
$("h1").textContent = project;
const summary = [
  sorries.length && counted(sorries.length, "sorry", "sorries"),
  ...tally.map((pair) => pair.join(" ")),
  resting && `${counted(resting, "declaration uses", "declarations use")} unproved imports`,
  rejected && `Lean rejects ${counted(rejected, "file", "files")}`,
  unchecked && `${counted(unchecked, "file", "files")} could not be checked`,
];
$("#summary").textContent = summary.filter(Boolean).join(" · ") || "No sorry is left.";
for (const [colour, meaning] of Object.entries(MEANINGS))
  $("#legend").append(html("li", {}, swatch(colour), meaning));

$("#find").oninput = ({ target: { value } }) => {
  select(null);
  if (!value) return;
  const matches = nodes.filter((node) => node.name.toLowerCase().includes(value.toLowerCase()));
  highlight(new Set(matches));
  const found = list("Matches", matches);
  $("#details").replaceChildren(...(found.length ? found : [html("p", {}, "Nothing matches.")]));
};
$("#smaller").onclick = () => zoom(0.8);
$("#larger").onclick = () => zoom(1.25);
$("main").onclick = () => select(null);
document.onkeydown = (event) => event.key === "Escape" && select(null);
zoom(1);
select(null);
