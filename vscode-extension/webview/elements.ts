/** Parts of the page. Their text goes into text nodes. */
import { highlight } from "./signature";

export function element<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

export const coloured = (code: string) =>
  highlight(code).map(({ kind, text }) => element("span", kind, text));
