// Finds out whether the rules accept a question, by rolling it once out of sight.

/** @import { App, FieldKind, Reply, Roll, Rule, Setting, Value } from "./types.js" */

import { baseRequest } from "./settings.js";
import { replaceAt } from "./values.js";

/** A game is solved before it is rolled, but what is wrong with a question is found before that. */
const GAME_PATIENCE_MS = 800;
const MAX_STEPS = 3;
const MAX_VARIATIONS = 12;

/**
 * The roll's reply, or null if a game takes too long.
 * @param {App} app
 * @param {Rule} rule
 * @param {Setting[]} settings
 * @param {string} [of]
 * @returns {Promise<Reply<Roll> | null>}
 */
export async function trialRoll(app, rule, settings, of) {
  const body = baseRequest({ ...app, question: { ...app.question, settings } }, rule);
  const work = new AbortController();
  const reply = await new Promise((resolve) => {
    app.call("roll", { ...body, of, seed: "1" }, work.signal).then(resolve);
    if (rule.isGame) setTimeout(resolve, GAME_PATIENCE_MS, null);
  });
  work.abort();
  return reply;
}

/**
 * The first settings that the rules do not fail on, or else the very first.
 * @param {App} app
 * @param {Rule} rule
 * @param {Setting[][]} candidates
 */
export async function firstAccepted(app, rule, candidates) {
  for (const settings of candidates) {
    const reply = await trialRoll(app, rule, settings);
    if (!reply?.mistakes && !reply?.answer.failure) return settings;
  }
  return candidates[0];
}

/**
 * Values that differ from `value` in one number or word, for a list that allows no two the same.
 * @param {FieldKind} shape
 * @param {Value} value
 */
export function variations(shape, value) {
  const steps = Array.from({ length: MAX_STEPS }, (_, at) => at + 1);
  return steps.flatMap((step) => movedBy(step, shape, value)).slice(0, MAX_VARIATIONS);
}

/**
 * @param {number} step
 * @param {FieldKind} shape
 * @param {Value} value
 * @returns {Value[]}
 */
function movedBy(step, shape, value) {
  if (value.kind === "group") {
    return (shape.kind === "record" ? shape.fields : []).flatMap((field, at) =>
      movedBy(step, field.shape, value.parts[at]).map((part) => replaceAt(value, [at], part)),
    );
  }
  if (value.kind === "plain" && shape.kind === "choice") {
    const at = shape.choices.findIndex(({ text }) => text === value.text);
    return [{ kind: "plain", text: shape.choices[(at + step) % shape.choices.length].text }];
  }
  if (value.kind !== "plain" || shape.kind !== "whole") return [];
  const up = Number(value.text) + step;
  return [{ kind: "plain", text: String(up <= (shape.high ?? Infinity) ? up : up - 2 * step) }];
}
