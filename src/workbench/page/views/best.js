// Best play in a game: the report, and a map of each decision.

/** @import { App, Chart, Reply, Rule } from "../types.js" */

import { h, memo } from "../dom.js";
import { diagnosticList } from "../mistakes.js";
import { baseRequest } from "../settings.js";
import { chartFigure, commandLine } from "./chart.js";

/**
 * @param {App} app
 * @param {Rule} rule
 */
export function bestPlay(app, rule) {
  const { width } = app;
  /** @type {Reply<Chart> | null} */
  const reply = width > 0 ? app.ask("best", { ...baseRequest(app, rule), width }) : null;
  const answer = reply?.answer;
  return h(
    "div.answer",
    {},
    h("div", { role: "alert" }, diagnosticList(reply?.mistakes ?? [])),
    answer && h("pre.figures", { id: "best-report", tabindex: 0 }, answer.text),
    memo("picture", [answer?.svg], () => chartFigure(answer?.svg)),
    answer && h("div.afterwards", {}, commandLine(app, answer.command)),
  );
}
