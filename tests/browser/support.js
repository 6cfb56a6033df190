// What the browser tests share: Chromium, and a host of their own, with a temporary folder.

/** @import { Browser, Page } from "playwright-core" */

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

import { serveSite } from "./static-host.js";

const WGR = path.resolve(
  process.env.WGR ?? fileURLToPath(new URL("../../target/debug/wgr", import.meta.url)),
);
/** Whether the tests run against the static site, and not `wgr serve`. */
export const IS_SITE = process.env.WGR_HOST === "site";
/** Makes a hang fail its test. */
const TIMEOUT_MS = 60_000;

/**
 * The first program on the `PATH` with one of these names.
 * @param {...string} names
 */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const files = folders.flatMap((folder) => names.map((name) => path.join(folder, name)));
  return files.find((file) => fs.existsSync(file));
}

/**
 * The browser that `$CHROMIUM` names, or the one on the `PATH`.
 * @param {string[]} flags
 */
export function launch(flags = []) {
  const executablePath = process.env.CHROMIUM ?? findProgram("chromium", "chromium-browser");
  assert(executablePath, "Install Chromium, or set CHROMIUM to its path.");
  // Chromium's sandbox cannot be used by root.
  return chromium.launch({
    executablePath,
    chromiumSandbox: process.getuid?.() !== 0,
    args: ["--disable-gpu", "--disable-quic", ...flags],
  });
}

/**
 * Runs `wgr serve` until it is stopped.
 * @param {string} folder
 */
export async function serve(folder, port = "0", wgr = WGR) {
  const child = spawn(wgr, ["serve", "--port", port], {
    cwd: folder,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const ended = once(child, "exit");
  const [line] = await Promise.race([once(readline.createInterface(child.stdout), "line"), ended]);
  const address = /http:\S+/.exec(line)?.[0];
  assert(address, `${wgr} did not start.`);
  const stop = async () => {
    child.kill();
    await ended;
  };
  return { address, stop };
}

/**
 * A folder that holds `files`, a host, and a page. On the site, the files are in the browser's store
 * too. They last as long as the test, which fails if the page throws, violates its CSP or sends a
 * request to any other server. An address that starts with `/` starts from the host's own folder.
 * @param {import("node:test").TestContext} test
 * @param {Browser} browser
 * @param {Record<string, string>} files
 */
export async function workbench(test, browser, files = {}, width = 1280) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "wgr-"));
  Object.entries(files).forEach(([name, text]) => fs.writeFileSync(path.join(folder, name), text));
  const server = await (IS_SITE ? serveSite() : serve(folder));
  const localStorage = Object.entries(IS_SITE ? files : {}).map(([name, text]) =>
    storeItem(name, text),
  );
  const context = await browser.newContext({
    viewport: { width, height: 900 },
    baseURL: server.address,
    storageState: {
      cookies: [],
      origins: [{ origin: new URL(server.address).origin, localStorage }],
    },
  });
  const page = await context.newPage();
  const goto = page.goto.bind(page);
  page.goto = (address, options) => goto(address.replace(/^\//, "./"), options);
  /** Saves a file from outside the page: to the folder, and on the site as another tab would. */
  const save = async (/** @type {string} */ name, /** @type {string} */ text) => {
    fs.writeFileSync(path.join(folder, name), text);
    if (!IS_SITE) return;
    await page.evaluate(
      ({ name, value }) => {
        window.localStorage.setItem(name, value);
        dispatchEvent(new StorageEvent("storage"));
      },
      storeItem(name, text),
    );
  };
  page.setDefaultTimeout(TIMEOUT_MS);

  /** @type {string[]} */
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.stack ?? error.message));
  page.on(
    "console",
    (message) =>
      /Content.Security.Policy|sandbox/i.test(message.text()) && problems.push(message.text()),
  );
  page.on(
    "request",
    (request) =>
      /^http/.test(request.url()) &&
      !request.url().startsWith(server.address) &&
      problems.push(request.url()),
  );
  test.after(async () => {
    await context.close();
    await server.stop();
    fs.rmSync(folder, { recursive: true });
    assert.deepEqual(problems, []);
  });
  const run = (/** @type {string[]} */ ...words) =>
    execFileSync(WGR, words, { cwd: folder, encoding: "utf8", stdio: "pipe" });
  return { page, folder, server, save, run };
}

/**
 * The editor's typing element, in either widget.
 * @param {Page} page
 */
export function editorBox(page) {
  return page.locator('.writing [id^="file-"][id$="-text"]');
}

/**
 * Replaces the editor's text. Playwright's `fill` selects behind CodeMirror's back, which a redraw
 * can undo.
 * @param {Page} page
 * @param {string} text
 */
export async function write(page, text) {
  await editorBox(page).press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

/**
 * The files in the browser's store, by path.
 * @param {Page} page
 * @returns {Promise<Record<string, any>>}
 */
export async function stored(page) {
  if (page.url() === "about:blank") await page.goto("/");
  const items = await page.evaluate(() => Object.entries(localStorage));
  const prefix = storeItem("", "").name;
  const files = items.filter(([key]) => key.startsWith(prefix));
  return Object.fromEntries(files.map(([key, x]) => [key.slice(prefix.length), JSON.parse(x)]));
}

/**
 * The name and the bytes of what a click downloads.
 * @param {import("playwright-core").Locator} button
 */
export async function downloaded(button) {
  const [download] = await Promise.all([button.page().waitForEvent("download"), button.click()]);
  return { name: download.suggestedFilename(), bytes: fs.readFileSync(await download.path()) };
}

/**
 * A file as the page stores it.
 * @param {string} name
 * @param {string} text
 */
export function storeItem(name, text) {
  return { name: `wgr/1/file/${name}`, value: JSON.stringify(text) };
}

/**
 * Fails if axe finds any fault in the page, in light or in dark.
 * @param {Page} page
 */
export async function passesAxe(page) {
  await page.locator('main[data-busy="false"]').waitFor();
  await page.evaluate(
    fs.readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8"),
  );
  for (const colorScheme of /** @type {const} */ (["dark", "light"])) {
    await page.emulateMedia({ colorScheme });
    /** @type {import("axe-core").AxeResults} */
    const { violations } = await page.evaluate("axe.run({ iframes: false, preload: false })");
    const faults = violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${colorScheme}, ${id}: ${html} ${failureSummary}`),
    );
    assert.deepEqual(faults, []);
  }
}

/**
 * Waits until the page has its answers, and the text at `selector` matches.
 * @param {Page} page
 * @param {string} selector
 * @param {RegExp} pattern
 */
export async function shows(page, selector, pattern) {
  const deadline = Date.now() + TIMEOUT_MS;
  const text = async () =>
    (await page.locator(`main[data-busy="false"] ${selector}`).allTextContents()).join("\n");
  while (!pattern.test(await text())) {
    if (Date.now() > deadline)
      assert.fail(
        `No ${pattern} at ${selector}:\n${await text()}\n\n${await page.innerText("body")}`,
      );
    await pause(25);
  }
}

/**
 * Waits for a chart whose figures match.
 * @param {Page} page
 * @param {RegExp} pattern
 */
export async function charts(page, pattern) {
  await shows(page, ".figures", pattern);
  assert(await page.locator(".chart svg").isVisible());
}
