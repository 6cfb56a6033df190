// The page of one game: its rules and their form on one side, and a view on the other.

/** @import { App, Child, Rule } from "./types.js" */

import { link } from "./address.js";
import { h, prose } from "./dom.js";
import { isRuleFile } from "./files/contents.js";
import { hasError, diagnosticList } from "./mistakes.js";
import { panel } from "./panel.js";
import { balance, hasPair, variedInputs } from "./views/balance.js";
import { bestPlay } from "./views/best.js";
import { edit } from "./views/edit.js";
import { axes, heatMap } from "./views/heat.js";
import { houseRules } from "./views/house.js";
import { odds } from "./views/odds.js";
import { play } from "./views/play.js";
import { roll } from "./views/roll.js";
import { sheet } from "./views/sheet.js";
import { tests } from "./views/tests.js";

/**
 * @typedef {object} View
 * @property {string} name
 * @property {string} label
 * @property {(app: App, rule: Rule) => Child | Child[]} [withForm] For a view of one rule.
 * @property {(app: App) => Child | Child[]} [alone] For a view of the whole game.
 * @property {(app: App) => Child} [desk] For a view with an editor, which shows its own mistakes.
 * @property {(rule: Rule) => boolean} [isOffered]
 * @property {(app: App, rule: Rule) => (string | undefined)[]} [swept] The inputs that it varies.
 */

/** @type {View[]} */
const VIEWS = [
  { name: "odds", label: "Odds", withForm: odds },
  { name: "roll", label: "Roll", withForm: roll },
  { name: "best", label: "Best play", withForm: bestPlay, isOffered: (rule) => rule.isGame },
  { name: "play", label: "Play", withForm: play, isOffered: (rule) => rule.isGame },
  { name: "heat", label: "Heat map", withForm: heatMap, swept: heatAxes },
  { name: "balance", label: "Balance", withForm: balance, isOffered: hasPair, swept: variedInputs },
  { name: "house", label: "House rules", desk: houseRules },
  { name: "sheet", label: "Sheet", alone: sheet },
  { name: "tests", label: "Tests", alone: tests },
  { name: "source", label: "Source", desk: edit },
];

/** @param {App} app */
export function gamePage(app) {
  const { game, question } = app;
  const view = VIEWS.find(({ name }) => name === question.view) ?? VIEWS[0];
  return h(
    "div.game",
    { id: "game" },
    h(
      "div.heading",
      {},
      h("h1", { id: "title", tabindex: -1 }, game?.title ?? question.module),
      prose(game?.doc ?? ""),
    ),
    h(
      "nav.tabs",
      { "aria-label": "Views" },
      VIEWS.map((each) => tab(app, each, each === view)),
    ),
    view.desk ? h("div", { id: `in-${view.name}` }, view.desk(app)) : bench(app, view),
  );
}

/**
 * @param {App} app
 * @param {View} view
 * @param {boolean} isCurrent
 */
function tab(app, { name, label, isOffered }, isCurrent) {
  const rule = app.game?.rule;
  if (isOffered && !isCurrent && !(rule && isOffered(rule))) return null;
  const count = name === "house" ? app.question.with.length : 0;
  return link(
    app,
    { view: name === "odds" ? null : name, file: null },
    { id: `view-${name}`, "aria-current": isCurrent && "page" },
    name === "source" && isRuleFile(app.module) ? "Edit" : label,
    count > 0 && h("span.count", {}, String(count), h("span.unseen", {}, " in force")),
  );
}

/**
 * @param {App} app
 * @param {View} view
 */
function bench(app, view) {
  const { game } = app;
  const rule = view.withForm && game?.rule;
  return h(
    rule ? "div.bench.with-form" : "div.bench",
    {},
    rule && game && panel(app, game, rule, view.swept?.(app, rule) ?? []),
    h(
      "section.stage",
      { id: "stage", tabindex: -1, "aria-label": view.label },
      notices(app),
      h("div", { id: `in-${view.name}` }, content(app, view)),
    ),
  );
}

/**
 * @param {App} app
 * @param {View} view
 */
function content(app, view) {
  const { game, loadErrors } = app;
  /** @type {(title: string, mistakes: Child, where: string) => HTMLElement} */
  const broken = (title, mistakes, where) =>
    h(
      "div",
      { role: "alert" },
      h("h2", {}, title),
      mistakes,
      link(app, { view: where }, { id: "mend" }, "Put it right"),
    );
  if (loadErrors)
    return broken("This game cannot be read as it stands", diagnosticList(loadErrors), "source");
  if (!game) return null;
  if (hasError(game.houseMistakes))
    return broken("A house rule has a mistake", diagnosticList(game.houseMistakes), "house");
  if (view.alone) return view.alone(app);
  return game.rule
    ? view.withForm?.(app, game.rule)
    : h("p.note", {}, "This file has no rules, tables or ladders yet.");
}

/** @type {NonNullable<View["swept"]>} */
function heatAxes(app, rule) {
  const swept = axes(app, rule);
  return [swept?.rows.name, swept?.columns?.name];
}

/** @param {App} app */
function notices(app) {
  const warnings = app.game?.warnings ?? [];
  const count = `${warnings.length} warning${warnings.length === 1 ? "" : "s"} about this game`;
  return h(
    "div",
    {},
    app.hasHouseRules &&
      h(
        "p.in-force",
        {},
        `House rules in force: ${app.question.with.join(", ")}. `,
        link(app, { view: "house" }, {}, "Change them"),
      ),
    warnings.length > 0 &&
      h("details.warnings", {}, h("summary", {}, count), diagnosticList(warnings)),
  );
}
