// A house rule as it is typed: its diagnostics inline, and the odds before and after.

/** @import { App, SelectOption, Game, Diagnostic, Reply, Rule } from "../types.js" */

import { download, h } from "../dom.js";
import { hasError, fileLocation, diagnosticList } from "../mistakes.js";
import { baseRequest } from "../settings.js";
import { chart, expressionPicker } from "./chart.js";

const MIN_LINES = 7;

/**
 * @param {App} app
 * @param {Rule} rule
 */
export function houseRule(app, rule) {
  const { question } = app;
  const { house } = /** @type {Game} */ (app.game);
  const isValid = question.house !== null && !hasError(house.mistakes);
  const save = () => download(house.file, house.whole);
  const waiting =
    question.house === null
      ? "Type a change, or start from an example."
      : "Put the mistakes right.";
  return h(
    "div.house",
    {},
    h(
      "div",
      {},
      h("label", { for: "house" }, "Your house rule"),
      editor(app, house),
      h(
        "div",
        { id: "house-mistakes", role: "status" },
        diagnosticList(house.mistakes, editorLocation),
      ),
      examples(app),
      h(
        "div.actions",
        {},
        h(
          "button.main",
          { id: "save-house", disabled: !isValid, onclick: save },
          `Download ${house.file}`,
        ),
        h(
          "button.quiet",
          {
            id: "clear-house",
            disabled: question.house === null,
            onclick: () => app.change({ house: null }),
          },
          "Clear",
        ),
      ),
    ),
    h(
      "div",
      {},
      h("div.choosers", {}, expressionPicker(app, "of", rule.parts)),
      isValid
        ? chart(app, "diff", { ...baseRequest(app, rule), of: question.of })
        : h(
            "div.answer",
            {},
            h("p.awaited", {}, `${waiting} The odds before and after will appear here.`),
          ),
    ),
  );
}

/**
 * A plain text area, so that Tab leaves it, over a column of numbered lines.
 * @param {App} app
 * @param {Game["house"]} house
 */
function editor(app, house) {
  const text = app.question.house ?? "";
  const rows = Math.max(MIN_LINES, text.split("\n").length + 1);
  const lines = Array.from({ length: rows }, (_, at) => {
    const here = house.mistakes.filter(({ typedLine }) => typedLine === at + 1);
    return h(
      here.length === 0 ? "div" : hasError(here) ? "div.error" : "div.warning",
      {},
      String(at + 1),
    );
  });
  const area = h("textarea", {
    id: "house",
    rows,
    value: text,
    wrap: "off",
    spellcheck: "false",
    autocapitalize: "off",
    "aria-describedby": "house-mistakes",
    "aria-invalid": String(hasError(house.mistakes)),
    oninput: (event) => app.change({ house: event.target.value || null }, "house"),
  });
  return h(
    "div.editor",
    {},
    house.heading && h("div.base", {}, house.heading),
    h("div.sheet-of-lines", {}, h("div.lines", { "aria-hidden": "true" }, lines), area),
  );
}

/** @param {Diagnostic} diagnostic */
function editorLocation(diagnostic) {
  const { typedLine } = diagnostic;
  if (typedLine === null) return fileLocation(diagnostic);
  const onclick = () => {
    const area = /** @type {HTMLTextAreaElement} */ (document.getElementById("house"));
    const lines = area.value.split("\n").slice(0, typedLine);
    const end = lines.join("\n").length;
    area.focus();
    area.setSelectionRange(end - (lines.at(-1)?.length ?? 0), end);
  };
  return h("p.place", {}, h("button.quiet", { onclick }, `Line ${typedLine}`));
}

/**
 * Buttons that add changes in the game's own names, each of which is known to check.
 * @param {App} app
 */
function examples(app) {
  const { module, house } = app.question;
  /** @type {Reply<SelectOption[]> | null} */
  const reply = app.ask("examples", { module });
  const buttons = (reply?.answer ?? []).map(({ label, text }, at) => {
    const onclick = () =>
      app.change({ house: house?.trim() ? `${house.trimEnd()}\n\n${text}` : text });
    return h("button.chip", { id: `example-${at}`, onclick }, label);
  });
  return (
    buttons.length > 0 &&
    h(
      "div.examples",
      { role: "group", "aria-label": "Add an example" },
      h("span", {}, "Add an example:"),
      buttons,
    )
  );
}
