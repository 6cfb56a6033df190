// Applies settings to a rule's inputs, and builds the request body from them.

/** @import { App, Field, FieldKind, Question, Rule, Setting, Value } from "./types.js" */

import {
  initialValue,
  isSame,
  parseValue,
  replaceAt,
  formatValue,
  respell,
  splitTopLevel,
} from "./values.js";

/**
 * A parameter, or a field or item of one however deep. Items count from 1, as in `attackers.1.vbu`.
 * @typedef {object} InputNode
 * @property {string} name
 * @property {string} label
 * @property {number[]} path
 * @property {Field} field
 * @property {Value} value
 * @property {boolean} isInList The command line has no name for it, so it is given in a call.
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
 * @param {Field[]} inputs
 * @param {Value} all
 */
function flattenInputs(inputs, all) {
  return partsOf(all).flatMap((value, at) => {
    const field = inputs[at];
    const { name, label } = field;
    return withDescendants({ name, label, path: [at], field, value, isInList: false });
  });
}

/**
 * @param {InputNode} owner
 * @returns {InputNode[]}
 */
function withDescendants(owner) {
  return [owner, ...childrenOf(owner).flatMap(withDescendants)];
}

/**
 * A record's fields, or a list's items.
 * @param {InputNode} owner
 * @returns {InputNode[]}
 */
export function childrenOf({ name, label, path, field: { shape }, value: whole, isInList }) {
  return partsOf(whole).flatMap((value, at) => {
    const place = { path: [...path, at], value, isInList: isInList || shape.kind === "list" };
    if (shape.kind === "list")
      return {
        ...place,
        name: `${name}.${at + 1}`,
        label: `${label} ${at + 1}`,
        field: shape.item,
      };
    if (shape.kind !== "record") return [];
    const field = shape.fields[at];
    return { ...place, name: `${name}.${field.name}`, label: `${label}: ${field.label}`, field };
  });
}

/** @param {Value} value */
function partsOf(value) {
  return value.kind === "group" ? value.parts : [];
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
export function withValue(rule, { settings, with: houseRules }, place, value) {
  // The command line has no name for an item, so its whole list is set.
  const { places } = applySettings(rule, settings);
  const owner = places.findLast(({ name, isInList }) => !isInList && isWithin(place.name, name));
  if (!owner) return settings;
  const whole = replaceAt(owner.value, place.path.slice(owner.path.length), value);
  const rest = settings.filter(([name]) => !isWithin(name, owner.name));
  const without = applySettings(rule, rest).places.find(({ name }) => name === owner.name);
  const isRedundant = houseRules.length === 0 && without && isSame(without.value, whole);
  return isRedundant ? rest : [...rest, [owner.name, formatValue(owner.field.shape, whole)]];
}

/**
 * The fields common to every query. `swept` are settings with several values.
 * @param {App} bench
 * @param {Rule} rule
 * @param {Setting[]} swept
 */
export function baseRequest({ question }, rule, swept = []) {
  const unset = rule.inputs.filter(
    (input) => input.default === null && !question.settings.some(([name]) => name === input.name),
  );
  /** @type {Setting[]} */
  const given = [
    ...unset.map((input) => /** @type {Setting} */ ([input.name, input.start])),
    ...question.settings.map((setting) => respelt(rule, setting)),
  ];
  const fixed = given.filter(([name]) => !swept.some(([owner]) => isWithin(name, owner)));
  const settings = [...fixed, ...swept];
  const isSet = (/** @type {Field} */ input) =>
    settings.some(([name]) => isWithin(name, input.name));
  const inLists = applySettings(rule, fixed).places.filter(({ isInList }) => isInList);
  const needsCall =
    rule.inputs.some((input) => isSet(input) && containsPool(input)) ||
    inLists.some((place) => settings.some(([name]) => name === place.name));
  return {
    play: rule.decisions?.length ? question.play : [],
    ...(needsCall ? asCall(rule, fixed, swept, isSet) : { rule: rule.name, settings }),
  };
}

/**
 * An address may spell a value as the form shows it.
 * @param {Rule} rule
 * @param {Setting} setting
 * @returns {Setting}
 */
function respelt(rule, [name, text]) {
  const place = applySettings(rule, []).places.find((known) => known.name === name);
  return [name, place ? respell(place.field.shape, text) : text];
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
 * A setting may neither roll dice nor name a list's item, so those are given in a call. What is
 * swept becomes a free name.
 * @param {Rule} rule
 * @param {Setting[]} fixed
 * @param {Setting[]} swept
 * @param {(input: Field) => boolean} isSet
 */
function asCall(rule, fixed, swept, isSet) {
  const { places, others } = applySettings(rule, [
    ...fixed,
    ...swept.map(([name]) => /** @type {Setting} */ ([name, freeName(name)])),
  ]);
  const given = places.filter(({ path, field }) => path.length === 1 && isSet(field));
  const call = given.map(({ name, field, value }) => `${name}: ${formatValue(field.shape, value)}`);
  const free = swept.map(([name, values]) => {
    const shape = places.find((place) => place.name === name)?.field.shape;
    return [freeName(name), qualifyWords(shape, values)];
  });
  return {
    rule: `${rule.name}(${call.join(", ")})`,
    settings: [...others, ...free],
  };
}

/**
 * What a swept input is called in a request that is a call.
 * @param {string} name
 */
export function freeName(name) {
  return name.replaceAll(".", "_");
}

/**
 * A free name has no type, so its words must name their enum.
 * @param {FieldKind | undefined} shape
 * @param {string} values
 */
function qualifyWords(shape, values) {
  if (shape?.kind !== "choice") return values;
  const known = shape.choices.map(({ text }) => text);
  const words = values.trim() === "all" ? known : (splitTopLevel(values) ?? [values]);
  const isBare = (/** @type {string} */ word) => known.includes(word) && !/^\d|^[^"]*\./.test(word);
  return words.map((word) => (isBare(word) ? `${shape.name}.${word}` : word)).join(", ");
}
