// A game's house rules, each with a tick, and the odds with and without them.

/** @import { App, Game, ModuleEntry, Reply, Rule, SelectOption } from "../types.js" */

import { link } from "../address.js";
import { scalarField } from "../controls.js";
import { fileActions, fileEditor, ownGames, preview, source } from "../desk.js";
import { h } from "../dom.js";
import { editor } from "../editor.js";
import { houseRulePath, operand, splitPath } from "../files/contents.js";
import { applySettings, baseRequest, withValue } from "../settings.js";
import { chart } from "./chart.js";
import { expressionPicker } from "./expression.js";

/** As `file`, this is a house rule that has yet to be typed. */
const NEW = "";

/** @param {App} app */
export function houseRules(app) {
  const { question, module } = app;
  const entries = ownGames(app);
  const paths = [...new Set([...extending(module, entries), ...question.with])].sort();
  const chosen = question.file ?? question.with[0] ?? NEW;
  const path = chosen === NEW ? app.files.freePath(houseRulePath(module)) : chosen;
  const heading = `extends ${operand(module)}\n\n`;
  const text = chosen === NEW ? heading : source(app, path)?.answer?.text;
  /** The first keystroke makes the file, and puts it in force. @param {string} typed */
  const write = (typed) => {
    if (chosen !== NEW) return app.files.write(path, typed);
    const moved = app.files.keepGuests();
    const file = app.files.create(moved(path), typed);
    app.change({ file, with: [...question.with.map(moved), file] }, undefined, { replace: true });
  };
  const onDelete = () => app.change({ file: null, with: question.with.filter((x) => x !== path) });
  const label = "Your house rule";
  return h(
    "div.desk",
    {},
    h(
      "section.writing.house",
      { "aria-label": "House rules" },
      paths.length > 0 && list(app, paths, entries, chosen),
      h("h2.file-name", {}, chosen === NEW ? "A new house rule" : path),
      chosen === NEW
        ? editor(app, { id: app.files.identity(path), path, text: heading, label, onChange: write })
        : fileEditor(app, path, { label }),
      text !== undefined && examples(app, (example) => write(`${text.trimEnd()}\n\n${example}`)),
      chosen !== NEW && h("div.actions", {}, fileActions(app, path, onDelete)),
    ),
    preview(app, comparison, path),
  );
}

/**
 * The files that extend `module`, directly or through one another.
 * @param {string} module
 * @param {ModuleEntry[]} entries
 */
function extending(module, entries) {
  const found = new Set([module]);
  for (const base of found)
    for (const entry of entries) if (entry.bases.includes(base)) found.add(entry.module);
  return [...found].slice(1);
}

/**
 * @param {App} app
 * @param {string[]} paths
 * @param {ModuleEntry[]} entries
 * @param {string} chosen
 */
function list(app, paths, entries, chosen) {
  const inForce = app.question.with;
  const rows = paths.map((path, at) => {
    const isTicked = inForce.includes(path);
    const onchange = () =>
      app.change({
        file: chosen,
        with: isTicked ? inForce.filter((x) => x !== path) : [...inForce, path],
      });
    const summary = entries.find(({ module }) => module === path)?.summary;
    return h(
      "li",
      { "aria-current": path === chosen && "true" },
      h("input", { id: `with-${at}`, type: "checkbox", checked: isTicked, onchange }),
      h(
        "label",
        { for: `with-${at}` },
        splitPath(path).name,
        summary && h("span.note", {}, ` ${summary}`),
      ),
      path !== chosen && link(app, { file: path }, { "aria-label": `Edit ${path}` }, "Edit"),
    );
  });
  return h(
    "fieldset.house-list",
    {},
    h("legend", {}, "Tick those that you play with"),
    h("ul", {}, rows),
    chosen !== NEW && link(app, { file: NEW }, { id: "new-house" }, "+ Another house rule"),
  );
}

/**
 * Buttons that add changes in the game's own names, each of which is known to check.
 * @param {App} app
 * @param {(example: string) => void} add
 */
function examples(app, add) {
  const { module } = app;
  // They depend on the game alone, so typing a house rule does not ask for them again.
  const version = app.files.text(module) ?? app.folder?.stamp;
  if (known?.module !== module || known.version !== version) {
    const asked = (known = { module, version, examples: /** @type {SelectOption[]} */ ([]) });
    const body = { with: [], path: houseRulePath(module), text: `extends ${operand(module)}\n\n` };
    /** @type {Promise<Reply<SelectOption[]>>} */ (app.call("examples", body)).then(
      ({ answer }) => {
        asked.examples = answer ?? [];
        app.redraw();
      },
    );
  }
  const buttons = known.examples.map(({ label, text }, at) =>
    h("button.chip", { id: `example-${at}`, onclick: () => add(text) }, label),
  );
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

/** @type {{ module: string, version?: string, examples: SelectOption[] } | undefined} */
let known;

/**
 * @param {App} app
 * @param {Rule} rule
 */
function comparison(app, rule) {
  const waiting =
    "Type a change, add an example or tick a house rule. The odds before and after will appear here.";
  return [
    app.hasHouseRules && newInputs(app, rule),
    h("div.choosers", {}, expressionPicker(app, "of", rule.parts)),
    app.hasHouseRules
      ? chart(app, "diff", { ...baseRequest(app, rule), of: app.question.of })
      : h("div.answer", {}, h("p.awaited", {}, waiting)),
  ];
}

/**
 * A new input often changes nothing until it is set, so it stands just above the chart.
 * @param {App} app
 * @param {Rule} rule
 */
function newInputs(app, rule) {
  /** @type {Reply<Game> | null} */
  const plain = app.ask("form", { with: [], rule: rule.name }, "plain form");
  if (!plain?.answer?.rule) return null;
  const { settings } = app.question;
  const old = new Set(applySettings(plain.answer.rule, settings).places.map(({ name }) => name));
  const fields = applySettings(rule, settings).places.flatMap((place) => {
    const { name, label, field, value } = place;
    if (old.has(name) || value.kind === "group") return [];
    return scalarField(`new-${name}`, { ...field, label }, value, (fresh) =>
      app.change({ settings: withValue(rule, app.question, place, fresh) }, `new-${name}`),
    );
  });
  return (
    fields.length > 0 &&
    h(
      "fieldset.new-inputs",
      {},
      h("legend", {}, "New with your house rules: set these to see the change"),
      fields,
    )
  );
}
