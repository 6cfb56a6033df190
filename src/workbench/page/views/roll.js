// One roll, explained as a rulebook's worked example would be.

/** @import { App, Reply, Roll, Rule } from "../types.js" */

import { h } from "../dom.js";
import { diagnosticList } from "../mistakes.js";
import { baseRequest } from "../settings.js";
import { account, outcomeTiles, randomSeed } from "../steps.js";
import { commandLine } from "./chart.js";

/**
 * @param {App} app
 * @param {Rule} rule
 */
export function roll(app, rule) {
  const { seed } = app.question;
  /** @type {Reply<Roll> | null} */
  const reply = seed === null ? null : app.ask("roll", { ...baseRequest(app, rule), seed });
  const rolled = reply?.answer;
  const note = `These dice come from seed ${seed}. Change an input to see the same luck fall differently.`;
  return [
    h(
      "div.actions",
      {},
      h(
        "button.main",
        { id: "roll", onclick: () => app.change({ seed: randomSeed() }) },
        seed === null ? "Roll" : "Roll again",
      ),
      seed !== null && h("p.note", {}, note),
    ),
    h(
      "div.answer",
      {},
      h(
        "div",
        { role: "alert" },
        diagnosticList(reply?.mistakes ?? (rolled?.failure ? [rolled.failure] : [])),
      ),
      h("div", { role: "status" }, outcomeTiles(rolled?.outcome ?? [])),
      rolled && account(rolled),
      rolled && h("div.afterwards", {}, commandLine(app, rolled.command)),
    ),
  ];
}
