// Tables of figures, and the bars and wording that go in them.

/** @import { Child } from "./types.js" */

import { h } from "./dom.js";

/**
 * A table that scrolls sideways if it must. The first cell of each row is its heading.
 * @param {string} label
 * @param {Child[]} headings
 * @param {(Child | Child[])[][]} rows A cell may be a whole `td`.
 */
export function table(label, headings, rows, className = "plain") {
  const cell = (/** @type {Child | Child[]} */ content) =>
    content instanceof HTMLTableCellElement ? content : h("td", {}, content);
  const head = headings.map((heading) => h("th", { scope: "col" }, heading));
  const body = rows.map(([first, ...rest]) =>
    h("tr", {}, h("th", { scope: "row" }, first), rest.map(cell)),
  );
  return h(
    "div.table",
    { role: "group", "aria-label": label, tabindex: 0 },
    h(`table.${className}`, {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)),
  );
}

/** A cell of words, among cells of figures. @param {...(Child | Child[])} content */
export function wordsCell(...content) {
  return h("td.words", {}, ...content);
}

/** A picture of a figure that stands beside it. @param {number} share From 0 to 1. */
export function bar(share) {
  return h("progress.bar", { value: share || 0, "aria-hidden": "true" });
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string} text */
export function capitalised(text) {
  return text.replace(/^\p{Ll}/u, (letter) => letter.toUpperCase());
}
