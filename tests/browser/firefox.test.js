// A smoke test of the site and its offline file in a stock Firefox, which Playwright cannot drive.

/** @import { Page } from "puppeteer-core" */

import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { pathToFileURL } from "node:url";

import puppeteer from "puppeteer-core";

import { MUSKET } from "./games.js";
import { serveSite } from "./static-host.js";
import { findProgram, IS_SITE, storeItem } from "./support.js";

const TIMEOUT_MS = 60_000;
/** With Puppeteer's own, these keep Firefox from the network. */
const QUIET_PREFS = {
  "app.normandy.enabled": false,
  "browser.region.network.url": "",
  "browser.region.update.enabled": false,
  "browser.safebrowsing.provider.mozilla.updateURL": "",
  "dom.push.connection.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.disabled": true,
  "network.trr.mode": 5,
};

const skip = !IS_SITE && "set WGR_HOST=site";

test("Firefox runs the site, and the offline file that it saves", { skip }, async (t) => {
  const executablePath = process.env.FIREFOX ?? findProgram("firefox-esr", "firefox");
  assert(executablePath, "Install Firefox, or set FIREFOX to its path.");
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "wgr-"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  const site = await serveSite();
  t.after(site.stop);
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath,
    timeout: TIMEOUT_MS,
    defaultViewport: { width: 1280, height: 900 },
    extraPrefsFirefox: {
      ...QUIET_PREFS,
      "browser.download.dir": folder,
      "browser.download.folderList": 2,
    },
  });
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(TIMEOUT_MS);
  /** @type {unknown[]} */
  const problems = [];
  page.on("pageerror", (error) => problems.push(error));

  await page.goto(site.address);
  await shows(page, ".figures", "%");
  const item = storeItem("musket.wgr", MUSKET);
  await page.evaluate(({ name, value }) => localStorage.setItem(name, value), item);
  await page.goto(`${site.address}?module=musket.wgr&rule=volley&target.cover=fort`);
  // No sixes on two dice, and below on three.
  await shows(page, ".figures", "69.4");
  await page.locator("#share").click();
  await page.locator("#save-offline").click();
  const file = path.join(folder, "musket_workbench.html");
  const isSaved = () => fs.existsSync(file) && /<\/html>\s*$/.test(fs.readFileSync(file, "utf8"));
  for (const deadline = Date.now() + TIMEOUT_MS; !isSaved(); await pause(100))
    assert(Date.now() < deadline, "The offline file was not saved.");
  await site.stop();

  await page.goto(pathToFileURL(file).href);
  await shows(page, ".figures", "69.4");
  await page.focus('.form input[type="number"]');
  await page.keyboard.press("ArrowUp");
  await shows(page, ".figures", "57.87");
  await page.locator('.tabs a[href*="view=roll"]').click();
  await page.locator("#roll").click();
  await page.waitForSelector(".steps .die");
  await page.locator('.tabs a[href*="view=sheet"]').click();
  await page.waitForFunction(() =>
    document.querySelector("iframe")?.contentDocument?.body?.innerText.includes("one volley"),
  );
  assert.deepEqual(problems, []);
});

/**
 * Waits until the page has its answers, and there is `text` at `selector`.
 * @param {Page} page
 * @param {string} selector
 * @param {string} text
 */
function shows(page, selector, text) {
  /** @type {(selector: string, text: string) => boolean} */
  const isShown = (selector, text) =>
    [...document.querySelectorAll(selector)].some((each) => each.textContent?.includes(text));
  return page.waitForFunction(isShown, {}, `main[data-busy="false"] ${selector}`, text);
}
