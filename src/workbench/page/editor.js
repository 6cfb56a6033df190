// A file's editor.

/** @import { App } from "./types.js" */

import { h } from "./dom.js";

/**
 * @param {App} _app
 * @param {{ id: string, path: string, text: string, label: string, onChange: (text: string) => void, isReadOnly?: boolean, isCompact?: boolean, isScript?: boolean }} file
 */
export function editor(_app, { id, text, label, onChange, isReadOnly, isCompact }) {
  const area = h("textarea", {
    id: `${id}-text`,
    rows: isCompact ? 2 : 20,
    value: text,
    readonly: Boolean(isReadOnly),
    "aria-label": label,
    oninput: (event) => onChange(event.target.value),
  });
  return h("div.editor", { id }, area);
}
