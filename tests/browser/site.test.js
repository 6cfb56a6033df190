// What only the static site has: its loading, its workers, and the offline file.

/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */

import assert from "node:assert/strict";
import { once } from "node:events";
import path from "node:path";
import { after, describe, test } from "node:test";
import { pathToFileURL } from "node:url";

import { MUSKET } from "./games.js";
import { SITE } from "./static-host.js";
import { charts, IS_SITE, launch, passesAxe, shows, workbench } from "./support.js";

const ENGINE = "**/engine-*";
const NOTICE = '[data-part="loading"]';
const VOLLEY = "/?module=musket.wgr&rule=volley";
/** With many armies it takes the whole of the workbench's budget; with one each it is a d6's 4+. */
const BATTLE = `rule battle(armies: 1..5000 = 1) {
  ours = armies
  theirs = armies
  while ours > 0 and theirs > 0 {
    if d6 >= 4 then theirs -= 1 else ours -= 1
  }
  ours > 0
}`;

describe("the site", { skip: !IS_SITE && "set WGR_HOST=site" }, async () => {
  const browser = await launch();
  after(() => browser.close());

  test("it works from a sub-folder, and asks only for its page and its engine", async (t) => {
    const { page, server } = await workbench(t, browser);
    /** @type {string[]} */
    const asked = [];
    page.context().on("request", (request) => asked.push(request.url()));
    await page.goto("/");
    await charts(page, /%/);
    await page.locator('.cards a[href*="module=impetus"]').first().click();
    await shows(page, "h1", /Impetus/);
    await charts(page, /%/);
    assert(page.url().startsWith(`${server.address}?module=impetus`));
    const fetched = asked.filter((url) => !/^(blob|data):/.test(url));
    assert.match(fetched.join().replaceAll(server.address, "/"), /^\/,\/engine-\w{16}\.bin$/);
  });

  test("a slow load is seen to be loading", async (t) => {
    const { page } = await workbench(t, browser);
    const line = new EventTarget();
    const isOpen = once(line, "open");
    await page.route(ENGINE, (route) => isOpen.then(() => route.continue()));
    await page.goto("/", { waitUntil: "commit" });
    await page.getByRole("heading", { level: 1 }).waitFor();
    await page.getByText("Loading wgr…").waitFor();
    line.dispatchEvent(new Event("open"));
    await charts(page, /%/);
    assert.equal(await page.locator(NOTICE).count(), 0);
  });

  test("an engine that is missing or damaged says so, and can be tried again", async (t) => {
    const { page } = await workbench(t, browser);
    for (const response of [{ status: 404 }, { body: "<p>Sign in to this network</p>" }]) {
      await page.route(ENGINE, (route) => route.fulfill(response));
      await page.goto("/");
      await page.getByText("wgr could not be loaded").waitFor();
      await passesAxe(page);
      await page.unroute(ENGINE);
      await page.locator(NOTICE).getByRole("button", { name: "Try again" }).click();
      await charts(page, /%/);
    }
  });

  test("a browser without WebAssembly, and a page opened from a disk, are told why", async (t) => {
    const { page } = await workbench(t, browser);
    await page.goto(pathToFileURL(path.join(SITE, "index.html")).href);
    await page.getByText("works only from a web server").waitFor();
    await page.addInitScript("delete globalThis.WebAssembly");
    await page.goto("/");
    await page.getByText("needs WebAssembly").waitFor();
  });

  test("a long question leaves the page live, and is cancelled by the next", async (t) => {
    const { page } = await workbench(t, browser, { "battle.wgr": BATTLE });
    await page.addInitScript(keepWorkers);
    await page.goto("/?module=battle.wgr");
    await charts(page, /50(\.0+)?%/);
    // More often than there are slow workers, so one that was left running would block the rest.
    for (let round = 1; round <= 3; round += 1) {
      await page.getByLabel("Armies").fill(String(4000 + round));
      await page.waitForFunction(hasSlowWorker, true);
      await page.getByLabel("Armies").fill("1");
      await charts(page, /50(\.0+)?%/);
      await page.waitForFunction(hasSlowWorker, false);
    }
    const slow = await page.evaluate("workers.filter((each) => each.name === 'slow')");
    assert(/** @type {{ answers: number }[]} */ (slow).some(({ answers }) => answers === 0));
  });

  test("a killed worker's question is answered by another", async (t) => {
    const { page } = await workbench(t, browser, { "musket.wgr": MUSKET });
    await page.addInitScript(keepWorkers);
    await page.goto(`${VOLLEY}&target.cover=fort`);
    await charts(page, /69\.4/);
    await page.evaluate("workers.forEach((each) => each.terminate())");
    await page.getByLabel("Figures").first().fill("3");
    // (5/6)^3 for no hits.
    await charts(page, /57\.87/);
  });

  /** Each is run in the workers. The engine's bindings decode its every reply. */
  const inEngine = (/** @type {string} */ code) =>
    `TextDecoder.prototype.decode = function again() { ${code} }`;
  const TRAP = "throw new WebAssembly.RuntimeError('unreachable')";
  const REFUSE_MEMORY = "WebAssembly.Memory.prototype.grow = () => { throw new RangeError() }";
  const FAILURES = /** @type {const} */ ([
    ["traps", inEngine(TRAP), /went wrong/],
    ["overflows its stack", inEngine("return again() + 1"), /goes deeper/],
    ["runs out of memory", inEngine(`${REFUSE_MEMORY}; ${TRAP}`), /more memory/],
    ["dies", "self.onmessage = () => { throw new Error('on purpose') }", /interrupted/],
  ]);
  for (const [name, sabotage, message] of FAILURES) {
    test(`a worker that ${name} gets a message, and is replaced with nothing lost`, async (t) => {
      const { page } = await workbench(t, browser, { "musket.wgr": MUSKET });
      await page.goto(`${VOLLEY}&target.cover=fort`);
      await charts(page, /69\.4/);
      const workers = page.workers();
      for (const worker of workers) await worker.evaluate(`void (${sabotage})`);
      // Each question uses up one of them.
      for (const at of workers.keys()) {
        await page
          .getByLabel("Figures")
          .first()
          .fill(String(4 + at));
        await (at === 0 ? shows(page, ".mistake", message) : shows(page, ".answer", /./));
      }
      await page.getByLabel("Figures").first().fill("3");
      await charts(page, /57\.87/);
    });
  }

  test("the offline file has forms, odds, roller and sheet, and makes another", async (t) => {
    const title = `</title><!--<script>"$&"&lt;Ü`;
    const rules = MUSKET.replace("Muskets", () => title);
    const { page, folder, server, run } = await workbench(t, browser, { "musket.wgr": rules });
    await page.goto(`${VOLLEY}&target.cover=fort`);
    await charts(page, /69\.4/);
    await server.stop();

    const first = await openOffline(t, await saveOffline(page, path.join(folder, "first.html")));
    await charts(first, /69\.4/);
    await first.getByLabel("Figures").first().fill("3");
    await charts(first, /57\.87/);

    const copy = await openOffline(t, await saveOffline(first, path.join(folder, "a copy.html")));
    await charts(copy, /57\.87/);
    assert.equal(await copy.locator("h1").textContent(), title);
    await copy.getByRole("link", { name: "Roll", exact: true }).click();
    await copy.click("#roll");
    await shows(copy, ".steps .die", /\d/);
    const seed = new URLSearchParams(new URL(copy.url()).hash.slice(1)).get("seed") ?? "";
    const { dice } = JSON.parse(
      run("roll", "musket.wgr", "volley", "firer.figures=3", "--seed", seed, "--format", "json"),
    );
    const faces = await copy.locator(".steps .die").allTextContents();
    assert.deepEqual(
      faces.map((face) => parseInt(face)),
      dice,
    );
    await copy.getByRole("link", { name: "Sheet" }).click();
    await copy.frameLocator("iframe").getByText("Hits from one volley").first().waitFor();
    await copy.reload();
    await copy.frameLocator("iframe").getByText("Hits from one volley").first().waitFor();
  });

  /**
   * Opens a file in a new profile with no network. The test fails if it complains or asks for more.
   * @param {TestContext} t
   * @param {string} file
   */
  async function openOffline(t, file) {
    const [page, address] = [await browser.newPage({ offline: true }), pathToFileURL(file).href];
    /** @type {string[]} */
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (line) => line.type() === "error" && problems.push(line.text()));
    page.on("request", (request) => {
      const isOwn = ["blob:", "data:", address].some((own) => request.url().startsWith(own));
      if (!isOwn) problems.push(request.url());
    });
    t.after(async () => {
      await page.close();
      assert.deepEqual(problems, []);
    });
    await page.goto(address);
    return page;
  }
});

/**
 * @param {Page} page
 * @param {string} file
 */
async function saveOffline(page, file) {
  await page.click("#share");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.click("#save-offline"),
  ]);
  await download.saveAs(file);
  return file;
}

/** Runs in the page, and lists its workers as `workers`. */
function keepWorkers() {
  /** @type {Worker[]} */
  const workers = [];
  class Kept extends Worker {
    answers = 0;
    isEnded = false;

    /** @param {ConstructorParameters<typeof Worker>} given */
    constructor(...given) {
      super(...given);
      this.name = given[1]?.name;
      this.addEventListener("message", () => (this.answers += 1));
      workers.push(this);
    }

    terminate() {
      this.isEnded = true;
      super.terminate();
    }
  }
  Object.assign(globalThis, { workers, Worker: Kept });
}

/**
 * Runs in the page, and tells whether that is so.
 * @param {boolean} isExpected
 */
function hasSlowWorker(isExpected) {
  /** @type {{ name: string, isEnded: boolean }[]} */
  const workers = Reflect.get(globalThis, "workers");
  return workers.some(({ name, isEnded }) => name === "slow" && !isEnded) === isExpected;
}
