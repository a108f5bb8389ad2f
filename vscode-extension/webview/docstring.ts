/**
 * A docstring as Markdown. It is a stranger's text, so it may load nothing and run nothing: the page is
 * built from the parser's tokens, with no attribute but a link's address, and all else is text.
 */
import MarkdownIt from "markdown-it";
import { coloured, element } from "./elements";

const markdown = new MarkdownIt({ html: false }).disable("image");
// The editor asks before it opens a site that the user has not trusted.
markdown.validateLink = (url) => /^https?:\/\//i.test(url);

type Token = ReturnType<typeof markdown.parse>[number];

function leaf({ type, tag, content }: Token): Node | string {
  if (type === "code_inline") return element("code", "", content);
  if (tag === "code") return element("pre", "code", ...coloured(content.trimEnd()));
  if (type === "softbreak") return " ";
  return tag ? document.createElement(tag) : content;
}

export function docstring(doc: string): HTMLElement {
  const root = element("div", "doc");
  let parent: HTMLElement = root;
  for (const token of markdown.parse(doc.trim(), {}).flatMap((block) => block.children ?? [block])) {
    if (token.hidden) continue;
    if (token.nesting === 0) parent.append(leaf(token));
    else if (token.nesting < 0) parent = parent.parentElement ?? root;
    else parent = parent.appendChild(document.createElement(token.tag));
    if (token.nesting > 0 && parent instanceof HTMLAnchorElement) {
      parent.href = parent.title = String(token.attrGet("href"));
    }
  }
  return root;
}
