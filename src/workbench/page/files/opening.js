// Takes in files from the designer's disk, by dropping or choosing them.

/** @import { App, Contents } from "../types.js" */

import { BLANK } from "../address.js";
import { h } from "../dom.js";
import {
  isPlainPath,
  isRuleFile,
  isSameContents,
  isSpreadsheet,
  splitPath,
  toBase64,
} from "./contents.js";
import { MAX_BYTES } from "./packing.js";
import { SCRATCH, withSuffix } from "./workspace.js";

const KINDS = ".wgr,.snap,.csv,.tsv,.tab,.txt,.md,.xlsx,.xlsm,.ods";

/** @param {() => App} currentApp */
export function acceptDrops(currentApp) {
  /** @type {(event: DragEvent, isOver: boolean) => boolean} */
  const track = (event, isOver) => {
    if (!event.dataTransfer?.types.includes("Files")) return false;
    event.preventDefault();
    // An editor would paste the file's text.
    event.stopPropagation();
    document.body.classList.toggle("dropping", isOver);
    return true;
  };
  addEventListener("dragover", (event) => track(event, true), true);
  addEventListener("dragleave", (event) => track(event, event.relatedTarget !== null), true);
  const onDrop = (/** @type {DragEvent} */ event) =>
    track(event, false) && openFiles(currentApp(), [...(event.dataTransfer?.files ?? [])]);
  addEventListener("drop", onDrop, true);
}

/** @param {App} app */
export function openButton(app) {
  const onchange = (/** @type {any} */ event) => openFiles(app, [...event.target.files]);
  const onclick = () =>
    h("input", { type: "file", multiple: true, accept: KINDS, onchange }).click();
  return h("button.plain", { id: "open-files", onclick }, "Open files…");
}

/**
 * They go beside the game in hand. The first rule file is opened, unless one is being worked on.
 * @param {App} app
 * @param {File[]} chosen
 */
async function openFiles(app, chosen) {
  const { files, question } = app;
  const { folder } = splitPath(files.keepGuests()(app.module));
  const opened = [];
  for (const file of chosen) {
    const bytes = await read(app, file);
    if (bytes) opened.push(keep(app, folder + file.name, { base64: toBase64(bytes) }));
  }
  const game = opened.find(isRuleFile);
  if (opened.length === 0) return;
  if (question.module === null && game) app.change({ ...BLANK, module: game });
  else if (question.view === "source") app.change({ file: game ?? opened[0] });
  else if (question.module === null) document.getElementById("own-files")?.scrollIntoView();
}

/**
 * @param {App} app
 * @param {File} file
 */
async function read(app, file) {
  const { name, size } = file;
  /** @param {string} why */
  const refuse = (why) => app.toast(`${name} was not opened. ${why}`);
  if (!isRuleFile(name) && !isSpreadsheet(name) && !/\.snap$/i.test(name))
    return refuse(
      "The workbench reads .wgr and .snap files, and spreadsheets saved as .xlsx, .ods or .csv.",
    );
  if (!isPlainPath(name)) return refuse("Give it a name without a colon or a backslash.");
  if (size > MAX_BYTES)
    return refuse(
      `It passes the limit of ${MAX_BYTES / 1e6} MB. Save just the sheet that you need.`,
    );
  const buffer = await file.arrayBuffer().catch(() => refuse("The browser could not read it."));
  return buffer && new Uint8Array(buffer);
}

/**
 * A file takes the place of one of its name, so that whatever names it sees the new one.
 * @param {App} app
 * @param {string} path
 * @param {Contents} contents
 */
function keep({ files, toast }, path, contents) {
  const old = path === SCRATCH || files.paths().includes(path) ? files.contents(path) : undefined;
  if (old === undefined || isSameContents(old, contents)) {
    toast(`Opened ${path}.`);
  } else if (typeof old === "string") {
    // It was typed here, so there may be no other copy.
    toast(
      `Opened ${path}. The one that you had is now ${files.create(withSuffix(path, "earlier"), old)}.`,
    );
  } else {
    toast(`Replaced ${path}.`, () => files.write(path, old));
  }
  files.write(path, contents);
  return path;
}
