// The masthead, and what the designer must know about their files whatever the view.

/** @import { App, Child, Reply } from "./types.js" */

import { BLANK, link } from "./address.js";
import { h } from "./dom.js";
import { deleteFile, downloadFile } from "./files/actions.js";
import { withInlineCode } from "./mistakes.js";
import { share } from "./share.js";

const STOPPED =
  "The workbench has stopped, so these answers are out of date. Run `wgr serve` again, and this page will carry on.";

/**
 * @param {App} app
 * @param {boolean} isStopped
 */
export function header(app, isStopped) {
  const icon = document.querySelector("link[rel=icon]")?.getAttribute("href");
  const die = h("img", { src: icon, alt: "", width: 24, height: 24 });
  return h(
    "header",
    {},
    h(
      "div.masthead",
      {},
      link(app, BLANK, { class: "brand" }, die, h("strong", {}, "wgr"), h("span", {}, "workbench")),
      h("span.working", { "aria-hidden": "true" }, "Working…"),
      app.question.module !== null && link(app, BLANK, { id: "all-games" }, "All games"),
      h("button.share", { id: "share", onclick: () => share(app) }, "Share"),
    ),
    h(
      "div.alarms",
      { role: "alert" },
      isStopped && h("p.stopped", {}, withInlineCode(STOPPED)),
      unsaved(app),
    ),
    h("div", { role: "status" }, visiting(app), hiddenFiles(app)),
  );
}

/** @param {App} app */
export function damagedLink(app) {
  return h(
    "div.heading",
    { role: "alert" },
    h("h1", { id: "title", tabindex: -1 }, "This link is damaged"),
    h(
      "p.prose",
      {},
      "Its files cannot be read. A long link is often cut short when it is sent, so ask for it again, or for the files.",
    ),
    h("p.prose", {}, link(app, BLANK, {}, "Go to the front page")),
  );
}

/** @param {App} app */
function unsaved(app) {
  const { paths, isBlocked } = app.files.danger;
  const why = isBlocked
    ? "This browser does not let the workbench keep files."
    : "This browser's store is full. Delete a file that you do not need.";
  const save = (/** @type {string} */ path) =>
    h("button", { onclick: () => downloadFile(app, path) }, `Download ${path}`);
  return (
    paths.length > 0 &&
    h(
      "p.unsaved",
      {},
      `${why} Your latest changes will be lost when this tab closes.`,
      paths.map(save),
    )
  );
}

/** @param {App} app */
function visiting({ files, question }) {
  const from = location.protocol === "file:" ? "this page" : "a link";
  return (
    question.files !== null &&
    files.isVisiting &&
    files.paths().length > 0 &&
    banner(
      "visiting",
      `These rules came in ${from}. Your own files are untouched.`,
      h("button", { id: "keep-files", onclick: () => files.keepGuests() }, "Keep a copy"),
    )
  );
}

/**
 * The browser's copy of a file hides the folder's, until the two are the same again.
 * @param {App} app
 */
function hiddenFiles(app) {
  const { files } = app;
  if (!app.folder || files.isVisiting || files.paths().length === 0) return null;
  /** @type {Reply<{ path: string, isSame: boolean }[]> | null} */
  const reply = app.ask("copies", { module: "", with: [] });
  const copies = (reply?.answer ?? []).filter(({ path }) => files.paths().includes(path));
  const isFresh = !app.isStale("copies");
  for (const { path, isSame } of copies) if (isSame && isFresh) files.remove(path);
  const banners = copies.map(
    ({ path, isSame }) =>
      !isSame &&
      banner(
        "hiding",
        `Your changes to ${path} are in this browser, and not in the folder.`,
        h("button", { onclick: () => downloadFile(app, path) }, "Download"),
        h("button", { onclick: () => deleteFile(app, path) }, "Use the folder's"),
      ),
  );
  return h("div", {}, banners);
}

/**
 * @param {string} kind
 * @param {...Child} children
 */
function banner(kind, ...children) {
  return h(`p.banner.${kind}`, {}, children);
}
