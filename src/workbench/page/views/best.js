// Best play in a game: what it is worth, how to make each decision, and a map of each.

/** @import { App, Reply, Rule } from "../types.js" */
/** @import { Best, DecisionSummary, Finding } from "./games.js" */

import { h, memo } from "../dom.js";
import { diagnosticList, withInlineCode } from "../mistakes.js";
import { baseRequest } from "../settings.js";
import { spaced } from "../steps.js";
import { bar, capitalised, counted, table, wordsCell } from "../tables.js";
import { chartFigure, commandLine } from "./chart.js";
import { goalInWords, inWords } from "./in-words.js";

/**
 * @param {App} app
 * @param {Rule} rule
 */
export function bestPlay(app, rule) {
  const { width } = app;
  /** @type {Reply<Best> | null} */
  const reply = width > 0 ? app.ask("best", { ...baseRequest(app, rule), width }) : null;
  const answer = reply?.answer;
  return h(
    "div.answer.study",
    {},
    h("div", { role: "alert" }, diagnosticList(reply?.mistakes ?? [])),
    !reply && h("p.awaited", {}, "Working out best play, and what each decision is worth…"),
    answer && report(app, answer.summary),
    answer && answer.summary.decisions.length > 0 && h("h2", {}, "Where each option is best"),
    memo("picture", [answer?.svg], () => chartFigure(answer?.svg)),
    answer && h("div.afterwards", {}, commandLine(app, answer.command)),
  );
}

/**
 * @param {App} app
 * @param {Best["summary"]} summary
 */
function report(app, { goal, isChance, value, decisions, remarks }) {
  const quantity = isChance ? "Chance" : "Average";
  const held = app.question.play.length > 0 ? ", apart from what you have held" : "";
  // Bars share a scale, so that decisions can be compared.
  const scale = Math.max(...decisions.flatMap(({ ways }) => ways.map(({ loss }) => loss)));
  return h(
    "div",
    { id: "best-report" },
    h(
      "div.headline",
      {},
      h("strong", {}, value),
      h(
        "div",
        {},
        h("h2", {}, capitalised(goalInWords(goal))),
        h("p.note", {}, `${quantity} when everyone plays best${held}.`),
      ),
    ),
    decisions.map((each) => decision(each, quantity, value, scale)),
    remarks.map((remark) => h("p.note", {}, withInlineCode(remark))),
  );
}

/**
 * @param {DecisionSummary} summary
 * @param {string} quantity
 * @param {string} best The goal's value under best play.
 * @param {number} scale
 */
function decision({ label, player, situations, ways, findings }, quantity, best, scale) {
  const who = player === "you" ? "" : `${capitalised(spaced(player))}, in `;
  const rows = [{ label: "at best", value: best, loss: 0, cost: "" }, ...ways].map((way) => [
    capitalised(way.label),
    way.value,
    way.cost ?? "nothing",
    wordsCell(way.loss > 0 && bar(way.loss / scale)),
  ]);
  const headings = ["Played", quantity, "Gives away", h("span.unseen", {}, "As a bar")];
  return h(
    "section.decision",
    {},
    h("h3", {}, capitalised(label), h("span.note", {}, who, counted(situations, "situation"))),
    h(
      "div.halves",
      {},
      h("div.findings", {}, findings.map(finding)),
      table(`What ${label} is worth to ${player}`, headings, rows, "worths"),
    ),
  );
}

/** @param {Finding} found */
function finding(found) {
  if (found.kind !== "rule") return h(`p.${found.kind}`, {}, withInlineCode(spaced(found.text)));
  const row = (/** @type {string} */ condition, /** @type {string} */ action) =>
    h("li", {}, h("span", {}, condition), h("strong", {}, inWords(action)));
  const rows = found.rows.map(([condition, action], position) =>
    row(`${position ? "Else if" : "If"} ${inWords(condition)}`, action),
  );
  return h(
    "div",
    {},
    h("ol.thumb", {}, rows, row(rows.length > 0 ? "Otherwise" : "Always", found.otherwise)),
    h(
      "details.further",
      {},
      h("summary", {}, "As a habit, to paste under the decision"),
      h("pre.command", {}, found.text),
    ),
  );
}
