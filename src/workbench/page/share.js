// Hands a question on, with its files: as a link, or as one page that works offline.

/** @import { App, Contents, Question, Reply } from "./types.js" */

import { toUrl } from "./address.js";
import { download, h } from "./dom.js";
import { splitPath } from "./files/contents.js";
import { INCLUDED } from "./files/links.js";
import { MAX_BYTES, pack } from "./files/packing.js";
import { diagnosticList, withInlineCode } from "./mistakes.js";

/** Some mail and chat programs cut a longer link. */
const SAFE_LENGTH = 8_000;
/** Chromium opens no longer address. */
const MAX_LENGTH = 2_000_000;

/** @param {App} app */
export async function share(app) {
  const body = h("div.sharing", { "aria-live": "polite" }, h("p.note", {}, "Packing…"));
  const dialog = /** @type {HTMLDialogElement} */ (
    h(
      "dialog",
      { "aria-labelledby": "share-title", onclose: () => dialog.remove() },
      h("h2", { id: "share-title" }, "Share"),
      body,
      h("button.quiet", { id: "close-share", onclick: () => dialog.close() }, "Close"),
    )
  );
  document.body.append(dialog);
  dialog.showModal();

  const isFrontPage = app.question.module === null;
  const question = { ...app.question, module: app.module, ...(isFrontPage && { view: "source" }) };
  /** @type {Reply<[string, Contents][]>} */
  const { answer: files, mistakes } = await app.call("needs", { rule: question.rule });
  if (!files) return body.replaceChildren(diagnosticList(mistakes) || "");
  const names = files.map(([path]) => path).join(", ");
  const holds =
    files.length > 0 ? `the question as it stands, and ${names}` : "the question as it stands";
  if (new Blob([JSON.stringify(files)]).size > MAX_BYTES)
    return body.replaceChildren(`These files are too large to share from here: ${names}.`);
  const packed = await pack(files);
  body.replaceChildren(
    h("p", {}, `What you share holds ${holds}.`),
    location.protocol === "file:"
      ? ""
      : asLink(app, { ...question, files: files.length > 0 ? packed : null }),
    asPage(app, question, packed) || "",
  );
  /** @type {HTMLElement | null} */ (body.querySelector("button"))?.focus();
}

/**
 * @param {App} app
 * @param {Question} question
 */
function asLink(app, question) {
  const url = new URL(toUrl(question), location.href).href;
  const title = h("h3", {}, "A link");
  if (url.length > MAX_LENGTH)
    return h("section", {}, title, h("p", {}, "These files are too large for a link."));
  const box = /** @type {HTMLInputElement} */ (
    h("input", { id: "link", type: "text", readonly: true, value: url, "aria-label": "The link" })
  );
  const onclick = async () => {
    box.select();
    // A page that is not served securely has no clipboard.
    const isCopied = await navigator.clipboard?.writeText(url).then(
      () => true,
      () => false,
    );
    copy.textContent = isCopied ? "Copied" : "Press Ctrl+C";
  };
  const copy = h("button.main", { id: "copy-link", onclick }, "Copy");
  const where = app.host.watch
    ? "It opens on any computer that is running `wgr serve`, whatever folder that serves."
    : "The files are in the link itself. Nothing is uploaded.";
  return h(
    "section",
    {},
    title,
    h("div.link", {}, box, copy),
    h(
      "p.note",
      {},
      withInlineCode(where),
      url.length > SAFE_LENGTH && " It is long, and some programs may cut it short.",
    ),
  );
}

/**
 * @param {App} app
 * @param {Question} question
 * @param {string} files
 */
function asPage({ host, game, module, toast }, question, files) {
  const address = toUrl({ ...question, files: INCLUDED }).slice(location.pathname.length);
  const name = `${splitPath(module).stem}_workbench.html`;
  const onclick = () =>
    host.offlinePage?.({ address, files, title: game?.title ?? module }).then(
      (page) => download(name, page),
      () => toast("The page could not be made. See that you are online, and try again."),
    );
  return (
    host.offlinePage &&
    h(
      "section",
      {},
      h("h3", {}, "One file"),
      h(
        "p.note",
        {},
        "The whole workbench with these rules in it. It opens in any browser, with no network.",
      ),
      h("button.plain", { id: "save-offline", onclick }, `Download ${name}`),
    )
  );
}
