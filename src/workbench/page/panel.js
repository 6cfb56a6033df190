// The rule's list and its inputs: a column beside the answer, or a sheet over the foot of a phone.
//
// Inside an element of class `compact` the inputs are folded. The layouts are in panel.css.

/** @import { App, Game, Rule } from "./types.js" */

import { questionFor } from "./carry-over.js";
import { h, labelled, options, prose, select } from "./dom.js";
import { form } from "./form.js";
import { playControl } from "./plays.js";

/** Whether the inputs are unfolded, in the layouts that fold them. */
let isOpen = false;
/** The rule that is being changed to. @type {{ name: string, work: AbortController } | null} */
let chosen = null;
/** The id of the control that Escape goes back to. */
let lastInput = "rule";
/** @type {App} */
let latest;

/**
 * @param {App} app
 * @param {Game} game
 * @param {Rule} rule
 * @param {(string | undefined)[]} swept The inputs that the view varies.
 */
export function panel(app, game, rule, swept = []) {
  latest = app;
  const { settings } = app.question;
  const listed = game.groups.flatMap(({ rules }) => rules);
  const unlisted = listed.some(({ text }) => text === rule.name)
    ? []
    : [{ label: rule.label, text: rule.name }];
  const entries = [
    ...game.groups.map(({ label, rules }) => h("optgroup", { label }, options(rules))),
    ...options(unlisted),
  ];
  const hasInputs = rule.inputs.length > 0 || settings.length > 0;
  const isBare = !hasInputs && listed.length + unlisted.length === 1;
  const list = select("rule", entries, chosen?.name ?? rule.name, chooseRule);
  const toggle = h(
    "button.inputs-toggle",
    { id: "inputs-toggle", "aria-expanded": String(isOpen), onclick: () => unfold(!isOpen) },
    "Inputs",
  );
  return h(
    isBare ? "section.panel.bare" : "section.panel",
    { "aria-label": "The rule and its inputs", "data-open": String(isOpen && hasInputs) },
    h("div.panel-head", {}, labelled("Rule", list), hasInputs && toggle),
    h(
      "div.panel-body",
      {},
      prose(rule.doc),
      h("button.skip", { onclick: goToAnswer }, "Skip to the answer"),
      playControl(app, rule),
      form(app, rule, swept),
      h("p.keys", {}, h("kbd", {}, "Esc"), " goes to the answer, and back"),
    ),
  );
}

/** @param {string} name */
async function chooseRule(name) {
  chosen?.work.abort();
  const [app, work] = [latest, new AbortController()];
  const from = app.game?.rule;
  chosen = from && from.name !== name ? { name, work } : null;
  if (!from || !chosen) return;
  const changes = await questionFor(app, from, name, work.signal);
  if (work.signal.aborted) return;
  chosen = null;
  const [before, now] = [app.question, latest.question];
  if (now === before) latest.change(changes, "rule");
  else if (now.module === before.module && now.rule === before.rule) await chooseRule(name);
  else latest.redraw();
}

/** @param {boolean} open */
function unfold(open) {
  isOpen = open;
  latest.redraw();
  // What is left of a phone's screen is for the answer.
  const sheet = document.querySelector(".panel");
  if (open && sheet && getComputedStyle(sheet).position === "fixed")
    document.querySelector("#stage .answer")?.scrollIntoView();
}

function goToAnswer() {
  (document.getElementById("show") ?? document.getElementById("stage"))?.focus();
}

function goToInputs() {
  for (const id of [lastInput, "rule"]) {
    document.getElementById(id)?.focus();
    if (document.activeElement?.id === id) return;
  }
}

addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.key !== "Escape" || event.defaultPrevented || event.isComposing) return;
  // An editor or a dialog has its own use for the key.
  if (!(target instanceof Element) || target.closest(".compact, textarea, [role=textbox], dialog"))
    return;
  if (target.closest(".with-form .panel")) {
    lastInput = target.id;
    goToAnswer();
  } else if (target.closest(".with-form #stage")) {
    goToInputs();
  }
});
