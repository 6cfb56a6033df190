// The game's files in an editor, beside the odds that they give.

/** @import { App } from "../types.js" */

import { BLANK, link } from "../address.js";
import { fileActions, fileEditor, makeRuleButton, preview, source } from "../desk.js";
import { h } from "../dom.js";
import { askName } from "../files/actions.js";
import { isRuleFile, isSpreadsheet, operand, splitPath } from "../files/contents.js";
import { openButton } from "../files/opening.js";
import { enumLine, openInEditor } from "../files/starters.js";
import { SCRATCH } from "../files/workspace.js";
import { withInlineCode } from "../mistakes.js";
import { odds } from "./odds.js";

/** @param {App} app */
export function edit(app) {
  const { module, question, files } = app;
  const path = question.file ?? module;
  const isText = isRuleFile(path) || path === module;
  const onDelete = () =>
    app.change(
      path === module ? BLANK : { file: null, with: question.with.filter((x) => x !== path) },
    );
  const isMissing =
    path === module && isRuleFile(path) && source(app, path)?.mistakes && !files.contents(path);
  return h(
    "div.desk",
    {},
    h(
      "section.writing",
      { "aria-label": "Files" },
      fileTabs(app, path),
      isText ? fileEditor(app, path) : dataFile(app, path),
      h(
        "div.actions",
        {},
        isRuleFile(module) ? path === module && makeRuleButton(app, path) : libraryActions(app),
        !isMissing && fileActions(app, path, onDelete),
      ),
      h("p.note", {}, whereItIs(app, path)),
    ),
    preview(app, odds, path),
  );
}

/**
 * The game, its house rules, the files that it names, and the spreadsheets beside it.
 * @param {App} app
 * @param {string} current
 */
function fileTabs(app, current) {
  const { module, question, files } = app;
  const known = new Set([...files.paths(), ...files.served]);
  const paths = new Set([module, ...question.with]);
  for (const path of paths) {
    const text = isRuleFile(path) ? (source(app, path)?.answer?.text ?? "") : "";
    for (const [, name] of text.matchAll(/"([^"\n]+\.\w+)"/g)) {
      const named = resolve(splitPath(path).folder, name);
      if (known.has(named)) paths.add(named);
    }
  }
  const { folder } = splitPath(module);
  const isBeside = (/** @type {string} */ path) => splitPath(path).folder === folder;
  if (isRuleFile(module))
    files
      .paths()
      .filter(isSpreadsheet)
      .filter(isBeside)
      .forEach((x) => paths.add(x));
  const tabs = [...paths.add(current)].map((path) =>
    link(
      app,
      { file: path === module ? null : path },
      { "aria-current": path === current && "true" },
      isBeside(path) ? splitPath(path).name : path,
    ),
  );
  return h(
    "div.file-bar",
    {},
    h("nav.file-tabs", { "aria-label": "This game's files" }, tabs),
    isRuleFile(module) &&
      h("button.plain", { id: "new-file", onclick: () => newFile(app) }, "New file"),
    isRuleFile(module) && openButton(app),
  );
}

/**
 * @param {string} folder
 * @param {string} name
 */
function resolve(folder, name) {
  /** @type {string[]} */
  const parts = [];
  for (const part of (folder + name).split("/")) {
    if (part === "..") parts.pop();
    else if (part !== ".") parts.push(part);
  }
  return parts.join("/");
}

/** A second file of rules, which the game then uses. @param {App} app */
function newFile(app) {
  askName("A new file for this game", "tables.wgr", (name) => {
    const path = app.files.create(splitPath(app.module).folder + name, "");
    addLine(app, `use ${operand(path)}`, splitPath(path).folder);
    app.change({ file: path });
  });
}

/**
 * Puts a line in the game, after its introduction and the modules that it names.
 * @param {App} app
 * @param {string} line
 * @param {string} folder Where the game is now, as it may just have been copied from a link.
 */
function addLine(app, line, folder) {
  const game = folder + splitPath(app.module).name;
  const text = app.files.text(game) ?? source(app, app.module)?.answer?.text;
  if (text === undefined) return;
  const opening = /^(?:#.*\n)+\s*\n|^/.exec(text)?.[0] ?? "";
  const names = /^(?:(?:extends|use)\b.*\n\s*?)*/.exec(text.slice(opening.length))?.[0] ?? "";
  const [before, after] = [opening + names, text.slice(opening.length + names.length)];
  app.files.write(game, `${before}${line}\n${after.startsWith("\n") ? "" : "\n"}${after}`);
}

/**
 * @param {App} app
 * @param {string} path
 */
function dataFile(app, path) {
  if (!isSpreadsheet(path)) return h("p.data-file", {}, "The Tests view keeps this file.");
  const isUsed = source(app, app.module)?.answer?.text.includes(operand(path));
  const use = () => {
    addLine(app, enumLine(path), splitPath(app.files.keepGuests()(path)).folder);
    app.change({ file: null });
  };
  const table = `table name(…) from ${operand(path)}`;
  return h(
    "div.data-file",
    {},
    h(
      "p",
      {},
      "Keep this spreadsheet in your own program. Whenever you change it, drop it here again, and the odds follow.",
    ),
    !isUsed && [
      h(
        "p",
        {},
        withInlineCode(
          `If each row is a type of unit, \`${enumLine(path)}\` reads it. If it is a chart, write \`${table}\`.`,
        ),
      ),
      h("button.main", { id: "use-spreadsheet", onclick: use }, "Read its rows as units"),
    ],
  );
}

/** @param {App} app */
function libraryActions(app) {
  const text = source(app, app.module)?.answer?.text;
  const copy = () =>
    askName("Your own copy", `my_${app.module}.wgr`, (name) =>
      openInEditor(app, app.files.create(name, text ?? "")),
    );
  return h(
    "button.plain",
    { id: "copy-game", disabled: text === undefined, onclick: copy },
    "Make my own copy",
  );
}

/**
 * @param {App} app
 * @param {string} path
 */
function whereItIs({ files }, path) {
  if (!path.includes("."))
    return "This is the library's text. To change it, write a house rule or make a copy.";
  if (files.isVisiting) return "As soon as you change anything, you get a copy of your own.";
  if (files.danger.paths.includes(path)) return "This is not saved.";
  if (path === SCRATCH)
    return "This is the front page's text. Every change is kept in this browser.";
  return files.served.includes(path)
    ? "Changes made here are kept in this browser. To put them in the folder, download the file."
    : "Every change is kept in this browser. Download the file to keep it anywhere else.";
}
