/** A docstring as Markdown. It is a stranger's text, so it may load nothing and run nothing. */
import MarkdownIt from "markdown-it";

const markdown = new MarkdownIt({ html: false }).disable("image");
// The editor asks before it opens a site that the user has not trusted.
markdown.validateLink = (url) => /^https?:\/\//i.test(url);

export function docstring(doc: string): HTMLElement {
  const node = document.createElement("div");
  node.className = "doc";
  node.innerHTML = markdown.render(doc.trim()).trim();
  for (const link of node.querySelectorAll("a")) link.title = link.href;
  return node;
}
