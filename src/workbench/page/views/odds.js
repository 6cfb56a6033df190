// The chance of every outcome.

/** @import { App, Rule } from "../types.js" */

import { h } from "../dom.js";
import { baseRequest } from "../settings.js";
import { chart } from "./chart.js";
import { expressionPicker } from "./expression.js";

/**
 * @param {App} app
 * @param {Rule} rule
 */
export function odds(app, rule) {
  return [
    h("div.choosers", {}, expressionPicker(app, "of", rule.parts)),
    chart(app, "odds", { ...baseRequest(app, rule), of: app.question.of }),
  ];
}
