// The front page: the designer's own files, and then the library.

/** @import { App, Files, Library, ModuleEntry, Reply } from "./types.js" */

import { BLANK, link } from "./address.js";
import { h, textBox } from "./dom.js";
import { diagnosticList, withInlineCode } from "./mistakes.js";

let searchText = "";

/**
 * @param {App} app
 * @param {Files | null} files
 */
export function catalogue(app, files) {
  /** @type {Reply<Library> | null} */
  const library = app.ask("library", {});
  const groups = [
    { label: "Your games", modules: files?.files ?? [] },
    ...(library?.answer?.groups ?? []),
  ];
  const sections = groups.map(({ label, modules }) => moduleGroup(app, label, modules));
  const onSearch = (/** @type {string} */ text) => {
    searchText = text;
    app.redraw();
  };
  const none = `There are no rule files in ${files?.folder} yet. \`wgr new skirmish\` starts one, and it will appear here.`;
  return h(
    "div.catalogue",
    { id: "catalogue" },
    h(
      "div.heading",
      {},
      h("h1", { id: "title", tabindex: -1 }, "Choose a game"),
      h(
        "p.prose",
        {},
        "See the exact odds of any rule, roll it, map it across matchups, or try a house rule.",
      ),
      textBox("seek", searchText, onSearch, {
        type: "search",
        "aria-label": "Find a game",
        placeholder: "Find a game",
      }),
    ),
    files?.files.length === 0 && !searchText && h("p.note", {}, withInlineCode(none)),
    files?.isComplete === false &&
      h("p.note", {}, "This folder is too large to list in full. Serve a smaller one."),
    sections,
    Boolean(searchText) &&
      !sections.some(Boolean) &&
      h("p.note", { role: "status" }, "No game has those words."),
    diagnosticList(library?.mistakes ?? []),
  );
}

/**
 * @param {App} app
 * @param {string} label
 * @param {ModuleEntry[]} modules
 */
function moduleGroup(app, label, modules) {
  const words = searchText.toLowerCase().split(/\s+/);
  const found = modules.filter((each) => {
    const haystack = [label, each.module, each.title, each.summary].join(" ").toLowerCase();
    return words.every((word) => haystack.includes(word));
  });
  const cards = found.map(({ module, title, summary }) =>
    h(
      "li",
      {},
      link(
        app,
        { ...BLANK, module },
        {},
        h("strong", {}, title),
        h("span", {}, withInlineCode(summary)),
      ),
    ),
  );
  return found.length > 0 && h("section", {}, h("h2", {}, label), h("ul.cards", {}, cards));
}
