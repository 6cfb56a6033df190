// The quick-reference sheet, in a frame of its own so that it looks as its file does.
//
// A frame cannot break across pages, so what is printed is a copy in a shadow root: see print.css.

/** @import { App, Reply } from "../types.js" */

import { download, h } from "../dom.js";
import { diagnosticList } from "../mistakes.js";

/** The CSP forbids inline styles, so they are applied to the frame after it loads. */
const STYLE = /<style>(.*?)<\/style>/s;

/** The sheet's own colours are for paper. */
const DARK = `@media screen and (prefers-color-scheme: dark) {
  :root {
    color-scheme: dark;
    --ink: #e9e4da; --soft: #b5afa4; --accent: #f0a08c;
    --band: #292d31; --line: #565a5e; --mark: #57481a;
  }
  html { background: #1d2125; }
  h2 { background: #7a2218; }
  .flag { color: #1d2125; }
}`;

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
    sandbox: "allow-same-origin",
    srcdoc: html.replace(STYLE, ""),
    onload: (event) => {
      const css = STYLE.exec(html)?.[1] ?? "";
      styleFrame(event.target, css + DARK);
      copyForPrinting(event.target, css);
    },
  });
  return [
    h(
      "div.actions",
      {},
      h("button.main", { id: "print", onclick: () => print() }, "Print"),
      h(
        "button.quiet",
        { id: "save-sheet", onclick: () => download(file, html) },
        `Download ${file}`,
      ),
    ),
    frame,
    h("div.printed-sheet", { id: `printed-sheet-${shown.count}` }),
  ];
}

/**
 * @param {HTMLIFrameElement} frame
 * @param {string} css
 */
function copyForPrinting({ contentDocument, nextElementSibling: holder }, css) {
  if (!contentDocument || !holder) return;
  const root = holder.shadowRoot ?? holder.attachShadow({ mode: "open" });
  const styles = new CSSStyleSheet();
  styles.replaceSync(css.replaceAll(":root", ":host"));
  root.adoptedStyleSheets = [styles];
  root.replaceChildren(document.importNode(contentDocument.documentElement, true));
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
