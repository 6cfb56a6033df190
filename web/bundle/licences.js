// Gathers the notices that the npm packages and the crates in the site require to go with it.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

/** @typedef {{ name: string, version: string, license: string, folder: string }} Package */

const TARGET = "wasm32-unknown-unknown";
const NOTICE_FILE = /^(licen[cs]e|copying|copyright|notice)/i;
const INTRODUCTION =
  "wgr's site includes the packages below, and Rust's standard library (MIT OR Apache-2.0,\n" +
  "copyright The Rust Project Contributors).";

/**
 * Each distinct notice once, under the packages that it covers.
 * @param {string} root
 * @param {string[]} bundled The paths from `root` of the script's sources.
 */
export function licences(root, bundled) {
  /** @type {Map<string, { text: string, packages: string[] }>} */
  const notices = new Map();
  for (const each of [...npmPackages(root, bundled), ...crates(root)]) {
    for (const text of noticesOf(each)) {
      const key = text.replace(/\s+/g, " ");
      const notice = notices.get(key) ?? { text, packages: [] };
      notice.packages.push(`${each.name} ${each.version} (${each.license})`);
      notices.set(key, notice);
    }
  }
  const sections = [...notices.values()].map(({ text, packages }) =>
    [...packages, "", text].join("\n"),
  );
  return `${[INTRODUCTION, ...sections].join(`\n\n${"-".repeat(80)}\n`)}\n`;
}

/** @param {Package} each */
function noticesOf({ folder, license }) {
  const names = fs
    .readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && NOTICE_FILE.test(entry.name))
    .map((entry) => entry.name);
  // Given the choice, the site takes the MIT licence, which is a tenth of the length.
  const takesMit = !license.includes(" AND ") && names.some((name) => /\bMIT\b/i.test(name));
  const texts = names
    .filter((name) => !(takesMit && /apache/i.test(name)))
    .map((name) => fs.readFileSync(path.join(folder, name), "utf8").replaceAll("\r", "").trim());
  return texts.length > 0 ? texts : ["Published under the licence named, with no notice."];
}

/**
 * @param {string} root
 * @param {string[]} bundled
 * @returns {Package[]}
 */
function npmPackages(root, bundled) {
  const folders = bundled.flatMap((file) => /^.*node_modules\/(?:@.*?\/)?[^/]+/.exec(file) ?? []);
  return [...new Set(folders)].sort().map((relative) => {
    const folder = path.join(root, relative);
    return { ...JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8")), folder };
  });
}

/**
 * The published crates that are linked into the engine.
 * @param {string} root
 * @returns {Package[]}
 */
function crates(root) {
  /** @param {string} words */
  const cargo = (words) =>
    execFileSync("cargo", [...words.split(" "), "--locked"], {
      cwd: path.join(root, "web"),
      encoding: "utf8",
      maxBuffer: Infinity,
    });
  // Only `tree` knows the features of this one build, and only `metadata` knows the folders.
  const linked = cargo(`tree --target ${TARGET} --edges normal,no-proc-macro --prefix none`)
    .split("\n")
    .map((line) => line.split(" ", 2).join(" "));
  /** @type {(Package & { source: string | null, manifest_path: string })[]} */
  const known = JSON.parse(
    cargo(`metadata --format-version 1 --filter-platform ${TARGET}`),
  ).packages;
  return known
    .filter(({ name, version, source }) => source && linked.includes(`${name} v${version}`))
    .map((each) => ({ ...each, folder: path.dirname(each.manifest_path) }));
}
