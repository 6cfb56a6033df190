// Encodes the question in the URL. URLs get bookmarked, so a key's meaning must never change.
//
// The query names the module, the rule and the settings. All else is in the fragment, where it
// cannot be taken for a parameter of the same name.

/** @import { App, Child, Question } from "./types.js" */

import { h } from "./dom.js";
import { decodePairs, encodePairs } from "./plus-signs.js";

const FRAGMENT_KEYS = /** @type {const} */ ([
  ["view", "view"],
  ["of", "of"],
  ["given", "given"],
  ["figure", "figure"],
  ["rows", "rows"],
  ["rowValues", "row-values"],
  ["columns", "columns"],
  ["columnValues", "column-values"],
  ["seed", "seed"],
  ["gameSeed", "game-seed"],
  ["side", "side"],
  ["choices", "choices"],
  ["sides", "sides"],
  ["success", "success"],
  ["cost", "cost"],
  ["points", "points"],
  ["numbers", "numbers"],
  ["pin", "pin"],
  ["file", "file"],
  ["house", "house"],
  ["files", "files"],
]);
/** These may be repeated. */
const LIST_KEYS = /** @type {const} */ (["with", "play", "without", "formula"]);

/** The question of the front page. */
export const BLANK = parseUrl({ search: "", hash: "" });

/**
 * @param {{ search: string, hash: string }} address
 * @returns {Question}
 */
export function parseUrl({ search, hash }) {
  const settings = decodePairs(search);
  /** A later key of the same name is a setting. @param {string} key */
  const take = (key) => {
    const position = settings.findIndex(([name]) => name === key);
    return position < 0 ? null : settings.splice(position, 1)[0][1];
  };
  const fragment = new URLSearchParams(decodePairs(hash));
  const rest = Object.fromEntries(FRAGMENT_KEYS.map(([name, key]) => [name, fragment.get(key)]));
  return /** @type {Question} */ ({
    module: take("module"),
    rule: take("rule"),
    settings,
    ...rest,
    ...Object.fromEntries(LIST_KEYS.map((key) => [key, fragment.getAll(key)])),
  });
}

/** @param {Question} question */
export function toUrl(question) {
  const query = encodeParams([
    ["module", question.module],
    ["rule", question.rule],
    ...question.settings,
  ]);
  const fragment = encodeParams([
    ...LIST_KEYS.flatMap((key) => question[key].map((value) => [key, value])),
    ...FRAGMENT_KEYS.map(([name, key]) => [key, question[name]]),
  ]);
  return `${location.pathname}${query && "?"}${query}${fragment && "#"}${fragment}`;
}

/** @param {(string | null)[][]} pairs */
function encodeParams(pairs) {
  const given = pairs.flatMap(([key, value]) => (value === null ? [] : [[key ?? "", value]]));
  return encodePairs(given);
}

/**
 * A link to another question, which is followed without loading the page again.
 * @param {App} app
 * @param {Partial<Question>} changes
 * @param {Record<string, string | false>} attributes
 * @param {...Child} children
 */
export function link(app, changes, attributes, ...children) {
  /** @param {MouseEvent} event */
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    app.change(changes);
  };
  return h("a", { href: toUrl({ ...app.question, ...changes }), onclick, ...attributes }, children);
}
