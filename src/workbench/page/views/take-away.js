// Hands a chart over as a file, or on the clipboard. It is always the server's own picture, on
// white, whatever colours the page shows it in.

/** @import { App, Chart } from "../types.js" */

import { download, h } from "../dom.js";

/** Pixels in a PNG for each one on the page, which keeps it sharp on a dense screen. */
const PNG_SCALE = 2;
const MAX_NAME_LENGTH = 80;

/**
 * The buttons do nothing while `answer` is not for the latest request to `route`.
 * @param {App} app
 * @param {string} route
 * @param {Chart} answer
 */
export function takeAway(app, route, { svg, csv }) {
  /** @type {(label: string, hint: string, act: () => unknown) => HTMLElement} */
  const button = (label, hint, act) => {
    const onclick = async () => {
      try {
        if (!app.isStale(route)) await act();
      } catch {
        app.toast("This browser would not do that. Download the chart as SVG instead.");
      }
    };
    const state = { "aria-label": hint, "aria-disabled": String(app.isStale(route)) };
    return h("button.chip", { id: `save-${label.toLowerCase()}`, onclick, ...state }, label);
  };
  const copy = async () => {
    // Safari allows this only during the click, so the picture is promised and not awaited.
    await navigator.clipboard.write([new ClipboardItem({ "image/png": toPng(svg) })]);
    app.toast("The chart is copied.");
  };
  return h(
    "div.take-away",
    { role: "group", "aria-label": "Take the chart away" },
    button("Copy", "Copy the chart", copy),
    h("span.note", { "aria-hidden": "true" }, "or download"),
    button("PNG", "Download as PNG", async () => download(fileName(svg, "png"), await toPng(svg))),
    button("SVG", "Download as SVG", () => download(fileName(svg, "svg"), svg)),
    button("CSV", "Download as CSV", () => download(fileName(svg, "csv"), csv)),
  );
}

/**
 * From the chart's title.
 * @param {string} svg
 * @param {string} extension
 */
function fileName(svg, extension) {
  const title = new DOMParser().parseFromString(svg, "image/svg+xml").querySelector("title");
  const words = title?.textContent?.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["chart"];
  return `${[...words.join("-")].slice(0, MAX_NAME_LENGTH).join("")}.${extension}`;
}

/**
 * @param {string} svg
 * @returns {Promise<Blob>}
 */
async function toPng(svg) {
  const image = new Image();
  image.src = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  await image.decode();
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [image.width * PNG_SCALE, image.height * PNG_SCALE];
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve, reject) =>
    canvas.toBlob((png) => (png ? resolve(png) : reject(new Error("The picture is too large.")))),
  );
}
