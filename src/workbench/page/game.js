// The page of one game: its rules and their form on one side, and a view on the other.

/** @import { App, Game, Diagnostic, Rule } from "./types.js" */

import { BLANK, link } from "./address.js";
import { h, memo, labelled, options, prose, select } from "./dom.js";
import { form } from "./form.js";
import { hasError, diagnosticList } from "./mistakes.js";
import { randomSeed } from "./steps.js";
import { bestPlay } from "./views/best.js";
import { axes, heatMap } from "./views/heat.js";
import { houseRule } from "./views/house.js";
import { odds } from "./views/odds.js";
import { roll } from "./views/roll.js";
import { sheet } from "./views/sheet.js";
import { source } from "./views/source.js";

/** Those with a form are about one rule. The others are about the whole game. */
const VIEWS = [
  { name: "odds", label: "Odds", withForm: odds },
  { name: "roll", label: "Roll", withForm: roll },
  { name: "best", label: "Best play", withForm: bestPlay },
  { name: "heat", label: "Heat map", withForm: heatMap },
  { name: "house", label: "House rule", withForm: houseRule },
  { name: "sheet", label: "Sheet", alone: sheet },
  { name: "source", label: "Source", alone: source },
];

/**
 * @param {App} app
 * @param {Diagnostic[] | undefined} loadErrors Why the module currently fails to load.
 */
export function gamePage(app, loadErrors) {
  const { game, question } = app;
  const view = VIEWS.find(({ name }) => name === question.view) ?? VIEWS[0];
  const offered = VIEWS.filter(
    (each) => each.name !== "best" || each === view || game?.rule?.isGame,
  );
  const tabs = offered.map(({ name, label }) => {
    const changes = {
      view: name === "odds" ? null : name,
      seed: name === "roll" ? randomSeed() : null,
    };
    return link(
      app,
      changes,
      { id: `view-${name}`, "aria-current": name === view.name && "page" },
      label,
    );
  });
  const hasForm = Boolean(view.withForm && game?.rule);
  return h(
    "div.game",
    { id: "game" },
    h(
      "div.heading",
      {},
      h("h1", { id: "title", tabindex: -1 }, game?.title ?? question.module),
      prose(game?.doc ?? ""),
    ),
    h("nav.tabs", { "aria-label": "Views" }, tabs),
    h(
      hasForm ? "div.bench.with-form" : "div.bench",
      {},
      hasForm &&
        game?.rule &&
        memo("panel", [question, game], () => game.rule && panel(app, game, game.rule)),
      h(
        "section.stage",
        { id: "stage", tabindex: -1, "aria-label": view.label },
        view.name !== "source" && notices(app, view.name),
        h("div", { id: `in-${view.name}` }, content(app, view, loadErrors)),
      ),
    ),
  );
}

/**
 * @param {App} app
 * @param {(typeof VIEWS)[number]} view
 * @param {Diagnostic[] | undefined} loadErrors
 */
function content(app, view, loadErrors) {
  const { game } = app;
  if (view.name === "source") return source(app);
  if (loadErrors)
    return h(
      "div",
      { role: "alert" },
      h("h2", {}, "This game cannot be read as it stands"),
      diagnosticList(loadErrors),
    );
  if (!game) return null;
  if (view.name !== "house" && hasError(game.house.mistakes))
    return diagnosticList(game.house.mistakes);
  if (view.alone) return view.alone(app);
  return game.rule
    ? view.withForm(app, game.rule)
    : h("p.note", {}, "This file has no rules, tables or ladders yet.");
}

/**
 * @param {App} app
 * @param {Game} game
 * @param {Rule} rule
 */
function panel(app, game, rule) {
  const { module, view, seed, house } = app.question;
  const groups = game.groups.map(({ label, rules }) => h("optgroup", { label }, options(rules)));
  const isListed = game.groups.some(({ rules }) => rules.some(({ text }) => text === rule.name));
  const entries = isListed
    ? groups
    : [...groups, ...options([{ label: rule.label, text: rule.name }])];
  const choose = (/** @type {string} */ name) =>
    app.change({ ...BLANK, module, view, seed, house, rule: name }, "rule");
  const swept = view === "heat" ? axes(app.question, rule) : null;
  const skip = () => document.getElementById("stage")?.focus();
  return h(
    "section.panel",
    { "aria-label": "The rule and its inputs" },
    labelled("Rule", select("rule", entries, app.question.rule ?? rule.name, choose)),
    prose(rule.doc),
    h("button.skip", { onclick: skip }, "Skip to the answer"),
    form(app, rule, [swept?.rows.name, swept?.columns?.name]),
  );
}

/**
 * @param {App} app
 * @param {string} view
 */
function notices(app, view) {
  const warnings = app.game?.warnings ?? [];
  const count = `${warnings.length} warning${warnings.length === 1 ? "" : "s"} about this game`;
  const isInForce = app.question.house !== null && view !== "house";
  return h(
    "div",
    {},
    isInForce &&
      h(
        "p.in-force",
        {},
        "Your house rule is in force. ",
        link(app, { view: "house" }, {}, "Change it"),
      ),
    warnings.length > 0 &&
      h("details.warnings", {}, h("summary", {}, count), diagnosticList(warnings)),
  );
}
