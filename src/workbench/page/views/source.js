// The module's text, coloured, with any diagnostics under their lines.

/** @import { App, Reply, Source } from "../types.js" */

import { h } from "../dom.js";
import { diagnosticList } from "../mistakes.js";

/** @param {App} app */
export function source(app) {
  /** @type {Reply<Source> | null} */
  const reply = app.ask("source", { module: app.question.module });
  if (!reply?.answer) return h("div", { role: "alert" }, diagnosticList(reply?.mistakes ?? []));
  const { file, lines, isComplete, mistakes: all } = reply.answer;
  const own = all.filter(
    (diagnostic) => diagnostic.file === file && (diagnostic.line ?? Infinity) <= lines.length,
  );
  const rows = lines.map((pieces, at) => {
    const here = own.filter(({ line }) => line === at + 1);
    const text = h(
      "code",
      {},
      pieces.map(([shade, piece]) => (shade ? h(`span.${shade}`, {}, piece) : piece)),
    );
    return h(
      here.length > 0 ? `li.${here[0].severity}` : "li",
      {},
      text,
      diagnosticList(here, () => null),
    );
  });
  return [
    h("h2", {}, file),
    diagnosticList(all.filter((diagnostic) => !own.includes(diagnostic))),
    h("ol.source", { tabindex: 0, "aria-label": `The text of ${file}` }, rows),
    !isComplete && h("p.note", {}, "The rest of this file is too long to show here."),
  ];
}
