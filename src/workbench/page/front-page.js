// The front page: a box for dice, and then the games.

/** @import { App } from "./types.js" */

import { BLANK, link, parseUrl } from "./address.js";
import { catalogue } from "./catalogue.js";
import { fileEditor, makeRuleButton, preview } from "./desk.js";
import { h } from "./dom.js";
import { askName } from "./files/actions.js";
import { FIRST_DICE, SCRATCH } from "./files/workspace.js";
import { odds } from "./views/odds.js";

const EXAMPLES = [
  ["Beat a roll", FIRST_DICE],
  ["Count hits", "8d6.count(5+)"],
  ["Best three of four", "4d6kh3"],
  ["Hit, then save", "hits = 10d6.count(4+)\nsaves = hits d6.count(5+)\nhits - saves"],
  [
    "A duel",
    "skill = 1\nours = 2d6 + skill\ntheirs = 2d6\nif ours > theirs then win else if ours == theirs then draw else lose",
  ],
];

/** @param {App} app */
export function frontPage(app) {
  const included = app.host.packed && parseUrl(new URL(app.host.packed.address, location.href));
  return h(
    "div.front",
    { id: "front" },
    included &&
      h("p.included", {}, link(app, included, {}, "Back to the rules that came in this page")),
    h(
      "div.desk",
      {},
      h(
        "section.writing",
        { "aria-labelledby": "title" },
        h("h1", { id: "title", tabindex: -1 }, "What are the odds?"),
        h(
          "p.lead",
          {},
          "Type some dice, and see the exact answer. Add a line at a time, and it grows into a game.",
        ),
        fileEditor(app, SCRATCH, {
          label: "Dice, a script or rules",
          isCompact: true,
          isScript: true,
        }),
        examples(app),
        nextSteps(app),
      ),
      preview(app, odds, SCRATCH),
    ),
    catalogue(app),
  );
}

/** They are offered only while there is nothing of the designer's own to replace. @param {App} app */
function examples(app) {
  const typed = app.files.text(SCRATCH)?.trim();
  /** @param {string} text */
  const replace = (text) => {
    app.change(BLANK, undefined, { replace: true });
    app.files.write(SCRATCH, text);
  };
  if (typed !== "" && !EXAMPLES.some(([, text]) => text === typed)) {
    const onclick = () => {
      const old = app.files.contents(SCRATCH) ?? "";
      replace("");
      app.toast("Cleared the dice.", () => app.files.write(SCRATCH, old));
    };
    return h(
      "div.examples",
      {},
      h("button.chip", { id: "clear-dice", onclick }, "Clear, and show examples"),
    );
  }
  const chips = EXAMPLES.map(([label, text], at) =>
    h(
      "button.chip",
      { id: `example-${at}`, "aria-pressed": String(text === typed), onclick: () => replace(text) },
      label,
    ),
  );
  return h(
    "div.examples",
    { role: "group", "aria-label": "Examples" },
    h("span", {}, "Try:"),
    chips,
  );
}

/** @param {App} app */
function nextSteps(app) {
  const keep = () =>
    askName("Keep it as a game", "my_game.wgr", (name) => {
      app.change({ module: app.files.rename(SCRATCH, name), view: "source" });
    });
  return h(
    "div.actions",
    {},
    link(app, { module: SCRATCH, view: "roll" }, { id: "roll-dice", class: "plain" }, "Roll it"),
    makeRuleButton(app, SCRATCH),
    h("button.main", { id: "keep-dice", onclick: keep }, "Keep it as a game"),
  );
}
