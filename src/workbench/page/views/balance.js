// The balance of a set of types: the choice of what is compared, above the report.

/** @import { App, Question, Reply, Rule, SelectOption, Setting } from "../types.js" */
/** @import { InputNode } from "../settings.js" */
/** @import { Balance, TypeColumn } from "./games.js" */
/** @import { Pair } from "./matchup.js" */

import { BLANK } from "../address.js";
import { h, labelled, options, select, textBox } from "../dom.js";
import { diagnosticList, withInlineCode } from "../mistakes.js";
import { baseRequest } from "../settings.js";
import { spaced } from "../steps.js";
import { capitalised } from "../tables.js";
import { commandLine } from "./chart.js";
import { costColumns, guessCost, numberInputs, pairsOf, pricingOf, successes } from "./matchup.js";
import { standings } from "./standings.js";

const NEEDS_PAIR =
  "Balance fights each type against every other, so it needs a rule with two inputs that take " +
  "the same types: the words of one enum, or ready-made records. " +
  "One such is `rule battle(ours: Troop, theirs: Troop)`.";
const NEEDS_SUCCESS = "Balance needs a rule that gives a yes or no, a number, or an enum's word.";
const NEEDS_COSTS =
  "For fair costs, give the types a column such as `cost`, and the rule two whole numbers that " +
  "say how many each side fields.";
/** What no longer applies when other inputs take the types. */
const AFRESH = { without: [], success: null, cost: null, points: null, pin: null, formula: [] };

/** The pair that was put in the address because those before it have no answer. */
let fallback = "";

/** @param {Rule} rule */
export function hasPair(rule) {
  return chosenPair(BLANK, rule) !== undefined;
}

/**
 * @param {App} app
 * @param {Rule} rule
 */
export function variedInputs({ question }, rule) {
  const [pair, inputs] = [chosenPair(question, rule), numberInputs(rule, question)];
  const isPriced = question.cost !== null && inputs.length > 1;
  const numbers = pair && isPriced ? pricingOf(question, inputs, pair, []).numbers : [];
  return [...(pair?.sides.map(({ name }) => name) ?? []), ...numbers];
}

/**
 * @param {Question} question
 * @param {Rule} rule
 */
function chosenPair(question, rule) {
  const pairs = pairsOf(rule, question);
  return pairs.find(({ text }) => text === question.sides) ?? pairs.at(0);
}

/**
 * @param {App} app
 * @param {Rule} rule
 */
export function balance(app, rule) {
  const { question, width } = app;
  const pair = chosenPair(question, rule);
  if (!pair) return h("p.awaited", {}, withInlineCode(NEEDS_PAIR));
  const figures = successes(rule, pair);
  const of = question.success ?? figures.at(0)?.text;
  if (of === undefined) return h("p.awaited", {}, NEEDS_SUCCESS);
  const types = pair.types.filter(({ text }) => !question.without.includes(text));
  const isAll = types.length === pair.types.length && pair.sides[0].field.shape.kind === "choice";
  const listed = isAll ? "all" : types.map(({ text }) => text).join(",");
  const swept = pair.sides.map(({ name }) => /** @type {Setting} */ ([name, listed]));
  const request = baseRequest(app, rule, swept);
  const inputs = numberInputs(rule, question);
  const isEnough = types.length > 1;

  /** @type {Reply<TypeColumn[]> | null} */
  const found = isEnough ? app.ask("type-columns", request) : null;
  const columns = found?.answer ?? [];
  const isPriced = question.cost !== null && inputs.length > 1;
  const pricing = isPriced ? pricingOf(question, inputs, pair, columns) : null;
  const settings = request.settings.filter(([name]) => !pricing?.numbers.includes(name));
  const isReady = isEnough && width > 0 && (!pricing || found);
  /** @type {Reply<Balance> | null} */
  const reply = isReady ? app.ask("balance", { ...request, settings, of, pricing, width }) : null;
  if (reply?.mistakes && !reply.isStopped && !app.isStale("balance")) tryNextPair(app, rule, pair);
  return h(
    "div.balance",
    {},
    matchup(app, rule, pair, figures, of),
    ticks(app, "without", "Types", pair.types),
    costSwitch(app, inputs.length > 1 ? guessCost(columns) : undefined, isPriced),
    pricing && pricingForm(app, pricing, columns, inputs, types),
    h(
      "div.answer.study",
      {},
      h("div", { role: "alert" }, diagnosticList(reply?.mistakes ?? [])),
      !reply && h("p.awaited", {}, isEnough ? "Fighting every pair…" : "Tick two types or more."),
      reply?.answer && standings(app, reply.answer, pair.types, pricing?.points),
      reply?.answer && h("div.afterwards", {}, commandLine(app, reply.answer.command)),
      found?.answer &&
        (inputs.length < 2 || !guessCost(columns)) &&
        h("p.note", { id: "needs-costs" }, withInlineCode(NEEDS_COSTS)),
    ),
  );
}

/**
 * The rules may forbid some fight, as when foot may not charge. Until the designer has chosen
 * anything, each pair is tried in turn; if all fail, the first one's mistake stands.
 * @param {App} app
 * @param {Rule} rule
 * @param {Pair} failed
 */
function tryNextPair(app, rule, failed) {
  const { sides, success, cost, without } = app.question;
  const isUntouched = success === null && cost === null && without.length === 0;
  const pairs = pairsOf(rule, app.question).map(({ text }) => text);
  if (!isUntouched || pairs.length < 2 || (sides !== null && sides !== fallback)) return;
  fallback = pairs[pairs.indexOf(failed.text) + 1] ?? "";
  app.change({ sides: fallback || pairs[0] }, undefined, { replace: true });
}

/**
 * @param {App} app
 * @param {Rule} rule
 * @param {Pair} pair
 * @param {SelectOption[]} figures
 * @param {string} of
 */
function matchup(app, rule, pair, figures, of) {
  const choose = (/** @type {string} */ sides) => {
    fallback = "";
    app.change({ ...AFRESH, sides });
  };
  const set = (/** @type {string} */ text) => app.change({ success: text || null }, "success");
  const isListed = figures.some(({ text }) => text === of);
  const all = isListed ? figures : [...figures, { label: "Your own expression", text: of }];
  const typed = textBox("own-success", app.question.success ?? "", set, { placeholder: of });
  return h(
    "div.choosers",
    {},
    labelled("Compare", select("sides", options(pairsOf(rule, app.question)), pair.text, choose)),
    labelled(`Success for ${pair.sides[0].label}`, select("success", options(all), of, set)),
    h(
      "details.further",
      { open: !isListed },
      h("summary", {}, "Say it in your own words"),
      h("div.choosers", {}, labelled("Success, as an expression", typed)),
    ),
  );
}

/**
 * A tick for each choice. The address lists those left out for `without`, and else those ticked.
 * @param {App} app
 * @param {"without" | "formula"} key
 * @param {string} title
 * @param {SelectOption[]} choices
 */
function ticks(app, key, title, choices) {
  const listed = app.question[key];
  const tick = (/** @type {SelectOption} */ { label, text }, /** @type {number} */ position) => {
    const isListed = listed.includes(text);
    const toggled = isListed ? listed.filter((other) => other !== text) : [...listed, text];
    const box = h("input", {
      id: `${key}-${position}`,
      type: "checkbox",
      checked: isListed !== (key === "without"),
      onchange: () => app.change({ [key]: toggled }, key),
    });
    return h("label.tick", {}, box, label);
  };
  return h("fieldset.ticks", {}, h("legend", {}, title), h("div", {}, choices.map(tick)));
}

/**
 * @param {App} app
 * @param {TypeColumn | undefined} column The likeliest to hold the costs.
 * @param {boolean} isPriced
 */
function costSwitch(app, column, isPriced) {
  if (!column && !isPriced) return null;
  const onchange = () => app.change({ cost: isPriced ? null : column?.name });
  const box = h("input", { id: "priced", type: "checkbox", checked: isPriced, onchange });
  return h("label.tick.priced", {}, box, "Fight at equal points, and find fair costs");
}

/**
 * @param {App} app
 * @param {ReturnType<typeof pricingOf>} pricing
 * @param {TypeColumn[]} columns
 * @param {InputNode[]} inputs
 * @param {SelectOption[]} types
 */
function pricingForm(app, { cost, points, numbers, pin }, columns, inputs, types) {
  const set = (/** @type {string} */ key) => (/** @type {string} */ text) =>
    app.change({ [key]: text || null }, key);
  const named = (/** @type {TypeColumn[]} */ some) =>
    some.map(({ name }) => ({ label: capitalised(spaced(name)), text: name }));
  const counts = inputs.map(({ label, name }) => ({ label, text: name }));
  const number = (/** @type {number} */ side) =>
    select(`number-${side}`, options(counts), numbers[side], (name) =>
      set("numbers")(numbers.with(side, name).join(",")),
    );
  const spent = h("input", {
    id: "points",
    type: "number",
    min: 0,
    step: "any",
    value: app.question.points ?? points,
    oninput: (event) => app.change({ points: event.target.value }, "points"),
  });
  const traits = named(columns.filter(({ name }) => name !== cost));
  return h(
    "div.pricing",
    {},
    h(
      "div.choosers",
      {},
      labelled(
        "Costs are in",
        select("cost", options(named(costColumns(columns))), cost, set("cost")),
      ),
      labelled("Points a side", spent),
      labelled("First side fields", number(0)),
      labelled("Second side fields", number(1)),
      labelled(
        "Keep the cost of",
        select("pin", options(types), pin ?? types[0]?.text, set("pin")),
      ),
    ),
    traits.length > 0 && ticks(app, "formula", "Find a formula for new types from", traits),
  );
}
