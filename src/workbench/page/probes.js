// Trial runs of a rule, which tell the page what can be offered without its failing.

/** @import { App, Reply, Rule, Setting } from "./types.js" */

import { baseRequest } from "./settings.js";

/**
 * For each cell, its figures, or null if it fails. The whole is null if it took too much work.
 * @typedef {((number | null)[] | null)[] | null} Probed
 */

const MAX_ITEMS = 12;

/** @type {{ rule?: Rule, lengths: number[] }} */
let known = { lengths: [] };

/**
 * What a trial run needs to know of the rule under these settings.
 * @param {App} app
 * @param {Rule} rule
 * @param {Setting[]} settings
 * @param {Setting[]} swept
 */
export function trial(app, rule, settings, swept = []) {
  const request = baseRequest({ ...app, question: { ...app.question, settings } }, rule, swept);
  return { rule: request.rule, settings: request.settings };
}

/**
 * How many items each list in the result is sure to have.
 * @param {App} app
 * @param {Rule} rule
 */
export function probedLengths(app, rule) {
  if (rule.lists.length === 0) return [];
  const numbers = Array.from({ length: MAX_ITEMS }, (_, at) => at + 1);
  const figures = rule.lists.flatMap(({ list }) => numbers.map((n) => `${list}.len() >= ${n}`));
  const questions = [trial(app, rule, app.question.settings)];
  /** @type {Reply<Probed[]> | null} */
  const reply = app.ask("probe", { rule: rule.name, questions, figures }, "lengths");
  const chances = reply?.answer?.[0]?.[0];
  const isSure = (/** @type {number} */ at) => (chances?.[at] ?? 0) > 1 - 1e-9;
  const count = (/** @type {number} */ list) =>
    numbers.filter((n) => isSure(list * MAX_ITEMS + n - 1)).length;
  // While the inputs fail, the last answer stands.
  if (chances && !app.isStale("lengths"))
    known = { rule, lengths: rule.lists.map((_, at) => count(at)) };
  return known.rule === rule ? known.lengths : [];
}
