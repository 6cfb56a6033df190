// What the pages with an editor share: a file's text, and the answer that follows it.

/** @import { App, Child, ModuleEntry, Reply, Rule } from "./types.js" */

import { h } from "./dom.js";
import { editor } from "./editor.js";
import { askName, deleteFile, downloadFile } from "./files/actions.js";
import { isRuleFile, splitPath } from "./files/contents.js";
import { SCRATCH } from "./files/workspace.js";
import { diagnosticList, hasError } from "./mistakes.js";
import { panel } from "./panel.js";
import { hasCharted } from "./views/chart.js";

/** So many of a folder's files are described. The rest are listed by name. */
const MAX_DESCRIBED = 300;

/**
 * The designer's rule files, in the browser and in the folder.
 * @param {App} app
 * @returns {ModuleEntry[]}
 */
export function ownGames(app) {
  const own = app.files.paths().filter((path) => isRuleFile(path) && path !== SCRATCH);
  const modules = [...new Set([...own, ...app.files.served])];
  /** @type {Reply<ModuleEntry[]> | null} */
  const reply =
    modules.length > 0 ? app.ask("contents", { modules: modules.slice(0, MAX_DESCRIBED) }) : null;
  const known = new Map(reply?.answer?.map((entry) => [entry.module, entry]));
  const bare = { summary: "", words: "", bases: [] };
  return modules.map(
    (module) => known.get(module) ?? { module, title: splitPath(module).stem, ...bare },
  );
}

/**
 * A module's text: the browser's, or else as the host reads it.
 * @param {App} app
 * @param {string} path
 * @returns {Reply<{ text: string }> | null}
 */
export function source(app, path) {
  const text = app.files.text(path);
  if (text !== undefined) return { answer: { text } };
  const name = `source ${path}`;
  /** @type {Reply<{ text: string }> | null} */
  const reply = app.ask("source", { module: path, with: [] }, name);
  // The text last shown stands until the host has sent its own, so that no keystroke is undone.
  const last = lastShown.get(app.files.identity(path));
  return (app.isStale(name) || !reply) && last !== undefined ? { answer: { text: last } } : reply;
}

/** @type {Map<string, string>} */
const lastShown = new Map();

/**
 * @param {App} app
 * @param {string} path A rule file, or a library module.
 * @param {{ label?: string, isCompact?: boolean, isScript?: boolean }} options
 */
export function fileEditor(app, path, options = {}) {
  const [reply, id] = [source(app, path), app.files.identity(path)];
  if (!reply?.answer) return h("div", { role: "alert" }, diagnosticList(reply?.mistakes ?? []));
  lastShown.set(id, reply.answer.text);
  return editor(app, {
    id,
    path,
    text: reply.answer.text,
    label: `The text of ${path}`,
    isReadOnly: !isRuleFile(path),
    onChange: (/** @type {string} */ text) => app.files.write(path, text),
    ...options,
  });
}

/**
 * @param {App} app
 * @param {string} path
 * @param {(path: string) => void} onDelete Moves the question off the file.
 */
export function fileActions(app, path, onDelete) {
  const { files } = app;
  const isOwn = files.paths().includes(path) && !files.served.includes(path) && !files.isVisiting;
  const text =
    isRuleFile(path) || !path.includes(".") ? source(app, path)?.answer?.text : undefined;
  const name = path.includes(".") ? splitPath(path).name : `${path}.wgr`;
  const save = () => downloadFile(app, path.includes(".") ? path : name, text);
  const rename = () => askName(`Rename ${name}`, name, (fresh) => files.rename(path, fresh));
  const remove = () => {
    deleteFile(app, path);
    onDelete(path);
  };
  const hasContents = text !== undefined || files.contents(path) !== undefined;
  return [
    h(
      "button.quiet",
      { id: "save-file", disabled: !hasContents, onclick: save },
      `Download ${name}`,
    ),
    isOwn && h("button.quiet", { id: "rename-file", onclick: rename }, "Rename"),
    isOwn && h("button.quiet", { id: "delete-file", onclick: remove }, "Delete"),
  ];
}

/**
 * A button that makes a file's script into a rule, if it has a script.
 * @param {App} app
 * @param {string} path
 */
export function makeRuleButton(app, path) {
  const hasScript = app.game?.groups.some(({ rules }) => rules.some(({ text }) => text === ""));
  const text = source(app, path)?.answer?.text;
  const onclick = async () => {
    const { version } = app.files;
    /** @type {Reply<string | null>} */
    const { answer } = await app.call("script-as-rule", { path, text });
    if (version !== app.files.version) return;
    if (!answer) return app.toast("Put the script's mistakes right first.");
    app.change({ rule: null }, undefined, { replace: true });
    app.files.write(path, answer);
  };
  const title = "Gives it a name, and a box for each number that it starts by naming";
  return hasScript && h("button.plain", { id: "make-rule", title, onclick }, "Make it a rule");
}

/**
 * The rule's form and an answer. While the text has a mistake, the last answer stands, dimmed.
 * @param {App} app
 * @param {(app: App, rule: Rule) => Child | Child[]} view
 * @param {string} path The file in the editor, which shows its own mistakes.
 */
export function preview(app, view, path) {
  const { game } = app;
  const rule = game?.rule;
  const errors = (app.loadErrors ?? game?.houseMistakes ?? []).filter(
    (x) => x.severity === "error",
  );
  const elsewhere = errors.filter(({ file }) => file !== path);
  const isBroken = hasError(errors);
  const awaited = isBroken
    ? "The odds will appear once the mistakes are put right."
    : "Type some dice or a rule, and the odds will appear here.";
  const answer = rule && view({ ...app, inEditor: path }, rule);
  const outdated = hasCharted() ? "These odds are from before the mistake." : awaited;
  return h(
    "section.stage.preview",
    { id: "stage", tabindex: -1, "aria-label": "The odds", "data-outdated": isBroken },
    h("div", { role: "alert" }, diagnosticList(elsewhere)),
    h("div", { role: "status" }, isBroken && rule && h("p.outdated", {}, outdated)),
    rule && game && h("div.compact", {}, panel(app, game, rule)),
    rule
      ? h("div", { inert: isBroken }, answer)
      : h("div.answer", {}, (game || isBroken) && h("p.awaited", {}, awaited)),
  );
}
