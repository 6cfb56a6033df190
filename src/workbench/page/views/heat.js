// One figure across the values of two inputs, or of one.

/** @import { App, Question, Rule, Setting } from "../types.js" */
/** @import { InputNode } from "../settings.js" */

import { h, labelled, options, select, textBox } from "../dom.js";
import { applySettings, baseRequest, isWithin } from "../settings.js";
import { respell, splitTopLevel } from "../values.js";
import { chart, progress } from "./chart.js";
import { expressionPicker } from "./expression.js";
import { surveyed } from "./survey.js";

/** How many of a wide range's numbers are tried, until the designer says otherwise. */
const MAX_NUMBERS = 11;
const MAX_VARIANTS = 40;

/**
 * The inputs for the rows and the columns, those that could be chosen for each, and the question
 * with all that it left open filled in. Null if there are none, and undefined until they are known.
 * @param {App} app
 * @param {Rule} rule
 */
export function axes(app, rule) {
  const inputs = sweepable(rule, app.question.settings);
  if (inputs.length === 0) return null;
  const question = completed(app, rule);
  if (!question) return undefined;

  const likely = inputs.filter(({ field }) => !("presets" in field.shape));
  const rows = inputs.find(({ name }) => name === question.rows) ?? likely[0] ?? inputs[0];
  const isDisjoint = (/** @type {InputNode} */ { name }) =>
    !isWithin(name, rows.name) && !isWithin(rows.name, name);
  const others = inputs.filter(isDisjoint);
  const defaultColumns =
    likely.find(({ path }) => path[0] !== rows.path[0]) ?? likely.find(isDisjoint);
  const columns =
    question.columns === ""
      ? undefined
      : (others.find(({ name }) => name === question.columns) ?? defaultColumns);
  const chosen = {
    rows: rows.name,
    columns: columns?.name ?? "",
    rowValues: question.rows === rows.name ? question.rowValues : app.question.rowValues,
    columnValues:
      question.columns === columns?.name ? question.columnValues : app.question.columnValues,
    figure: question.figure ?? rule.figures[0]?.text ?? null,
  };
  return { rows, columns, inputs, others, chosen };
}

/**
 * @param {Rule} rule
 * @param {Setting[]} settings
 */
function sweepable(rule, settings) {
  return applySettings(rule, settings).places.filter((place) => defaultValues(place).length > 1);
}

/**
 * The question, with the axes and the figure that a survey finds for those that it lacks.
 * @param {App} app
 * @param {Rule} rule
 * @returns {Question | undefined}
 */
function completed(app, rule) {
  const { rows, columns, rowValues, columnValues, of, given } = app.question;
  // A condition from the odds makes sense only of the expression that it was asked with.
  const figure = app.question.figure ?? (given === null ? null : of);
  const hasAxes = [rows, columns, rowValues, columnValues].some((part) => part !== null);
  const places = sweepable(rule, []).filter(
    ({ name }) => !hasAxes || name === rows || name === columns,
  );
  if (places.length === 0 || (hasAxes && (figure !== null || given === null)))
    return { ...app.question, figure };

  const figures = figure === null ? rule.figures.map(({ text }) => text) : [figure];
  const inputs = places.map((place) => ({ name: place.name, values: defaultValues(place) }));
  const choice = surveyed(app, rule, inputs, figures);
  if (choice === undefined) return undefined;
  const found = { ...app.question, figure: figure ?? figures[choice?.figure ?? 0] ?? null };
  if (hasAxes || !choice) return found;
  const [first, second] = choice.axes.map(({ name, values }) => {
    const isWhole = inputs.some((all) => all.name === name && all.values.length === values.length);
    return { name, values: isWhole ? null : listed(values) };
  });
  return {
    ...found,
    rows: first.name,
    rowValues: first.values,
    columns: second?.name ?? "",
    columnValues: second?.values ?? null,
  };
}

/**
 * @param {App} app
 * @param {Rule} rule
 */
export function heatMap(app, rule) {
  const found = axes(app, rule);
  if (found === undefined) return h("div.answer.charted", {}, progress(app, "probe", null));
  if (!found)
    return h(
      "p.note",
      {},
      "A heat map tries a rule's inputs in turn, and this rule has none to try.",
    );
  const { rows, columns, inputs, others, chosen } = found;
  const swept = [setting(rows, chosen.rowValues)];
  if (columns) swept.push(setting(columns, chosen.columnValues));

  // All are named at once, so that choosing one does not move the others.
  /** @type {App["change"]} */
  const change = (changes, source) => app.change({ ...chosen, ...changes }, source);
  const entries = (/** @type {InputNode[]} */ places) =>
    options(places.map(({ label, name }) => ({ label, text: name })));
  /** @type {(key: "rowValues" | "columnValues", place: InputNode) => HTMLElement} */
  const values = (key, place) =>
    textBox(key, chosen[key] ?? "", (text) => change({ [key]: text || null }, key), {
      placeholder: listed(defaultValues(place, "label")),
    });
  const pickRows = (/** @type {string} */ name) =>
    change({
      rows: name,
      rowValues: null,
      ...(name === columns?.name && { columns: rows.name, columnValues: null }),
    });
  const pickColumns = (/** @type {string} */ name) => change({ columns: name, columnValues: null });
  const none = options([{ label: "Nothing: draw a line", text: "" }]);
  return [
    h(
      "div.axes",
      {},
      labelled("Rows", select("rows", entries(inputs), rows.name, pickRows)),
      labelled("Row values", values("rowValues", rows)),
      labelled(
        "Columns",
        select("columns", [...entries(others), ...none], chosen.columns, pickColumns),
      ),
      columns && labelled("Column values", values("columnValues", columns)),
    ),
    h(
      "div.choosers",
      {},
      expressionPicker(app, "figure", rule.figures, chosen.figure ?? "", change),
    ),
    chart(app, "sweep", { ...baseRequest(app, rule, swept), of: chosen.figure }),
  ];
}

/**
 * @param {InputNode} place
 * @param {string | null} typed Its values, each of which may be spelt as the form shows it.
 * @returns {Setting}
 */
function setting(place, typed) {
  const { shape } = place.field;
  const whole = respell(shape, typed ?? listed(defaultValues(place)));
  const entries = splitTopLevel(whole) ?? [];
  const respelt = entries.map((entry) =>
    entry
      .split("..")
      .map((end) => respell(shape, end))
      .join(".."),
  );
  return [place.name, respelt.join() === entries.join() ? whole : respelt.join(", ")];
}

/**
 * As a range, if they are whole numbers in a row.
 * @param {string[]} values
 */
function listed(values) {
  const isRun = values.every((text, at) => text === String(Number(values[0]) + at));
  return isRun ? `${values[0]}..${values.at(-1)}` : values.join(", ");
}

/**
 * The values to try, until the designer gives others.
 * @param {InputNode} place
 * @param {"text" | "label"} form
 * @returns {string[]}
 */
function defaultValues({ field: { shape }, value }, form = "text") {
  switch (shape.kind) {
    case "whole": {
      const [low, high] = [shape.low ?? -Infinity, shape.high ?? Infinity];
      const now = value.kind === "plain" ? Math.round(Number(value.text)) || 0 : 0;
      const first = Math.max(low, Math.min(now - (MAX_NUMBERS - 1) / 2, high - MAX_NUMBERS + 1));
      const length = Math.min(high - first + 1, MAX_NUMBERS);
      return Array.from({ length }, (_, at) => String(first + at));
    }
    case "fraction":
      return ["1/3", "1/2", "1", "3/2", "2", "3"];
    case "yes_no":
      return ["no", "yes"];
    case "choice":
      return shape.choices.slice(0, MAX_VARIANTS).map((choice) => choice[form]);
    case "record":
    case "list":
      return shape.presets.slice(0, MAX_VARIANTS).map((preset) => preset[form]);
    default:
      return [];
  }
}
