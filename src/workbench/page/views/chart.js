// What the views with charts share: the chart itself, and the choice of what it is about.

/** @import { App, Chart, SelectOption, Reply, Rule } from "../types.js" */

import { download, h, memo, labelled, options, select, textBox } from "../dom.js";
import { diagnosticList } from "../mistakes.js";

/**
 * Requests a chart at the available width, and renders it or its errors.
 * @param {App} app
 * @param {string} route
 * @param {object} body
 */
export function chart(app, route, body) {
  const { width, question } = app;
  /** @type {Reply<Chart> | null} */
  const reply = width > 0 ? app.ask(route, { ...body, given: question.given, width }) : null;
  const answer = reply?.answer;
  const save = () => answer && download(`${app.game?.rule?.name || "chart"}.svg`, answer.svg);
  return h(
    "div.answer",
    {},
    h("div", { role: "alert" }, diagnosticList(reply?.mistakes ?? [])),
    memo("picture", [answer?.svg], () => chartFigure(answer?.svg)),
    answer &&
      h(
        "div.afterwards",
        {},
        h(
          "details",
          {},
          h("summary", {}, "The figures as text"),
          h("pre.figures", { tabindex: 0 }, answer.text),
        ),
        commandLine(app, answer.command),
        h("button.quiet", { id: "save-chart", onclick: save }, "Download the chart"),
      ),
  );
}

/**
 * The chart, and its description for a screen reader to announce.
 * @param {string | undefined} svg
 */
export function chartFigure(svg) {
  const drawing = svg
    ? new DOMParser().parseFromString(svg, "image/svg+xml").documentElement
    : null;
  const status = h("div.unseen", { role: "status" }, drawing?.querySelector("desc")?.textContent);
  return h("div", {}, status, drawing && h("figure.chart", {}, drawing));
}

/**
 * @param {App} app
 * @param {string} command
 */
export function commandLine(app, command) {
  const first =
    app.files.paths().length > 0 &&
    h("p.note", {}, "First download any files that are kept in this browser.");
  return h(
    "details",
    {},
    h("summary", {}, "On the command line"),
    h("pre.command", {}, command),
    first,
  );
}

/**
 * A list of the expressions to chart, with a box for a custom one.
 * @param {App} app
 * @param {"of" | "figure"} key
 * @param {SelectOption[]} choices The first is shown until another is chosen.
 */
export function expressionPicker(app, key, choices) {
  const { question } = app;
  const text = question[key] ?? choices[0]?.text ?? "";
  const own = choices.some((choice) => choice.text === text)
    ? []
    : [{ label: "Your own expression", text }];
  const set = (/** @type {string} */ name) => (/** @type {string} */ typed) =>
    app.change({ [name]: typed || null }, name);
  const list = select("show", options([...choices, ...own]), text, set(key));
  return [
    labelled("Show", list),
    h(
      "details.further",
      { open: own.length > 0 || question.given !== null },
      h("summary", {}, "Ask in your own words"),
      h(
        "div.choosers",
        {},
        labelled(
          "Expression to show",
          textBox("of", question[key] ?? "", set(key), {
            placeholder: text || exampleExpression(choices),
          }),
        ),
        labelled(
          "Only when",
          textBox("given", question.given ?? "", set("given"), {
            placeholder: exampleCondition(app.game?.rule),
          }),
        ),
      ),
    ),
  ];
}

/** @param {SelectOption[]} choices */
function exampleExpression(choices) {
  return choices.find(({ text }) => text)?.text ?? "result";
}

/** @param {Rule | null | undefined} rule */
function exampleCondition(rule) {
  return rule?.figures.find(({ text }) => text.includes("=="))?.text ?? "result >= 1";
}
