// Passing messages at the foot of the window.

import { h } from "./dom.js";

const LIFETIME_MS = 8_000;
/** Long enough to notice the slip. */
const UNDO_LIFETIME_MS = 30_000;
const MAX_SHOWN = 3;

/**
 * @param {string} text
 * @param {() => void} [undo]
 */
export function toast(text, undo) {
  const tray = document.getElementById("toasts");
  const onclick = () => {
    message.remove();
    undo?.();
  };
  const message = h(
    "div.toast",
    {},
    h("span", {}, text),
    undo && h("button.undo", { onclick }, "Undo"),
    h("button", { "aria-label": "Dismiss", onclick: () => message.remove() }, "×"),
  );
  tray?.append(message);
  if (tray && tray.children.length > MAX_SHOWN) tray.firstElementChild?.remove();
  setTimeout(() => message.remove(), undo ? UNDO_LIFETIME_MS : LIFETIME_MS);
}
