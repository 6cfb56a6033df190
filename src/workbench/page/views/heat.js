// One metric across the values of two inputs, or of one.

/** @import { App, Question, Rule, Setting } from "../types.js" */
/** @import { InputNode } from "../settings.js" */

import { h, labelled, options, select, textBox } from "../dom.js";
import { applySettings, baseRequest, isWithin } from "../settings.js";
import { chart, expressionPicker } from "./chart.js";

/** How many of a wide range's numbers are tried, until the designer says otherwise. */
const MAX_NUMBERS = 11;
const MAX_VARIANTS = 40;

/**
 * The inputs for the rows and the columns, and those that could be chosen for each.
 * @param {Question} question
 * @param {Rule} rule
 */
export function axes(question, rule) {
  const inputs = applySettings(rule, question.settings).places.filter((place) =>
    defaultValues(place),
  );
  const likely = inputs.filter(({ field }) => !("presets" in field.shape));
  const rows = inputs.find(({ name }) => name === question.rows) ?? likely[0] ?? inputs[0];
  if (!rows) return null;

  const isDisjoint = (/** @type {InputNode} */ { name }) =>
    !isWithin(name, rows.name) && !isWithin(rows.name, name);
  const others = inputs.filter(isDisjoint);
  const defaultColumns =
    likely.find(({ path }) => path[0] !== rows.path[0]) ?? likely.find(isDisjoint);
  const columns =
    question.columns === ""
      ? undefined
      : (others.find(({ name }) => name === question.columns) ?? defaultColumns);
  return { rows, columns, inputs, others };
}

/**
 * @param {App} app
 * @param {Rule} rule
 */
export function heatMap(app, rule) {
  const { question } = app;
  const found = axes(question, rule);
  if (!found)
    return h(
      "p.note",
      {},
      "A heat map tries a rule's inputs in turn, and this rule has none to try.",
    );
  const { rows, columns, inputs, others } = found;
  /** @type {Setting[]} */
  const swept = [[rows.name, question.rowValues ?? defaultValues(rows)]];
  if (columns) swept.push([columns.name, question.columnValues ?? defaultValues(columns)]);

  // Both are named at once, so that choosing one does not move the other.
  /** @type {App["change"]} */
  const change = (changes, source) =>
    app.change({ rows: rows.name, columns: columns?.name ?? "", ...changes }, source);
  const entries = (/** @type {InputNode[]} */ places) =>
    options(places.map(({ label, name }) => ({ label, text: name })));
  /** @type {(key: "rowValues" | "columnValues", place: InputNode) => HTMLElement} */
  const values = (key, place) =>
    textBox(key, question[key] ?? "", (text) => change({ [key]: text || null }, key), {
      placeholder: defaultValues(place),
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
        select("columns", [...entries(others), ...none], columns?.name ?? "", pickColumns),
      ),
      columns && labelled("Column values", values("columnValues", columns)),
    ),
    h("div.choosers", {}, expressionPicker(app, "figure", rule.figures)),
    chart(app, "sweep", {
      ...baseRequest(app, rule, swept),
      of: question.figure ?? rule.figures[0]?.text,
    }),
  ];
}

/**
 * The values to try, as a sweep's setting gives them. Empty if the input cannot be swept.
 * @param {InputNode} place
 */
function defaultValues({ field: { shape }, value }) {
  const listed = (/** @type {{ text: string }[]} */ all) =>
    all.length > 1
      ? all
          .slice(0, MAX_VARIANTS)
          .map(({ text }) => text)
          .join(", ")
      : "";
  switch (shape.kind) {
    case "whole": {
      const [low, high] = [shape.low ?? -Infinity, shape.high ?? Infinity];
      const now = value.kind === "plain" ? Math.round(Number(value.text)) || 0 : 0;
      const first = Math.max(low, Math.min(now - (MAX_NUMBERS - 1) / 2, high - MAX_NUMBERS + 1));
      return `${first}..${Math.min(high, first + MAX_NUMBERS - 1)}`;
    }
    case "fraction":
      return "1/3, 1/2, 1, 3/2, 2, 3";
    case "yes_no":
      return "no, yes";
    case "choice":
      return listed(shape.choices);
    case "record":
      return listed(shape.presets);
    default:
      return "";
  }
}
