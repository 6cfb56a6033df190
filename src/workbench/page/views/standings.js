// The report on a balance: what to change, fair costs, the ranking and the matrix of edges.

/** @import { App, SelectOption } from "../types.js" */
/** @import { Balance, BalanceSummary, Figure } from "./games.js" */

import { h, memo } from "../dom.js";
import { diagnosticList } from "../mistakes.js";
import { spaced } from "../steps.js";
import { bar, table, wordsCell } from "../tables.js";
import { chartFigure } from "./chart.js";

/** How many shades there are on each side of an even fight. */
const SHADES = 4;

/**
 * @param {App} app
 * @param {Balance} answer
 * @param {SelectOption[]} known The types, as the form labels them.
 * @param {number} [points] What each side spends, if the types are priced.
 */
export function standings(app, answer, known, points) {
  const { advice, remarks, types, circles, prices } = answer.summary;
  const names = types.map(
    ({ name, text }) => known.find((type) => type.text === text)?.label ?? spaced(name),
  );
  const group = (/** @type {string} */ joint) => (/** @type {typeof circles[0]} */ each) => [
    each.types.map((position) => names[position]).join(joint),
    each.edge,
  ];
  return h(
    "div",
    { id: "standings" },
    h(
      "section.advice",
      {},
      h("h2", {}, "What to change"),
      h(
        "ul",
        {},
        advice.map((sentence) => h("li", {}, spaced(sentence))),
      ),
    ),
    prices && costs(app, answer, prices, names, points),
    prices &&
      prices.lopsided.length > 0 &&
      section(
        "What no price can mend",
        table("Lopsided pairs", ["At fair costs", "Edge"], prices.lopsided.map(group(" over "))),
      ),
    ranking(answer.summary, names),
    matrix(answer.summary, names),
    circles.length > 0 &&
      section(
        "Circles",
        table("Circles", ["Circle", "Weakest edge"], circles.map(group(" › "))),
        "Each type beats the next, and the last beats the first.",
      ),
    h(
      "div",
      {},
      remarks.map((remark) => h("p.note", {}, remark)),
    ),
    h(
      "details.further.as-chart",
      {},
      h("summary", {}, "As a chart, to take away"),
      memo("picture", [answer.svg], () => chartFigure(answer.svg)),
    ),
  );
}

/**
 * @param {string} title
 * @param {HTMLElement} content
 * @param {string} [note]
 */
function section(title, content, note) {
  return h("section", {}, h("h2", {}, title), content, note && h("p.note", {}, note));
}

/**
 * @param {App} app
 * @param {Balance} answer
 * @param {NonNullable<BalanceSummary["prices"]>} prices
 * @param {string[]} names
 * @param {number | undefined} points
 */
function costs(app, { houseRule }, { rows, isChanged, formula, formulaNote }, names, points) {
  const headings = ["Type", "Listed", "Fair", "Rounded", ...(formula ? ["Formula", "Misfit"] : [])];
  const cells = rows.map(([listed, fair, rounded, ...fit], position) => {
    const change = Number(rounded) - Number(listed);
    const mark = change !== 0 && h("span.aside", {}, change > 0 ? "▲ " : "▼ ");
    return [names[position], listed, fair, [mark, h("strong", {}, rounded)], ...fit];
  });
  const keep = () => {
    const game = app.module.replace(/^.*\/|\.wgr$/gi, "");
    const path = app.files.create(`${game}_fair_costs.wgr`, houseRule?.answer ?? "");
    // Points that were guessed would be guessed again from the new costs.
    app.change({ with: [...app.question.with, path], points: String(points) });
    app.toast(`The costs are kept in ${path}, which is now in force.`);
  };
  const disabled = app.isStale("balance");
  return h(
    "section",
    { id: "costs" },
    h("h2", {}, `Fair costs, for ${points} points a side`),
    table("Fair costs", headings, cells),
    formula && h("p.formula", {}, "To price a new type: ", h("strong", {}, spaced(formula))),
    formula && h("p.note", {}, formulaNote),
    isChanged &&
      (houseRule?.answer
        ? h(
            "button.main",
            { id: "keep-costs", disabled, onclick: keep },
            "Keep these costs as a house rule",
          )
        : diagnosticList(houseRule?.mistakes ?? [])),
  );
}

/**
 * @param {BalanceSummary} summary
 * @param {string[]} names
 */
function ranking({ ranking: order, types, prices }, names) {
  const rows = order.map((position) => {
    const { meanEdge, share, outclassedBy } = types[position];
    const betters = outclassedBy.map((better) => names[better]).join(", ");
    return [names[position], meanEdge.text, [bar(share.value), share.text], wordsCell(betters)];
  });
  return section(
    `Strongest first${prices ? ", at the listed costs" : ""}`,
    table("The ranking", ["Type", "Mean edge", "Share", "Outclassed by"], rows, "ranking"),
    "A share is how often players who know all this would take the type. One is outclassed if " +
      "another does as well against everyone, and better against someone.",
  );
}

/**
 * @param {BalanceSummary} summary
 * @param {string[]} names
 */
function matrix({ ranking: order, types, edgeNote }, names) {
  const largest = Math.max(...types.flatMap(({ edges }) => edges.map(({ value }) => value)));
  const cell = (/** @type {Figure} */ { value, text }) => {
    const shade = text === "0" ? 0 : Math.ceil((SHADES * Math.abs(value)) / largest - 1e-9);
    return h(`td.${value > 0 ? "ahead" : "behind"}.shade-${shade}`, {}, text);
  };
  const rows = order.map((row) => [
    names[row],
    ...order.map((column) => (row === column ? "·" : cell(types[row].edges[column]))),
  ]);
  const headings = ["Type", ...order.map((position) => names[position])];
  return section(
    "The edge of each row over each column",
    table("The edges", headings, rows, "matrix"),
    edgeNote,
  );
}
