/** The premise panel's page. All text from Lean goes into text nodes. */
import type { FromPage, PanelState, Row, RowAction, ToPage } from "../src/premises/messages";
import { docstring } from "./docstring";
import { coloured, element } from "./elements";
import { SearchBox } from "./searchBox";
import { pieces } from "./signature";

const host = acquireVsCodeApi();
const send = (message: FromPage) => host.postMessage(message);
const byId = (id: string) => document.getElementById(id) as HTMLElement;
const query = byId("query") as HTMLInputElement;
const list = byId("rows");
const box: SearchBox = new SearchBox(query, () => send({ kind: "search", query: box.query }));

const icon = (name: string) => element("span", `codicon codicon-${name}`);

/** A step ends in sorries for the goals that it leaves, which the row counts instead. */
const withoutPlaceholders = (script: string) => script.replace(/(\n\s*(· |all_goals )?sorry)+$/, "");

function drawRow(row: Row, listId: number): HTMLElement {
  const act = (kind: RowAction) => send({ kind, listId, name: row.name, module: row.module });
  const button = (kind: RowAction, className: string, title: string, ...content: (Node | string)[]) => {
    const node = element("button", className, ...content);
    node.title = node.ariaLabel = title;
    node.addEventListener("click", (event) => {
      if (event.detail <= 1) act(kind);
    });
    return node;
  };

  const item = element(
    "li",
    "row",
    element(
      "div",
      "title",
      element("span", "name code", row.name),
      button("define", "tool", "Go to Definition (F12)", icon("go-to-file")),
      button("copy", "tool", "Copy Name (C)", icon("copy")),
    ),
    element(
      "div",
      "signature code",
      ...pieces(row.name, row.signature).map(({ text, implicit }) =>
        element("span", implicit ? "implicit" : "", ...coloured(text)),
      ),
    ),
  );
  if (row.doc) item.append(docstring(row.doc));
  item.append(element("div", "module", row.module));
  const { tactic } = row;
  if (tactic) {
    const title = `Insert ${tactic.text}: ${tactic.outcome} (Enter)`;
    const label = [icon(tactic.icon), element("span", "code", withoutPlaceholders(tactic.text))];
    item.append(
      element(
        "div",
        "use",
        button("insert", tactic.icon === "check" ? "insert closes" : "insert", title, ...label),
        element("span", "outcome", tactic.outcome),
      ),
    );
  } else if (row.canImport) {
    item.append(
      element(
        "div",
        "use",
        button("import", "insert", `Import ${row.module} (Enter)`, icon("add"), "Add import"),
      ),
    );
  }

  const keys: Record<string, RowAction> = {
    Enter: tactic ? "insert" : row.canImport ? "import" : "define",
    F12: "define",
    c: "copy",
  };
  item.addEventListener("keydown", (event) => {
    const action = keys[event.key];
    const copiesSelection = event.key === "c" && getSelection()?.isCollapsed === false;
    if (!action || event.target !== item || copiesSelection) return;
    event.preventDefault();
    if (!event.repeat) act(action);
  });
  // Not tied to :focus, or a row would change its height between the press of a button and its release.
  item.addEventListener("focus", () => {
    for (const other of rows()) other.classList.toggle("open", other === item);
  });
  item.dataset.name = row.name;
  item.ariaLabel = `${row.name}: ${row.signature}`;
  return item;
}

const rows = () => [...list.children] as HTMLElement[];
const focusedRow = () => document.activeElement?.closest<HTMLElement>(".row") ?? undefined;

/** Tab stops at one row and its buttons; the arrow keys move between rows. */
function makeTabStop(stop: HTMLElement | undefined): void {
  for (const row of rows()) {
    for (const node of [row, ...row.querySelectorAll<HTMLElement>("button, a")])
      node.tabIndex = row === stop ? 0 : -1;
  }
}

let drawnNames = "";

function draw(state: PanelState): void {
  const focused = document.hasFocus() ? focusedRow()?.dataset.name : undefined;
  byId("goal").replaceChildren(...coloured(state.heading));
  byId("notice").textContent = state.notice;
  list.replaceChildren(...state.rows.map((row) => drawRow(row, state.listId)));
  const again = rows().find((row) => row.dataset.name === focused);
  makeTabStop(again ?? rows()[0]);
  again?.focus();
  const names = state.rows.map((row) => row.name).join(" ");
  if (names !== drawnNames && !again) scrollTo(0, 0);
  drawnNames = names;
}

list.addEventListener("focusin", () => makeTabStop(focusedRow()));

document.addEventListener("keydown", (event) => {
  const stops = [query, ...rows()];
  const at = stops.indexOf(focusedRow() ?? query);
  const moves: Record<string, number> =
    at === 0
      ? { ArrowDown: 1, Enter: 1 }
      : { ArrowDown: at + 1, ArrowUp: at - 1, Home: 1, End: stops.length - 1, Escape: 0 };
  const next = stops[moves[event.key] ?? -1];
  if (!next || event.isComposing) return;
  event.preventDefault();
  next.focus();
});

// The second click of a double click would act again, or on a row that has moved there since, and would
// take the focus back from the editor.
let onButton = false;
document.addEventListener("mousedown", (event) => {
  if (event.detail <= 1) onButton = (event.target as Element).closest("button") !== null;
  else if (onButton) event.preventDefault();
});

window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  if (data.kind === "state") {
    draw(data.state);
  } else if (data.kind === "busy") {
    list.ariaBusy = String(data.busy);
    byId("progress").classList.toggle("busy", data.busy);
  } else if (data.kind === "input") {
    box.configure(data.settings);
  } else {
    query.focus();
    query.select();
  }
});

send({ kind: "ready", query: query.value });
