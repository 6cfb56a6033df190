// What a balance is about: the two inputs that take the types, success, and any pricing.
//
// Whatever the address leaves out is guessed from the rule's own names.

/** @import { Question, Rule, SelectOption } from "../types.js" */
/** @import { InputNode } from "../settings.js" */
/** @import { TypeColumn } from "./games.js" */

import { applySettings } from "../settings.js";

/** @typedef {{ text: string, label: string, sides: InputNode[], types: SelectOption[] }} Pair */

const FIRST_SIDE = ["attacker", "us", "ours", "our", "red", "first"];
const SECOND_SIDE = ["defender", "them", "theirs", "their", "blue", "second"];
const GOOD = /^(win(s|ner)?|won|victor(y|ious)?|success|succeeds|overrun)$/;
const BAD =
  /^(los(es|er|t)|beaten|defeat(ed)?|die[sd]|dead|killed|destroyed|broken|rout(s|ed)?|wiped|sunk|down)$/;
const COST = /cost|point|price|pts/i;
const NUMBER = /figure|model|number|count|size|strength|stand|base|men\b|unit/i;
/** How many a side fields, if its input does not say. */
const USUAL_NUMBER = 5;

/**
 * The pairs of inputs that take the same words or the same ready-made records. Fields pair up only
 * with their namesakes in another record.
 * @param {Rule} rule
 * @param {Question} question
 * @returns {Pair[]}
 */
export function pairsOf(rule, question) {
  const { places } = applySettings(rule, question.settings);
  const kinds = Map.groupBy(
    places.filter((place) => !place.isInList && typesOf(place).length > 1),
    (place) => JSON.stringify([place.name.split(".").slice(1), typeName(place)]),
  );
  return [...kinds.values()].flatMap((alike) =>
    alike.flatMap((first, position) =>
      alike.slice(position + 1).map((second) => ({
        text: `${first.name},${second.name}`,
        label: `${first.label} against ${second.label}`,
        sides: [first, second],
        types: typesOf(first),
      })),
    ),
  );
}

/** @param {InputNode} place */
function typesOf({ field: { shape } }) {
  if (shape.kind === "record") return shape.presets;
  return shape.kind === "choice" && !/^d66$/i.test(shape.name) ? shape.choices : [];
}

/** @param {InputNode} place */
function typeName(place) {
  const { shape } = place.field;
  return shape.kind === "choice" ? shape.name : typesOf(place).map(({ text }) => text);
}

/**
 * The figures that might be the first side's success, the likeliest first.
 * @param {Rule} rule
 * @param {Pair} pair
 */
export function successes(rule, pair) {
  const [first, second] = pair.sides.map(({ name }) => name.split(".")[0]);
  /** 1 for a word that means the first side, and -1 for the second. @param {string} word */
  const sideOf = (word) =>
    Number(word === first) - Number(word === second) ||
    Number(FIRST_SIDE.includes(word)) - Number(SECOND_SIDE.includes(word));
  const merit = (/** @type {SelectOption} */ { text }) => {
    const words = text.split(/[^\p{L}\p{N}]+/u);
    const side = Math.sign(words.reduce((sum, word) => sum + sideOf(word), 0));
    const fortune =
      Number(words.some((word) => GOOD.test(word))) - Number(words.some((word) => BAD.test(word)));
    if (words[0] === "result" && !side && fortune) return 4 * fortune;
    if (side && fortune) return 3 * side * fortune;
    if (words.length === 2 && words[0] === "result" && side) return 2 * side;
    return fortune || Number(text === "result");
  };
  const [, player, aim, goal] = /^(\S+) wants? (most |least )?(.+)$/.exec(rule.goal ?? "") ?? [];
  const isOpposed = goal !== undefined && sideOf(player) < 0 !== (aim === "least ");
  const label = `${isOpposed && aim !== "least " ? "Thwarting the" : "The"} game's goal`;
  const own = goal ? [{ label, text: isOpposed ? `${aim ? "-" : "not "}(${goal})` : goal }] : [];
  const figures = rule.figures.filter(({ text }) => text !== own[0]?.text);
  return [...own, ...figures.toSorted((x, y) => merit(y) - merit(x))];
}

/** The inputs that could say how many a side fields. @param {Rule} rule @param {Question} question */
export function numberInputs(rule, question) {
  const { places } = applySettings(rule, question.settings);
  return places.filter(({ field, isInList }) => !isInList && field.shape.kind === "whole");
}

/** @param {TypeColumn[]} columns */
export function guessCost(columns) {
  const costs = costColumns(columns);
  return costs.find(({ name }) => COST.test(name)) ?? costs.at(-1);
}

/** @param {TypeColumn[]} columns */
export function costColumns(columns) {
  return columns.filter(({ isYesNo, values }) => !isYesNo && values.every((value) => value > 0));
}

/**
 * @param {Question} question
 * @param {InputNode[]} inputs At least two.
 * @param {Pair} pair
 * @param {TypeColumn[]} columns
 */
export function pricingOf(question, inputs, pair, columns) {
  const cost = question.cost ?? "";
  const named = question.numbers?.split(",") ?? [];
  const numbers = named.length === 2 ? named : guessNumbers(inputs, cost);
  const costs = columns.find(({ name }) => name === cost)?.values ?? [1];
  const input = inputs.find(({ name }) => name === numbers[0]);
  const isLeftOut = question.pin !== null && question.without.includes(question.pin);
  return {
    cost,
    numbers,
    points: Number(question.points) > 0 ? Number(question.points) : guessPoints(input, costs),
    pin: isLeftOut || !pair.types.some(({ text }) => text === question.pin) ? null : question.pin,
    formula: question.formula.filter((name) => name !== cost),
  };
}

/**
 * The two whose names most suggest a count and end alike, in the rule's order.
 * @param {InputNode[]} inputs
 * @param {string} cost
 */
function guessNumbers(inputs, cost) {
  const ending = (/** @type {InputNode} */ { name }) => name.split(/[._]/).at(-1);
  const merit = (/** @type {InputNode[]} */ both) =>
    2 * Number(ending(both[0]) === ending(both[1])) +
    both.filter(({ name }) => NUMBER.test(name)).length -
    4 * both.filter(({ field }) => field.name === cost).length;
  const pairs = inputs.flatMap((first, at) => inputs.slice(at + 1).map((other) => [first, other]));
  const likeliest = pairs.reduce((best, both) => (merit(both) > merit(best) ? both : best));
  return likeliest.map(({ name }) => name);
}

/**
 * Enough for the input's own number of an average type, and within its bounds for every type.
 * @param {InputNode | undefined} input
 * @param {number[]} costs
 */
function guessPoints(input, costs) {
  const shape = input?.field.shape;
  const { low, high } = shape?.kind === "whole" ? shape : { low: null, high: null };
  const given = input?.value.kind === "plain" ? Number(input.value.text) : 0;
  const mean = costs.reduce((sum, cost) => sum + cost) / costs.length;
  const least = Math.max(low ?? 1, 1) * Math.max(...costs);
  const most = (high ?? Infinity) * Math.min(...costs);
  const usual = Math.round((given > 1 ? given : USUAL_NUMBER) * mean);
  return Math.min(Math.max(usual, least), most);
}
