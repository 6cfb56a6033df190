// Measures the workbench in Chromium: the site's size and its first chart; the time from a change
// of one input to its chart, for every form of the library, on the site and under `wgr serve`; and
// the engine as WebAssembly against native.
//
//     web/build && npm --prefix tests/browser ci
//     node benches/workbench.mjs target/release/wgr [MODULE …]

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { gzipSync } from "node:zlib";

import { serveSite, SITE } from "../tests/browser/static-host.js";
import { launch, serve } from "../tests/browser/support.js";

const GOAL = 100;
/** A slow form is timed again, to tell it from a pause of the browser or the machine. */
const MOST_TRIES = 3;
const SLOWEST_SHOWN = 10;
const COLD_LOADS = 5;
const ENGINE_RUNS = 10;
const SETTLED = 'main[data-busy="false"] .answer :is(.chart, .mistake)';
const VIEWPORT = { width: 1360, height: 900 };
/** Files beside this one, each with the rule to ask for odds; "" is the file's script. */
const HEAVY_QUESTIONS = [
  ..."attrition cancel faces keep matched pairs risk sum top tug volley"
    .split(" ")
    .map((name) => [`workloads/${name}.wgr`, ""]),
  ["games/risk.wgr", "game"],
];

const [binary, ...wanted] = process.argv.slice(2);
if (!binary) throw new Error("Name the wgr to time, such as target/release/wgr.");
const wgr = path.resolve(binary);
/** @type {{ modules: { name: string }[] }} */
const library = JSON.parse(
  execFileSync(wgr, ["list", "--format", "json"], { encoding: "utf8", maxBuffer: Infinity }),
);
const modules = wanted.length > 0 ? wanted : library.modules.map(({ name }) => name);
const site = await serveSite();
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "wgr-"));
const [server, browser] = await Promise.all([serve(folder, "0", wgr), launch()]);
try {
  reportSize();
  await reportFirstChart("the front page", site.address);
  await reportFirstChart("a game", `${site.address}?module=impetus&rule=melee`);
  await reportChanges("The site", site.address);
  await reportChanges("wgr serve", server.address);
  await reportEngine();
} finally {
  await Promise.all([browser.close(), server.stop(), site.stop()]);
  fs.rmSync(folder, { recursive: true });
}

function reportSize() {
  const files = fs.readdirSync(SITE).map((name) => fs.readFileSync(path.join(SITE, name)));
  /** @param {Buffer[]} all */
  const megabytes = (all) => (Buffer.concat(all).length / 1e6).toFixed(2);
  const gzipped = files.map((file) => gzipSync(file));
  console.log(`The site is ${megabytes(gzipped)} MB gzipped, and ${megabytes(files)} MB as built.`);
}

/**
 * Each load is in a new profile, so nothing is cached.
 * @param {string} name
 * @param {string} address
 */
async function reportFirstChart(name, address) {
  const times = [];
  for (let load = 0; load < COLD_LOADS; load += 1) {
    const page = await browser.newPage({ viewport: VIEWPORT });
    await page.goto(address, { waitUntil: "commit" });
    times.push(await page.evaluate(timeFirstChart));
    await page.close();
  }
  console.log(`The first chart of ${name}, over ${COLD_LOADS} cold loads: ${summary(times)}`);
}

/**
 * @param {string} host
 * @param {string} address
 */
async function reportChanges(host, address) {
  /** @type {[name: string, milliseconds: number][]} */
  const times = [];
  let slowAtFirst = 0;
  const page = await browser.newPage({ viewport: VIEWPORT });
  for (const module of modules) {
    await page.goto(`${address}?module=${module}`);
    await page.waitForSelector(SETTLED);
    for (const rule of await page.$$eval("#rule option", (all) =>
      all.map((each) => each.getAttribute("value") ?? ""),
    )) {
      await page.selectOption("#rule", { value: rule });
      await page.waitForSelector(SETTLED);
      let time = await page.evaluate(timeOneChange);
      if (time === null) continue;
      if (time > GOAL) slowAtFirst += 1;
      for (let tries = 1; tries < MOST_TRIES && time > GOAL; tries += 1) {
        await page.dispatchEvent("#reset", "click");
        await page.waitForSelector(SETTLED);
        time = Math.min(time, (await page.evaluate(timeOneChange)) ?? time);
      }
      times.push([`${module} ${rule}`, time]);
    }
  }
  await page.close();

  times.sort((a, b) => b[1] - a[1]);
  console.log(`\n${host}, ${times.length} forms: ${summary(times.map(([, time]) => time))}`);
  console.log(`${slowAtFirst} took over ${GOAL} ms at the first try.`);
  for (const [name, time] of times.slice(0, SLOWEST_SHOWN))
    console.log(`${time.toFixed(0).padStart(6)} ms  ${name}`);
}

/**
 * Both engines answer the same request, on one thread, with the same two budgets. The native time
 * leaves out that of an empty request, which is HTTP's.
 */
async function reportEngine() {
  console.log(`\nMilliseconds for odds, at the best of ${ENGINE_RUNS} runs:`);
  console.log("  native    wasm   ratio  wasm's first run");
  const ratios = [];
  let overhead = Infinity;
  for (let run = 0; run < 10 * ENGINE_RUNS; run += 1)
    overhead = Math.min(overhead, (await timeNative("{}")).time);
  for (const [file, rule] of HEAVY_QUESTIONS) {
    const text = fs.readFileSync(new URL(file, import.meta.url), "utf8");
    const body = JSON.stringify({ module: file, rule, files: { [file]: text } });
    // A new page, since the browser optimises what it has already run.
    const page = await browser.newPage();
    await page.route("**/wgr_web*", (route) =>
      route.fulfill({ path: path.join(SITE, "../web", path.basename(route.request().url())) }),
    );
    await page.route(site.address, (route) => route.fulfill({ contentType: "text/html" }));
    await page.goto(site.address);
    const [native, wasm] = /** @type {number[][]} */ ([[], []]);
    let remark = "";
    for (let run = 0; run < ENGINE_RUNS; run += 1) {
      const [ours, theirs] = [await timeNative(body), await page.evaluate(timeWasm, body)];
      if (!ours.reply.answer) remark = `  REFUSED: ${ours.reply.mistakes[0].message}`;
      else if (!isDeepStrictEqual(ours.reply, theirs.reply)) remark = "  THE ANSWERS DIFFER";
      native.push(ours.time - overhead);
      wasm.push(theirs.time);
    }
    await page.close();
    const ratio = Math.min(...wasm) / Math.min(...native);
    ratios.push(ratio);
    const figures = [Math.min(...native), Math.min(...wasm), ratio, wasm[0]];
    const columns = figures.map((figure) => figure.toFixed(1).padStart(8));
    console.log(`${columns.join("")}  ${file}${remark}`);
  }
  console.log(`WebAssembly against native: ${summary(ratios, "times", 1)}`);
}

/** @param {number[]} figures */
function summary(figures, unit = "ms", places = 0) {
  const sorted = figures.toSorted((a, b) => b - a).map((figure) => figure.toFixed(places));
  return `median ${sorted[Math.floor(sorted.length / 2)]} ${unit}, worst ${sorted[0]} ${unit}`;
}

/** @param {string} body */
async function timeNative(body) {
  const start = performance.now();
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body };
  const reply = await (await fetch(`${server.address}internal/odds`, request)).json();
  return { reply, time: performance.now() - start };
}

/**
 * Runs in the page.
 * @param {string} body
 */
async function timeWasm(body) {
  const engine = await import(new URL("wgr_web.js", location.href).href);
  await engine.default({ module_or_path: "wgr_web_bg.wasm" });
  const start = performance.now();
  let reply = JSON.parse(engine.answer("odds", body, true));
  if (reply.overBudget) reply = JSON.parse(engine.answer("odds", body, false));
  return { reply, time: performance.now() - start };
}

/** Runs in the page, whose clock starts when its address is asked for. */
async function timeFirstChart() {
  while (!document.querySelector(".chart svg")) await new Promise(requestAnimationFrame);
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now();
}

/** Runs in the page. */
async function timeOneChange() {
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  const control = document.querySelector(
    '.form :is(input[type="number"], input[type="checkbox"], input[type="text"], select)',
  );
  await frame();
  const start = performance.now();
  if (control instanceof HTMLSelectElement) {
    const other = [...control.options].find((option) => !option.selected && !option.disabled);
    if (!other) return null;
    other.selected = true;
  } else if (!(control instanceof HTMLInputElement)) {
    return null;
  } else if (control.type === "checkbox") {
    control.checked = !control.checked;
  } else if (control.type === "number") {
    control.stepUp(control.value === control.max ? -1 : 1);
  } else {
    control.value += " + 1";
  }
  ["input", "change"].forEach((kind) => control.dispatchEvent(new Event(kind)));
  while (main.dataset.busy === "true") {
    await new Promise((resolve) =>
      new MutationObserver(resolve).observe(main, { attributes: true }),
    );
  }
  await frame();
  return performance.now() - start;
}
