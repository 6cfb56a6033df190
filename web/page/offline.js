// The offline file: the open page's own parts, with the engine and a designer's files inside it.

/** @import { Parts } from "./html.js" */

import { assemble, findPart } from "./html.js";

/**
 * @param {Blob} engine Compressed.
 * @param {NonNullable<Parts["packed"]>} packed
 */
export async function offlinePage(engine, packed) {
  const html = assemble(SHELL_HTML, {
    policy: findPart("policy")?.getAttribute("content") ?? "",
    icon: findPart("icon")?.getAttribute("href") ?? "",
    style: findPart("style")?.textContent ?? "",
    script: findPart("script")?.textContent ?? "",
    licences: findPart("licences")?.textContent ?? "",
    engine: { base64: await toBase64(engine) },
    packed,
  });
  return new Blob([html], { type: "text/html" });
}

/**
 * What the open page was saved with, if it is an offline file.
 * @returns {Parts["packed"]}
 */
export function readPacked() {
  const json = findPart("packed")?.textContent;
  return json ? JSON.parse(json) : undefined;
}

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
function toBase64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1]);
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
