// Renders diagnostics, each with its location and help.

/** @import { Child, Diagnostic } from "./types.js" */

import { h } from "./dom.js";

/**
 * @param {Diagnostic[]} all
 * @param {(diagnostic: Diagnostic) => Child} renderLocation
 */
export function diagnosticList(all, renderLocation = fileLocation) {
  const items = all.map((diagnostic) =>
    h(
      `li.mistake.${diagnostic.severity}`,
      {},
      h(
        "p.message",
        {},
        withInlineCode(diagnostic.message.replace(/^\p{Ll}/u, (letter) => letter.toUpperCase())),
      ),
      renderLocation(diagnostic),
      [...diagnostic.notes, diagnostic.help].map(
        (remark) => remark && h("p", {}, withInlineCode(remark)),
      ),
    ),
  );
  return all.length > 0 && h("ul.mistakes", {}, items);
}

/** @param {Diagnostic} mistake */
export function fileLocation({ file, line, cell, excerpt }) {
  // A setting or an expression is a virtual file, whose name would mean nothing to the user.
  const isFile = /\.(wgr|csv|tsv|tab|txt|md|xlsx|xlsm|ods)$/i.test(file ?? "");
  const where = isFile && h("span", {}, `${file}, ${cell ? `cell ${cell}` : `line ${line}`}`);
  return excerpt !== null && h("p.place", {}, where, h("code", {}, excerpt));
}

/**
 * Renders backtick spans as `<code>`.
 * @param {string} text
 */
export function withInlineCode(text) {
  return text.split("`").map((piece, at) => (at % 2 ? h("code", {}, piece) : piece));
}

/** @param {Diagnostic[]} all */
export function hasError(all) {
  return all.some(({ severity }) => severity === "error");
}
