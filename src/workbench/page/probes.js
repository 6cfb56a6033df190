// Trial runs of a rule, which tell the page what can be offered without its failing.

/** @import { App, Field, Reply, Rule, Setting, Value } from "./types.js" */
/** @import { InputNode } from "./settings.js" */

import { baseRequest, withValue } from "./settings.js";
import { initialValue, isSame, parseValue, replaceAt } from "./values.js";

/**
 * For each cell, its figures, or null if it fails. The whole is null if it took too much work.
 * @typedef {((number | null)[] | null)[] | null} Probed
 */

const MAX_ITEMS = 12;
const MAX_CANDIDATES = 60;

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

/**
 * An item to add to a list: a copy of its last, or the nearest thing on which the rule does not fail.
 * @param {App} app
 * @param {Rule} rule
 * @param {InputNode} list
 * @param {Field} item
 * @returns {Promise<Value>}
 */
export async function newItem(app, rule, list, item) {
  const parts = list.value.kind === "group" ? list.value.parts : [];
  const copy = parts.at(-1) ?? initialValue(item);
  const others = variations(item, copy).filter((one) => !parts.some((part) => isSame(one, part)));
  const candidates = [copy, ...others].slice(0, MAX_CANDIDATES);
  const questions = candidates.map((each) =>
    trial(app, rule, withValue(rule, app, list, { kind: "group", parts: [...parts, each] })),
  );
  const body = { questions, figures: ["yes"], stopsWhenSound: true };
  /** @type {Reply<Probed[]>} */
  const { answer } = await app.call("probe", body);
  return candidates[answer?.findIndex((cells) => !cells || cells[0]) ?? 0] ?? copy;
}

/**
 * The values that differ from `value` in one place, each place taking its turn.
 * @param {Field} field
 * @param {Value} value
 * @returns {Value[]}
 */
function variations({ shape }, value) {
  const parse = (/** @type {unknown} */ text) => parseValue(shape, String(text));
  const now = value.kind === "plain" ? Number(value.text) || 0 : 0;
  switch (shape.kind) {
    case "whole":
      return [1, -1, 2, -2, 3, -3, 5, -5, 10, -10]
        .map((step) => now + step)
        .filter((number) => number >= (shape.low ?? number) && number <= (shape.high ?? number))
        .map(parse);
    case "yes_no":
      return ["no", "yes"].map(parse);
    case "choice":
      return shape.choices.slice(0, MAX_CANDIDATES).map(({ text }) => parse(text));
    case "record": {
      const byField = (value.kind === "group" ? value.parts : []).map((part, at) =>
        variations(shape.fields[at], part)
          .filter((changed) => !isSame(changed, part))
          .map((changed) => replaceAt(value, [at], changed)),
      );
      const rounds = Array.from({ length: MAX_CANDIDATES }, (_, round) =>
        byField.flatMap((all) => all.slice(round, round + 1)),
      );
      return [...shape.presets.map(({ text }) => parse(text)), ...rounds.flat()];
    }
    default:
      return [];
  }
}
