// Fetches and compiles the engine, and tells the user how that is going.
//
// The engine is stored compressed, so it is small on a host that compresses nothing, and goes into
// an offline file as it is.

import { XzReadableStream } from "xz-decompress";

import { findPart } from "./html.js";

const UNSUPPORTED =
  "This browser cannot run wgr, which needs WebAssembly. Switch that on, or use a recent " +
  "Chrome, Edge, Firefox or Safari.";
const NOT_HOSTED =
  "This page works only from a web server. To use wgr from a disk, open it on the web and save " +
  "it as one file, under Share.";
const NOT_FETCHED = "wgr could not be loaded. Check your connection, then try again.";
const DAMAGED = "This file is damaged, so wgr cannot start. Ask for another copy of it.";

/** @returns {Promise<{ module: WebAssembly.Module, compressed: Blob }>} */
export async function loadEngine() {
  const [notice, source] = [findPart("loading"), findPart("engine")];
  const isSupported = ["WebAssembly", "Worker", "DecompressionStream"].every((api) => api in self);
  const isFetched = source instanceof HTMLLinkElement;
  try {
    const stream = isFetched
      ? await download(source, notice?.querySelector("progress"))
      : new Blob([fromBase64(source?.textContent ?? "")]).stream();
    const [compiled, kept] = stream.tee();
    const wasm = new Response(new XzReadableStream(compiled), {
      headers: { "Content-Type": "application/wasm" },
    });
    const [module, compressed] = await Promise.all([
      WebAssembly.compileStreaming(wasm),
      new Response(kept).blob(),
    ]);
    notice?.remove();
    return { module, compressed };
  } catch (error) {
    // xz checks the bytes, so a module that does not compile is one too new for the browser.
    if (!isSupported || error instanceof WebAssembly.CompileError) explain(notice, UNSUPPORTED);
    else if (!isFetched) explain(notice, DAMAGED);
    else explain(notice, location.protocol === "file:" ? NOT_HOSTED : NOT_FETCHED);
    throw error;
  }
}

/**
 * @param {HTMLLinkElement} link
 * @param {HTMLProgressElement | null} [progress]
 * @returns {Promise<ReadableStream<Uint8Array<ArrayBuffer>>>}
 */
async function download(link, progress) {
  const response = await fetch(link.href);
  if (!response.ok || !response.body) throw new Error(`${link.href}: ${response.status}`);
  const counter = new TransformStream({
    transform(chunk, output) {
      if (progress) progress.value += chunk.length / Number(link.dataset.size);
      output.enqueue(chunk);
    },
  });
  return response.body.pipeThrough(counter);
}

/** @param {string} text */
function fromBase64(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  // `Uint8Array.from` with a callback is many times slower.
  for (let at = 0; at < bytes.length; at += 1) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/**
 * @param {HTMLElement | null} notice
 * @param {string} message
 */
function explain(notice, message) {
  const alert = Object.assign(document.createElement("p"), { role: "alert", textContent: message });
  notice?.classList.add("failed");
  notice?.replaceChildren(alert);
  if (message !== NOT_FETCHED) return;
  const retry = { textContent: "Try again", onclick: () => location.reload() };
  notice?.append(Object.assign(document.createElement("button"), retry));
}
