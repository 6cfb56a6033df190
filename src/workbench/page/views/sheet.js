// The quick-reference sheet, in a frame of its own so that it looks and prints as its file does.

/** @import { App, Reply } from "../types.js" */

import { download, h } from "../dom.js";
import { diagnosticList } from "../mistakes.js";

/** The CSP forbids inline styles, so they are applied to the frame after it loads. */
const STYLE = /<style>(.*?)<\/style>/s;

/** Changing a frame's `srcdoc` adds a history entry, so each version gets a new frame. */
let shown = { html: "", count: 0 };

/** @param {App} app */
export function sheet(app) {
  /** @type {Reply<{ html: string, file: string }> | null} */
  const reply = app.ask("sheet", {});
  if (!reply?.answer) return h("div", { role: "alert" }, diagnosticList(reply?.mistakes ?? []));
  const { html, file } = reply.answer;
  if (html !== shown.html) shown = { html, count: shown.count + 1 };
  const frame = h("iframe.sheet", {
    id: `sheet-${shown.count}`,
    title: "The quick-reference sheet",
    sandbox: "allow-same-origin allow-modals",
    srcdoc: html.replace(STYLE, ""),
    onload: (event) => styleFrame(event.target, STYLE.exec(html)?.[1] ?? ""),
  });
  const print = () => document.querySelector("iframe")?.contentWindow?.print();
  return [
    h(
      "div.actions",
      {},
      h("button.main", { id: "print", onclick: print }, "Print"),
      h(
        "button.quiet",
        { id: "save-sheet", onclick: () => download(file, html) },
        `Download ${file}`,
      ),
    ),
    frame,
  ];
}

/**
 * Gives a frame its styles, and keeps it as tall as what it holds.
 * @param {HTMLIFrameElement} frame
 * @param {string} css
 */
function styleFrame(frame, css) {
  const inner = /** @type {typeof globalThis} */ (/** @type {unknown} */ (frame.contentWindow));
  const styles = new inner.CSSStyleSheet();
  styles.replaceSync(css);
  inner.document.adoptedStyleSheets = [styles];
  // In a `srcdoc` frame, a link to an entry would load the workbench's own address.
  for (const link of inner.document.querySelectorAll('a[href^="#"]')) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      inner.document.getElementById(link.getAttribute("href")?.slice(1) ?? "")?.scrollIntoView();
    });
  }
  const root = inner.document.documentElement;
  new ResizeObserver(() => (frame.style.height = `${root.offsetHeight + 2}px`)).observe(root);
}
