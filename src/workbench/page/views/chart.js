// What the views with charts share: the chart itself, the wait for it, and what stands under it.

/** @import { App, Chart, Reply } from "../types.js" */

import { h, memo } from "../dom.js";
import { diagnosticList } from "../mistakes.js";
import { takeAway } from "./take-away.js";

/** The last chart drawn, which stays, dimmed, while its question has no answer. */
let last = { subject: "", svg: "" };

/** Whether the latest question asked has had a chart. */
export const hasCharted = () => last.svg !== "";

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
  const subject = JSON.stringify([route, app.module, question.rule]);
  if (answer || subject !== last.subject) last = { subject, svg: answer?.svg ?? "" };
  const { svg } = last;
  const state = !answer ? "unanswered" : app.isStale(route) ? "stale" : "fresh";
  // A script's free name is no mistake until it is asked about, but the editor shows it too.
  const mistakes = reply?.mistakes?.filter(
    ({ code, file }) => code !== "unknown-name" || file !== app.inEditor,
  );
  return h(
    "div.answer.charted",
    { "data-state": state },
    progress(app, route, reply),
    h("div", { role: "alert" }, diagnosticList(mistakes ?? [])),
    h(
      "div.drawing",
      { inert: !answer },
      memo("picture", [svg], () => chartFigure(svg)),
    ),
    answer &&
      h(
        "div.afterwards",
        {},
        takeAway(app, route, answer),
        h(
          "details",
          {},
          h("summary", {}, "The figures as text"),
          h("pre.figures", { tabindex: 0 }, answer.text),
        ),
        commandLine(app, answer.command),
      ),
  );
}

/**
 * Says that a reply is slow to come, with a button that stops it; and then one that asks again.
 * @param {App} app
 * @param {string} route
 * @param {Reply<unknown> | null} reply
 */
export function progress(app, route, reply) {
  const isWorking = app.isStale(route);
  if (!isWorking && !reply?.isStopped) return null;
  // It is one button, which keeps the focus as its job changes.
  const onclick = () => (isWorking ? app.stop(route) : app.retry(route));
  return h(
    "div.progress",
    { "data-working": isWorking },
    h("span", { role: "status" }, isWorking ? "Working out the odds…" : "Stopped."),
    h("button.chip", { id: `stop-${route}`, onclick }, isWorking ? "Stop" : "Ask again"),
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
  const needsFiles = [app.module, ...app.question.with].some(
    (path) => app.files.text(path) !== undefined,
  );
  return h(
    "details",
    {},
    h("summary", {}, "On the command line"),
    h("pre.command", {}, command),
    needsFiles && h("p.note", {}, "First download your files, and save them under these names."),
  );
}
