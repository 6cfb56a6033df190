// The choice of rule, and its form.

/** @import { App, Game, Rule } from "./types.js" */

import { BLANK } from "./address.js";
import { h, labelled, options, prose, select } from "./dom.js";
import { form } from "./form.js";
import { playControl } from "./plays.js";

/**
 * @param {App} app
 * @param {Game} game
 * @param {Rule} rule
 * @param {(string | undefined)[]} swept The inputs that the view varies.
 */
export function panel(app, game, rule, swept) {
  const { module, view, seed, file, files } = app.question;
  const groups = game.groups.map(({ label, rules }) => h("optgroup", { label }, options(rules)));
  const isListed = game.groups.some(({ rules }) => rules.some(({ text }) => text === rule.name));
  const entries = isListed
    ? groups
    : [...groups, ...options([{ label: rule.label, text: rule.name }])];
  const kept = { module, view, seed, file, files, with: app.question.with };
  const choose = (/** @type {string} */ name) =>
    app.change({ ...BLANK, ...kept, rule: name }, "rule");
  const skip = () => document.getElementById("stage")?.focus();
  return h(
    "section.panel",
    { "aria-label": "The rule and its inputs" },
    labelled("Rule", select("rule", entries, app.question.rule ?? rule.name, choose)),
    prose(rule.doc),
    h("button.skip", { onclick: skip }, "Skip to the answer"),
    playControl(app, rule),
    form(app, rule, swept),
  );
}
