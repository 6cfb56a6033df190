// One roll, explained as a rulebook's worked example would be, and this visit's earlier rolls.

/** @import { App, Question, Reply, Roll, Rule } from "../types.js" */

import { link } from "../address.js";
import { h, textBox } from "../dom.js";
import { diagnosticList } from "../mistakes.js";
import { baseRequest } from "../settings.js";
import { account, outcomeTiles, randomSeed, stripBrackets } from "../steps.js";
import { commandLine } from "./chart.js";

const MAX_EARLIER = 8;

/**
 * @typedef {Pick<Question, "module" | "rule" | "settings" | "with" | "seed">} RollQuestion
 * @type {{ asked: RollQuestion, outcome: string }[]} Newest first, with one for each rule and seed.
 */
const made = [];

/**
 * @param {App} app
 * @param {Rule} rule
 */
export function roll(app, rule) {
  const { seed } = app.question;
  if (seed === null) {
    app.change({ seed: randomSeed() }, undefined, { replace: true });
    return null;
  }
  /** @type {Reply<Roll> | null} */
  const reply = app.ask("roll", { ...baseRequest(app, rule), seed });
  const rolled = reply?.answer;
  if (rolled && !app.isStale("roll")) remember(app.question, rolled);
  const mistakes = reply?.mistakes ?? (rolled?.failure ? [rolled.failure] : []);
  const again = () => app.change({ seed: randomSeed() });
  return [
    h(
      "div.actions",
      {},
      h("button.main", { id: "roll", onclick: again }, "Roll again"),
      seedBox(app, seed),
      h("p.note.luck", {}, "Change an input to see the same luck fall differently."),
    ),
    h(
      "div.answer",
      {},
      h("div", { role: "alert" }, diagnosticList(mistakes)),
      h("div", { role: "status" }, outcomeTiles(rolled?.outcome ?? [])),
      rolled && account(rolled),
      earlierRolls(app),
      rolled && h("div.afterwards", {}, commandLine(app, rolled.command)),
    ),
  ];
}

/**
 * A seed counts once it is whole, or each digit would be a roll of its own.
 * @param {App} app
 * @param {string} seed
 */
function seedBox(app, seed) {
  const box = textBox("seed", seed, () => {}, { inputmode: "numeric" });
  box.onchange = (/** @type {any} */ event) =>
    app.change({ seed: event.target.value.trim() || seed });
  return h("div.seed", {}, h("label", { for: "seed" }, "Seed"), box);
}

/**
 * @param {Question} question
 * @param {Roll} rolled
 */
function remember(question, { outcome, failure }) {
  const { module, rule, settings, seed } = question;
  const parts = outcome.map(({ label, text }) =>
    outcome.length > 1 ? `${label}: ${stripBrackets(text)}` : stripBrackets(text),
  );
  const entry = {
    asked: { module, rule, settings, with: question.with, seed },
    outcome: failure ? "The rules fail" : parts.join(" · "),
  };
  const known = rollsOf(question).find(({ asked }) => asked.seed === seed);
  if (known) Object.assign(known, entry);
  else made.unshift(entry);
}

/** @param {Question} question */
function rollsOf({ module, rule }) {
  return made.filter(({ asked }) => asked.module === module && asked.rule === rule);
}

/** Each brings back its inputs as well as its dice. @param {App} app */
function earlierRolls(app) {
  const rolls = rollsOf(app.question).slice(0, MAX_EARLIER);
  const items = rolls.map(({ asked, outcome }) => {
    const isShown = asked.seed === app.question.seed;
    const attributes = { id: `rolled-${asked.seed}`, "aria-current": isShown && "true" };
    const parts = [h("span", {}, outcome), h("small", {}, `seed ${asked.seed}`)];
    return h("li", {}, link(app, asked, attributes, ...parts));
  });
  return (
    rolls.length > 1 &&
    h("nav.rolls", { "aria-label": "Your rolls" }, h("p", {}, "Your rolls"), h("ol", {}, items))
  );
}
