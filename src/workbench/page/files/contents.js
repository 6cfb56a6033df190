// A file's contents and its name. Bytes stay bytes here, since only the core decodes them.

/** @import { Contents } from "../types.js" */

/** As many as a function call is sure to take. */
const CHUNK = 0x4000;

/** @param {Uint8Array} bytes */
export function toBase64(bytes) {
  let binary = "";
  for (let at = 0; at < bytes.length; at += CHUNK)
    binary += String.fromCharCode(...bytes.subarray(at, at + CHUNK));
  return btoa(binary);
}

/** @param {string} base64 */
export function fromBase64(base64) {
  return Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
}

/** @param {Contents} contents */
export function toBytes(contents) {
  return typeof contents === "string"
    ? new TextEncoder().encode(contents)
    : fromBase64(contents.base64);
}

/**
 * @param {Contents} one
 * @param {Contents} other
 */
export function isSameContents(one, other) {
  return toBase64(toBytes(one)) === toBase64(toBytes(other));
}

/**
 * @param {any} value
 * @returns {value is Contents}
 */
export function isContents(value) {
  return typeof value === "string" || /^[\w+/]*={0,2}$/.test(value?.base64 ?? "?");
}

/**
 * The folder with its last `/`, the stem, and the extension with its dot.
 * @param {string} path
 */
export function splitPath(path) {
  const [, folder, stem, extension] = /^(.*\/|)(.*?)(\.[^.]*|)$/s.exec(path) ?? [];
  return { folder, stem, extension, name: stem + extension };
}

/**
 * Whether it is relative and clean, so that it cannot be another spelling of some other path.
 * @param {string} path
 */
export function isPlainPath(path) {
  return path.split("/").every((part) => !/^\.{0,2}$|[\\:\p{Cc}]/u.test(part));
}

/** @param {string} path */
export function isRuleFile(path) {
  return /\.wgr$/i.test(path);
}

/** @param {string} path */
export function isSpreadsheet(path) {
  return /\.(csv|tsv|tab|txt|md|xlsx|xlsm|ods)$/i.test(path);
}

/**
 * How a file in the same folder names a module, after `extends` or `from`.
 * @param {string} module
 */
export function operand(module) {
  return module.includes(".") ? `"${splitPath(module).name.replaceAll('"', '\\"')}"` : module;
}

/**
 * The usual place for a house rule: beside its game.
 * @param {string} module
 */
export function houseRulePath(module) {
  const { folder, stem } = splitPath(module);
  return `${folder}our_${stem}.wgr`;
}
