// The designer's own files, and then the library.

/** @import { App, Child, Library, ModuleEntry, Question, Reply } from "./types.js" */

import { BLANK, link } from "./address.js";
import { ownGames } from "./desk.js";
import { h, textBox } from "./dom.js";
import { deleteFile, downloadFile } from "./files/actions.js";
import { isRuleFile, isSpreadsheet } from "./files/contents.js";
import { openButton } from "./files/opening.js";
import { gameFromSpreadsheet, newGame } from "./files/starters.js";
import { diagnosticList, withInlineCode } from "./mistakes.js";
import { matches } from "./search.js";

let searchText = "";
/** @type {Reply<Library> | null} It never changes, so it is asked for once. */
let library = null;

/** @param {App} app */
export function catalogue(app) {
  // A search lasts only as long as its box.
  if (!document.getElementById("seek")) searchText = "";
  if (!library?.answer) library = app.ask("library", {});
  /** @type {(label: string, entries: ModuleEntry[]) => ModuleEntry[]} */
  const found = (label, entries) =>
    entries.filter(({ module, title, words }) =>
      matches(searchText, [label, module, title, words].join(" ")),
    );
  const own = [
    ...found("", ownGames(app)).map((entry) => ownCard(app, entry)),
    ...app.files
      .paths()
      .filter((x) => !isRuleFile(x) && matches(searchText, x))
      .map((x) => dataCard(app, x)),
  ];
  const groups = (library?.answer?.groups ?? []).map(({ label, modules }) => {
    const cards = found(label, modules).map((entry) => h("li", {}, gameLink(app, entry)));
    return cards.length > 0 && h("section", {}, h("h3", {}, label), h("ul.cards", {}, cards));
  });
  const isEmpty = own.length === 0 && !groups.some(Boolean);
  return h(
    "div.catalogue",
    { id: "catalogue" },
    h("div.catalogue-heading", {}, h("h2", {}, "Choose a game"), searchBox(app)),
    (own.length > 0 || !searchText) && ownSection(app, own),
    groups,
    h(
      "div",
      { role: "status" },
      Boolean(searchText) && isEmpty && h("p.note", {}, "No game has those words."),
    ),
    diagnosticList(library?.mistakes ?? []),
  );
}

/** @param {App} app */
function searchBox(app) {
  const onSearch = (/** @type {string} */ text) => {
    searchText = text;
    app.redraw();
  };
  const box = textBox("seek", searchText, onSearch, {
    type: "search",
    "aria-label": "Find a game",
    placeholder: "Find a game",
  });
  box.onkeydown = ({ key }) => {
    const first = /** @type {HTMLElement | null} */ (document.querySelector(".cards a"));
    if (key === "Enter" && searchText) first?.click();
  };
  return box;
}

/**
 * @param {App} app
 * @param {Child[]} cards
 */
function ownSection(app, cards) {
  const { folder } = app;
  const inFolder = folder ? ` Rule files that you save in ${folder.name} appear here too.` : "";
  const none = `Start a game, or drop rule files and spreadsheets anywhere on this page.${inFolder}`;
  return h(
    "section.own",
    { id: "own-files" },
    h(
      "div.actions",
      {},
      h("h3", {}, "Your files"),
      h("button.plain", { id: "new-game", onclick: () => newGame(app) }, "New game"),
      openButton(app),
    ),
    cards.length > 0 ? h("ul.cards", {}, cards) : h("p.empty", {}, none),
    folder?.isComplete === false &&
      h("p.note", {}, "This folder is too large to list in full. Serve a smaller one."),
  );
}

/**
 * @param {App} app
 * @param {ModuleEntry} entry
 * @param {Partial<Question>} question
 */
function gameLink(app, { module, title, summary }, question = { module }) {
  return link(
    app,
    { ...BLANK, ...question },
    {},
    h("strong", {}, title),
    h("span", {}, withInlineCode(summary)),
  );
}

/**
 * @param {App} app
 * @param {ModuleEntry} entry
 */
function ownCard(app, entry) {
  const { module: path, bases } = entry;
  const isKeptHere = app.files.paths().includes(path) && !app.files.served.includes(path);
  // One that was typed in the House rules view goes back there.
  const isHouseRule = isKeptHere && bases.length === 1;
  const question = isHouseRule ? { module: bases[0], with: [path], view: "house" } : undefined;
  const summary =
    entry.summary || (bases.length > 0 ? `A house rule for ${bases.join(" and ")}.` : "");
  return h(
    "li",
    {},
    gameLink(app, { ...entry, summary }, question),
    fileRow(app, path, isKeptHere),
  );
}

/**
 * @param {App} app
 * @param {string} path
 */
function dataCard(app, path) {
  const start = () => gameFromSpreadsheet(app, path);
  return h(
    "li",
    {},
    h(
      "div.data",
      {},
      h("strong", {}, isSpreadsheet(path) ? "Spreadsheet" : "Snapshots"),
      isSpreadsheet(path) &&
        h(
          "button.quiet",
          { "aria-label": `Start a game from ${path}`, onclick: start },
          "Start a game from it",
        ),
    ),
    fileRow(app, path, true),
  );
}

/**
 * @param {App} app
 * @param {string} path
 * @param {boolean} isKeptHere
 */
function fileRow(app, path, isKeptHere) {
  /** @type {(verb: string, act: (app: App, path: string) => void) => Child} */
  const button = (verb, act) =>
    isKeptHere &&
    h("button.quiet", { "aria-label": `${verb} ${path}`, onclick: () => act(app, path) }, verb);
  return h(
    "div.file-row",
    {},
    h("code", {}, path),
    button("Download", downloadFile),
    button("Delete", deleteFile),
  );
}
