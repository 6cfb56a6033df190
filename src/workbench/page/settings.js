// Applies settings to a rule's inputs, and builds the request body from them.

/** @import { App, Field, Question, Rule, Setting, Value } from "./types.js" */

import { initialValue, isSame, parseValue, replaceAt, formatValue } from "./values.js";

/**
 * Something that a setting can name: a parameter, or a field of one however deep.
 * @typedef {{ name: string, label: string, path: number[], field: Field, value: Value }} InputNode
 */

/**
 * Each parameter's value after the settings, and the settings that the form has no control for.
 * @param {Rule} rule
 * @param {Setting[]} settings
 */
export function applySettings(rule, settings) {
  /** @type {Value} */
  let all = { kind: "group", parts: rule.inputs.map(initialValue) };
  /** @type {Setting[]} */
  const others = [];
  for (const [name, text] of settings) {
    const place = flattenInputs(rule.inputs, all).find((known) => known.name === name);
    if (place) all = replaceAt(all, place.path, parseValue(place.field.shape, text));
    else others.push([name, text]);
  }
  return { all, places: flattenInputs(rule.inputs, all), others };
}

/**
 * @param {Field[]} fields
 * @param {Value} whole
 * @param {InputNode} [owner]
 * @returns {InputNode[]}
 */
function flattenInputs(fields, whole, owner) {
  return (whole.kind === "group" ? whole.parts : []).flatMap((value, at) => {
    const field = fields[at];
    const name = owner ? `${owner.name}.${field.name}` : field.name;
    const label = owner ? `${owner.label}: ${field.label}` : field.label;
    const place = { name, label, path: [...(owner?.path ?? []), at], field, value };
    return [
      place,
      ...(field.shape.kind === "record" ? flattenInputs(field.shape.fields, value, place) : []),
    ];
  });
}

/**
 * The names of the settings that had a control before a rule was edited, and have none now.
 * @param {Rule | null | undefined} before
 * @param {Rule} now
 * @param {Setting[]} settings
 */
export function orphanedSettings(before, now, settings) {
  // A file that is caught half saved may lack the whole rule.
  if (before?.name !== now.name || now.inputs.length === 0) return [];
  const [old, fresh] = [before, now].map((rule) =>
    applySettings(rule, settings).others.map(([name]) => name),
  );
  return fresh.filter((name) => !old.includes(name));
}

/**
 * Whether a setting's name is `owner`, or a field of it.
 * @param {string} name
 * @param {string} owner
 */
export function isWithin(name, owner) {
  return name === owner || name.startsWith(`${owner}.`);
}

/**
 * The settings with `value` at `place`. A redundant setting is omitted, unless there is a
 * house rule, since the baseline's default may differ.
 * @param {Rule} rule
 * @param {Question} question
 * @param {InputNode} place
 * @param {Value} value
 * @returns {Setting[]}
 */
export function withValue(rule, { settings, house }, place, value) {
  const rest = settings.filter(([name]) => !isWithin(name, place.name));
  const without = applySettings(rule, rest).places.find(({ name }) => name === place.name);
  const isRedundant = house === null && without && isSame(without.value, value);
  return isRedundant ? rest : [...rest, [place.name, formatValue(place.field.shape, value)]];
}

/**
 * The fields common to every query. `swept` are settings with several values.
 * @param {App} bench
 * @param {Rule} rule
 * @param {Setting[]} swept
 */
export function baseRequest({ question }, rule, swept = []) {
  const { module, house } = question;
  const unset = rule.inputs.filter(
    (input) => input.default === null && !question.settings.some(([name]) => name === input.name),
  );
  /** @type {Setting[]} */
  const given = [
    ...unset.map((input) => /** @type {Setting} */ ([input.name, input.start])),
    ...question.settings,
  ];
  const fixed = given.filter(([name]) => !swept.some(([owner]) => isWithin(name, owner)));
  const settings = [...fixed, ...swept];
  const isSet = (/** @type {Field} */ input) =>
    settings.some(([name]) => isWithin(name, input.name));
  const needsCall = rule.inputs.some((input) => isSet(input) && containsPool(input));
  return {
    module,
    house,
    ...(needsCall ? asCall(rule, fixed, swept, isSet) : { rule: rule.name, settings }),
  };
}

/**
 * @param {Field} field
 * @returns {boolean}
 */
function containsPool({ shape }) {
  if (shape.kind === "record") return shape.fields.some(containsPool);
  return shape.kind === "list" ? containsPool(shape.item) : shape.kind === "pool";
}

/**
 * A setting may not roll dice, so a pool is given in a call. What is swept becomes a free name.
 * @param {Rule} rule
 * @param {Setting[]} fixed
 * @param {Setting[]} swept
 * @param {(input: Field) => boolean} isSet
 */
function asCall(rule, fixed, swept, isSet) {
  const free = (/** @type {string} */ name) => name.replaceAll(".", "_");
  const { places, others } = applySettings(rule, [
    ...fixed,
    ...swept.map(([name]) => /** @type {Setting} */ ([name, free(name)])),
  ]);
  const given = places.filter(({ path, field }) => path.length === 1 && isSet(field));
  const call = given.map(({ name, field, value }) => `${name}: ${formatValue(field.shape, value)}`);
  return {
    rule: `${rule.name}(${call.join(", ")})`,
    settings: [...others, ...swept.map(([name, text]) => [free(name), text])],
  };
}
