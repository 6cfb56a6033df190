// Changes the rule, keeping the settings and the typed question wherever they still apply.
//
// What does not apply is put aside for this visit, and comes back with a rule that it fits.

/** @import { App, Field, FieldKind, Game, Question, Reply, Rule, Setting, Value } from "./types.js" */

import { BLANK } from "./address.js";
import { applySettings, isWithin } from "./settings.js";
import { trialRoll } from "./trial-roll.js";
import { formatValue, isSame, parseValue } from "./values.js";

const EXPRESSIONS = /** @type {const} */ (["of", "given", "figure"]);
const AXES = /** @type {const} */ ([
  ["rows", "rowValues"],
  ["columns", "columnValues"],
]);

/**
 * The settings that one rule's input had.
 * @typedef {{ rule: string, input: Field, value: Value, settings: Setting[] }} KeptInput
 */
/**
 * One game's inputs, newest first, and the rest of each rule's question that did not carry over.
 * @typedef {{ inputs: KeptInput[], questions: Map<string, Partial<Question>> }} Shelf
 */

/** @type {Map<string, Shelf>} */
const shelves = new Map();

/** @param {string} module */
function shelfOf(module) {
  const shelf = shelves.get(module) ?? { inputs: [], questions: new Map() };
  shelves.set(module, shelf);
  return shelf;
}

/**
 * The question to ask of the rule `name`, in place of the one asked of `from`.
 * @param {App} app
 * @param {Rule} from
 * @param {string} name
 * @param {AbortSignal} signal
 * @returns {Promise<Partial<Question>>}
 */
export async function questionFor(app, from, name, signal) {
  const { question } = app;
  /** @type {Reply<Game>} */
  const form = await app.call("form", { rule: name }, signal);
  const to = form.answer?.rule;
  if (!to) return { rule: name };

  const shelf = shelfOf(app.files.identity(app.module));
  const inputs = withInputsOf(from, question.settings, shelf.inputs);
  const { settings: ownOthers = [], ...own } = shelf.questions.get(name) ?? {};
  const { others } = applySettings(from, question.settings);

  // Only the checker knows what a formula or an expression means.
  /** @type {(settings: Setting[], of?: string) => Promise<boolean>} */
  const checks = async (settings, of) =>
    signal.aborted || !(await trialRoll(app, to, settings, of))?.mistakes;
  /** @type {Setting[]} */
  let settings = ownOthers;
  for (const input of to.inputs) {
    const fitting = inputs.filter((kept) => fits(kept, input));
    const kept = fitting.find(({ rule }) => rule === name) ?? fitting[0];
    if (!kept) continue;
    const wider = [...settings, ...settingsFor(to, input, kept)];
    if (kept.rule === name || !hasFormula(kept.value) || (await checks(wider))) settings = wider;
  }
  for (const other of others) {
    const isNew = !settings.some(([known]) => known === other[0]);
    if (isNew && (await checks([...settings, other]))) settings = [...settings, other];
  }

  /** @type {Partial<Question>} */
  const carried = {};
  /** @type {Partial<Question>} */
  const left = { settings: others.filter((other) => !settings.includes(other)) };
  for (const key of EXPRESSIONS) {
    const text = question[key];
    if (text === null) continue;
    (!(key in own) && (await checks(settings, text)) ? carried : left)[key] = text;
  }
  const [before, now] = [applySettings(from, question.settings), applySettings(to, settings)];
  for (const [axis, values] of AXES) {
    if (question[axis] === null) continue;
    const [old, fresh] = [before, now].map(({ places }) => {
      const place = places.find((known) => known.name === question[axis]);
      return place && typeOf(place.field.shape);
    });
    const kept = { [axis]: question[axis], [values]: question[values] };
    Object.assign(!(axis in own) && old === fresh ? carried : left, kept);
  }

  if (!signal.aborted) {
    shelf.inputs = inputs;
    shelf.questions.delete(name);
    shelf.questions.set(from.name, left);
  }
  const { module, view, seed, file, files } = question;
  const general = { module, view, seed, file, files, with: question.with };
  return { ...BLANK, ...general, rule: name, settings, ...carried, ...own };
}

/**
 * `kept` with the inputs that `rule` has now. Those that would have carried over to it are replaced.
 * @param {Rule} rule
 * @param {Setting[]} all
 * @param {KeptInput[]} kept
 */
function withInputsOf(rule, all, kept) {
  const { places } = applySettings(rule, all);
  const fresh = places.flatMap(({ name, path, field, value }) => {
    const settings = all.filter(([known]) => isWithin(known, name));
    const isSet = path.length === 1 && settings.length > 0;
    return isSet ? [{ rule: rule.name, input: field, value, settings }] : [];
  });
  const isReplaced = (/** @type {KeptInput} */ old) =>
    old.rule === rule.name || rule.inputs.some((input) => fits(old, input));
  return [...fresh, ...kept.filter((old) => !isReplaced(old))];
}

/**
 * The settings as they were, unless another default would make a different unit of them.
 * @param {Rule} rule
 * @param {Field} input
 * @param {KeptInput} kept
 * @returns {Setting[]}
 */
function settingsFor(rule, input, { settings, value }) {
  const [place] = applySettings({ ...rule, inputs: [input] }, settings).places;
  return isSame(place.value, value) ? settings : [[input.name, formatValue(input.shape, value)]];
}

/**
 * @param {KeptInput} kept
 * @param {Field} input
 */
function fits(kept, input) {
  const { name, shape } = kept.input;
  if (name !== input.name || typeOf(shape) !== typeOf(input.shape)) return false;
  return isInRange(input.shape, parseValue(input.shape, formatValue(shape, kept.value)));
}

/**
 * Whether `rule` has a control that can show the setting.
 * @param {Rule} rule
 * @param {Setting} setting
 */
export function suits(rule, setting) {
  const place = applySettings(rule, [setting]).places.find(({ name }) => name === setting[0]);
  return Boolean(place && !hasFormula(place.value) && isInRange(place.field.shape, place.value));
}

/**
 * Equal for two shapes of one type, whatever their bounds.
 * @param {FieldKind} shape
 * @returns {string}
 */
function typeOf(shape) {
  if (shape.kind === "choice") return `enum ${shape.name}`;
  if (shape.kind === "list") return `[${typeOf(shape.item.shape)}]`;
  if (shape.kind !== "record") return shape.kind;
  return `(${shape.fields.map((field) => `${field.name}: ${typeOf(field.shape)}`)})`;
}

/**
 * @param {FieldKind} shape
 * @param {Value} value
 * @returns {boolean}
 */
function isInRange(shape, value) {
  if (value.kind === "group") {
    if (shape.kind === "list") return value.parts.every((x) => isInRange(shape.item.shape, x));
    const fields = shape.kind === "record" ? shape.fields : [];
    return fields.every((field, at) => isInRange(field.shape, value.parts[at]));
  }
  if (shape.kind !== "whole" || value.kind !== "plain") return true;
  const number = Number(value.text);
  return number >= (shape.low ?? -Infinity) && number <= (shape.high ?? Infinity);
}

/**
 * @param {Value} value
 * @returns {boolean}
 */
function hasFormula(value) {
  return value.kind === "group" ? value.parts.some(hasFormula) : value.kind === "formula";
}
