// What can be done to a whole file: downloading, naming and deleting it.

/** @import { App } from "../types.js" */

import { download, h, textBox } from "../dom.js";
import { isPlainPath, splitPath, toBytes } from "./contents.js";

/**
 * @param {App} app
 * @param {string} path
 * @param {string} [text] For a file that the browser does not hold.
 */
export function downloadFile({ files }, path, text) {
  download(splitPath(path).name, toBytes(files.contents(path) ?? text ?? ""));
}

/**
 * @param {App} app
 * @param {string} oldPath
 */
export function deleteFile({ files, toast }, oldPath) {
  const path = files.keepGuests()(oldPath);
  const contents = files.contents(path) ?? "";
  const what = files.served.includes(path)
    ? `Discarded the changes to ${path}.`
    : `Deleted ${path}.`;
  files.remove(path);
  toast(what, () =>
    files.paths().includes(path) ? files.create(path, contents) : files.write(path, contents),
  );
}

/**
 * Asks for a file's name, which is given the extension of `suggestion` if it lacks it.
 * @param {string} title
 * @param {string} suggestion
 * @param {(name: string) => void} onName Not called if the designer thinks better of it.
 */
export function askName(title, suggestion, onName) {
  const { stem, extension } = splitPath(suggestion);
  const box = /** @type {HTMLInputElement} */ (
    textBox("file-name", stem, () => box.setCustomValidity(""))
  );
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const typed = box.value.trim();
    const name = typed.toLowerCase().endsWith(extension.toLowerCase()) ? typed : typed + extension;
    if (name.startsWith(".") || /[/"*?<>|]/.test(name) || !isPlainPath(name)) {
      box.setCustomValidity("Use letters, digits, spaces and hyphens.");
      box.reportValidity();
      return;
    }
    dialog.close();
    onName(name);
  };
  const form = h(
    "form",
    { onsubmit },
    h("h2", { id: "file-name-title" }, title),
    h("div.labelled", {}, h("label", { for: box.id }, "Name"), box),
    h(
      "div.actions",
      {},
      h("button.main", { type: "submit" }, "OK"),
      h("button.quiet", { type: "button", onclick: () => dialog.close() }, "Cancel"),
    ),
  );
  const dialog = /** @type {HTMLDialogElement} */ (
    h("dialog", { "aria-labelledby": "file-name-title", onclose: () => dialog.remove() }, form)
  );
  document.body.append(dialog);
  dialog.showModal();
  box.select();
}
